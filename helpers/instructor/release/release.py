"""Create or refresh a course directory that both `logreg grade` and stock nbgrader can use."""

import os
import tempfile
from pathlib import Path

from helpers.datasets import SETTING_VARIABLE, load_dataset
from helpers.errors import CourseError
from helpers.exercises import use_exercises
from helpers.exercises.private import iter_checked_functions, load_course_exercises
from helpers.files import list_files, write_atomically, write_if_absent
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.gradescope import write_package
from helpers.instructor.nbgrader_adapter import (
    generate_assignment,
    get_release_directory,
    write_nbgrader_config,
)
from helpers.instructor.release import source
from helpers.instructor.release.dry_run import run_solved_notebooks
from helpers.instructor.release.exercise_notes import describe_exercises
from helpers.instructor.release.handout import build_handout
from helpers.instructor.release.notebooks import StudentNotebooks
from helpers.instructor.release.overview import format_overview
from helpers.instructor.sandbox import describe_missing_wasm_packages
from helpers.instructor.settings import SETTINGS_FILE, Settings, read_settings, render_settings_file
from helpers.instructor.workers import verify_solutions
from helpers.parsing import read_lesson, read_sources


def release_course(
    root: Path,
    data: str | None = None,
    lessons: str | None = None,
    previous_root: Path | None = None,
    gradescope: bool = False,
) -> str:
    """Create or update the course in `root`, release it, and return the summary to print.

    `data` is a dataset's name or path, and `lessons` is a selection such as "5-8". `previous_root`
    is an earlier course whose source and settings are copied. If `gradescope` is true, the
    Gradescope package is written too.
    """
    course_directory = CourseDirectory(root)
    previous_course = CourseDirectory(previous_root) if previous_root else None
    is_new = not course_directory.source.exists()
    if previous_course:
        validate_new_term(course_directory, previous_course)
    elif is_new:
        data = data or os.environ.get(SETTING_VARIABLE)
    lesson_numbers = None if lessons is None else source.parse_lessons(lessons)
    data_files, dataset_message = {}, ""
    if data:
        dataset = load_dataset(data)
        data_files = source.serialize_dataset(data, dataset)
        dataset_message = f"The lessons use {dataset.summary}.\n"
    with course_directory.lock():
        if not course_directory.source.exists():
            source.create_source(course_directory, lesson_numbers, previous_course)
        elif lesson_numbers:
            source.change_lessons(course_directory, lesson_numbers)
        for name, content in data_files.items():
            source.replace_file(course_directory, course_directory.source / name, content)
        return dataset_message + refresh_release(course_directory, gradescope, with_dry_run=True)


def validate_new_term(course_directory: CourseDirectory, previous_course: CourseDirectory) -> None:
    """Raise `CourseError` unless `previous_course` has notebooks and `course_directory` is new."""
    if not any(previous_course.source.glob("*.ipynb")):
        raise CourseError(
            f"--from needs a course directory, and {previous_course.root} is not one."
        )
    if course_directory.source.exists():
        raise CourseError(
            f"{course_directory.root} is a course already. With --from, name a new directory."
        )


def refresh_release(
    course_directory: CourseDirectory, gradescope: bool = False, with_dry_run: bool = False
) -> str:
    """Regenerate the release and handout of `course_directory`, and return the summary to print.

    Nothing is published unless the solutions pass and, if `with_dry_run`, every cell runs in the
    handout. The Gradescope package is written if `gradescope` is true or it already exists.
    """
    if not course_directory.source.exists():
        source.create_source(course_directory, lesson_numbers=None, previous_course=None)
    write_if_absent(course_directory.root / SETTINGS_FILE, render_settings_file(Settings()))
    settings = read_settings(course_directory.root)
    write_nbgrader_config(course_directory)
    course_directory.release_fingerprint.unlink(missing_ok=True)  # the gradebook is about to change
    # Generate into a temporary directory, because nbgrader would empty release/.
    with tempfile.TemporaryDirectory(dir=course_directory.private_directory) as temporary_directory:
        release_directory = generate_assignment(course_directory, Path(temporary_directory))
        checked_functions = iter_checked_functions(read_sources(course_directory.source))
        checked_names = {function.name for function in checked_functions}
        notebooks = StudentNotebooks(release_directory, checked_names)
        notebooks.repair_links()
        job = verify_solutions(course_directory, notebooks.directory)
        exercises = load_course_exercises(job.sources, job.exercise_files)
        with use_exercises(exercises.values()):
            handout = build_handout(notebooks, exercises)
            if with_dry_run:
                run_solved_notebooks(course_directory.source, notebooks, exercises, handout)
            lessons = [read_lesson(name, text) for name, text in job.sources.items()]
            lines = [
                *describe_missing_wasm_packages(lessons, list(job.files)),
                *describe_exercises(exercises, job.secret),
            ]
        publish_release(course_directory, notebooks, handout)
        if gradescope or course_directory.gradescope_archive.exists():
            write_package(course_directory)
        write_atomically(
            course_directory.release_fingerprint, course_directory.compute_source_fingerprint()
        )
        return "\n".join([*lines, format_overview(course_directory, notebooks, settings)])


def publish_release(
    course_directory: CourseDirectory, notebooks: StudentNotebooks, handout: bytes
) -> None:
    """Write `notebooks` to release/, and the `handout` ZIP, backing up manually edited files."""
    release_directory = get_release_directory(course_directory)
    pristine_directory = course_directory.pristine_release  # the baseline for detecting edits
    previous_files = source.read_files(pristine_directory)
    current_files = source.read_files(notebooks.directory)
    for name in sorted({*previous_files, *current_files, *list_files(course_directory.source)}):
        for directory in [release_directory, pristine_directory]:
            source.replace_file(
                course_directory,
                directory / name,
                current_files.get(name),
                generated_content=previous_files.get(name),
            )
    write_atomically(course_directory.handout, handout)
