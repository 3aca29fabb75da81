"""Select the outputs of a solution notebook that a lesson's static page may show."""

import ast
import os
import shutil
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from helpers.datasets import read_data_setting
from helpers.installation import SOLUTIONS
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.site.content import SiteContent

CELL_TIMEOUT = 120  # seconds


def collect_outputs(content: SiteContent, file_name: str) -> dict[str, list[NotebookNode]]:
    """Return the publishable outputs of the lesson `file_name` in `content`, keyed by cell source.

    Answer, test and locked cells are omitted, as the student's version of them can differ.
    """
    outputs: dict[str, list[NotebookNode]] = {}
    for cell in load_executed_solution(content.solutions_directory, file_name).cells:
        metadata = cell.metadata.get("nbgrader", {})
        is_nbgrader_cell = any(map(metadata.get, ["solution", "grade", "locked"]))
        if cell.cell_type == "code" and not is_nbgrader_cell:
            outputs.setdefault(cell.source, filter_outputs(cell, content.is_class_site))
    return outputs


def filter_outputs(cell: NotebookNode, is_class_site: bool) -> list[NotebookNode]:
    """Return the outputs of `cell`, except errors and those that could disclose an answer."""
    if "model_answer" in cell.source:
        return []
    if is_class_site and not is_display_only(cell.source):  # printed text may be an answer
        return [output for output in cell.outputs if "image/png" in output.get("data", {})]
    return [output for output in cell.outputs if output.output_type != "error"]


def is_display_only(source: str) -> bool:
    """Return whether every statement in `source` is a call to `plots` or `widgets`."""
    try:
        return all(map(is_display_call, ast.parse(source).body))
    except SyntaxError:
        return False


def is_display_call(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("plots" | "widgets")))):
            return True
    return False


def load_executed_solution(solutions_directory: Path, file_name: str) -> NotebookNode:
    """Return the notebook `file_name` in `solutions_directory`, with its outputs.

    The built-in solution's stored outputs are reused unless the class changed the code or dataset.
    """
    notebook: NotebookNode = nbformat.read(solutions_directory / file_name, as_version=4)
    if solutions_directory == SOLUTIONS:
        return notebook
    if (SOLUTIONS / file_name).exists() and read_data_setting(solutions_directory) == "coats":
        builtin_notebook: NotebookNode = nbformat.read(SOLUTIONS / file_name, as_version=4)
        if list_code_sources(builtin_notebook) == list_code_sources(notebook):
            return builtin_notebook
    # Inside the course directory, a notebook has the course's own exercises.
    parent = CourseDirectory(solutions_directory.parents[1]).private_directory
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as temporary_directory:
        cwd = shutil.copytree(solutions_directory, Path(temporary_directory, "source"))
        environment = {key: value for key, value in os.environ.items() if "LOGREG_" not in key}
        client = NotebookClient(notebook, kernel_name="python3", allow_errors=True)
        client.timeout, client.interrupt_on_timeout = CELL_TIMEOUT, True
        client.execute(cwd=cwd, env=environment)
    return notebook


def list_code_sources(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]
