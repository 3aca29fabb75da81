"""Build solutions/ and notebooks/ from lessons/ and the reference solutions."""

import ast
import copy
import os
import re
from collections.abc import Iterator
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from helpers.errors import CourseError
from helpers.exercises.private import get_solved_exercise
from helpers.installation import PACKAGE
from helpers.instructor.nbgrader_adapter import clear_solutions
from helpers.parsing import compute_cell_id

KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# nbgrader's (grade, solution, locked) flags for each role that a lesson can give a cell.
ROLE_FLAGS = {
    "setup": (False, False, True),
    "answer": (False, True, False),
    "test": (True, False, True),
    "written": (True, True, False),
}
DISPLAY_CALL_PATTERN = re.compile(r"\b(plots|widgets)\.(\w+)\(")
DISPLAY_MODULE_PATTERN = re.compile(r"helpers\.(plots|widgets|palette|descent)\b")


def build_notebooks(root: Path, check_only: bool = False, prefix: str = "") -> Iterator[Path]:
    """Rebuild each stale notebook under `root`, and yield its path.

    Only lessons whose names start with `prefix` are built. With `check_only`, nothing is written.
    """
    for lesson_path in sorted(root.glob(f"lessons/{prefix}*.md")):
        solution = create_solution_notebook(lesson_path)
        student_notebook = create_student_notebook(solution)
        solution.metadata["built_from"] = compute_fingerprint(lesson_path, solution)
        for directory_name, notebook in [("solutions", solution), ("notebooks", student_notebook)]:
            path = root / directory_name / f"{lesson_path.stem}.ipynb"
            if is_up_to_date(path, notebook, ignore_outputs=notebook is solution):
                continue
            if not check_only:
                path.parent.mkdir(exist_ok=True)
                if notebook is solution:
                    execute_notebook(notebook, path)
                nbformat.write(notebook, path)
            yield path


def create_solution_notebook(lesson_path: Path) -> NotebookNode:
    """Convert the Markdown at `lesson_path` to a notebook with solutions and nbgrader metadata."""
    cells = jupytext.read(lesson_path).cells
    cell_ids: set[str] = set()
    for cell in cells:
        options, cell.metadata = cell.metadata, NotebookNode()
        cell.metadata.update({key: options[key] for key in ("tags", "rubric") if key in options})
        # An id derived from the source is stable when other cells change.
        cell.id = compute_cell_id(lesson_path.stem, cell.source)
        while cell.id in cell_ids:
            cell.id = compute_cell_id("", cell.id)
        for role in ROLE_FLAGS.keys() & options.keys():
            assign_role(cell, role, options[role], options.get("points"))
        cell_ids.add(cell.id)
    metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    notebook: NotebookNode = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
    return nbformat.from_dict(notebook)  # type: ignore[no-any-return]


def assign_role(cell: NotebookNode, role: str, grade_id: str, points: float | None) -> None:
    """Set the nbgrader metadata of `cell` for `role`. An answer cell also gets its solution."""
    grade, solution, locked = ROLE_FLAGS[role]
    cell.id = grade_id
    cell.metadata["nbgrader"] = {
        "grade": grade,
        "grade_id": grade_id,
        "locked": locked,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    } | ({"points": points} if grade else {})
    if role == "answer":
        answer = get_solved_exercise(grade_id).solution
        header, body = answer.header, answer.body
        # Any code that the lesson has in this cell is for the student to fix. It follows the stub.
        buggy_code = f"\n{cell.source}" if cell.source.strip() else ""
        cell.source = f"{header}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION{buggy_code}"


def create_student_notebook(solution: NotebookNode) -> NotebookNode:
    """Return a copy of `solution` without its solutions, hidden tests and rubrics."""
    notebook = copy.deepcopy(solution)
    for cell in notebook.cells:
        cell.metadata.pop("rubric", None)  # it is for graders, and discloses the answer
    return clear_solutions(notebook)


def execute_notebook(notebook: NotebookNode, path: Path) -> None:
    """Execute `notebook` in place on the default dataset, in `path`'s directory as nbval does."""
    metadata = copy.deepcopy(notebook.metadata)
    if any("rubric" in cell.metadata for cell in notebook.cells):
        # widgets.model_answer reads this file. It has no fingerprint yet, so it counts as stale.
        nbformat.write(nbformat.v4.new_notebook(cells=notebook.cells), path)
    environment = {key: value for key, value in os.environ.items() if "LOGREG_" not in key}
    client = NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    try:
        client.execute(cwd=path.parent, env=environment)
    except CellExecutionError as error:
        raise CourseError(f"A cell of the lesson {path.stem} failed:\n{error}") from None
    notebook.metadata = metadata
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A widget needs a running kernel. Without this entry, its static image is shown.
            output.get("data", {}).pop(WIDGET_MIME_TYPE, None)


def is_up_to_date(path: Path, expected: NotebookNode, ignore_outputs: bool) -> bool:
    """Return whether the notebook at `path` is readable and equals `expected`."""
    try:
        actual = nbformat.read(path, as_version=4)
    except OSError, ValueError:
        return False
    if ignore_outputs:
        for cell in actual.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
    return bool(actual == expected)


def compute_fingerprint(lesson_path: Path, notebook: NotebookNode) -> str:
    """Return a hash of `notebook`'s cell sources and of `lesson_path`'s display dependencies."""
    sources = [cell.source for cell in notebook.cells]
    texts = [path.read_text("utf-8") for path in list_display_dependencies(lesson_path)]
    return compute_cell_id("".join(texts), "".join(sources))


def list_display_dependencies(lesson_path: Path) -> list[Path]:
    """Return the files that determine the plots and widgets of the lesson at `lesson_path`.

    These are the modules that it calls, the display modules that they import, and their TOML files.
    """
    calls = DISPLAY_CALL_PATTERN.findall(lesson_path.read_text("utf-8"))
    pending_paths = [resolve_import(f"helpers.{package}", name) for package, name in calls]
    module_paths = set()
    while pending_paths:
        path = pending_paths.pop()
        if path not in module_paths and path.is_file():  # executing reports an undefined name
            module_paths.add(path)
            pending_paths += [resolve_import(*pair) for pair in iter_display_imports(path)]
    data_paths = {path.with_suffix(".toml") for path in module_paths}
    data_paths.add(PACKAGE / "widgets" / "questions" / f"{lesson_path.stem}.toml")
    return sorted(path for path in module_paths | data_paths if path.is_file())


def iter_display_imports(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (module name, imported name) for each import from a display module in `path`."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and DISPLAY_MODULE_PATTERN.match(node.module or ""):
            yield from ((str(node.module), alias.name) for alias in node.names)


def resolve_import(module_name: str, name: str) -> Path:
    """Return the path of the module that defines `name` in `from module_name import name`."""
    path = PACKAGE.parent.joinpath(*module_name.split("."))
    if not path.is_dir():
        return path.with_suffix(".py")
    for source_module_name, exported_name in iter_display_imports(path / "__init__.py"):
        if exported_name == name and source_module_name != module_name:
            return resolve_import(source_module_name, name)
    return path / f"{name}.py"
