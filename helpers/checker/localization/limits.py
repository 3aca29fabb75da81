"""Bound a run of student code by a count of events, which is the same on every machine."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

from helpers.runtime import iter_code_objects

MAX_VARIABLE_BYTES = 100_000
MAX_EVENT_COUNT = 2000  # jumps and calls
# Debuggers, coverage and profilers have ids 0 to 2, and the kernel and timeouts take 3 and 4.
MONITORING_TOOL_ID = 5
MONITORED_EVENTS = sys.monitoring.events.JUMP, sys.monitoring.events.PY_START


class TraceLimitExceeded(BaseException):
    """The monitored code exceeded its event count or MAX_VARIABLE_BYTES."""


class EventLimiter:
    """Raises TraceLimitExceeded once `event_count` exceeds `max_event_count`."""

    def __init__(self, max_event_count: int = MAX_EVENT_COUNT) -> None:
        self.event_count, self.max_event_count = 0, max_event_count

    @contextlib.contextmanager
    def monitor_code(self, code_objects: Iterable[CodeType]) -> Iterator[None]:
        """Count the events of `code_objects` and their nested code in the block."""
        monitoring, tool_id = sys.monitoring, MONITORING_TOOL_ID
        monitored = [nested for code in code_objects for nested in iter_code_objects(code)]
        monitoring.use_tool_id(tool_id, __name__)
        try:
            for event in MONITORED_EVENTS:
                monitoring.register_callback(tool_id, event, self.count_event)
            for code in monitored:
                monitoring.set_local_events(tool_id, code, sum(MONITORED_EVENTS))
            yield
        finally:
            monitoring.free_tool_id(tool_id)  # this also clears its events and callbacks

    def count_event(self, *_: Any) -> None:
        self.event_count += 1
        # A value that doubles in every iteration fills the memory within the event limit.
        largest_size = max(map(sys.getsizeof, sys._getframe(1).f_locals.values()), default=0)
        if self.event_count > self.max_event_count or largest_size > MAX_VARIABLE_BYTES:
            raise TraceLimitExceeded
