"""The marker that a passing check leaves in its output: a hash of the function's source.

It earns no points. It tells the grader that a failing answer once passed in the student's notebook.
"""

import ast
import re
import sys
import warnings
from collections.abc import Iterable

from helpers.files import compute_digest

MARKER_PATTERN = re.compile(rb"logreg-pass-[0-9a-f]{16}")
MAGIC_LINE = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)


def compute_marker(exercise: str, part: str, definition: str) -> str:
    """Return the marker for a pass of `part` by the statement `definition`."""
    return f"logreg-pass-{compute_digest(exercise, part, definition)[:16]}"


def find_definitions(name: str, cells: Iterable[str]) -> list[str]:
    """Return the top-level statements of `cells` that bind `name`, without comments or layout."""
    statements = [node for cell in cells if name in cell for node in parse_statements(cell)]
    return [ast.unparse(node) for node in statements if binds_name(node, name)]


def create_markers(exercise: str, parts: Iterable[str]) -> list[str]:
    """Return a marker for each of `parts`, for the definition that the kernel ran last."""
    history: list[str] = sys.modules["IPython"].get_ipython().history_manager.input_hist_raw
    for cell in reversed(history):
        if definitions := find_definitions(exercise, [cell]):
            return [compute_marker(exercise, part, definitions[-1]) for part in parts]
    return []


def parse_statements(cell: str) -> list[ast.stmt]:
    for source in (cell, MAGIC_LINE.sub(r"\1pass", cell)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source).body
        except SyntaxError, ValueError, RecursionError, MemoryError:
            continue
    return []


def binds_name(statement: ast.stmt, name: str) -> bool:
    for node in ast.walk(statement):
        match node:
            case ast.FunctionDef(bound) | ast.Name(bound, ast.Store()) if bound == name:
                return True
            case ast.alias(imported, alias) if (alias or imported) == name:
                return True
    return False
