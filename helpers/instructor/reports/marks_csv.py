"""Render marks.csv, the anonymized list of written answers that need a manual grade."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from helpers.files import compute_digest
from helpers.instructor.reports.question_text import get_rubric_and_model_answer
from helpers.instructor.scoring import (
    ManualGrades,
    StudentGrade,
)
from helpers.instructor.spreadsheet import (
    encode_csv,
    escape_formula,
    format_number,
)
from helpers.parsing import Assignment, Image, find_images, replace_images

HEADER = [
    "id",
    "question",
    "answer",
    "points",
    "out of",
    "comment",
    "rubric",
    "model answer",
    "note",
]
MAX_CELL_LENGTH = 32_000  # characters; just below the limit of a spreadsheet cell
IMAGE_DIRECTORY = "marks-pictures"  # beside marks.csv


@dataclass
class GradingRequest:
    """A request to grade one student's answer. Its id covers the fields above `text`."""

    student_id: str
    key: str
    answer_id: str
    max_score: float
    disputed_grade_ids: list[str]  # the ids of the conflicting manual grades that a reply replaces
    round_number: int  # incremented when a cleared grade is requested again
    text: str
    note: str
    replies: list[list[Any]] = field(default_factory=list)  # each imported [points, comment]

    @property
    def is_answered(self) -> bool:
        """Whether an imported reply contained points."""
        return any(points is not None for points, _ in self.replies)

    def compute_id(self, secret: str) -> str:
        """Return the request's anonymous id, derived from the course's `secret`."""
        fields = [
            self.student_id,
            self.key,
            self.answer_id,
            f"{self.max_score} {self.round_number}",
            *self.disputed_grade_ids,
        ]
        return compute_row_id(secret, *fields)


@dataclass(frozen=True)
class PendingRow:
    """A row of marks.csv, for one request or for several with the same answer."""

    id: str
    key: str
    text: str
    note: str


def compute_row_id(*fields: str) -> str:
    """Return a digest of `fields` that starts with a letter, so that it is not read as a number."""
    return "m" + compute_digest(*fields)[:11]


def merge_rows(rows: list[PendingRow]) -> PendingRow:
    """Return one row in place of `rows`, which have the same answer.

    Its id depends on all of theirs, so a reply reaches only the requests that the row was for.
    """
    first, *others = rows = sorted(rows, key=lambda row: row.id)
    if not others:
        return first
    notes = [f"{len(rows)} students gave this answer"]
    notes += dict.fromkeys(f"for at least one, {row.note}" for row in rows if row.note)
    return replace(first, id=compute_row_id(*(row.id for row in rows)), note="; ".join(notes))


def iter_grading_requests(
    student_grade: StudentGrade, manual_grades: ManualGrades
) -> Iterator[tuple[GradingRequest, list[Image]]]:
    """Yield a request, with its images, for each ungraded written answer in `student_grade`.

    Each request lists the grades in `manual_grades` that a reply to it replaces.
    """
    for question_grade in student_grade.question_grades:
        question = question_grade.question
        note = "; ".join(question_grade.review_reasons + question_grade.notes)
        existing_grades = manual_grades.get_grades(question.key)
        for answer in question_grade.ungraded_answers:
            disputed_ids = sorted(
                manual_grade.id
                for manual_grade in existing_grades
                if answer.id in manual_grade.answer_ids
            )
            if answer.text and question.is_written:  # other answers need Formgrader
                fields = student_grade.student.id, question.key, answer.id, question.max_points
                text = replace_images(answer.text, format_image_reference)[:MAX_CELL_LENGTH]
                yield GradingRequest(*fields, disputed_ids, 1, text, note), find_images(answer.text)


def format_image_reference(image: Image) -> str:
    return f"[picture: {IMAGE_DIRECTORY}/{image.filename}]"


def render_marks_csv(pending_rows: list[PendingRow], assignment: Assignment) -> bytes:
    """Return marks.csv for `pending_rows`, in the question order of `assignment`.

    The rows of a question are sorted by id, which hides the order of the students.
    """
    rows = [HEADER]
    for question in assignment.questions:
        guide = [escape_formula(text) for text in get_rubric_and_model_answer(question, assignment)]
        name, max_points = escape_formula(question.name), format_number(question.max_points)
        question_rows = [row for row in pending_rows if row.key == question.key]
        for row in sorted(question_rows, key=lambda row: row.id):
            answer, note = escape_formula(row.text), escape_formula(row.note)
            rows.append([row.id, name, answer, "", max_points, "", *guide, note])
    return encode_csv(rows)
