"""Load the content of a site's edition: the public course, or one class's handout."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from helpers.errors import CourseError
from helpers.files import list_files
from helpers.installation import NOTEBOOKS, PACKAGE, SOLUTIONS, list_student_files
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.release import HANDOUT_DIRECTORY, refresh_release
from helpers.student import is_optional

type FileContents = dict[str, bytes]  # keyed by relative POSIX path

MAX_CLASS_MEGABYTES = 50  # every lesson reads a class's files through the browser's slow storage


@dataclass
class SiteContent:
    """The files from which a site is built."""

    files: FileContents  # the initial contents of a student's work directory
    package: FileContents  # the `helpers` package
    solutions_directory: Path  # read for the cells' outputs, and never published
    is_class_site: bool

    def is_optional(self, lesson: str) -> bool:
        """Return whether the notebook named `lesson` is optional. In a class's site, none is."""
        return not self.is_class_site and is_optional(lesson)


def load_public_content() -> SiteContent:
    """Return the content of the public site.

    It includes the reference solutions, so that a student can start at any lesson and can request
    a worked answer.
    """
    files = read_directory(NOTEBOOKS)
    package = {name: path.read_bytes() for name, path in list_student_files().items()}
    for name, data in read_directory(PACKAGE / "exercises").items():
        package[f"exercises/{name}"] = data
    for name in ["reference.py", "instructor/__init__.py"]:  # the second sets HAS_SOLUTIONS
        package[name] = (PACKAGE / name).read_bytes()
    for path in SOLUTIONS.glob("[!.]*.ipynb"):
        package[f"material/solutions/{path.name}"] = extract_model_answers(path)
    return SiteContent(files, package | select_package_data(files), SOLUTIONS, is_class_site=False)


def load_class_content(course_directory: Path) -> SiteContent:
    """Return the content of the site for the class in `course_directory`.

    All files are read from the handout, so the site cannot disclose more than the handout does.
    """
    course = CourseDirectory(course_directory)
    if not course.source.is_dir():
        raise CourseError(
            f"{course_directory} is not a course directory. Create one with `logreg release`."
        )
    with course.lock():
        refresh_release(course)
        with zipfile.ZipFile(course.handout) as handout:
            files = read_archive_directory(handout, f"{HANDOUT_DIRECTORY}/notebooks/")
            package = read_archive_directory(handout, f"{HANDOUT_DIRECTORY}/helpers/")
    megabytes = sum(map(len, files.values())) / 1e6
    if megabytes > MAX_CLASS_MEGABYTES:
        raise CourseError(
            f"The images and other files in {course.source} total {megabytes:.0f} MB, and a site's "
            f"limit is {MAX_CLASS_MEGABYTES} MB. Remove files, or distribute handout.zip instead."
        )
    package |= select_package_data(files)
    return SiteContent(files, package, course.source, is_class_site=True)


def read_directory(directory: Path) -> FileContents:
    return {name: path.read_bytes() for name, path in list_files(directory).items()}


def read_archive_directory(archive: zipfile.ZipFile, prefix: str) -> FileContents:
    names = [name for name in archive.namelist() if name.startswith(prefix)]
    return {name.removeprefix(prefix): archive.read(name) for name in names}


def select_package_data(files: FileContents) -> FileContents:
    """Return the package's copy of `files`, against which it grades. Omit the HDF5 datasets."""
    return {
        f"material/notebooks/{name}": data
        for name, data in files.items()
        if not name.endswith(".h5")
    }


def extract_model_answers(solution_path: Path) -> bytes:
    """Return the notebook at `solution_path` with only the cells for `widgets.model_answer`."""
    cells = json.loads(solution_path.read_bytes())["cells"]
    return json.dumps({"cells": [cell for cell in cells if "rubric" in cell["metadata"]]}).encode()
