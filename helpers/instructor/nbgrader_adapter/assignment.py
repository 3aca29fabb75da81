"""Run nbgrader's `generate_assignment`, including when cells changed after grading began."""

import contextlib
import logging
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbformat import NotebookNode
from nbgrader import coursedir, preprocessors
from nbgrader.api import Base, Comment, Grade, Gradebook, MissingEntry
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import SaveCells
from sqlalchemy import NullPool, create_engine
from traitlets.config.loader import PyFileConfigLoader

from helpers.errors import CourseError
from helpers.instructor.course_directory import ASSIGNMENT, CourseDirectory
from helpers.instructor.nbgrader_adapter.config import CONFIG_FILE
from helpers.instructor.nbgrader_adapter.withhold import clean_release

DEFAULT_DELIMITERS = (
    "### BEGIN SOLUTION ### END SOLUTION ### BEGIN HIDDEN TESTS ### END HIDDEN TESTS"
)
CONVERTING_PREFIX = "Converting notebook "
GENERIC_ERROR_PREFIX = "There was an error processing"
TRACEBACK_PATTERN = re.compile(r"(?s)\ATraceback.*\n(?=[\w.]*(Error|Exception):)")
CELL_TYPES = ["grade", "solution", "task", "source"]


class SaveChangedCells(SaveCells):  # type: ignore[misc]
    """A `SaveCells` that can add and remove cells, which nbgrader refuses after submissions."""

    def _create_notebook(self, nb: nbformat.NotebookNode) -> None:
        try:
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
        except MissingEntry:
            notebook = None
        for cell_type in CELL_TYPES if notebook and notebook.submissions else []:
            new_cells = getattr(self, f"new_{cell_type}_cells")
            for cell in list(getattr(notebook, f"{cell_type}_cells")):
                if cell.name not in new_cells:
                    self.remove_cell(cell)
            save_cell = getattr(self.gradebook, f"update_or_create_{cell_type}_cell")
            for name, attributes in new_cells.items():
                save_cell(name, self.notebook_id, self.assignment_id, **attributes)
        self.gradebook.db.commit()
        super()._create_notebook(nb)

    def remove_cell(self, cell: Any) -> None:
        """Delete `cell` with its grades and comments. Raise `CourseError` if any is manual."""
        session = self.gradebook.db
        grades = session.query(Grade).filter(Grade.cell_id == cell.id).all()
        comments = session.query(Comment).filter(Comment.cell_id == cell.id).all()
        has_manual_score = any(grade.manual_score is not None for grade in grades)
        if has_manual_score or any(comment.manual_comment for comment in comments):
            raise CourseError(
                f"Cell {cell.name} was removed from {self.notebook_id}, but it has manual grades "
                "or comments. Restore the cell, or clear them in Formgrader first."
            )
        for row in [*grades, *comments, cell]:
            session.delete(row)


class ErrorLogHandler(logging.Handler):
    """A log handler that records nbgrader's current notebook and the cause of its first error."""

    notebook_path = cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message.startswith(CONVERTING_PREFIX):
            self.notebook_path = str(Path(message.removeprefix(CONVERTING_PREFIX)))
        elif record.levelno >= logging.ERROR and not (
            self.cause or message.startswith(GENERIC_ERROR_PREFIX)
        ):
            self.cause = TRACEBACK_PATTERN.sub("", message).strip()


def create_gradebook(path: Path) -> None:
    """Create an empty gradebook at `path`, stamped with the current schema revision.

    nbgrader would run the `alembic` program, which is slow, and not on PATH under `uv tool`.
    """
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as temporary_directory:
        engine = create_engine(f"sqlite:///{temporary_directory}/new.db", poolclass=NullPool)
        with engine.begin() as connection:
            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
        Path(temporary_directory, "new.db").rename(path)  # atomic, so `path` is never incomplete


