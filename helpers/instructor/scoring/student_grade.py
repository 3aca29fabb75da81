"""Compute a student's grade, independently of the order in which attempts were stored."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from helpers.autograder import SubmissionResult
from helpers.instructor.lms import Attempt, Student
from helpers.instructor.scoring import lateness
from helpers.instructor.scoring.answers import GradedAttempt, collect_answers
from helpers.instructor.scoring.code_questions import score_code_question
from helpers.instructor.scoring.labels import get_question_title
from helpers.instructor.scoring.manual_grades import ManualGrades
from helpers.instructor.scoring.question_grade import QuestionGrade
from helpers.instructor.scoring.written_questions import score_written_question
from helpers.instructor.settings import Settings
from helpers.parsing import Assignment, Question

GRADED = "graded"
NEEDS_MANUAL_GRADE = "to mark"
NEEDS_ATTENTION = "needs attention"
MISSING = "missing"
FORMAT_1_PREFIX = "format-1-"  # of the files id of a migrated result, which has no files


@dataclass
class StudentGrade:
    """A student's status and grade for the assignment."""

    student: Student
    status: str
    question_grades: list[QuestionGrade] = field(default_factory=list)  # empty if MISSING
    attempts: list[GradedAttempt] = field(default_factory=list)
    deductions: dict[str, float] = field(default_factory=dict)  # late penalties, by lesson
    review_reasons: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def deduction(self) -> float:
        """The total late penalty, in points."""
        return sum(self.deductions.values())

    @property
    def total(self) -> float | None:
        """The points after the late penalty, at least 0, or None if no question has a score."""
        points = [grade.points for grade in self.question_grades if grade.points is not None]
        return max(0, sum(points) - self.deduction) if points else None


def compute_student_grade(
    student: Student,
    get_result: Callable[[str], SubmissionResult],
    manual_grades: ManualGrades,
    assignment: Assignment,
    settings: Settings,
) -> StudentGrade:
    """Return the grade of `student` for `assignment`, from the best answer to each question.

    `get_result` maps a files id to its autograder result. `manual_grades` override automatic
    scores, and `settings` defines the late penalty.
    """
    attempts = list_graded_attempts(student, get_result, settings)
    if not attempts and not manual_grades.grades:
        return StudentGrade(student, MISSING, notes=list_lms_notes(student))
    candidates = attempts or [GradedAttempt(SubmissionResult())]  # manual grades alone suffice
    question_grades = [
        compute_question_grade(question, assignment, candidates, manual_grades)
        for question in assignment.questions
    ]

    reasons = list_unresolved_reasons(attempts, question_grades)
    reasons += [reason for grade in question_grades for reason in grade.review_reasons]
    reasons += lateness.list_timing_review_reasons(student, settings)
    ungraded_titles = [grade.title for grade in question_grades if grade.ungraded_answers]
    status = NEEDS_ATTENTION if reasons else NEEDS_MANUAL_GRADE if ungraded_titles else GRADED

    deductions = lateness.compute_deductions(question_grades, manual_grades)
    notes = list_lms_notes(student) + list_result_notes(attempts, question_grades, reasons)
    notes += lateness.list_lateness_notes(student, attempts, settings)
    if deductions:
        notes.append(f"points deducted for lateness: {round(sum(deductions.values()), 4):g}")
    if manual_grades.waived_lessons and any(attempt.days_late for attempt in attempts):
        notes.append(f"late penalty waived: {', '.join(manual_grades.waived_lessons)}")
    notes += [note for grade in question_grades for note in grade.notes]
    if ungraded_titles:
        notes.append(f"not marked yet: {' and '.join(ungraded_titles)}")
    notes = list(dict.fromkeys(notes))
    return StudentGrade(student, status, question_grades, attempts, deductions, reasons, notes)


