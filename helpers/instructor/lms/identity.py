"""Match attempts to students, and reject files that belong to another class."""

from helpers.errors import CourseError
from helpers.instructor.lms.base import StudentRecords
from helpers.instructor.lms.export import Attempt
from helpers.instructor.lms.registry import LMS_BY_NAME, get_lms
from helpers.instructor.lms.roster import RosterEntry, Student, index_logins
from helpers.instructor.lms.sheet import GradeSheet
from helpers.instructor.lms.times import restore_time


def list_students(attempts: list[Attempt], roster: dict[str, RosterEntry]) -> list[Student]:
    """Return the students who are in `attempts` or `roster`, sorted by id.

    Attempts under a student's LMS id and under their login are merged. Raise `CourseError` if an
    attempt matches more than one student.
    """
    ids_by_login = index_logins(roster)
    attempts_by_id: dict[str, list[Attempt]] = {roster_id: [] for roster_id in roster}
    for attempt in map(restore_time, attempts):
        roster_id = get_lms(attempt.lms_name).resolve_student_id(attempt, roster, ids_by_login)
        attempts_by_id.setdefault(roster_id, []).append(attempt)
    students = []
    for roster_id, student_attempts in attempts_by_id.items():
        attempt_ids = {attempt.student for attempt in student_attempts}
        student_id = roster_id if roster_id in attempt_ids or not attempt_ids else min(attempt_ids)
        students.append(Student(student_id, student_attempts, roster.get(roster_id)))
    return sorted(students, key=lambda student: student.id)


def validate_student_ids(
    new: StudentRecords, known: StudentRecords, source: str, renamed_ids: list[str]
) -> None:
    """Raise `CourseError` if an id means different people in the `new` and `known` records.

    `source` names the origin of `new` in the message. The names of `renamed_ids` may differ.
    """
    new_lms_names, known_lms_names = collect_lms_names(new), collect_lms_names(known)
    if new_lms_names and known_lms_names and new_lms_names != known_lms_names:
        raise CourseError(
            f"{source} is from {min(new_lms_names)}, but this class is from "
            f"{min(known_lms_names)}, whose ids mean other people."
        )
    for lms in LMS_BY_NAME.values():
        lms.validate_names(new, known, source, renamed_ids)


def collect_lms_names(records: StudentRecords) -> set[str]:
    """Return the names of the LMSs whose internal ids occur in `records`."""
    return {record.lms_name for record in records if get_lms(record.lms_name).has_internal_ids}


def validate_sheet_students(
    sheet: GradeSheet, new_attempts: list[Attempt], stored_attempts: list[Attempt]
) -> None:
    """Raise `CourseError` if `sheet` cannot be filled from the attempts.

    It must list an author of `new_attempts` or, if there are none, of `stored_attempts`.
    """
    get_lms(sheet.lms_name).validate_sheet_attempts(new_attempts + stored_attempts)
    attempts = new_attempts or stored_attempts
    students = list_students(attempts, sheet.create_roster())
    if attempts and not any(student.attempts and student.roster_entry for student in students):
        raise CourseError(
            f"No submission's id or login, such as {attempts[0].student}, is in {sheet.path}. "
            "Download both from the same assignment, with anonymous grading off in Canvas."
        )
