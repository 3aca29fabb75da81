"""Write the class-level reports, and describe the class's results to the instructor."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from helpers.files import compute_digest, write_atomically
from helpers.instructor.lms import LMS_BY_NAME, StudentFeedback
from helpers.instructor.pipeline.class_state import ClassState
from helpers.instructor.reports import (
    IMAGE_DIRECTORY,
    PendingRow,
    StudentSummary,
    get_feedback_path,
    group_by_status,
    merge_rows,
    render_class_page,
    render_grades_csv,
    render_marks_csv,
)
from helpers.instructor.scoring import GRADED, MISSING, NEEDS_ATTENTION, NEEDS_MANUAL_GRADE
from helpers.instructor.storage import Database
from helpers.parsing import FILENAME_DIGEST_LENGTH

MAX_LISTED_COUNT = 20


def add_class_notes(
    summaries: list[StudentSummary], class_state: ClassState
) -> list[StudentSummary]:
    """Return `summaries` with the notes that depend on the other students in `class_state`."""
    has_sheet = any(summary.sheet_id for summary in summaries)
    missing_notes = [
        note
        for lms in LMS_BY_NAME.values()
        if (note := lms.get_missing_student_note(class_state.students))
    ]
    annotated_summaries = []
    for summary in summaries:
        if has_sheet and not summary.sheet_id:
            summary = replace(summary, notes=[*summary.notes, "not on the sheet"])
        elif summary.status == MISSING:
            summary = replace(summary, notes=[*summary.notes, *missing_notes])
        annotated_summaries.append(summary)
    return annotated_summaries


def write_class_reports(summaries: list[StudentSummary], class_state: ClassState) -> list[str]:
    """Write the reports on `summaries` to the directory of `class_state`, and return their names.

    A report that would be empty is deleted.
    """
    root, assignment = class_state.course_directory.root, class_state.assignment
    pending_rows = register_merged_rows(summaries, class_state.database)
    reports = {
        "grades.csv": render_grades_csv(summaries, assignment),
        "class.html": render_class_page(
            summaries, assignment, list(iter_class_warnings(summaries, class_state))
        ),
        "marks.csv": render_marks_csv(pending_rows, assignment) if pending_rows else None,
    }
    fingerprint = compute_digest(*(summary.fingerprint for summary in summaries))
    # A large class's ZIP takes seconds to create, so it is reused if nothing has changed.
    is_unchanged = class_state.database.feedback_fingerprint.get() == fingerprint
    class_feedback = [create_student_feedback(root, summary) for summary in summaries]
    for lms in LMS_BY_NAME.values():
        if name := lms.feedback_filename:
            path = root / name
            is_current = is_unchanged and path.exists()
            reports[name] = (
                path.read_bytes() if is_current else lms.create_feedback_zip(class_feedback)
            )
    for name, content in reports.items():
        if content:
            write_atomically(root / name, content)
        else:
            (root / name).unlink(missing_ok=True)
    class_state.database.feedback_fingerprint.put(fingerprint)
    class_state.database.commit()
    image_files = {name for summary in summaries for name in summary.image_files}
    remove_unused_images(root / IMAGE_DIRECTORY, image_files)
    written_names = [name for name, content in reports.items() if content]
    return [*written_names, f"{IMAGE_DIRECTORY}/"] if image_files else written_names


def register_merged_rows(summaries: list[StudentSummary], database: Database) -> list[PendingRow]:
    """Return one row for each distinct pending answer in `summaries`, and store its request ids."""
    rows_by_answer = defaultdict(list)
    for summary in summaries:
        for row in summary.pending_rows:
            rows_by_answer[row.key, database.grading_requests[row.id].answer_id].append(row)
    merged_rows = []
    for rows in rows_by_answer.values():
        merged_rows.append(merged_row := merge_rows(rows))
        if len(rows) > 1:
            database.merged_rows.put(merged_row.id, sorted(row.id for row in rows))
    database.commit()  # before marks.csv is written, so that each of its ids is known
    return merged_rows


def create_student_feedback(root: Path, summary: StudentSummary) -> StudentFeedback:
    return StudentFeedback(
        summary.student_id,
        get_feedback_path(root, summary.directory_name),
        summary.comment,
        is_final=summary.status == GRADED,
        is_missing=summary.status == MISSING,
        attachments=summary.attachments,
        moodle_directory=summary.moodle_directory,
    )


def remove_unused_images(directory: Path, used_names: set[str]) -> None:
    for path in directory.glob("[0-9a-f]" * FILENAME_DIGEST_LENGTH + ".*"):
        if path.name not in used_names:
            path.unlink()
    with contextlib.suppress(OSError):  # raised if the directory is not empty
        directory.rmdir()


def iter_class_warnings(summaries: list[StudentSummary], class_state: ClassState) -> Iterator[str]:
    """Yield the warnings about `summaries` and `class_state` that concern the whole class."""
    students, settings = class_state.students, class_state.settings
    for lms in LMS_BY_NAME.values():
        yield from lms.list_class_warnings(students, settings)
    untimed_count = sum(summary.has_untimed_attempt for summary in summaries)
    if settings.deduction_per_day and settings.due and untimed_count:
        yield f"Students with an attempt of unknown time, which loses nothing: {untimed_count}."
    aliases = {alias.lower() for student in students for alias in student.aliases}
    if unknown_ids := sorted(settings.extensions.keys() - aliases):
        yield f"These have an extension, but are nobody known so far: {', '.join(unknown_ids)}."


def describe_statuses(summaries: list[StudentSummary], class_state: ClassState) -> Iterator[str]:
    """Yield the status counts and review reasons of `summaries`, and warnings on `class_state`."""
    summaries_by_status = group_by_status(summaries)
    yield ", ".join(f"{len(group)} {status}" for status, group in summaries_by_status.items()) + "."
    for summary in summaries_by_status[NEEDS_ATTENTION][:MAX_LISTED_COUNT]:
        yield f"  {summary.display_name}: {'; '.join(summary.review_reasons)}"
    if (omitted_count := len(summaries_by_status[NEEDS_ATTENTION]) - MAX_LISTED_COUNT) > 0:
        yield f"  and {omitted_count} more, in class.html"
    if summaries_by_status[NEEDS_MANUAL_GRADE]:
        yield (
            "No grade is uploaded for a student who is `to mark`. Fill in marks.csv, or mark in "
            "Formgrader, and then run this command again."
        )
    yield from iter_class_warnings(summaries, class_state)


def describe_lowered_totals(
    summaries: list[StudentSummary], previous_totals: dict[str, float | None]
) -> Iterator[str]:
    """Yield a line that names the `summaries` whose total is below that in `previous_totals`.

    A changed test, manual grade or due time may lower more totals than intended.
    """
    descriptions = [
        f"{summary.display_name} from {previous_total:g} to {summary.total:g}"
        for summary in summaries
        if summary.total is not None
        and (previous_total := previous_totals.get(summary.student_id) or 0) > summary.total
    ]
    if descriptions:
        omitted_count = len(descriptions) - MAX_LISTED_COUNT
        suffix = f", and {omitted_count} more" if omitted_count > 0 else ""
        listing = ", ".join(descriptions[:MAX_LISTED_COUNT])
        yield f"Totals lower than at the last run: {listing}{suffix}."
