"""Validate an LMS export and a grade sheet, and store their attempts and roster."""

from collections import defaultdict
from collections.abc import Iterator

from helpers.errors import CourseError
from helpers.files import compute_digest
from helpers.instructor.lms import (
    Attempt,
    GradeSheet,
    LmsExport,
    RosterEntry,
    Submission,
    get_lms,
    list_students,
    validate_sheet_students,
    validate_student_ids,
)
from helpers.instructor.pipeline.scheduler import Scheduler
from helpers.instructor.pipeline.stored_names import restore_paths, restore_student_ids
from helpers.instructor.storage import CachedSubmission, Database
from helpers.instructor.submissions import fingerprint_listing, read_submission_files


def validate_same_class(
    database: Database, export: LmsExport | None, sheet: GradeSheet | None, renamed_ids: list[str]
) -> None:
    """Raise `CourseError` if `export` or `sheet` is from another class than that in `database`.

    The students in `renamed_ids` may have different names than before.
    """
    stored_attempts, roster = database.list_attempts(), database.roster.read_all()
    new_attempts = [submission.attempt for submission in export.submissions] if export else []
    sheet_roster = sheet.create_roster() if sheet else {}
    # Any name that a stored attempt or roster entry has for an id is accepted.
    known_records: list[Attempt | RosterEntry] = [*stored_attempts, *roster.values()]
    validate_student_ids(new_attempts, known_records, "The download", renamed_ids)
    if sheet:
        validate_student_ids(
            list(sheet_roster.values()),
            [*known_records, *new_attempts],
            str(sheet.path),
            renamed_ids,
        )
        validate_sheet_students(sheet, new_attempts, stored_attempts)
    # This raises if an id matches two students.
    list_students(stored_attempts + new_attempts, roster | sheet_roster)


def ingest_sheet(database: Database, sheet: GradeSheet) -> None:
    """Add the students of `sheet` to the roster in `database`, or update their entries."""
    lms = get_lms(sheet.lms_name)
    stored_roster, sheet_roster = database.roster.read_all(), sheet.create_roster()
    for row in sheet.rows:
        entry = sheet_roster[row.student_id]
        stored_entry = stored_roster.get(row.student_id, entry)
        database.roster.put(row.student_id, lms.merge_roster_entry(entry, stored_entry, row, sheet))


def record_sheet_times(export: LmsExport, sheet: GradeSheet) -> None:
    """Copy the submission times in `sheet`, if its LMS gives any, to the attempts of `export`."""
    get_lms(sheet.lms_name).record_sheet_times(export, sheet)


def ingest_export(database: Database, scheduler: Scheduler, export: LmsExport) -> Iterator[str]:
    """Grade `export` with `scheduler`, store its attempts in `database`, and yield messages.

    Raise `CourseError`, and store no attempt, if the export is of another assignment.
    """
    submissions = export.submissions
    attempts = [submission.attempt for submission in submissions]
    yield from export.warnings
    yield from restore_student_ids(database, export)
    stored_files_ids = defaultdict(list)
    for attempt in database.list_attempts():
        stored_files_ids[attempt.student].append(attempt.files_id)
    job_digest = scheduler.job.digest
    files_ids = (
        store_submission(
            database, submission, job_digest, stored_files_ids[submission.attempt.student]
        )
        for submission in submissions
    )
    scheduler.grade_submissions(files_ids, len(submissions), "Grading")
    if not all(map(database.has_attempt, attempts)):
        validate_assignment(database, export)
    for attempt in attempts:
        database.put_attempt(attempt)

    unchanged_count = sum(
        attempt.files_id not in scheduler.newly_graded_ids for attempt in attempts
    )
    yield (
        f"Read {len(attempts)} submissions ({export.lms_name}); {unchanged_count} had not changed."
    )
    for name in export.unmatched_files:
        yield f"Belongs to nobody, so not graded: {name}"


def store_submission(
    database: Database, submission: Submission, job_digest: str, stored_files_ids: list[str]
) -> str:
    """Store the files of `submission`, set the `files_id` of its attempt, and return that id.

    The files are not read again if their listing and `job_digest` are unchanged.
    """
    attempt, fingerprint = submission.attempt, fingerprint_listing(submission.files)
    cache_key = compute_digest(job_digest, attempt.student, fingerprint)
    if fingerprint and (cached_entry := database.submission_cache.get(cache_key)):
        attempt.files_id, notes = cached_entry
    else:
        files = read_submission_files(submission.files)
        restore_paths(database, files, stored_files_ids)
        attempt.files_id, notes = database.put_files(files), files.notes
        database.submission_cache.put(cache_key, CachedSubmission(attempt.files_id, notes))
    attempt.notes += notes
    return attempt.files_id


def validate_assignment(database: Database, export: LmsExport) -> None:
    """Raise `CourseError` if most submissions in `export` have no notebook of this assignment."""
    files_ids = [
        submission.attempt.files_id
        for submission in export.submissions
        if submission.attempt.files_id
    ]
    unrecognized_count = sum(not database.results[files_id].is_recognized for files_id in files_ids)
    if unrecognized_count > len(files_ids) / 2:
        database.delete_orphaned_files()
        database.commit()
        raise CourseError(
            f"{export.path} seems to be another assignment's download: {unrecognized_count} of "
            f"its {len(files_ids)} submissions contain no notebook of this assignment. Nothing was "
            "stored."
        )
