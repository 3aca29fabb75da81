"""Score a code question: apply the manual grades to each answer, and select the best answer.

A manual grade belongs to the answers that it names. It also applies to an unreviewed answer, but
only provisionally: if that answer is then the best, the question needs review.
"""

import math
from dataclasses import dataclass

from helpers.instructor.scoring.answers import Answer
from helpers.instructor.scoring.labels import get_part_name
from helpers.instructor.scoring.manual_grades import ManualGrade, ManualGrades
from helpers.instructor.scoring.question_grade import (
    CellGrade,
    QuestionGrade,
    describe_changed_points,
    format_manual_grade,
)
from helpers.parsing import Question


@dataclass
class ScoredAnswer:
    """An answer, scored with the manual grades that apply to it."""

    answer: Answer
    cell_grades: list[CellGrade]
    manual_grades: list[ManualGrade]  # only those that name this answer

    @property
    def net_score(self) -> float:
        """The score with manual grades, after the late penalty."""
        return round(sum(cell_grade.net_score for cell_grade in self.cell_grades), 9)

    def get_sort_key(self) -> tuple[float, bool, int, bool]:
        """Return the ranking key. A provisional score wins a tie only if review could raise it."""
        is_provisional = any(
            cell_grade.manual_grade and cell_grade.manual_grade not in self.manual_grades
            for cell_grade in self.cell_grades
        )
        can_increase = any(
            (cell_grade.score or 0) < cell_grade.cell.points for cell_grade in self.cell_grades
        )
        priority = 0 if not is_provisional else 1 if can_increase else -1
        return self.net_score, bool(self.answer.text), priority, self.answer.is_uncertain


def score_code_question(
    question: Question, title: str, answers: list[Answer], manual_grades: ManualGrades
) -> QuestionGrade:
    """Return the grade for `question`, from the best of `answers` with `manual_grades` applied.

    Review reasons refer to the question as `title`.
    """
    keys = {cell.key for cell in question.cells}
    grades = [grade for grade in manual_grades.grades if grade.key in keys]
    candidates = [score_answer(question, answer, grades) for answer in answers]
    best = select_best_candidate(candidates)
    best_score = max(best.net_score, *(answer.net_score for answer in answers))
    uncertain_answers = [
        answer
        for answer in answers
        if answer.is_uncertain and answer.apply_late_penalty(question.max_points) > best_score
    ]

    review_reasons = []
    for cell_grade in best.cell_grades:
        key = cell_grade.cell.key
        reviewed_ids = {
            answer_id
            for grade in grades
            if grade.key == key and grade.score is not None
            for answer_id in grade.answer_ids
        }
        cell_grade.needs_review = any(
            answer.attempt.has_review_reason(key) and answer.id not in reviewed_ids
            for answer in uncertain_answers
        )
        label = f"{title} ({cell_grade.name})" if len(best.cell_grades) > 1 else title
        if reason := describe_outdated_grade(cell_grade, best.answer, label):
            cell_grade.needs_review = True
            review_reasons.append(reason)

    equivalent_answers = [other.answer for other in candidates if is_equivalent(other, best)]
    needs_review = any(cell_grade.needs_review for cell_grade in best.cell_grades)
    has_missing_score = any(cell_grade.score is None for cell_grade in best.cell_grades)
    is_ungraded = has_missing_score and best.answer not in uncertain_answers
    return QuestionGrade(
        question,
        title,
        best.answer,
        best.cell_grades,
        displayed_answers=list(
            dict.fromkeys([best.answer, *equivalent_answers, *uncertain_answers])
        ),
        comments=manual_grades.get_comments(question.key),
        uncertain_answers=uncertain_answers if needs_review else [],
        ungraded_answers=[best.answer] if is_ungraded else [],
        review_reasons=review_reasons,
    )


