"""Populate a course's source/ directory, whose notebooks the instructor may then edit."""

import re
import shutil
import tempfile
from pathlib import Path

from helpers.datasets import SETTING_FILE, Dataset, save_dataset
from helpers.errors import CourseError
from helpers.files import find_unused_path, list_files, write_atomically, write_if_absent
from helpers.installation import CORE_LESSONS, SOLUTIONS
from helpers.instructor import settings
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.nbgrader_adapter import copy_nbgrader_config, has_submissions

FileContents = dict[str, bytes]


def parse_lesson_number(filename: str) -> int | None:
    """Return the numeric prefix of the notebook `filename`, or None if it has none."""
    match = re.fullmatch(r"(\d+)_[^/]*\.ipynb", filename)
    return int(match[1]) if match else None


def find_builtin_lessons() -> dict[int, Path]:
    """Return the paths of the built-in solved notebooks, by lesson number."""
    paths = SOLUTIONS.glob("*.ipynb")
    return {
        number: path for path in paths if (number := parse_lesson_number(path.name)) is not None
    }


def parse_lessons(text: str) -> set[int]:
    """Return the lesson numbers that `text` selects, as in `5-8`, `3` or `0, 2, 4-6`."""
    available, selected = find_builtin_lessons().keys(), set[int]()
    for token in re.sub(r"\s*[-–—]\s*", "-", text).replace(",", " ").split() or [""]:
        match = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", token)
        lesson_range = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not lesson_range or not available >= set(lesson_range):
            raise CourseError(
                f"--lessons cannot use {token!r}. The lessons are {min(available)} to "
                f"{max(available)}; choose some as in 5-8 or 1,2,4-6."
            )
        selected.update(lesson_range)
    return selected


def select_lessons(files: FileContents, lesson_numbers: set[int]) -> FileContents:
    """Return `files` with exactly the built-in lessons in `lesson_numbers`, and all other files."""
    builtin_paths = find_builtin_lessons()
    excluded_numbers = builtin_paths.keys() - lesson_numbers
    retained_files = {
        name: content
        for name, content in files.items()
        if parse_lesson_number(name) not in excluded_numbers
    }
    missing_numbers = lesson_numbers - set(map(parse_lesson_number, retained_files))
    return retained_files | {
        builtin_paths[number].name: builtin_paths[number].read_bytes() for number in missing_numbers
    }


def read_files(directory: Path) -> FileContents:
    """Return the content of every file in `directory`, by relative path."""
    return {name: path.read_bytes() for name, path in list_files(directory).items()}


def create_source(
    course_directory: CourseDirectory,
    lesson_numbers: set[int] | None,
    previous_course: CourseDirectory | None,
) -> None:
    """Create the source directory of `course_directory` with the lessons in `lesson_numbers`.

    Files and settings are copied from `previous_course`, if there is one. The default selection is
    that course's lessons, or else the core lessons.
    """
    files = read_files(previous_course.source) if previous_course else {}
    if lesson_numbers or not previous_course:
        files = select_lessons(files, lesson_numbers or set(CORE_LESSONS))
    if previous_course:
        copy_settings(previous_course, course_directory)
    # It is renamed into place, so that source/ is never incomplete.
    staging_directory = course_directory.private_directory / "source"
    shutil.rmtree(staging_directory, ignore_errors=True)
    for name, content in files.items():
        write_atomically(staging_directory / name, content)
    course_directory.source.parent.mkdir(exist_ok=True)
    staging_directory.rename(course_directory.source)


def copy_settings(previous_course: CourseDirectory, course_directory: CourseDirectory) -> None:
    """Copy the exercises and lasting settings of `previous_course` to `course_directory`."""
    content = settings.render_settings_file(settings.read_settings(previous_course.root))
    write_if_absent(course_directory.root / settings.SETTINGS_FILE, content)
    copy_nbgrader_config(previous_course, course_directory)
    for name, content in read_files(previous_course.exercises).items():
        write_if_absent(course_directory.exercises / name, content)


def change_lessons(course_directory: CourseDirectory, lesson_numbers: set[int]) -> None:
    """Add and remove source notebooks in `course_directory` to match `lesson_numbers`.

    Raise `CourseError` if the selection changes after a submission has been graded.
    """
    current_files = read_files(course_directory.source)
    selected_files = select_lessons(current_files, lesson_numbers)
    if selected_files.keys() != current_files.keys() and has_submissions(course_directory):
        raise CourseError(
            f"Work has been graded in {course_directory.root}, so its lessons cannot change. "
            "Use a separate course directory for another assignment."
        )
    for name in selected_files.keys() - current_files.keys():
        write_atomically(course_directory.source / name, selected_files[name])
    for name in current_files.keys() - selected_files.keys():
        replace_file(course_directory, course_directory.source / name, None)


def serialize_dataset(dataset_name: str, dataset: Dataset) -> FileContents:
    """Return the source files that make the lessons load `dataset`, selected as `dataset_name`."""
    if dataset_name == "coats":
        return {SETTING_FILE: b"coats\n"}
    with tempfile.TemporaryDirectory() as temporary_directory:
        save_dataset(dataset, temporary_directory)
        files = {
            f"data/{name}": content
            for name, content in read_files(Path(temporary_directory)).items()
        }
    return files | {SETTING_FILE: b"data\n"}


def replace_file(
    course_directory: CourseDirectory,
    path: Path,
    content: bytes | None,
    generated_content: bytes | None = None,
) -> None:
    """Write `content` to `path`, or delete `path` if `content` is None.

    The old file is backed up in the replaced/ directory of `course_directory`, unless it equals
    `content` or `generated_content`.
    """
    if path.exists() and (old_content := path.read_bytes()) not in (content, generated_content):
        write_atomically(
            find_unused_path(course_directory.root / "replaced" / path.name), old_content
        )
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, content)
