"""Poll a timeout in WebAssembly, where Python has neither signals nor threads.

Every loop jumps backwards, and every recursion starts a function. `sys.monitoring` reports both.
"""

import contextlib
import functools
import sys
import time
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

Callback = Callable[[FrameType], None]  # raises on a timeout

TOOL_ID = 4  # not reserved for a debugger or profiler
LIBRARY_PREFIXES = ("/lib/python", "<frozen ")  # of the filenames of Pyodide's installed modules


class JumpMonitor:
    """Calls its callbacks from backward jumps and function starts, at most every `interval`."""

    def __init__(self, interval: float) -> None:
        self.interval, self.next_poll_time = interval, 0.0
        self.callbacks: list[Callback] = []
        events = sys.monitoring.events
        self.events = events.JUMP | events.PY_START
        sys.monitoring.use_tool_id(TOOL_ID, "time limit")
        sys.monitoring.register_callback(TOOL_ID, events.JUMP, self.on_jump)
        sys.monitoring.register_callback(TOOL_ID, events.PY_START, self.on_start)

    def on_jump(self, code: CodeType, origin: int, destination: int) -> Any:
        if destination > origin:
            return sys.monitoring.DISABLE  # a forward jump need not be reported again
        return self.poll() if time.monotonic() > self.next_poll_time else None

    def on_start(self, code: CodeType, offset: int) -> Any:
        if code.co_filename.startswith(LIBRARY_PREFIXES):
            return sys.monitoring.DISABLE
        return self.poll() if time.monotonic() > self.next_poll_time else None

    def poll(self) -> None:
        self.next_poll_time = time.monotonic() + self.interval
        frame = sys._getframe(2)  # below this method and the callback
        for callback in self.callbacks:
            callback(frame)


@functools.cache
def get_monitor(interval: float) -> JumpMonitor:
    return JumpMonitor(interval)


@contextlib.contextmanager
def poll_on_jumps(callback: Callback, interval: float) -> Iterator[None]:
    """Call `callback` about every `interval` seconds within the block. Blocks can nest."""
    monitor = get_monitor(interval)
    monitor.callbacks.append(callback)
    sys.monitoring.set_events(TOOL_ID, monitor.events)
    try:
        yield
    finally:
        monitor.callbacks.remove(callback)
        if not monitor.callbacks:
            sys.monitoring.set_events(TOOL_ID, 0)