def score_answer(question: Question, answer: Answer, grades: list[ManualGrade]) -> ScoredAnswer:
    """Score `answer` to `question` with the manual `grades`, which are ordered oldest first.

    A grade for another answer applies only if it precedes the first grade that names `answer`.
    """
    answer_grades = [grade for grade in grades if answer.id in grade.answer_ids]
    earlier_grades = grades[: grades.index(answer_grades[0])] if answer_grades else grades
    grades_by_key = {grade.key: grade for grade in earlier_grades + answer_grades}
    cell_grades = []
    for cell in question.cells:
        auto_score, grade = answer.scores[cell.key], grades_by_key.get(cell.key)
        if grade and (
            grade.is_empty or grade not in answer_grades and is_superseded(grade, auto_score)
        ):
            grade = None
        failure = answer.attempt.result.failures.get(cell.key)
        name = (failure and failure.part) or get_part_name(question, cell.key)
        cell_grades.append(
            CellGrade(cell, name, auto_score, failure, grade, answer.late_multiplier)
        )
    return ScoredAnswer(answer, cell_grades, answer_grades)


def is_superseded(grade: ManualGrade, auto_score: float | None) -> bool:
    """Return whether another answer's `auto_score` moves at least as far as `grade` did."""
    if grade.extra_credit or grade.score is None or auto_score is None:
        return False
    if grade.score < (grade.auto_score or 0):
        return auto_score <= grade.score
    return auto_score >= grade.score


def select_best_candidate(candidates: list[ScoredAnswer]) -> ScoredAnswer:
    """Return the best of `candidates`.

    An answer that the tests rank below every manually graded answer is excluded, because a
    provisional grade could only inflate it. It is included if lowered scores put them all below it.
    """
    reviewed = [candidate for candidate in candidates if candidate.manual_grades]
    max_rank = max(get_auto_rank(candidate.answer) for candidate in candidates)
    min_rank = min((get_auto_rank(candidate.answer) for candidate in reviewed), default=max_rank)
    max_reviewed_score = max((candidate.net_score for candidate in reviewed), default=math.inf)
    eligible = [
        candidate
        for candidate in candidates
        if get_auto_rank(candidate.answer) >= min_rank
        or candidate.answer.net_score > max_reviewed_score
    ]
    return max(eligible, key=ScoredAnswer.get_sort_key)


def is_equivalent(first: ScoredAnswer, second: ScoredAnswer) -> bool:
    """Return whether a new manual grade for `first` also applies to `second`.

    It does if they have the same manual grades or, with none, the same automatic scores.
    """
    if first.manual_grades or second.manual_grades:
        return first.manual_grades == second.manual_grades
    has_same_rank = get_auto_rank(first.answer) == get_auto_rank(second.answer)
    return has_same_rank and first.answer.scores == second.answer.scores


def get_auto_rank(answer: Answer) -> tuple[float, bool]:
    """Return the sort key of `answer` by automatic score. An incorrect answer outranks a blank."""
    return round(answer.net_score, 9), bool(answer.text)


def describe_outdated_grade(cell_grade: CellGrade, answer: Answer, label: str) -> str:
    """Return why the manual grade in `cell_grade` may be outdated for `answer`, or "".

    The reason refers to the cell as `label`.
    """
    grade, cell, auto_score = cell_grade.manual_grade, cell_grade.cell, cell_grade.auto_score
    if grade is None:
        return ""
    if grade.max_score != cell.points or (grade.score or 0) > cell.points:
        return describe_changed_points(grade, cell, label)
    if grade.score == auto_score and not grade.extra_credit:
        return ""  # the tests now give the same score
    prefix = f"{label} was given {format_manual_grade(grade)} by hand"
    score_text = "no score" if auto_score is None else f"{auto_score:g} of {cell.points:g}"
    if answer.id not in grade.answer_ids:
        return f"{prefix}, but other work has come since, and the tests give {score_text}"
    if grade.auto_score != auto_score:
        return f"{prefix}, but the tests have changed since, and give {score_text}"
    return ""
