"""Preserve the stored spelling of ids and paths when an export decodes them differently."""

from collections.abc import Iterable, Iterator

from helpers.instructor.lms import LmsExport
from helpers.instructor.storage import Database
from helpers.instructor.submissions import find_equivalent_name
from helpers.parsing import SubmissionFiles


def restore_student_ids(database: Database, export: LmsExport) -> Iterator[str]:
    """Replace the ids in `export` by equivalent ids in `database`, and yield a message for each."""
    attempts = [submission.attempt for submission in export.submissions]
    stored_ids = {attempt.student for attempt in database.list_attempts()}
    export_ids = {attempt.student for attempt in attempts}
    absent_ids = stored_ids - export_ids
    for new_id in sorted(export_ids - stored_ids):
        if (stored_id := find_equivalent_name(new_id, absent_ids)) != new_id:
            absent_ids.remove(stored_id)
            yield f"{new_id} keeps the id {stored_id}, which is that name in another encoding."
            for attempt in attempts:
                if attempt.student == new_id:
                    attempt.student = stored_id
                    attempt.login = find_equivalent_name(attempt.login, [stored_id])


def restore_paths(
    database: Database, submission: SubmissionFiles, stored_files_ids: Iterable[str]
) -> None:
    """Rename the files of `submission` to their equivalent paths in `stored_files_ids`.

    The same files then get the same id in `database`, and do not count as a new attempt.
    """
    paths = [*submission.files, *submission.other_paths]
    stored_paths = [path for files_id in stored_files_ids for path in database.list_paths(files_id)]
    absent_names = {name for path in stored_paths for name in path.split("/")}
    absent_names -= {name for path in paths for name in path.split("/")}

    def restore_path(path: str) -> str:
        return "/".join(find_equivalent_name(name, absent_names) for name in path.split("/"))

    files = {restore_path(path): content for path, content in submission.files.items()}
    if len(files) == len(submission.files):
        submission.files, submission.other_paths = (
            files,
            list(map(restore_path, submission.other_paths)),
        )
