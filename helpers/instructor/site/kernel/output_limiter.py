"""Throttle and truncate a cell's output, so that an infinite loop cannot freeze the page."""

import time
from collections.abc import Callable
from typing import Any

MAX_UNBUFFERED_WRITE_COUNT = 100  # per cell; `print` makes about two writes
FLUSH_INTERVAL = 0.2  # seconds
MAX_OUTPUT_LENGTH = 50_000
TRUNCATION_NOTICE = (
    "\n[This cell prints too much, so the rest is hidden. If it never ends, press ■.]\n"
)


def install_output_limiter(kernel: Any) -> None:
    """Route the stream writes of `kernel`, the `pyodide_kernel` module, through a limiter."""
    limiter = OutputLimiter(kernel.LiteStream.write)
    kernel.LiteStream.write = lambda stream, text: limiter.write(stream, text)
    for event in ["pre_run_cell", "post_run_cell"]:
        kernel.ipython_shell.events.register(event, limiter.reset)


class OutputLimiter:
    """Buffer and truncate writes before passing them to `send(stream, text)`.

    Each `send` posts a message to the page, and too many would block its stop button.
    """

    def __init__(self, send: Callable[[Any, str], None]) -> None:
        self.send = send
        self.buffers: dict[Any, str] = {}  # keyed by stream
        self.write_count = self.output_length = 0
        self.last_flush_time = 0.0

    def reset(self, *_: Any) -> None:
        """Flush the buffers, and reset the per-cell counters."""
        self.flush()
        self.write_count = self.output_length = 0

    def write(self, stream: Any, text: str) -> int:
        """Write `text` to `stream`, up to `MAX_OUTPUT_LENGTH` per cell, and return `len(text)`."""
        if self.output_length < MAX_OUTPUT_LENGTH:
            chunk = text[: MAX_OUTPUT_LENGTH - self.output_length]
            self.write_count += 1
            self.output_length += len(chunk)
            is_full = self.output_length == MAX_OUTPUT_LENGTH
            suffix = TRUNCATION_NOTICE if is_full else ""
            self.buffers[stream] = self.buffers.get(stream, "") + chunk + suffix
            is_flush_due = time.monotonic() > self.last_flush_time + FLUSH_INTERVAL
            if self.write_count <= MAX_UNBUFFERED_WRITE_COUNT or is_flush_due or is_full:
                self.flush()
        return len(text)

    def flush(self) -> None:
        """Send the buffered text of every stream."""
        buffers, self.buffers = self.buffers, {}
        for stream, text in buffers.items():
            self.send(stream, text)
        self.last_flush_time = time.monotonic()
