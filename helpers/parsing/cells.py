"""Read the cells of a notebook, as any editor saves it."""

import functools
import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from helpers.checker import MARKER_PATTERN
from helpers.parsing.images import SUBTYPES, Image

EXAMPLE_PREFIX = "with helpers.example("
REGION = r"^([ \t]*).*BEGIN {0}(?s:.*?)END {0}.*"  # between two of nbgrader's delimiters
HIDDEN_REGION = re.compile(REGION.format("HIDDEN"), re.MULTILINE)
SOLUTION_REGION = re.compile(REGION.format("SOLUTION"), re.MULTILINE)
CODE_STUB = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()"


class UnreadableNotebookError(ValueError):
    """A file is not a valid notebook. The message completes "The file ..."."""


@dataclass(frozen=True)
class Cell:
    """A notebook cell, without its outputs."""

    cell_type: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""  # nbgrader's grade_id if there is one, else the cell's own id
    attachments: dict[str, Image] = field(default_factory=dict, compare=False)

    @functools.cached_property
    def normalized_source(self) -> str:
        """The source with each run of whitespace reduced to one space."""
        return " ".join(self.source.split())

    @functools.cached_property
    def match_keys(self) -> list[str]:
        """Keys that identify the cell, since an editor may drop its id and a student edit it."""
        keys = [self.id, self.normalized_source]
        if self.source.startswith(EXAMPLE_PREFIX):  # that line names the exercise and the part
            keys.append(self.source.partition("\n")[0].strip())
        return [key for key in keys if key]

    @functools.cached_property
    def released(self) -> Cell:
        """The cell without hidden tests, and with nbgrader's default stub for a solution."""
        source = SOLUTION_REGION.sub(CODE_STUB, HIDDEN_REGION.sub("", self.source))
        return replace(self, source=source)


@dataclass(frozen=True)
class SavedNotebook:
    """The parsed content of a notebook file or a script."""

    cells: list[Cell]
    python_version: tuple[int, ...] = ()  # of the kernel that last ran it, if recorded
    pass_markers: frozenset[str] = frozenset()  # left in its outputs by passing checks


def compute_cell_id(lesson: str, source: str) -> str:
    """Return the build's id for a cell of `lesson`. It shows whether `source` was edited later."""
    return hashlib.sha256((lesson + source).encode()).hexdigest()[:12]


def read_notebook(data: bytes) -> SavedNotebook:
    """Parse the notebook file `data`, or raise UnreadableNotebookError."""
    # Not nbformat.reads: it rejects repeated ids and other faults that do the code no harm.
    try:
        notebook = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
    except ValueError, RecursionError:
        raise UnreadableNotebookError("is cut short or damaged" if data else "is empty") from None
    if not isinstance(cells := get_nested_value(notebook, "cells"), list):
        raise UnreadableNotebookError("is not a Jupyter notebook")
    version = str(get_nested_value(notebook, "metadata", "language_info", "version"))
    return SavedNotebook(
        [read_cell(cell) for cell in cells],
        python_version=tuple(map(int, re.findall(r"\d{1,3}", version)[:2])),
        pass_markers=frozenset(marker.decode() for marker in MARKER_PATTERN.findall(data)),
    )


def read_cell(cell: Any) -> Cell:
    """Convert the JSON value `cell`, tolerating missing and mistyped fields."""
    text = join_lines(get_nested_value(cell, "source") or "")
    text = text.encode(errors="replace").decode().replace("\r\n", "\n")
    cell_id = (
        get_nested_value(cell, "metadata", "nbgrader", "grade_id")
        or get_nested_value(cell, "id")
        or get_nested_value(cell, "metadata", "id")
    )
    return Cell(
        str(get_nested_value(cell, "cell_type")), text, str(cell_id or ""), read_attachments(cell)
    )


def read_attachments(cell: Any) -> dict[str, Image]:
    bundles, images = get_nested_value(cell, "attachments"), {}
    for name, bundle in bundles.items() if isinstance(bundles, dict) else []:
        for subtype in SUBTYPES:
            if data := get_nested_value(bundle, f"image/{subtype}"):
                images[name] = Image(subtype, "".join(join_lines(data).split()))
    return images


def join_lines(value: Any) -> str:
    """Return the text of `value`, which nbformat allows to be a string or a list of lines."""
    return "".join(map(str, value)) if isinstance(value, list) else str(value)


def get_nested_value(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
