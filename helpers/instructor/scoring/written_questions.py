"""Score a written question: each distinct answer is graded manually, and the best is selected."""

from helpers.instructor.scoring.answers import Answer
from helpers.instructor.scoring.manual_grades import ManualGrade, ManualGrades
from helpers.instructor.scoring.question_grade import (
    CellGrade,
    QuestionGrade,
    describe_changed_points,
    format_manual_grade,
)
from helpers.parsing import Question, ScoredCell


def score_written_question(
    question: Question, title: str, answers: list[Answer], manual_grades: ManualGrades
) -> QuestionGrade:
    """Return the grade for `question`, from the best of `answers` according to `manual_grades`.

    Notes and review reasons refer to the question as `title`.
    """
    cell = question.cells[0]
    grades = manual_grades.get_grades(cell.key)
    candidates = deduplicate_answers(answers, cell) + create_lost_answers(answers, grades, cell)
    cell_grades, conflicts = {}, {}
    for answer in candidates:
        answer_grades = [grade for grade in grades if answer.id in grade.answer_ids]
        cell_grades[answer] = create_cell_grade(answer, answer_grades, cell, title)
        if reason := describe_grade_conflict(answer_grades, cell, title):
            conflicts[answer] = reason

    best = max(candidates, key=lambda answer: get_cell_grade_rank(cell_grades[answer]))
    cell_grade = cell_grades[best]
    best_grade = cell_grade.manual_grade if cell_grade.score is not None else None
    ungraded = [answer for answer in candidates if cell_grades[answer].score is None]
    potentially_better = [
        answer
        for answer in ungraded
        if answer.apply_late_penalty(cell.points) > cell_grade.net_score
    ]
    unresolved = list(conflicts) or (potentially_better if best_grade else ungraded)
    cell_grade.needs_review = bool(unresolved)

    notes = []
    if best_grade and any(answer.text for answer in ungraded):
        prefix = f"{title} was marked {format_manual_grade(best_grade)}"
        suffix = "the better mark will count" if potentially_better else "it could not earn more"
        notes.append(f"{prefix}, and has another text: {suffix}")
    elif best_grade and best not in answers:
        notes.append(f"{title} was marked for an earlier text, which was not kept")
    blank_answers = [answer for answer in unresolved if not answer.text]
    if documents := [name for answer in blank_answers for name in answer.attempt.result.documents]:
        notes.append(f"{title} is blank in the notebook, and may be in {', '.join(documents)}")
    return QuestionGrade(
        question,
        title,
        best,
        [cell_grade],
        displayed_answers=select_least_late(unresolved) or [best],
        comments=manual_grades.get_comments(question.key),
        uncertain_answers=[answer for answer in unresolved if answer.is_uncertain],
        ungraded_answers=[
            answer for answer in unresolved if answer.text or not answer.is_uncertain
        ],
        review_reasons=list(conflicts.values()),
        notes=notes,
    )


def deduplicate_answers(answers: list[Answer], cell: ScoredCell) -> list[Answer]:
    """Return the least late of `answers` for each id. An unreadable `cell` outranks a blank one."""

    def get_priority(answer: Answer) -> tuple[bool, float]:
        return answer.scores[cell.key] is None, answer.late_multiplier

    answers_by_id: dict[str, Answer] = {}
    for answer in sorted(answers, key=get_priority, reverse=True):
        answers_by_id.setdefault(answer.id, answer)
    return list(answers_by_id.values())


def create_lost_answers(
    answers: list[Answer], grades: list[ManualGrade], cell: ScoredCell
) -> list[Answer]:
    """Return a placeholder for each answer that `grades` name but `answers` lack.

    Format 1 discarded an answer's text on resubmission, but kept its manual grade.
    """
    graded_ids = {answer_id for grade in grades for answer_id in grade.answer_ids}
    lost_ids = sorted(graded_ids - {answer.id for answer in answers})
    attempt, late_multiplier = answers[0].attempt, answers[0].late_multiplier
    return [
        Answer(answer_id, "", attempt, {cell.key: None}, late_multiplier) for answer_id in lost_ids
    ]


def create_cell_grade(
    answer: Answer, grades: list[ManualGrade], cell: ScoredCell, title: str
) -> CellGrade:
    """Return the grade of `answer` in `cell`, using the highest of the manual `grades`."""
    highest_grade = max(grades, key=lambda grade: (grade.score or 0, grade.id), default=None)
    return CellGrade(
        cell,
        title,
        answer.scores[cell.key],
        manual_grade=highest_grade,
        late_multiplier=answer.late_multiplier,
    )


def get_cell_grade_rank(cell_grade: CellGrade) -> tuple[float, bool, bool]:
    """Return the sort key of `cell_grade`. On a tie, graded outranks ungraded, then blank."""
    return cell_grade.net_score, cell_grade.manual_grade is not None, cell_grade.score is None


def select_least_late(answers: list[Answer]) -> list[Answer]:
    """Return those of `answers` with the lowest late penalty.

    A grade in Formgrader applies to every displayed answer, so their penalties must be equal.
    """
    max_multiplier = max((answer.late_multiplier for answer in answers), default=1)
    return [answer for answer in answers if answer.late_multiplier == max_multiplier]


def describe_grade_conflict(grades: list[ManualGrade], cell: ScoredCell, title: str) -> str:
    """Return how one answer's `grades` conflict with each other or with `cell.points`, or ""."""
    for grade in grades:
        if grade.max_score != cell.points or (grade.score or 0) > cell.points:
            return describe_changed_points(grade, cell, title)
    scores = sorted({grade.score for grade in grades if grade.score is not None})
    if len(scores) > 1:
        return f"{title} has different marks: {' and '.join(f'{score:g}' for score in scores)}"
    return ""
