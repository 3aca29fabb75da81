"""Compute submission times and late penalties."""

from collections import defaultdict
from datetime import datetime

from helpers.instructor.lms import Lms, Student, get_lms
from helpers.instructor.scoring.answers import GradedAttempt
from helpers.instructor.scoring.manual_grades import ManualGrades
from helpers.instructor.scoring.question_grade import QuestionGrade
from helpers.instructor.settings import Settings


def get_roster_lms(student: Student) -> Lms:
    """Return the LMS whose sheet lists `student`, or one with the default rules if none does."""
    return get_lms(student.roster_entry.lms_name) if student.roster_entry else Lms()


def count_days_late(time: datetime | None, student: Student, settings: Settings) -> int:
    """Return the days by which `time` is late for `student`, under `settings` and their LMS."""
    student_settings = get_roster_lms(student).apply_due_time(student, settings)
    return student_settings.count_days_late(time, *student.aliases)


def get_submission_times(student: Student, settings: Settings) -> dict[str, datetime]:
    """Return the earliest known submission time of each `files_id` of `student`.

    The times are in the time zone of `settings`.
    """
    times = get_roster_lms(student).infer_submission_times(student, settings)
    for attempt in student.attempts:
        if attempt.time:
            time = settings.to_local_time(datetime.fromisoformat(attempt.time))
            times[attempt.files_id] = min(time, times.get(attempt.files_id, time))
    return times


def list_timing_review_reasons(student: Student, settings: Settings) -> list[str]:
    """Return the reasons why the submission state or time of `student` needs review.

    `settings` decides whether an uncertain time can affect the grade.
    """
    return get_roster_lms(student).list_timing_review_reasons(student, settings)


def compute_deductions(
    question_grades: list[QuestionGrade], manual_grades: ManualGrades
) -> dict[str, float]:
    """Return the nonzero late penalties of `question_grades`, in points by lesson.

    A lesson's penalty in `manual_grades`, entered through nbgrader, overrides the computed one.
    """
    computed_penalties: dict[str, float] = defaultdict(float)
    for question_grade in question_grades:
        computed_penalties[question_grade.question.lesson] += question_grade.deduction
    penalties = {
        lesson: manual_grades.penalties.get(lesson, round(computed_penalties[lesson], 4))
        for lesson in computed_penalties
    }
    return {lesson: points for lesson, points in penalties.items() if points}


def list_lateness_notes(
    student: Student, attempts: list[GradedAttempt], settings: Settings
) -> list[str]:
    """Return notes on the extension of `student` and their late `attempts`, under `settings`."""
    student_settings = get_roster_lms(student).apply_due_time(student, settings)
    due = student_settings.get_due_time(*student.aliases)
    is_extended = due and settings.due and due > settings.due
    notes = [f"extension until {due:%Y-%m-%d %H:%M %Z}"] if is_extended else []
    late_attempts = [(attempt.time, attempt.days_late) for attempt in attempts if attempt.days_late]
    for time, days_late in sorted(late_attempts):
        duration = "1 day" if days_late == 1 else f"{days_late} days"
        notes.append(
            f"handed in {time:%Y-%m-%d %H:%M}, {duration} late (due {due:%Y-%m-%d %H:%M %Z})"
        )
    return notes
