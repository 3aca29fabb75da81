"""Render a student's feedback: the points, and the reason for each lost point."""

from dataclasses import dataclass, replace
from pathlib import Path

from helpers.checker import CheckResult
from helpers.files import write_atomically
from helpers.instructor.reports.pages import render_page
from helpers.instructor.scoring import QuestionGrade, StudentGrade
from helpers.instructor.spreadsheet import format_number
from helpers.parsing import Assignment, find_images, replace_images

IMAGE_REFERENCE = "[picture: see the feedback file]"


@dataclass
class PointLoss:
    """The parts of an exercise that failed with the same diagnostic, and the points they lost."""

    check_result: CheckResult
    points_by_part: dict[str, float]

    @property
    def points(self) -> float:
        return sum(self.points_by_part.values())


def group_point_losses(question_grade: QuestionGrade) -> list[PointLoss]:
    """Return the points that failed tests lost in `question_grade`, grouped by diagnostic."""
    losses: dict[tuple[str, str, str], PointLoss] = {}
    for cell_grade in question_grade.cell_grades:
        lost_points = cell_grade.cell.points - (cell_grade.score or 0)
        if cell_grade.failure and lost_points > 0 and question_grade.answer.text:
            check_result = cell_grade.failure
            diagnostic_key = (
                check_result.diagnostic_id,
                check_result.message,
                repr(check_result.details),
            )
            # Clear the parts, because the template lists them with their points.
            loss = losses.setdefault(
                diagnostic_key, PointLoss(replace(check_result, part=None, parts={}), {})
            )
            loss.points_by_part[cell_grade.name] = (
                loss.points_by_part.get(cell_grade.name, 0) + lost_points
            )
    return list(losses.values())


def get_feedback_path(root: Path, directory_name: str) -> Path:
    """Return the path of the feedback page for the student `directory_name` under `root`."""
    return root / "feedback" / directory_name / "feedback.html"


def write_feedback_page(
    root: Path,
    student_grade: StudentGrade,
    assignment: Assignment,
    directory_name: str,
    prompts: dict[str, str],
) -> bytes:
    """Write the page for `student_grade` to `get_feedback_path`, and return its content.

    `prompts` maps the keys of the written questions in `assignment` to their text.
    """
    content = render_page(
        "feedback.html",
        student_grade=student_grade,
        assignment=assignment,
        prompts=prompts,
        group_point_losses=group_point_losses,
    )
    write_atomically(get_feedback_path(root, directory_name), content)
    return content


def format_short_feedback(student_grade: StudentGrade, assignment: Assignment) -> str:
    """Return the feedback for `student_grade` as one plain-text paragraph, for an LMS comment."""
    sentences = [
        f"{format_number(student_grade.total)} of {format_number(assignment.max_points)} points."
    ]
    for question_grade in student_grade.question_grades:
        question = question_grade.question
        comments = [
            replace_images(comment.text, lambda _: IMAGE_REFERENCE)
            for comment in question_grade.comments
        ]
        if comments or (question_grade.points or 0) < question.max_points:
            points = (
                f"{format_number(question_grade.points)} of {format_number(question.max_points)}"
            )
            reasons = [
                get_headline(loss.check_result) for loss in group_point_losses(question_grade)
            ]
            if question_grade.is_blank:
                reasons.append("Not attempted.")
            elif question.is_written and find_images(question_grade.answer.text):
                reasons.append("Your answer's picture is in the feedback file.")
            sentences += [f"{question_grade.title}: {points}.", *dict.fromkeys(reasons), *comments]
    if student_grade.deduction:
        sentences.append(f"Deducted for lateness: {format_number(student_grade.deduction)}.")
    return " ".join(" ".join(sentences).split())


def get_headline(check_result: CheckResult) -> str:
    """Return the first line of the message of `check_result`."""
    return check_result.message.partition("\n")[0]
