"""Run the solved notebooks as a student will: in a kernel, with the handout's package and data."""

import copy
import io
import os
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from helpers.data import get_cache_directory
from helpers.datasets import SETTING_FILE
from helpers.errors import CourseError
from helpers.exercises.private import Exercises, SolvedExercise, load_built_in_exercises
from helpers.files import compute_digest, list_files, write_atomically
from helpers.installation import SOLUTIONS
from helpers.instructor.release.handout import HANDOUT_DIRECTORY
from helpers.instructor.release.notebooks import StudentNotebooks
from helpers.instructor.workers import compute_grader_version, list_installed_versions

CELL_TIMEOUT = 600  # seconds
MAX_QUOTED_LENGTH = 500
ALLOWED_ERRORS = ["StdinNotImplementedError"]  # a student can answer `input()`


class MissingFileError(CourseError):
    """A cell raised FileNotFoundError."""


def run_solved_notebooks(
    source_directory: Path, notebooks: StudentNotebooks, exercises: Exercises, handout: bytes
) -> None:
    """Run each of `notebooks` in `handout`, with the answers from `source_directory`.

    Raise a CourseError that names the first cell that fails. A notebook is skipped if it ran
    before with the same code, files and `exercises`, or is a built-in lesson as it was installed.
    """
    files = {
        name: path.read_bytes()
        for name, path in list_files(notebooks.directory).items()
        if name not in notebooks.by_filename
    }
    environment_key = compute_digest(
        compute_grader_version(), *list_installed_versions(), *files, *files.values()
    )
    has_default_data = files.get(SETTING_FILE, b"coats").strip() == b"coats"
    solved_notebooks, markers = {}, {}
    for filename, released in notebooks.by_filename.items():
        source = nbformat.read(source_directory / filename, as_version=4)
        solved_notebooks[filename] = solved = insert_answers(released, source)
        code = list_code(solved)
        used_exercises = find_used_exercises(code, exercises)
        if not (has_default_data and is_built_in_lesson(filename, source, used_exercises)):
            descriptions = map(describe_exercise, used_exercises)
            key = compute_digest(
                environment_key, *code, *descriptions, *notebooks.supplied_functions
            )
            markers[filename] = get_cache_directory() / "dry-runs" / key

    if not (changed := [filename for filename, marker in markers.items() if not marker.exists()]):
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        zipfile.ZipFile(io.BytesIO(handout)).extractall(directory)
        package_root, work_directory = Path(directory, HANDOUT_DIRECTORY), Path(directory, "work")
        for name, content in files.items():
            write_atomically(work_directory / name, content)
        for filename, notebook in solved_notebooks.items():
            write_atomically(work_directory / filename, nbformat.writes(notebook).encode())

        def run_notebooks(filenames: list[str]) -> None:
            for filename in (progress := tqdm(filenames, unit=" notebooks", disable=None)):
                progress.set_description(f"Running {filename}")
                run_notebook(filename, solved_notebooks[filename], work_directory, package_root)
                write_atomically(markers[filename], b"")

        try:
            run_notebooks(changed)
        except MissingFileError:  # a notebook that was skipped may write that file
            if changed == list(markers):
                raise
            run_notebooks(list(markers))


def insert_answers(released: NotebookNode, source: NotebookNode) -> NotebookNode:
    """Return a copy of the `released` notebook with the answer cells of `source`."""
    answers = {get_role(cell).get("grade_id"): cell.source for cell in source.cells}
    solved = copy.deepcopy(released)
    for cell in solved.cells:
        if get_role(cell).get("solution"):
            cell.source = answers[get_role(cell)["grade_id"]]
    return solved


def get_role(cell: NotebookNode) -> dict[str, object]:
    return dict(cell.metadata.get("nbgrader", {}))


def list_code(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def find_used_exercises(code: list[str], exercises: Exercises) -> list[SolvedExercise]:
    """Return those of `exercises` that `code` names, and their dependencies."""
    names = exercises.keys() & set(re.findall(r"\w+", "\n".join(code)))
    names |= {dependency for name in names for dependency in exercises[name].dependencies}
    return [exercises[name] for name in sorted(names)]


def describe_exercise(exercise: SolvedExercise) -> str:
    """Return all that decides whether the solution of `exercise` passes its check."""
    return repr([exercise.solution, exercise.description, exercise.inputs_source])


def is_built_in_lesson(
    filename: str, source: NotebookNode, exercises: list[SolvedExercise]
) -> bool:
    """Return whether `source` has the code of the built-in `filename`, and built-in `exercises`."""
    built_in = load_built_in_exercises()
    return (
        (SOLUTIONS / filename).exists()
        and list_code(source) == list_code(nbformat.read(SOLUTIONS / filename, as_version=4))
        and all(exercise is built_in.get(exercise.name) for exercise in exercises)
    )


def run_notebook(
    filename: str, notebook: NotebookNode, directory: Path, package_root: Path
) -> None:
    """Run `notebook` in `directory`, importing `helpers` from `package_root`."""
    environment = {name: value for name, value in os.environ.items() if "LOGREG_" not in name}
    environment["PYTHONPATH"] = str(package_root)
    started_indexes = [0]
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_TIMEOUT,
        allow_error_names=ALLOWED_ERRORS,
        on_cell_execute=lambda cell, cell_index: started_indexes.append(cell_index),
    )
    try:
        client.execute(cwd=directory, env=environment, stderr=subprocess.DEVNULL)
    except CellExecutionError as error:
        error_type = MissingFileError if error.ename == "FileNotFoundError" else CourseError
        cause = f"{error.ename}: {error.evalue[:MAX_QUOTED_LENGTH]}"
        raise error_type(describe_failure(filename, notebook, started_indexes[-1], cause)) from None
    except CellTimeoutError, DeadKernelError:
        cause = f"it ends Python, or takes over {CELL_TIMEOUT} seconds"
        raise CourseError(
            describe_failure(filename, notebook, started_indexes[-1], cause)
        ) from None


def describe_failure(filename: str, notebook: NotebookNode, cell_index: int, cause: str) -> str:
    cell = notebook.cells[cell_index]
    name = get_role(cell).get("grade_id") or cell.source.strip().partition("\n")[0]
    return (
        f"For a student with correct answers, {filename} stops at cell {cell_index + 1} "
        f"(`{name}`): {cause}\nNothing was released. If this cell is meant to fail, give it the "
        "tag raises-exception."
    )