def compute_question_grade(
    question: Question,
    assignment: Assignment,
    attempts: list[GradedAttempt],
    manual_grades: ManualGrades,
) -> QuestionGrade:
    """Return the grade for `question`. On a tie, the answer that is first in `attempts` wins."""
    score_question = score_written_question if question.is_written else score_code_question
    answers = collect_answers(question, attempts, question.lesson in manual_grades.waived_lessons)
    return score_question(
        question, get_question_title(question, assignment), answers, manual_grades
    )


def list_graded_attempts(
    student: Student, get_result: Callable[[str], SubmissionResult], settings: Settings
) -> list[GradedAttempt]:
    """Return the distinct attempts of `student` in tie-breaking order, not in storage order."""
    attempts_by_files_id: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in student.attempts:
        if attempt.files_id:
            attempts_by_files_id[attempt.files_id].append(attempt)
    graded_attempts, times = [], lateness.get_submission_times(student, settings)
    for files_id, attempts in sorted(attempts_by_files_id.items()):
        time = times.get(files_id)
        days_late = lateness.count_days_late(time, student, settings)
        upload_numbers = [int(number) for attempt in attempts for number in attempt.attachments]
        graded_attempt = GradedAttempt(
            get_result(files_id),
            time,
            days_late,
            late_multiplier=max(0, 1 - days_late * settings.deduction_per_day),
            upload_number=max(upload_numbers, default=0),
            is_format_1=files_id.startswith(FORMAT_1_PREFIX),
        )
        graded_attempts.append(graded_attempt)
    return sorted(graded_attempts, key=get_attempt_priority, reverse=True)


def get_attempt_priority(attempt: GradedAttempt) -> tuple[float, ...]:
    """Return the sort key of `attempt`: least late, not format 1, highest total, then newest."""
    points = sum(score or 0 for score in attempt.result.scores.values())
    timestamp = attempt.time.timestamp() if attempt.time else 0
    return -attempt.days_late, not attempt.is_format_1, points, timestamp, attempt.upload_number


def list_unresolved_reasons(
    attempts: list[GradedAttempt], question_grades: list[QuestionGrade]
) -> list[str]:
    """Return the review reasons in `attempts` that no manual grade or other attempt resolves."""
    uncertain_cells = {
        (answer.attempt, cell.key)
        for grade in question_grades
        for answer in grade.uncertain_answers
        for cell in grade.question.cells
    }
    reasons = [
        reason
        for attempt in attempts
        for reason, keys in attempt.result.review_reasons.items()
        if any((attempt, key) in uncertain_cells for key in keys)
    ]
    return list(dict.fromkeys(reasons))


def list_lms_notes(student: Student) -> list[str]:
    """Return the notes on `student` from the LMS exports and the roster."""
    notes = sorted({note for attempt in student.attempts for note in attempt.notes})
    if student.roster_entry and student.roster_entry.is_excused:
        notes.append("excused")
    return notes


def list_result_notes(
    attempts: list[GradedAttempt],
    question_grades: list[QuestionGrade],
    unresolved_reasons: list[str],
) -> list[str]:
    """Return the autograder's notes on `attempts`, and the review reasons that are resolved."""
    resolved_reasons = [
        reason
        for attempt in attempts
        for reason in attempt.result.review_reasons
        if reason not in unresolved_reasons
    ]
    selected_attempts = {grade.answer.attempt for grade in question_grades}
    attempts = [
        attempt for attempt in attempts if attempt in selected_attempts or not attempt.is_format_1
    ]
    if len(attempts) < 2:
        return [note for attempt in attempts for note in attempt.result.notes] + resolved_reasons
    note_counts = Counter(
        note
        for attempt in attempts
        if attempt in selected_attempts
        for note in attempt.result.notes
    )
    notes = [f"{len(attempts)} attempts: each exercise's best counts"]
    for note, count in note_counts.items():
        notes.append(note if count >= len(selected_attempts) else f"in one attempt, {note}")
    return notes + [f"in one attempt, {reason}" for reason in resolved_reasons]
