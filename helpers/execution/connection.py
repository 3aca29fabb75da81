"""A connection to a kernel in another process, with wall-clock limits."""

import logging
import math
import time
from collections.abc import Callable

from helpers.execution.channel import MessageChannel
from helpers.execution.process import POLL_SECONDS, Watchdog
from helpers.execution.protocol import Position
from helpers.execution.session import (
    PARSING_ERRORS,
    SessionTerminatedError,
    TerminationReason,
    parse_position,
)
from helpers.runtime import WALL_CLOCK_FACTOR, deserialize

NOTEBOOK_TIMEOUT_FACTOR = 5  # the wall-clock timeout of a run, in step timeouts
REPLY_GRACE_SECONDS = 2  # lets a kernel report its timeout before it is killed


class ProcessConnection:
    """A `Connection` over a channel, with a wall-clock timeout for each step and for the run."""

    def __init__(
        self, channel: MessageChannel, watchdog: Watchdog, timeout: int, end_run: Callable[[], bool]
    ) -> None:
        """Connect over `channel`, and let `watchdog` enforce limits derived from `timeout`.

        `end_run` must dispose of the kernel, and return whether it exceeded its CPU time.
        """
        self.channel, self.watchdog, self.end_run = channel, watchdog, end_run
        self.position: Position | None = None
        self.has_wall_clock_timeout = self.is_closed = False
        self.step_timeout = timeout * WALL_CLOCK_FACTOR
        self.remaining_seconds = float(
            (self.step_timeout + REPLY_GRACE_SECONDS) * NOTEBOOK_TIMEOUT_FACTOR
        )

    def exchange(self, request: bytes) -> bytes:
        """Send `request` and return the reply's data, or raise SessionTerminatedError."""
        try:
            self.call_with_deadline(self.channel.send, request)
            return self.receive_reply()
        except EOFError, OSError:
            raise SessionTerminatedError(self.get_termination_reason()) from None
        except PARSING_ERRORS:
            raise SessionTerminatedError(TerminationReason.INVALID_REPLY) from None

    def receive_reply(self) -> bytes:
        """Return the data of the next final reply, and record the positions sent before it."""
        while True:
            status, _, data = self.call_with_deadline(self.channel.receive).partition(b" ")
            match status:
                case b"done":
                    return data
                case b"at":
                    self.position = parse_position(deserialize(data))
                case b"timeout":
                    raise SessionTerminatedError(TerminationReason.CPU_TIMEOUT)
                case b"denied":
                    raise SessionTerminatedError(TerminationReason.DENIED_OPERATION)
                case b"error":
                    reason = TerminationReason.KERNEL_ERROR
                    logging.getLogger(__name__).error("%s %.300r", reason.value, deserialize(data))
                    raise SessionTerminatedError(reason)
                case _:
                    raise ValueError(f"Unknown reply status: {status[:20]!r}.")

    def call_with_deadline[**P, T](
        self, operation: Callable[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call `operation` under the watchdog, and charge its duration to the run."""
        start_time = time.monotonic()
        self.watchdog.deadline = start_time + min(
            self.step_timeout + REPLY_GRACE_SECONDS, self.remaining_seconds
        )
        try:
            return operation(*args, **kwargs)
        finally:
            self.watchdog.deadline = math.inf
            elapsed_seconds = time.monotonic() - start_time
            self.remaining_seconds -= elapsed_seconds
            self.has_wall_clock_timeout |= elapsed_seconds >= self.step_timeout - POLL_SECONDS

    def get_termination_reason(self) -> TerminationReason:
        """End the run of a kernel that has disconnected, and return the reason."""
        self.is_closed = True
        if self.end_run():
            return TerminationReason.CPU_TIMEOUT
        if self.remaining_seconds <= 0:
            return TerminationReason.NOTEBOOK_TIMEOUT
        if self.has_wall_clock_timeout:
            return TerminationReason.WALL_CLOCK_TIMEOUT
        return TerminationReason.CRASH

    def close(self) -> None:
        """End the run, unless it has already ended."""
        if not self.is_closed:
            self.is_closed = True
            self.end_run()