def validate_nbgrader_config(
    course_directory: CourseDirectory, nbgrader_directory: Any, config: Any
) -> None:
    """Raise `CourseError` if `config` or `nbgrader_directory` overrides a required default.

    An existing nbgrader course may use delimiters or paths that these lessons do not.
    """
    delimiters = {**config.ClearSolutions, **config.ClearHiddenTests}
    unsupported_keys = [
        key for key in delimiters if "delim" in key and delimiters[key] not in DEFAULT_DELIMITERS
    ]
    database_path = course_directory.root / nbgrader_directory.db_url.removeprefix("sqlite:///")
    if database_path.resolve() != course_directory.gradebook:
        unsupported_keys.append("db_url")
    for step in ("source", "autograded"):
        if getattr(nbgrader_directory, f"{step}_directory") != step:
            unsupported_keys.append(f"{step}_directory")
    if unsupported_keys:
        raise CourseError(
            f"{course_directory.root / CONFIG_FILE} changes {', '.join(unsupported_keys)}, and "
            "this course needs nbgrader's defaults. Remove those settings, or use a separate "
            "course directory."
        )


def get_release_directory(course_directory: CourseDirectory) -> Path:
    """Return the directory in `course_directory` from which nbgrader releases the assignment."""
    return course_directory.root / "release" / ASSIGNMENT


def has_submissions(course_directory: CourseDirectory) -> bool:
    """Return whether the gradebook in `course_directory` has a submission for the assignment."""
    if not course_directory.gradebook.exists():
        return False
    with Gradebook(f"sqlite:///{course_directory.gradebook}") as gradebook:
        return any(
            assignment.submissions
            for assignment in gradebook.assignments
            if assignment.name == ASSIGNMENT
        )


def validate_source_notebooks(course_directory: CourseDirectory) -> None:
    """Raise `CourseError` if `course_directory` has no source notebook or an unreadable one."""
    if not (paths := list(course_directory.source.glob("*.ipynb"))):
        raise CourseError(
            f"There is no notebook in {course_directory.source}. Select lessons with --lessons."
        )
    for path in paths:
        try:
            nbformat.read(path, as_version=4)
        except Exception as error:  # nbformat's exceptions share no base class
            raise CourseError(f"{path} is not a readable notebook: {error}") from None


def generate_assignment(course_directory: CourseDirectory, output_directory: Path) -> Path:
    """Write the student notebooks below `output_directory`, and return their directory.

    Also record the source notebooks of `course_directory` in its gradebook. Private files and
    metadata are removed from the output. Raise `CourseError` if nbgrader rejects a notebook.
    """
    with contextlib.chdir(course_directory.root):  # where nbgrader looks for autotests.yml
        run_converter(course_directory, output_directory)
    clean_release(course_directory.source, output_directory / ASSIGNMENT)
    return output_directory / ASSIGNMENT


def run_converter(course_directory: CourseDirectory, output_directory: Path) -> None:
    """Run nbgrader's `GenerateAssignment` on `course_directory`, writing to `output_directory`."""
    validate_source_notebooks(course_directory)
    if not course_directory.gradebook.exists():
        create_gradebook(course_directory.gradebook)
    logger, error_handler = logging.Logger("nbgrader"), ErrorLogHandler()
    logger.addHandler(error_handler)
    try:
        config = PyFileConfigLoader(CONFIG_FILE, str(course_directory.root)).load_config()
    except Exception as error:
        raise CourseError(f"{course_directory.root / CONFIG_FILE} raised {error!r}") from None
    nbgrader_directory = coursedir.CourseDirectory(
        config=config, root=str(course_directory.root), assignment_id=ASSIGNMENT
    )
    validate_nbgrader_config(course_directory, nbgrader_directory, config)
    nbgrader_directory.release_directory = str(output_directory.relative_to(course_directory.root))
    converter = GenerateAssignment(nbgrader_directory, config=config, force=True, log=logger)
    converter.post_convert_hook = None  # the hook cleans release/, which is not written here
    converter.preprocessors = [
        SaveChangedCells if preprocessor is SaveCells else preprocessor
        for preprocessor in converter.preprocessors
    ]
    try:
        converter.start()
    except NbGraderException as error:
        location = error_handler.notebook_path or course_directory.source
        cause = error_handler.cause or error
        raise CourseError(f"nbgrader cannot use {location}:\n{cause}") from None


def clear_solutions(notebook: NotebookNode) -> NotebookNode:
    """Return `notebook` as nbgrader releases it, without using a gradebook."""
    for preprocessor_class in [
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearHiddenTests,
        preprocessors.ComputeChecksums,
        preprocessors.CheckCellMetadata,
    ]:
        notebook, _ = preprocessor_class().preprocess(notebook, {})
    return notebook
