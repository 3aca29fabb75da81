"""Detect that the function being checked is older than the one in the student's editor."""

import ast
import re
import sys
from typing import Any

from helpers.checker import CheckResult, ExceptionInfo, create_exception_info
from helpers.runtime import Function, list_reachable_functions

UNCHANGED_MESSAGE = (
    "This is the same version as at the last check. "
    "If you have edited it since, run its cell first, then this one."
)
OUTDATED_MESSAGE = (
    "That is the version that you ran before. Your latest has a syntax error, and would not pass: "
    "mend it, and run its cell again."
)

_last_failures: dict[tuple[str, str | None], Any] = {}


def find_latest_syntax_error(name: str) -> ExceptionInfo | None:
    """Return the syntax error of the last executed cell that defines `name`, if it has one."""
    history: list[str] = sys.modules["IPython"].get_ipython().history_manager.input_hist_parsed
    definition = re.compile(rf"^\s*def\s+{name}\b", re.MULTILINE)
    try:
        ast.parse(next(filter(definition.search, reversed(history)), ""))
    except SyntaxError as error:
        return create_exception_info("SyntaxError", error.msg, (error.text or "").strip())
    return None


def has_failed_before(function: Function | None, result: CheckResult) -> bool:
    """Return whether the last check gave `result` for the same `function` object.

    Running a cell again creates a new function object, even from the same source.
    """
    if function is None:
        return False
    key, current = (
        (result.exercise, result.part),
        [function, *list_reachable_functions(function), str(result)],
    )
    previous, _last_failures[key] = _last_failures.get(key), current
    return previous == current
