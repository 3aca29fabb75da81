"""Write upload.csv and upload-changes.csv, and describe them to the instructor."""

from collections.abc import Iterator
from pathlib import Path

from helpers.files import compute_digest, write_atomically
from helpers.instructor.lms import (
    CHANGED,
    KEPT,
    NEW,
    GradeChange,
    GradeSheet,
    Upload,
    UploadGrade,
    get_lms,
)
from helpers.instructor.reports import StudentSummary
from helpers.instructor.scoring import GRADED
from helpers.instructor.spreadsheet import parse_number
from helpers.instructor.storage import Database, UploadHistory

UPLOAD_FILE, CHANGES_FILE = "upload.csv", "upload-changes.csv"
MAX_LISTED_COUNT = 20


def collect_upload_grades(
    summaries: list[StudentSummary], max_points: float
) -> dict[str, UploadGrade]:
    """Return the final grades in `summaries` as fractions of `max_points`, by sheet id."""
    return {
        summary.sheet_id: UploadGrade((summary.total or 0) / (max_points or 1), summary.comment)
        for summary in summaries
        if summary.status == GRADED and summary.sheet_id
    }


def compute_grades_digest(upload_grades: dict[str, UploadGrade]) -> str:
    """Return a digest of `upload_grades`. It is stored, so the format of its input is fixed."""
    items = (
        f"{student_id!r}: Offer(share={grade.fraction!r}, comment={grade.comment!r})"
        for student_id, grade in upload_grades.items()
    )
    return compute_digest("{" + ", ".join(items) + "}")


def write_upload(
    root: Path,
    database: Database,
    sheet: GradeSheet,
    upload_grades: dict[str, UploadGrade],
    overwrite: bool,
) -> Upload:
    """Fill `sheet` with `upload_grades`, write both CSV files in `root`, and return the upload.

    The uploaded values are recorded in `database`. With `overwrite`, they replace edits made in the
    LMS.
    """
    history_key = get_lms(sheet.lms_name).get_history_key(sheet)
    grade_history, comment_history = database.uploads.get(history_key) or UploadHistory({}, {})
    upload = Upload(sheet, grade_history, comment_history, overwrite)
    upload.add_grades(upload_grades)
    database.uploads.put(history_key, UploadHistory(upload.grade_history, upload.comment_history))
    database.sheet_column.put(sheet.title)
    database.upload_fingerprint.put(compute_grades_digest(upload_grades))
    # Delete before the commit and write after it, so an interruption leaves no unrecorded upload.
    (root / UPLOAD_FILE).unlink(missing_ok=True)
    database.commit()
    write_atomically(root / CHANGES_FILE, upload.render_changes_csv())
    write_atomically(root / UPLOAD_FILE, upload.render_csv())
    return upload


def remove_outdated_upload(
    root: Path, database: Database, upload_grades: dict[str, UploadGrade]
) -> Iterator[str]:
    """Delete the upload files in `root`, and yield a message, if `upload_grades` have changed.

    `database` has the digest of the grades from which they were written.
    """
    is_outdated = database.upload_fingerprint.get() != compute_grades_digest(upload_grades)
    if is_outdated and (root / UPLOAD_FILE).exists():
        (root / UPLOAD_FILE).unlink()
        (root / CHANGES_FILE).unlink(missing_ok=True)
        yield f"{UPLOAD_FILE} was out of date, and is removed. Pass --sheet for a new one."


def describe_upload(upload: Upload, summaries: list[StudentSummary]) -> Iterator[str]:
    """Yield lines that describe `upload`, and name the graded `summaries` that its sheet lacks."""
    sheet = upload.sheet
    new_changes, updated_changes, kept_changes = (
        upload.filter_changes(NEW),
        upload.filter_changes(CHANGED),
        upload.filter_changes(KEPT),
    )
    counts = f"{len(new_changes)} new, {len(updated_changes)} changed"
    yield f'{UPLOAD_FILE} fills "{sheet.title}": {counts}.'
    yield from format_changes(updated_changes, "{old} becomes {new}")
    if kept_changes:
        yield (
            f"Entered in {sheet.lms_name}, and so kept (--overwrite replaces them): "
            f"{len(kept_changes)}."
        )
        yield from format_changes(kept_changes, "{old} stays, though this course gives {new}")
    zero_changes = [
        change for change in new_changes + updated_changes if parse_number(change.new_grade) == 0
    ]
    if zero_changes and (warning := get_lms(sheet.lms_name).zero_grade_warning):
        yield warning
        yield from format_changes(zero_changes, "{new}")
    if unlisted_names := [
        summary.display_name
        for summary in summaries
        if summary.status == GRADED and not summary.sheet_id
    ]:
        yield f"Graded, but not on the sheet: {', '.join(unlisted_names)}"
    yield from sheet.warnings


def format_changes(changes: list[GradeChange], template: str) -> Iterator[str]:
    """Yield a line for each of the first `changes`, formatting `template` with `old` and `new`."""
    for row, new_grade, _ in changes[:MAX_LISTED_COUNT]:
        description = template.format_map({"old": row.grade, "new": new_grade})
        yield f"  {row.student_id} ({row.name}): {description}"
    if len(changes) > MAX_LISTED_COUNT:
        yield f"  and {len(changes) - MAX_LISTED_COUNT} more, in {CHANGES_FILE}"
