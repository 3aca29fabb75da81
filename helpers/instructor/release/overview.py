"""Format the output of `logreg release`, which lists every file that students receive."""

from collections import Counter
from collections.abc import Iterable

from helpers.files import list_files
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.release.notebooks import StudentNotebooks
from helpers.instructor.settings import SETTINGS_FILE, Settings

MAX_LISTED_FILE_COUNT = 8


def format_overview(
    course_directory: CourseDirectory, notebooks: StudentNotebooks, settings: Settings
) -> str:
    """Return a summary of the released `notebooks`, the withheld files and the due time."""
    released_files = list_files(notebooks.directory).keys()
    cells = [cell for notebook in notebooks.by_filename.values() for cell in notebook.cells]
    points = sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)
    lines = [f"Set, for {points:g} points: {', '.join(notebooks.by_filename)}"]
    if notebooks.supplied_functions:
        names = ", ".join(notebooks.supplied_functions)
        lines.append(f"Supplied with their solutions, from lessons that are not set: {names}")
    if supporting_files := released_files - notebooks.by_filename.keys():
        file_list = format_file_list(supporting_files)
        lines.append(f"Also in the handout, as students' cells need them: {file_list}")
    if withheld_files := list_files(course_directory.source).keys() - released_files:
        file_list = format_file_list(withheld_files)
        lines.append(f"Kept back, as no cell that students see needs them: {file_list}")
    lines.append(format_deadline(course_directory, settings))
    lines.append(f"Post {course_directory.handout} for your students.")
    if course_directory.gradescope_archive.exists():
        warning = "it holds the solutions and the secret"
        lines.append(
            f"Upload {course_directory.gradescope_archive} to Gradescope alone: {warning}."
        )
    return "\n".join(lines)


def format_file_list(files: Iterable[str]) -> str:
    """Join `files` with commas, abbreviating a directory with many files to its name and count."""
    directories = {file: file.rpartition("/")[0] for file in sorted(files)}
    file_counts = Counter(directories.values())
    names = [
        f"{directory}/ ({file_counts[directory]} files)"
        if directory and file_counts[directory] > MAX_LISTED_FILE_COUNT
        else file
        for file, directory in directories.items()
    ]
    return ", ".join(dict.fromkeys(names))


def format_deadline(course_directory: CourseDirectory, settings: Settings) -> str:
    if settings.due is None:
        settings_path = course_directory.root / SETTINGS_FILE
        return f"No due time is set, so no work counts as late. See {settings_path}."
    due = f"{settings.due:%A %Y-%m-%d %H:%M} ({settings.time_zone})"
    return f"Due {due}. Late work loses {100 * settings.deduction_per_day:g}% a day."
