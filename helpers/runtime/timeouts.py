"""Interrupt a student's code when it exceeds a timeout."""

import contextlib
import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from types import FrameType

from helpers.runtime.monitoring import poll_on_jumps
from helpers.runtime.output import OutputBuffer

CHECK_TIMEOUT = 5.0  # CPU seconds; a correct answer needs a few hundredths
WALL_CLOCK_FACTOR = 6  # wall-clock seconds allowed for each CPU second, as a machine may be busy
IMPORT_TIMEOUT = 60.0  # seconds; a first import can be very slow through no fault of the answer
POLL_INTERVAL = 0.05  # seconds
GRACE_PERIOD = 0.25  # seconds for cleanup after a timeout, before it is raised again


class ExecutionTimeout(BaseException):
    """Raised in code that timed out. A student's `except Exception` does not catch it."""


def enforce_timeout(cpu_timeout: float | None = None) -> contextlib.AbstractContextManager[None]:
    """Return a context that raises `ExecutionTimeout` after `cpu_timeout` seconds. It can nest."""
    budget = TimeBudget(CHECK_TIMEOUT if cpu_timeout is None else cpu_timeout)
    if sys.platform == "emscripten":
        return poll_on_jumps(budget.enforce, POLL_INTERVAL)
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        return poll_with_alarm(budget)
    return poll_with_thread(budget)


class TimeBudget:
    """The remaining CPU time, wall-clock time and import time of one timeout, in seconds."""

    def __init__(self, cpu_timeout: float) -> None:
        self.cpu_remaining, self.wall_remaining = cpu_timeout, cpu_timeout * WALL_CLOCK_FACTOR
        self.import_remaining = IMPORT_TIMEOUT
        self.last_cpu_time, self.last_wall_time = time.process_time(), time.monotonic()

    def is_exhausted(self, frame: FrameType | None) -> bool:
        """Charge the time since the last poll to `frame`, and return whether to interrupt it."""
        cpu_time, wall_time = time.process_time(), time.monotonic()
        wall_elapsed = wall_time - self.last_wall_time
        cpu_elapsed = min(
            cpu_time - self.last_cpu_time, wall_elapsed
        )  # NumPy's threads do not count several times over
        self.last_cpu_time, self.last_wall_time = cpu_time, wall_time
        if self.import_remaining > 0 and is_importing(frame):
            self.import_remaining -= wall_elapsed
            return False
        self.cpu_remaining -= cpu_elapsed
        self.wall_remaining -= wall_elapsed
        if min(self.cpu_remaining, self.wall_remaining) > 0 or is_in_cleanup(frame):
            return False
        self.cpu_remaining = self.wall_remaining = GRACE_PERIOD
        return True

    def enforce(self, frame: FrameType | None) -> None:
        """Raise `ExecutionTimeout` if the budget is exhausted while `frame` runs."""
        if self.is_exhausted(frame):
            raise ExecutionTimeout


def is_importing(frame: FrameType | None) -> bool:
    callers = traceback.walk_stack(frame) if frame else []
    return any(caller.f_code.co_filename.startswith("<frozen importlib") for caller, _ in callers)


def is_in_cleanup(frame: FrameType | None) -> bool:
    """Return whether an exception in `frame` would leave the polling enabled."""
    if frame is None or frame.f_code is OutputBuffer.write.__code__:
        return False
    return frame.f_globals.get("__name__") in (__name__, "contextlib")


class AlarmHandler:
    """The SIGALRM handler of one timeout, which also calls those of the enclosing timeouts."""

    def __init__(self, budget: TimeBudget) -> None:
        self.budget, self.outer_handler = budget, signal.getsignal(signal.SIGALRM)

    def __call__(self, signal_number: int, frame: FrameType | None) -> None:
        if isinstance(self.outer_handler, AlarmHandler):
            self.outer_handler(signal_number, frame)
        self.budget.enforce(frame)


@contextlib.contextmanager
def poll_with_alarm(budget: TimeBudget) -> Iterator[None]:
    """Poll `budget` from a timer signal, which is cheap and also interrupts `sleep`."""
    handler = AlarmHandler(budget)
    signal.signal(signal.SIGALRM, handler)
    outer_timer = signal.setitimer(signal.ITIMER_REAL, POLL_INTERVAL, POLL_INTERVAL)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *outer_timer)
        signal.signal(signal.SIGALRM, handler.outer_handler)


@contextlib.contextmanager
def poll_with_thread(budget: TimeBudget) -> Iterator[None]:
    """Poll `budget` from a thread, as Windows has no SIGALRM and only the main thread gets it."""
    thread_id, finished = threading.get_ident(), threading.Event()

    def poll() -> None:
        while not finished.wait(POLL_INTERVAL):
            if budget.is_exhausted(sys._current_frames().get(thread_id)) and not finished.is_set():
                exception_type = ctypes.py_object(ExecutionTimeout)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread_id), exception_type
                )

    threading.Thread(target=poll, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
