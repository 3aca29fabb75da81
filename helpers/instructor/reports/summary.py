"""Summarize a student's grade compactly, so that a large class's summaries fit in memory."""

from dataclasses import dataclass, field

from helpers.instructor.reports.directory_names import replace_reserved_characters
from helpers.instructor.reports.feedback import (
    format_short_feedback,
    get_headline,
    group_point_losses,
)
from helpers.instructor.reports.marks_csv import PendingRow
from helpers.instructor.reports.matching_answers import (
    AnswerFingerprint,
    iter_fingerprints,
    list_published_answers,
)
from helpers.instructor.scoring import StudentGrade
from helpers.parsing import Assignment


@dataclass
class StudentSummary:
    """The data about one student that the class-wide reports need."""

    student_id: str
    name: str
    status: str
    total: float | None
    points: list[float | None]  # for each question
    blank_keys: list[str]  # the keys of the questions that were not attempted
    mistakes: list[list[str]]  # [question name, diagnostic id, message]
    copied_questions: list[str]  # questions whose answer is the published one
    review_reasons: list[str]
    notes: list[str]
    comment: str
    sheet_id: str  # the student's id in the grade sheet, or "" if not listed
    is_excused: bool
    has_untimed_attempt: bool  # an attempt has neither a timestamp nor an upload number
    moodle_directory: str
    attachments: dict[str, str]  # Canvas file names, by attachment id
    fingerprint: str = ""  # a digest of the inputs from which the grade was computed
    pending_rows: list[PendingRow] = field(default_factory=list)
    image_files: list[str] = field(default_factory=list)  # the images in `pending_rows`
    ungraded_keys: list[str] = field(default_factory=list)  # questions without a manual grade
    extra_credit: float = 0
    directory_name: str = ""  # under feedback/
    answer_fingerprints: list[AnswerFingerprint] = field(default_factory=list)

    @property
    def display_name(self) -> str:
        """The student's id, followed by the name if it is known."""
        return f"{self.student_id} ({self.name})" if self.name else self.student_id


def summarize_grade(
    student_grade: StudentGrade, assignment: Assignment, directory_name: str
) -> StudentSummary:
    """Return the summary of `student_grade` for `assignment`, with feedback in `directory_name`."""
    student, question_grades = student_grade.student, student_grade.question_grades
    mistakes = {
        (question_grade.question.name, loss.check_result.diagnostic_id): get_headline(
            loss.check_result
        )
        for question_grade in question_grades
        for loss in group_point_losses(question_grade)
    }
    moodle_directory = max((attempt.moodle_directory for attempt in student.attempts), default="")
    return StudentSummary(
        student.id,
        student.name,
        student_grade.status,
        student_grade.total,
        points=[question_grade.points for question_grade in question_grades]
        or [None] * len(assignment.questions),
        blank_keys=[
            question_grade.question.key
            for question_grade in question_grades
            if question_grade.is_blank
        ],
        mistakes=[[*key, message] for key, message in mistakes.items()],
        copied_questions=list_published_answers(student_grade, assignment),
        review_reasons=student_grade.review_reasons,
        notes=student_grade.notes,
        comment=format_short_feedback(student_grade, assignment),
        sheet_id=student.roster_entry.student if student.roster_entry else "",
        is_excused=bool(student.roster_entry and student.roster_entry.is_excused),
        has_untimed_attempt=any(
            attempt.time is None and not attempt.upload_number for attempt in student_grade.attempts
        ),
        moodle_directory=replace_reserved_characters(moodle_directory),  # Moodle reads only its id
        attachments={
            attachment_id: name
            for attempt in student.attempts
            for attachment_id, name in attempt.attachments.items()
        },
        ungraded_keys=[
            question_grade.question.key
            for question_grade in question_grades
            if question_grade.ungraded_answers
        ],
        extra_credit=sum(
            cell_grade.extra_credit
            for question_grade in question_grades
            for cell_grade in question_grade.cell_grades
        ),
        directory_name=directory_name,
        answer_fingerprints=list(iter_fingerprints(question_grades)),
    )
