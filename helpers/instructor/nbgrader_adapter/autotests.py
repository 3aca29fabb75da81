"""Replace `### AUTOTEST` lines with the code that nbgrader generated for them at the release."""

import contextlib
import json
import sqlite3
from pathlib import Path

from helpers.instructor.course_directory import ASSIGNMENT

SELECT_GENERATED_CELLS = """
    SELECT source_cell.name, source_cell.source FROM source_cell
    JOIN notebook ON notebook.id = source_cell.notebook_id
    JOIN assignment ON assignment.id = notebook.assignment_id
    WHERE assignment.name = ? AND notebook.name = ?"""


def expand_autotests(notebook_name: str, source: str, gradebook_path: Path) -> str:
    """Return the notebook JSON `source` with its `AUTOTEST` cells expanded.

    The generated code is read from the cells of `notebook_name` in the gradebook at
    `gradebook_path`.
    """
    if "AUTOTEST" not in source:
        return source
    with contextlib.closing(sqlite3.connect(gradebook_path)) as connection:
        generated_sources = dict(
            connection.execute(SELECT_GENERATED_CELLS, [ASSIGNMENT, notebook_name])
        )
    notebook = json.loads(source)
    for cell in notebook["cells"]:
        metadata = cell["metadata"].get("nbgrader", {})
        if (
            metadata.get("grade")
            and not metadata.get("solution")
            and "AUTOTEST" in "".join(cell["source"])
        ):
            cell["source"] = generated_sources[metadata["grade_id"]]
    return json.dumps(notebook)
