"""The course data that a worker receives, and a digest that detects changes to it."""

import functools
import sys
from dataclasses import dataclass
from pathlib import Path

from helpers.datasets import SETTING_FILE
from helpers.execution import is_resource, select_mentioned_files
from helpers.exercises.private import ExerciseFiles, read_exercise_files
from helpers.files import compute_digest, list_files
from helpers.installation import PACKAGE
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.nbgrader_adapter import expand_autotests
from helpers.instructor.sandbox import list_package_directories
from helpers.parsing import read_notebook, read_sources


@dataclass
class GradingJob:
    """Everything that a worker needs to grade, since it may run on another machine."""

    sources: dict[str, str]  # the source notebooks, by lesson name
    files: dict[str, bytes]  # the files in the source directory that a cell reads
    released_files: list[str]  # the names in `files` that students also receive
    markdown_sources: list[str]  # of the released notebooks, which may have added cells
    exercise_files: ExerciseFiles
    secret: str
    cpu_timeout: int
    is_sandboxed: bool
    private_paths: list[Path]  # must not be readable from the sandbox
    version: str
    sandbox: str | None = None  # used if `is_sandboxed`; None lets each worker choose

    @classmethod
    def from_directory(
        cls,
        course_directory: CourseDirectory,
        cpu_timeout: int,
        is_sandboxed: bool,
        private_paths: list[Path],
        release_directory: Path | None = None,
        sandbox: str | None = None,
    ) -> GradingJob:
        """Return the job for `course_directory`. The other parameters set the same-named fields.

        `release_directory` contains the students' files if they are not in release/ yet.
        """
        sources = {
            name: expand_autotests(name, source, course_directory.gradebook)
            for name, source in read_sources(course_directory.source).items()
        }
        paths = list_files(course_directory.source)
        files = {
            name: paths[name].read_bytes()
            for name in paths
            if name.startswith((SETTING_FILE, "data/"))
        }
        files |= select_mentioned_files(
            filter(is_resource, paths),
            "".join(sources.values()),
            lambda name: paths[name].read_bytes(),
        )
        released_paths = list_files(
            release_directory or course_directory.root / "release" / course_directory.source.name
        )
        released_files = [name for name in files if name in released_paths and is_resource(name)]
        notebook_paths = sorted(
            (release_directory or course_directory.pristine_release).glob("[!.]*.ipynb")
        )
        cells = [cell for path in notebook_paths for cell in read_notebook(path.read_bytes()).cells]
        markdown_sources = [cell.source for cell in cells if cell.cell_type == "markdown"]
        secret, version = course_directory.load_secret(), compute_grader_version()
        return cls(
            sources,
            files,
            released_files,
            markdown_sources,
            read_exercise_files(course_directory.root),
            secret,
            cpu_timeout,
            is_sandboxed,
            private_paths,
            version,
            sandbox,
        )

    @functools.cached_property
    def digest(self) -> str:
        """A digest of every input that can change a result, other than the submission."""
        settings = (
            f"{self.secret} {self.cpu_timeout} {self.is_sandboxed} {self.sandbox} {self.version}"
        )
        sources = [*self.sources, *self.sources.values(), *self.markdown_sources]
        sources.append(repr(self.exercise_files))
        return compute_digest(settings, *list_installed_versions(), *sources, *self.files.values())


def list_installed_versions() -> list[str]:
    """Return the versions of Python and of the installed packages.

    They are part of the digest, so that an answer that lacked a package is graded again with it.
    """
    packages = [
        path.name
        for directory in list_package_directories()
        for path in directory.glob("*.dist-info")
    ]
    return [sys.version, *sorted(packages)]


@functools.cache
def compute_grader_version() -> str:
    """Return a digest of this package's source files."""
    source_paths = [
        path for path in list_files(PACKAGE).values() if path.suffix in (".py", ".toml", ".js")
    ]
    return compute_digest(*(path.read_text("utf-8") for path in source_paths))
