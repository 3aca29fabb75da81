"""Locate a student's work directory, and list the notebooks and scripts in it."""

import itertools
import os
from pathlib import Path

from helpers.errors import CourseError
from helpers.installation import NOTEBOOKS, SOLUTIONS, get_started_directory
from helpers.parsing import (
    SNIFF_BYTES,
    FileType,
    classify_file,
    find_ignored_names,
    is_system_file,
    strip_outputs,
)
from helpers.student.course import get_matcher, is_optional

DEFAULT_DIRECTORY = Path("logreg-work")
BACKUP_DIRECTORY = "old"  # holds the files that `reset` and `start` replace
# `start` copies notebooks/ to its sibling logreg-work/. A student may have edited either.
SIBLING_DIRECTORIES = {DEFAULT_DIRECTORY.name: "notebooks", "notebooks": DEFAULT_DIRECTORY.name}
SIBLING_PREFIX = "../"
MAX_DIRECTORY_COUNT = 2000  # bounds the breadth-first search, as the root may be a home directory


def get_work_directory(directory_argument: Path | None) -> Path:
    """Return `directory_argument` if set, else "." if it contains lessons, else the default."""
    return directory_argument or (Path() if has_top_level_lessons(Path()) else DEFAULT_DIRECTORY)


def find_existing_work_directory(directory_argument: Path | None) -> Path:
    """Resolve `directory_argument` to a directory with lessons, or raise `CourseError`."""
    directory = get_work_directory(directory_argument)
    if directory_argument is None and not directory.exists():
        directory = Path()  # the lessons may all be in subdirectories
    if not has_lessons(directory):
        raise CourseError(
            f"There are no course notebooks in {directory.resolve()}. "
            "Specify your work directory, or create one with `logreg start`."
        )
    return directory


def find_work_root(directory_argument: Path | None) -> Path:
    """Return the work directory's root for `directory_argument`, also from a subdirectory."""
    directory = find_existing_work_directory(directory_argument)
    if directory_argument is None and directory == Path():
        return find_notebook_work_directory()
    return directory


def find_notebook_work_directory() -> Path:
    """Return the work directory of the running notebook, which may be in a subdirectory of it."""
    if started_directory := get_started_directory():
        return started_directory
    current_directory = Path.cwd()
    parent_directory = next(filter(has_top_level_lessons, current_directory.parents[:2]), None)
    if parent_directory is None:
        return current_directory
    # A complete work directory is the root, even if a parent such as Downloads/ has a lesson too.
    current_lessons = find_saved_lessons(current_directory)
    required_lessons = {
        lesson.name for lesson in get_matcher().lessons if not is_optional(lesson.name)
    }
    return current_directory if current_lessons >= required_lessons else parent_directory


def has_top_level_lessons(directory: Path) -> bool:
    return has_lessons(directory, max_directory_count=1)


def find_saved_lessons(directory: Path) -> set[str]:
    """Return the names of the lessons with a readable notebook anywhere under `directory`."""
    return set(
        get_matcher()
        .match_notebooks(read_work_files(list_saved_files(directory)))
        .notebooks_by_lesson
    )


def has_lessons(directory: Path, max_directory_count: int = MAX_DIRECTORY_COUNT) -> bool:
    discovery = get_matcher().match_notebooks(
        read_work_files(list_saved_files(directory, max_directory_count))
    )
    return bool(discovery.notebooks_by_lesson) or any(
        unreadable.lessons for unreadable in discovery.unreadable_files
    )


def find_work_files(directory: Path) -> dict[str, Path]:
    """Return the saved files in `directory` and in its sibling directory, by relative name."""
    files = list_saved_files(directory)
    if sibling := SIBLING_DIRECTORIES.get(directory.resolve().name):
        sibling_files = list_saved_files(directory.resolve().with_name(sibling))
        files |= {f"{SIBLING_PREFIX}{sibling}/{name}": path for name, path in sibling_files.items()}
    return files


def list_saved_files(
    root_directory: Path, max_directory_count: int = MAX_DIRECTORY_COUNT
) -> dict[str, Path]:
    """Return the notebooks under `root_directory` and the scripts beside them, by relative path.

    The search is breadth-first, and stops after `max_directory_count` directories.
    """
    excluded_directories = {root_directory.resolve() / BACKUP_DIRECTORY, NOTEBOOKS, SOLUTIONS}
    files: list[Path] = []
    queue = [root_directory]
    for directory in itertools.islice(queue, max_directory_count):
        entries = list_entries(directory)
        files += select_work_files([Path(entry) for entry in entries if entry.is_file()])
        subdirectories = [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
        queue += [path for path in subdirectories if path.resolve() not in excluded_directories]
    return {path.relative_to(root_directory).as_posix(): path for path in files}


def list_entries(directory: Path) -> list[os.DirEntry[str]]:
    """Return the entries of `directory` that are neither ignored nor system files.

    A `DirEntry` caches its file type, which avoids slow `stat` calls in a browser.
    """
    try:
        entries = {entry.name: entry for entry in os.scandir(directory)}
    except OSError:  # an unreadable directory cannot contain the student's work
        return []
    names = sorted(entries.keys() - find_ignored_names(entries))
    return [entries[name] for name in names if not is_system_file(name, entries[name].is_file())]


def select_work_files(files: list[Path]) -> list[Path]:
    """Return the notebooks and scripts among `files`, or nothing if there is no notebook."""
    file_types = {path: classify_path(path) for path in files}
    notebooks = [path for path in files if file_types[path] is FileType.NOTEBOOK]
    scripts = [path for path in files if file_types[path] is FileType.SCRIPT]
    return notebooks + scripts if notebooks else []


def classify_path(path: Path) -> FileType:
    def read_header() -> bytes:
        with path.open("rb") as stream:
            return stream.read(SNIFF_BYTES)

    if path.suffix == ".ipynb":  # avoids two slow file system requests in a browser
        return FileType.NOTEBOOK
    try:
        return classify_file(path.name, path.stat().st_size, read_header)
    except OSError:
        return FileType.OTHER


def read_work_files(paths: dict[str, Path]) -> dict[str, bytes]:
    """Return the contents of `paths` by name, with the outputs stripped from notebooks."""

    def read_graded_content(path: Path) -> bytes:
        with path.open("rb") as file:
            return file.read() if path.suffix.lower() == ".py" else strip_outputs(file).encode()

    return {name: read_graded_content(path) for name, path in paths.items()}
