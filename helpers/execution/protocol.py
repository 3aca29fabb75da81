"""The requests that a kernel receives, and the replies that it sends.

Requests are trusted. Replies come from a student's process, so `Session` validates their types
against these declarations.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypedDict

from helpers.checker import ExerciseSpec
from helpers.exercises import EXERCISES

DEFAULT_TIMEOUT = 10  # seconds of CPU time for one statement or one check
KILL_GRACE_SECONDS = 4  # after the timeout, before code that cannot be interrupted is killed
MAX_MEMORY_BYTES = 2**30  # of a kernel that grades a submission

type Position = tuple[int, int]  # the index of a cell, and of a statement in it


@dataclass(frozen=True)
class NotebookCode:
    """The source of a notebook's cells and of the modules submitted with it."""

    cells: list[str]
    stub_indexes: list[int] = field(default_factory=list)  # cells that never rebind a name
    modules: dict[str, str] = field(default_factory=dict)  # the student's source, by file name
    skipped_positions: list[Position] = field(default_factory=list)  # known to hang or to exit
    has_newer_python: bool = False  # whether a later version than the grader's saved it


@dataclass(frozen=True)
class Definition:
    """The code that defines a student's function: run `code`, then look up `name`."""

    name: str
    code: NotebookCode
    replaced_dependencies: list[
        str
    ]  # dependencies that are replaced with correct versions afterwards


@dataclass(frozen=True)
class RunRequest:
    """The code, timeout and dependencies of one run of a notebook."""

    code: NotebookCode
    timeout: float
    tested_exercises: list[str] = field(
        default_factory=list
    )  # exercises whose solutions are not provided
    solutions: dict[str, bytes] = field(default_factory=dict)  # bytecode, by exercise
    student_dependencies: dict[str, Definition] = field(default_factory=dict)
    test_sources: list[str] = field(default_factory=list)  # as released to students
    # Restored before each plain test, with NumPy and builtins. None if there is no such test.
    protected_modules: list[str] | None = None
    specs: list[ExerciseSpec] = field(default_factory=lambda: list(EXERCISES.values()))


class EventType(StrEnum):
    """A way in which a run differed from one on the student's computer."""

    DENIED_OPERATION = "a file or an operation that is not available here"
    FAILED_IMPORT = "a module that cannot be imported here"
    STUB_VALUE = "a value from a library that is only a stub here"
    SIMULATED_REPLY = "a reply to a prompt or a shell command, which is made up here"
    INTERRUPTED = "a statement that was stopped here"
    NEWER_PYTHON = "a cell that may need a newer Python"
    MODIFIED_LIBRARY = "a library that is modified while a test runs"


class Event(TypedDict):
    """One difference between a run and a run on the student's computer."""

    type: str  # the name of an EventKind
    detail: str
    line: str  # the top-level statement during which it occurred; empty during a test


class StatementError(TypedDict):
    """The exception of a top-level statement that would have bound `name`."""

    name: str
    type: str
    message: str
    line: str


class RunReport(TypedDict):
    """The state of the names that a question's tests use."""

    missing_names: list[str]
    similar_names: list[str]  # such as Sigmoid for sigmoid
    defining_cells: list[int]  # of those names, and of all that their functions read
    errors: list[StatementError]
    events: list[Event]  # only the events that can have affected the tests


class TestReply(TypedDict):
    """The result of running a test's source in the notebook's namespace."""

    error: str  # the name of the exception's class; empty if there was none
    message: str
    is_from_answer: bool  # whether it was raised in the student's code
    value: float | None  # the cell's displayed value, if that is a number


def create_empty_report() -> RunReport:
    """Return a `RunReport` without names, errors or events."""
    return RunReport(missing_names=[], similar_names=[], defining_cells=[], errors=[], events=[])
