"""The grader's interface to a kernel: an `Executor` starts one `Session` for each run."""

import functools
import marshal
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from typing import Any, Protocol

from helpers.checker import Arguments, matches_type
from helpers.checker.localization import LocalizationRequest
from helpers.execution.channel import encode_request
from helpers.execution.protocol import Position, RunReport, RunRequest, TestReply
from helpers.runtime import deserialize

PARSING_ERRORS = (ValueError, TypeError, LookupError, OverflowError, RecursionError)


class TerminationReason(Enum):
    """The reason why a kernel terminated. The value is shown to the student."""

    CPU_TIMEOUT = "It was stopped, as it had not finished in time. Does every loop end?"
    WALL_CLOCK_TIMEOUT = "It was stopped, as it kept waiting. Does every loop end?"
    NOTEBOOK_TIMEOUT = "It was stopped, as the whole notebook takes too long."
    CRASH = "It ends the Python process, by exiting, crashing or taking too much memory."
    INVALID_REPLY = "It gives a result that is too large, or cannot be read."
    DENIED_OPERATION = "It does something that this sandbox does not support."
    KERNEL_ERROR = "The check broke down. That is a fault in the course, not in the answer."


class SessionTerminatedError(Exception):
    """The kernel terminated, or sent an invalid reply, before it completed a request."""

    def __init__(self, reason: TerminationReason) -> None:
        super().__init__(reason.value)
        self.reason = reason


class Connection(Protocol):
    """The transport between a `Session` and its kernel."""

    position: Position | None  # of the statement that began last
    has_wall_clock_timeout: bool  # whether a step took as long as the wall-clock limit

    def exchange(self, request: bytes) -> bytes:
        """Send `request` and return the reply's data, or raise SessionTerminatedError."""

    def close(self) -> None:
        """Dispose of the kernel."""


class Session:
    """One run of one notebook. Each method raises SessionTerminatedError if the kernel ends."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def run_cells(self, cell_count: int) -> list[Position]:
        """Run up to `cell_count` cells, and return the statements that have timed out so far."""
        positions: list[Position] = self.send_request(
            "run_cells", cell_count, parse=parse_positions
        )
        return positions

    def replace_dependencies(self, names: list[str]) -> None:
        """Rebind each exercise in `names` that the notebook defines to a correct version."""
        self.send_request("replace_dependencies", names)

    def write_files(self, files: dict[str, bytes]) -> None:
        """Write `files` to the notebook's directory, overwriting the student's files."""
        self.send_request("write_files", files)

    def run_test(
        self, source: str, is_plain: bool = True, has_value: bool = False, is_scored: bool = True
    ) -> TestReply:
        """Run the test `source` in the notebook's namespace, and return its result.

        If `is_plain`, it is an instructor's test code, and libraries are restored first. If
        `has_value`, its last expression is evaluated. Its events are reported only if `is_scored`.
        """
        arguments = source, is_plain, has_value, is_scored
        reply: TestReply = self.send_request(
            "run_test", *arguments, parse=create_reply_parser(TestReply)
        )
        return reply

    def record_calls[T](
        self,
        expression: str,
        exercise_name: str,
        inputs: list[Arguments],
        with_features: bool,
        parse: Callable[[bytes], T],
    ) -> T:
        """Call the function `expression` on each of `inputs`, and return the call log.

        `exercise_name` selects the spec, `with_features` adds the code's features to the log, and
        `parse` must deserialize and validate the reply.
        """
        arguments = expression, exercise_name, inputs, with_features
        log: T = self.send_request("record_calls", *arguments, parse=parse)
        return log

    def locate_fault(
        self, expression: str, exercise_name: str, request: LocalizationRequest
    ) -> Any:
        """Return the most likely faulty lines of the function `expression` for `request`.

        `exercise_name` selects the spec. The caller must validate the reply.
        """
        return self.send_request("locate_fault", expression, exercise_name, request)

    def get_report(self, names: list[str]) -> RunReport:
        """Return the state of `names`, with the events since the last report that affect them."""
        report: RunReport = self.send_request(
            "get_report", names, parse=create_reply_parser(RunReport)
        )
        return report

    def send_request(
        self, method: str, *arguments: Any, parse: Callable[[bytes], Any] = deserialize
    ) -> Any:
        """Call the `Kernel` method `method` with `arguments`, and return `parse` of its reply."""
        reply = self.connection.exchange(encode_request(method, *arguments))
        try:
            return parse(reply)
        except PARSING_ERRORS:
            raise SessionTerminatedError(TerminationReason.INVALID_REPLY) from None

    def close(self) -> None:
        """End the run, and dispose of its kernel."""
        self.connection.close()


def parse_position(value: Any) -> Position:
    """Return the deserialized `value` as a position, or raise one of `PARSING_ERRORS`."""
    cell_index, statement_index = value
    return int(cell_index), int(statement_index)


def parse_positions(data: bytes) -> list[Position]:
    return [parse_position(value) for value in deserialize(data)]


def create_reply_parser(reply_type: type) -> Callable[[bytes], Any]:
    """Return a function that deserializes a reply and validates it against `reply_type`."""

    def parse_reply(data: bytes) -> Any:
        reply = deserialize(data)
        if not matches_type(reply, reply_type):
            raise ValueError(f"The reply is not a {reply_type.__name__}.")
        return reply

    return parse_reply


class Executor(ABC):
    """A factory of sessions, each of which runs in a fresh kernel."""

    timeout: int  # seconds of CPU time for one statement or one check

    @abstractmethod
    def connect(self) -> Connection:
        """Return a connection to a kernel that has run no student's code."""

    @abstractmethod
    def close(self) -> None:
        """Release the executor's processes and temporary files."""

    def start_session(self, request: RunRequest) -> Session:
        """Start a kernel for `request`, and return its session. No cell has run yet."""
        session = Session(self.connect())
        try:
            session.send_request("start", request)
        except BaseException:
            session.close()
            raise
        return session

    def start_submission(self) -> None:
        """Isolate the next submission from earlier ones, beyond the isolation between runs."""
        return

    def compile_solution(self, source: str) -> bytes:
        """Return `source` as bytecode for the kernel's Python, so that no answer can print it."""
        return compile_solution(source)

    def find_platform_difference(self, source: str, messages: str = "") -> str:
        """Describe a feature that `source` may need and this platform lacks, or return "".

        This covers only features that cause no event. `messages` are the error messages, if it
        failed.
        """
        return ""


@functools.cache
def compile_solution(source: str) -> bytes:
    """Return `source` as marshalled bytecode for the current Python."""
    return marshal.dumps(compile(source, "<earlier exercises>", "exec"))
