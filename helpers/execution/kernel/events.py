"""Record where a run differs from one on the student's computer.

Stubs record their events themselves. An error from the operating system or an import is recorded
when it reaches the notebook's code, so it counts even if that code catches it.
"""

import contextlib
import functools
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from types import CodeType, FrameType, ModuleType

from IPython.core.interactiveshell import InteractiveShell

from helpers.errors import CourseError
from helpers.execution.protocol import Event, EventType

MONITORING_TOOL_ID = 3  # one of the ids that Python reserves for no debugger or profiler
TEST_FILENAME = "<test>"
MAX_EVENT_COUNT, MAX_DETAIL_LENGTH = 10, 300
# These catch the error of a lookup, and return False or a default.
LOOKUP_MODULES = {"os", "genericpath", "pathlib", "glob", "collections.abc"}
PLATFORM_MODULES = {"os", "resource", "select", "signal", "socket", "time"}  # their names vary

_event_logs: list[list[Event]] = []
_working_directories: list[str] = []


def record_event(event_type: EventType, detail: str) -> None:
    """Add an event of `event_type` with `detail` to the innermost `collect_events` block."""
    event = Event(type=event_type.name, detail=detail[:MAX_DETAIL_LENGTH], line="")
    if _event_logs and len(_event_logs[-1]) < MAX_EVENT_COUNT and event not in _event_logs[-1]:
        _event_logs[-1].append(event)


@contextlib.contextmanager
def collect_events() -> Iterator[list[Event]]:
    """Yield a list that receives the events recorded inside the context."""
    _event_logs.append([])
    try:
        yield _event_logs[-1]
    finally:
        _event_logs.pop()


@contextlib.contextmanager
def monitor_exceptions(working_directory: str) -> Iterator[None]:
    """Record environment errors in cells, and in the modules in `working_directory`."""
    register_callback()
    _working_directories.append(working_directory + os.sep)
    sys.monitoring.set_events(MONITORING_TOOL_ID, sys.monitoring.events.RAISE)
    try:
        yield
    finally:
        _working_directories.pop()
        if not _working_directories:
            sys.monitoring.set_events(MONITORING_TOOL_ID, 0)


@functools.cache
def register_callback() -> None:
    sys.monitoring.use_tool_id(MONITORING_TOOL_ID, "environment errors")
    sys.monitoring.register_callback(MONITORING_TOOL_ID, sys.monitoring.events.RAISE, handle_raise)


def handle_raise(code: CodeType, offset: int, error: BaseException) -> None:
    """Record an event if `error`, raised in or propagating through `code`, is environmental."""
    if is_notebook_code(code) or is_failed_lookup(error, sys._getframe(1)):
        with contextlib.suppress(Exception):  # a student's `__str__` may raise
            if event_type := classify_error(error) or classify_error(error.__context__):
                record_event(event_type, f"{type(error).__name__}: {error}")


def is_failed_lookup(error: BaseException, frame: FrameType | None) -> bool:
    """Return whether `error` in `frame` is the notebook's lookup of a missing file or variable."""
    if not isinstance(error, FileNotFoundError | KeyError):
        return False
    while frame and frame.f_globals.get("__name__") in LOOKUP_MODULES:
        frame = frame.f_back
    return frame is not None and is_notebook_code(frame.f_code)


def is_notebook_code(code: CodeType) -> bool:
    """Return whether `code` is from a cell, a test, or a module beside the notebook."""
    filename = code.co_filename
    if filename.startswith("<"):
        return not filename.startswith("<frozen ")
    return filename.startswith(tuple(_working_directories))


def classify_error(error: BaseException | None) -> EventType | None:
    """Return the type of event that `error` indicates, or None if it is not environmental."""
    match error:
        case ImportError():
            return EventType.FAILED_IMPORT
        case OSError() | CourseError():
            return EventType.DENIED_OPERATION
        case KeyError() if find_raising_frame(error).f_globals is vars(os):
            return EventType.DENIED_OPERATION
        case NotImplementedError() if not is_notebook_code(find_raising_frame(error).f_code):
            return EventType.DENIED_OPERATION
        case AttributeError(obj=InteractiveShell()):
            return EventType.STUB_VALUE
        case AttributeError(obj=ModuleType() as module) if module.__name__ in PLATFORM_MODULES:
            return EventType.DENIED_OPERATION
        case AttributeError(obj=ModuleType() as module, name=name) if hasattr(module, "__path__"):
            # In a real kernel, other code may happen to have imported that submodule.
            is_submodule = importlib.util.find_spec(f"{module.__name__}.{name}")
            return EventType.FAILED_IMPORT if is_submodule else None
        case TypeError() | AttributeError() | ValueError() if "Stub" in str(error):
            return EventType.STUB_VALUE
        case Exception() if type(error).__name__ == "OperationalError":  # a database's OSError
            return EventType.DENIED_OPERATION
    return None


def find_raising_frame(error: BaseException) -> FrameType:
    """Return the frame in which `error` was raised."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame
