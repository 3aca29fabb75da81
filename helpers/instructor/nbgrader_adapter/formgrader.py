"""Convert a student's grade to gradebook rows, and import what was entered in Formgrader."""

from collections.abc import Callable
from dataclasses import replace

from helpers.instructor.nbgrader_adapter.gradebook import (
    GradebookEntry,
    GradebookSnapshot,
    GradeRow,
)
from helpers.instructor.scoring import (
    Comment,
    ManualGrade,
    ManualGrades,
    StudentGrade,
    applies_to_any,
    replace_entries,
)


def create_snapshot(student_grade: StudentGrade, manual_grades: ManualGrades) -> GradebookSnapshot:
    """Return the gradebook rows that represent `student_grade` and `manual_grades`."""
    snapshot = GradebookSnapshot(
        GradebookEntry(
            penalties=student_grade.deductions | dict.fromkeys(manual_grades.waived_lessons, 0)
        )
    )
    for question_grade in student_grade.question_grades:
        answer_ids = [answer.id for answer in question_grade.displayed_answers]
        snapshot.answer_ids[question_grade.question.key] = answer_ids
        for cell_grade in question_grade.cell_grades:
            key, manual_grade = cell_grade.cell.key, cell_grade.manual_grade
            score, extra_credit = (
                (manual_grade.score, manual_grade.extra_credit) if manual_grade else (None, None)
            )
            needs_manual_grade = cell_grade.needs_review or cell_grade.score is None
            snapshot.entry.grades[key] = GradeRow(
                cell_grade.auto_score, score, extra_credit, needs_manual_grade
            )
            snapshot.answer_ids[key], snapshot.max_points[key] = answer_ids, cell_grade.cell.points
    for key in {comment.key for comment in manual_grades.comments}:
        answer_ids = snapshot.answer_ids.get(key, [])
        texts = [
            comment.text
            for comment in manual_grades.get_comments(key)
            if applies_to_any(comment, answer_ids)
        ]
        if texts:
            snapshot.entry.comments[key] = "\n\n".join(dict.fromkeys(texts))
    return snapshot


def clear_manual_entries(snapshot: GradebookSnapshot) -> GradebookSnapshot:
    """Return `snapshot` without manual grades, comments and waivers.

    An import against the result treats all of those in the gradebook as newly entered.
    """
    grades = {key: GradeRow(grade.auto_score) for key, grade in snapshot.entry.grades.items()}
    penalties = {lesson: penalty for lesson, penalty in snapshot.entry.penalties.items() if penalty}
    return replace(snapshot, entry=GradebookEntry(grades, {}, penalties))


def import_manual_entries(
    entry: GradebookEntry,
    snapshot: GradebookSnapshot,
    manual_grades: ManualGrades,
    written_keys: set[str],
) -> None:
    """Add to `manual_grades` the grades and comments in `entry` that differ from `snapshot`.

    `written_keys` holds the keys of the written questions.
    """
    for key, row in entry.grades.items():
        previous_row = snapshot.entry.grades.get(key)
        if (
            previous_row is None
            or key not in snapshot.max_points
            or not has_manual_change(previous_row, row)
        ):
            continue
        answer_ids, existing_grades = snapshot.answer_ids[key], manual_grades.get_grades(key)
        manual_grade = ManualGrade(
            key,
            answer_ids,
            row.manual_score,
            snapshot.max_points[key],
            row.extra_credit,
            previous_row.auto_score,
        )
        # Store an empty grade for a cleared field, or another answer's grade would apply again.
        has_other_grades = key not in written_keys and any(
            {*existing_grade.answer_ids} - {*answer_ids} for existing_grade in existing_grades
        )
        should_store = row.has_manual_grade or has_other_grades
        replace_entries(
            manual_grades.grades,
            existing_grades,
            answer_ids,
            manual_grade if should_store else None,
        )

    for key in sorted(entry.comments.keys() | snapshot.entry.comments.keys()):
        text = entry.comments.get(key, "")
        if text != snapshot.entry.comments.get(key, ""):
            answer_ids = snapshot.answer_ids.get(key, [])
            comment = Comment(key, answer_ids, text) if text else None
            replace_entries(
                manual_grades.comments, manual_grades.get_comments(key), answer_ids, comment
            )


def import_penalties(
    entry: GradebookEntry,
    snapshot: GradebookSnapshot,
    manual_grades: ManualGrades,
    was_autograded: Callable[[str], bool],
) -> None:
    """Add to `manual_grades` the late penalties in `entry` that differ from `snapshot`.

    A penalty of 0 is a waiver. `nbgrader autograde` also writes 0 or NULL, for "no penalty". So in
    a lesson for which `was_autograded` is true, those values neither create a waiver nor remove
    one.
    """
    for lesson in sorted(entry.penalties.keys() | snapshot.entry.penalties.keys()):
        penalty = entry.penalties.get(lesson)
        if penalty == snapshot.entry.penalties.get(lesson):
            continue
        if not penalty and was_autograded(lesson):
            penalty = 0 if lesson in manual_grades.waived_lessons else None
        if penalty is None:
            manual_grades.penalties.pop(lesson, None)
        else:
            manual_grades.penalties[lesson] = penalty


def has_manual_change(previous_row: GradeRow, current_row: GradeRow) -> bool:
    """Return whether a grader edited or resolved `previous_row` to give `current_row`."""
    is_resolved = (
        previous_row.needs_manual_grade
        and not current_row.needs_manual_grade
        and current_row.has_manual_grade
    )
    return is_resolved or (current_row.manual_score, current_row.extra_credit) != (
        previous_row.manual_score,
        previous_row.extra_credit,
    )
