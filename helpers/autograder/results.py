"""The result types for a test, a question and a submission."""

from dataclasses import dataclass, field

from helpers.api import WaitingResult
from helpers.checker import CheckResult
from helpers.execution import Definition
from helpers.parsing import Question, SubmittedNotebook, Test


@dataclass(frozen=True)
class TestResult:
    """The points that one test cell earned, and why it failed, if it did."""

    points: float
    failure: CheckResult | None = None  # None for full points


@dataclass
class QuestionResult:
    """The results of one question's tests, with the answer that they ran on."""

    question: Question
    tests: dict[Test, TestResult]
    notebook: SubmittedNotebook | None = None  # None if it is not attempted
    code: str = ""  # of the student's cells that define the answer
    definition: Definition | None = None  # recreates an exercise's function
    review_reason: str = ""  # why a failure must not count until it is reviewed
    has_feedback: bool = True  # False if the run had seen secrets, so that its messages are generic
    is_runnable: bool = True  # False if the notebook could not be run as far as the tests
    failing_dependency: str = ""  # an earlier exercise that it needs, with no correct version
    printed_length: int = 0
    definition_rank: tuple[int, int] = (1, 1)  # (the one that counted, total) in its file
    other_files: list[str] = field(default_factory=list)  # with answers that did no better

    @property
    def failures(self) -> list[CheckResult]:
        return [result.failure for result in self.tests.values() if result.failure]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def own_failures(self) -> list[CheckResult]:
        """The failures that `failing_dependency` cannot explain."""
        return [failure for failure in self.failures if not isinstance(failure, WaitingResult)]

    @property
    def is_waiting(self) -> bool:
        """Whether it fails only where it relies on `failing_dependency`."""
        return not self.passed and not self.own_failures

    @property
    def is_attempted(self) -> bool:
        return self.notebook is not None

    @property
    def points(self) -> float:
        return sum(result.points for result in self.tests.values())

    @property
    def sort_key(self) -> tuple[float, bool, bool]:
        return self.points, self.passed, self.is_attempted

    @property
    def selection_note(self) -> str:
        """A sentence on which answer counted, if there was a choice."""
        (rank, count), title = self.definition_rank, self.question.title
        if self.notebook and count > 1:
            return (
                f"{title} is defined {count} times in {self.notebook.path}: number {rank} counted"
            )
        if self.notebook and self.other_files:
            paths = ", ".join(self.other_files)
            return f"{title} is also in {paths}: the best counted, which is in {self.notebook.path}"
        return ""


def fail_all_tests(question: Question, diagnostic_id: str, message: str = "") -> QuestionResult:
    """Return a result in which each test of `question` fails with `diagnostic_id` and `message`."""
    failure = CheckResult(question.title, None, {}, diagnostic_id, message)
    return QuestionResult(question, dict.fromkeys(question.tests, TestResult(0, failure)))


@dataclass
class SubmissionResult:
    """The autograder's result for one attempt, before manual grades and late penalties."""

    is_submitted: bool = False
    is_recognized: bool = True  # whether any file is a notebook of this course
    lessons: list[str] = field(default_factory=list)  # those with a readable notebook
    copied_questions: list[str] = field(default_factory=list)  # answered with the solution
    # These three are keyed by "lesson/grade_id". A score of None needs a manual grade.
    scores: dict[str, float | None] = field(default_factory=dict)
    failures: dict[str, CheckResult] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # the code or text that was graded
    # The student's other cells, by lesson: [id of the preceding lesson cell, cell type, source].
    added_cells: dict[str, list[list[str]]] = field(default_factory=dict)
    documents: list[str] = field(default_factory=list)  # unread; they may hold written answers
    notes: list[str] = field(default_factory=list)
    # Each reason for review, with the keys of the cells whose manual grades resolve it.
    review_reasons: dict[str, list[str]] = field(default_factory=dict)
