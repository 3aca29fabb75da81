"""Multiplex consecutive runs over Deno's standard input and output.

This layer separates runs, whereas the `MessageChannel` on top of it separates the messages of one
run. A student's code can forge those messages, but not these chunks, because `host/channel.js`
frames them outside WebAssembly. So the output of one run never reaches the next.

A chunk is one message of the host's channel, and an empty chunk ends a run.
"""

import io
from typing import Any

from helpers.execution import MessageChannel


class RunStream(io.RawIOBase):
    """The bytes of one run on the host's channel, as a binary stream."""

    def __init__(self, host_channel: MessageChannel, run_header: bytes) -> None:
        """Create the stream of the run that `run_header` starts on `host_channel`.

        The header is sent with the first write, because another run may take place before it.
        """
        self.host_channel, self.run_header = host_channel, run_header
        self.has_started = self.has_ended = False
        self.remaining_chunk_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill `buffer` from the current chunk, and return the byte count: 0 after the run."""
        if not self.remaining_chunk_bytes and not self.has_ended:
            self.remaining_chunk_bytes = self.host_channel.read_size()
            self.has_ended = not self.remaining_chunk_bytes
        size = min(len(buffer), self.remaining_chunk_bytes)
        buffer[:size] = self.host_channel.read_exactly(size)
        self.remaining_chunk_bytes -= size
        return size

    def write(self, data: Any) -> int:
        """Send `data` as one chunk, and return its size."""
        if not self.has_started:
            self.has_started = True
            self.host_channel.send(self.run_header)
        self.host_channel.send(data)
        return len(data)

    def end_run(self) -> None:
        """End the run, and discard its unread output until the host confirms the end."""
        if self.has_started:
            self.host_channel.send(b"")
            while self.read(io.DEFAULT_BUFFER_SIZE):
                pass
