"""Collect a student's answers to one question from all their attempts."""

from dataclasses import dataclass
from datetime import datetime

from helpers.autograder import SubmissionResult
from helpers.instructor.scoring.manual_grades import compute_answer_id
from helpers.parsing import Question


@dataclass(eq=False)
class GradedAttempt:
    """An attempt with its result. Attempts with identical files share one instance."""

    result: SubmissionResult
    time: datetime | None = None  # the earliest known submission time
    days_late: int = 0
    late_multiplier: float = 1.0  # the fraction of the points that the late penalty leaves
    upload_number: int = 0  # Canvas exports no times, but numbers its files sequentially
    is_format_1: bool = False

    def is_before(self, other: GradedAttempt) -> bool:
        """Return whether this attempt is known to be older than `other`."""
        if self.time and other.time:
            return self.time < other.time
        return 0 < self.upload_number < other.upload_number

    def has_review_reason(self, cell_key: str) -> bool:
        """Return whether the autograder flagged `cell_key` for review."""
        return any(cell_key in keys for keys in self.result.review_reasons.values())

    def has_readable_lesson(self, lesson: str) -> bool:
        """Return whether the autograder read the notebook of `lesson`, or any answer to it."""
        answered_keys = (key for key, text in self.result.answers.items() if text)
        return lesson in self.result.lessons or any(
            key.startswith(f"{lesson}/") for key in answered_keys
        )


@dataclass(eq=False)
class Answer:
    """One attempt's answer to one question."""

    id: str
    text: str
    attempt: GradedAttempt
    scores: dict[str, float | None]  # the automatic scores, by cell key
    late_multiplier: float  # the attempt's, or 1 if the late penalty is waived
    is_uncertain: bool = False  # an unreadable part of the attempt may contain a better answer

    @property
    def net_score(self) -> float:
        """The sum of the automatic scores, after the late penalty."""
        return self.late_multiplier * sum(score or 0 for score in self.scores.values())

    def apply_late_penalty(self, points: float) -> float:
        """Return what remains of `points` after this answer's late penalty."""
        return self.late_multiplier * points


def collect_answers(
    question: Question, attempts: list[GradedAttempt], is_penalty_waived: bool
) -> list[Answer]:
    """Return the answers to `question` in `attempts`, in the same order.

    A flagged answer is uncertain until there is a readable attempt that is not older.
    If `is_penalty_waived`, no answer has a late penalty.
    """
    keys = [cell.key for cell in question.cells]
    flagged_attempts = [
        attempt for attempt in attempts if any(map(attempt.has_review_reason, keys))
    ]
    readable_attempts = [
        attempt
        for attempt in attempts
        if attempt not in flagged_attempts and attempt.has_readable_lesson(question.lesson)
    ]
    answers = []
    for attempt in attempts:
        text = attempt.result.answers.get(keys[0], "")
        scores = {key: attempt.result.scores.get(key, 0) for key in keys}
        is_flagged = attempt in flagged_attempts
        is_resolved = is_flagged and any(
            not other.is_before(attempt) for other in readable_attempts
        )
        if is_resolved and None in scores.values():
            continue
        is_uncertain = is_flagged and not is_resolved
        late_multiplier = 1.0 if is_penalty_waived else attempt.late_multiplier
        answers.append(
            Answer(compute_answer_id(text), text, attempt, scores, late_multiplier, is_uncertain)
        )
    # A format 1 result is superseded once the same answer has been graded from its files.
    regraded_ids = {
        answer.id for answer in answers if answer.text and not answer.attempt.is_format_1
    }
    return [
        answer
        for answer in answers
        if not (answer.attempt.is_format_1 and answer.id in regraded_ids)
    ]
