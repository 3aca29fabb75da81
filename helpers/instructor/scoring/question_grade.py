"""The grade for one question: the selected answer, its scores and its review state."""

from dataclasses import dataclass, field

from helpers.checker import CheckResult
from helpers.instructor.scoring.answers import Answer
from helpers.instructor.scoring.manual_grades import Comment, ManualGrade
from helpers.parsing import Question, ScoredCell


@dataclass
class CellGrade:
    """The automatic score and the manual grade of one scored cell."""

    cell: ScoredCell
    name: str  # the display name
    auto_score: float | None
    failure: CheckResult | None = None
    manual_grade: ManualGrade | None = None
    late_multiplier: float = 1.0
    needs_review: bool = False

    @property
    def score(self) -> float | None:
        """The manual score if there is one, otherwise `auto_score`."""
        if self.manual_grade and self.manual_grade.score is not None:
            return self.manual_grade.score
        return self.auto_score

    @property
    def extra_credit(self) -> float:
        """The extra credit of `manual_grade`, or 0."""
        return (self.manual_grade and self.manual_grade.extra_credit) or 0

    @property
    def net_score(self) -> float:
        """The score after the late penalty, plus the extra credit, which is not penalized."""
        return (self.score or 0) * self.late_multiplier + self.extra_credit


@dataclass
class QuestionGrade:
    """A student's grade for one question, over all their attempts."""

    question: Question
    title: str  # the display name
    answer: Answer  # the answer that the grade is based on
    cell_grades: list[CellGrade]
    displayed_answers: list[Answer]  # the answers that a new manual grade in Formgrader applies to
    comments: list[Comment]
    uncertain_answers: list[Answer]
    ungraded_answers: list[Answer] = field(default_factory=list)  # need a manual grade
    review_reasons: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def points(self) -> float | None:
        """The points before the late penalty, or None if a cell has no score."""
        if any(grade.score is None for grade in self.cell_grades):
            return None
        return sum((grade.score or 0) + grade.extra_credit for grade in self.cell_grades)

    @property
    def is_blank(self) -> bool:
        """Whether the answer was readable but empty."""
        is_readable = all(grade.auto_score is not None for grade in self.cell_grades)
        return is_readable and not self.answer.text

    @property
    def deduction(self) -> float:
        """The late penalty, in points."""
        return sum((grade.score or 0) * (1 - grade.late_multiplier) for grade in self.cell_grades)


def describe_changed_points(grade: ManualGrade, cell: ScoredCell, label: str) -> str:
    """Return the review reason for a `grade` that no longer fits `cell`, displayed as `label`."""
    grade_text = format_manual_grade(grade)
    return f"{label} was given {grade_text} by hand, but is now worth {cell.points:g}"


def format_manual_grade(grade: ManualGrade) -> str:
    """Format `grade` as, for example, "1.5 of 2 and 1 extra"."""
    score = grade.auto_score if grade.score is None else grade.score
    suffix = f" and {grade.extra_credit:g} extra" if grade.extra_credit else ""
    return f"{score or 0:g} of {grade.max_score:g}{suffix}"
