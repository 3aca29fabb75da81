"""Write a student's feedback page, with the copies that `nbgrader release_feedback` needs."""

from pathlib import Path

from helpers.files import write_atomically
from helpers.instructor.course_directory import ASSIGNMENT
from helpers.instructor.reports import write_feedback_page
from helpers.instructor.scoring import StudentGrade
from helpers.parsing import Assignment


def write_feedback(
    root: Path,
    student_grade: StudentGrade,
    assignment: Assignment,
    directory_names: dict[str, str],
    prompts: dict[str, str],
) -> None:
    """Write the feedback page for `student_grade` under `root`.

    If nbgrader collected an attempt, also write the latest receipt and a copy of the page for each
    lesson of `assignment`. `directory_names` maps student ids to their directories, and `prompts`
    maps question keys to their text.
    """
    student = student_grade.student
    page = write_feedback_page(
        root, student_grade, assignment, directory_names[student.id], prompts
    )
    collected_attempts = [attempt for attempt in student.attempts if attempt.receipt]
    if not collected_attempts:
        return
    latest_attempt = max(collected_attempts, key=lambda attempt: (attempt.time, attempt.files_id))
    # `nbgrader release_feedback` publishes one page per submitted notebook.
    directory = root / "feedback" / directory_names[latest_attempt.student] / ASSIGNMENT
    for lesson in assignment.lessons:
        write_atomically(directory / f"{lesson.name}.html", page)
    for name, text in latest_attempt.receipt.items():
        write_atomically(directory / name, text.encode())
