"""Run a plain test, meaning test code other than `helpers.check`, as nbgrader does."""

import ast
import contextlib
import io
import re
import sys
import traceback
from types import CodeType, FrameType
from typing import Any

import numpy as np

from helpers.errors import CourseError
from helpers.execution.kernel.environment import patch_helpers
from helpers.execution.kernel.events import TEST_FILENAME, is_notebook_code, record_event
from helpers.execution.kernel.libraries import ALWAYS_PROTECTED_PACKAGES, LibrarySnapshot
from helpers.execution.kernel.notebook import format_message
from helpers.execution.kernel.shell import get_shell
from helpers.execution.protocol import EventType, TestReply
from helpers.runtime import enforce_timeout, is_number


class TestStderr(io.TextIOBase):
    """A stream that keeps the first text that the test itself writes to stderr.

    Such output fails a test in nbgrader. Output from the student's code is ignored.
    """

    text = ""

    def write(self, text: str) -> int:
        if not self.text and is_called_from_test(sys._getframe(1)):
            self.text = text.strip()
        return len(text)


def is_called_from_test(frame: FrameType) -> bool:
    """Return whether the innermost notebook code on the stack of `frame` is the test's."""
    code_objects = (caller.f_code for caller, _ in traceback.walk_stack(frame))
    innermost_code = next(filter(is_notebook_code, code_objects), None)
    return innermost_code is not None and innermost_code.co_filename == TEST_FILENAME


def compile_test(source: str, has_value: bool) -> list[CodeType]:
    """Compile `source`, and return its code objects in order of execution.

    If `has_value`, a final expression is compiled separately so that it can be evaluated. IPython's
    compiler is not used, because a notebook can configure it to rewrite code.
    """
    body = ast.parse(source).body
    options: dict[str, Any] = {"flags": ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, "optimize": 0}
    code_objects = []
    if has_value and isinstance(last_statement := body[-1], ast.Expr):
        body.pop()
        code_objects.append(
            compile(ast.Expression(last_statement.value), TEST_FILENAME, "eval", **options)
        )
    return [compile(ast.Module(body, []), TEST_FILENAME, "exec", **options), *code_objects]


def run_test_code(code_objects: list[CodeType], timeout: float) -> TestReply:
    """Run `code_objects` in the notebook's namespace within `timeout`, and return the result."""
    shell, stderr = get_shell(), TestStderr()
    shell.shown_error, value = None, None
    try:
        with (
            patch_helpers(check=reject_check),
            shell.builtin_trap,
            contextlib.redirect_stderr(stderr),
            enforce_timeout(timeout),
        ):
            for code in code_objects:
                value = shell.evaluate_code(code)
    except BaseException as error:
        return create_error_reply(error)
    if shell.shown_error:
        return create_error_reply(shell.shown_error)
    if stderr.text:
        return create_error_reply(AssertionError(stderr.text))
    is_real = is_number(value) and not isinstance(value, bool | np.bool_ | complex)
    number = float(np.clip(np.real(value), -1e9, 1e9)) if is_real else None  # type: ignore[arg-type]
    return TestReply(error="", message="", is_from_answer=False, value=number)


def create_error_reply(error: BaseException) -> TestReply:
    code_objects = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    return TestReply(
        error=type(error).__name__,
        message=format_message(error),
        is_from_answer=any(code.co_filename.startswith("<ipython") for code in code_objects),
        value=None,
    )


def reject_check(*_: Any, **__: Any) -> None:
    raise CourseError(
        "In a test cell, `helpers.check` must be a top-level statement, with an exercise and a "
        'part of the course written out, as in helpers.check(propagate, "propagate", part="dw").'
    )


def record_modified_libraries(snapshot: LibrarySnapshot, source: str) -> None:
    """Restore `snapshot`, and record an event for each function replaced by running `source`."""
    identifiers = set(re.findall(r"\w+", source))
    assigned_attributes = {
        node.attr
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    }
    for attribute in snapshot.restore():
        # Other packages replace their functions as they initialise.
        is_relied_on = (
            attribute.package in ALWAYS_PROTECTED_PACKAGES or attribute.name in identifiers
        )
        if is_relied_on and attribute.name not in assigned_attributes:
            record_event(EventType.MODIFIED_LIBRARY, f"{attribute.package}: {attribute.name}")
