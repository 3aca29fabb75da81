"""Run a notebook's cells from the top, and keep a log of their statements.

An error ends its cell, as in Jupyter. If an event caused the error, directly or through a value
that the statement uses, it would not have occurred on the student's computer, so the cell continues
with the next statement.
"""

import ast
import builtins
import contextlib
import difflib
import inspect
from collections.abc import Callable, Iterable
from typing import Any

from IPython.core.error import UsageError

from helpers.execution.kernel.dataflow import (
    ExecutedStatement,
    find_reachable_names,
    find_statements_with_events,
)
from helpers.execution.kernel.events import collect_events, record_event
from helpers.execution.kernel.shell import ParsedCell, get_shell
from helpers.execution.protocol import (
    EventType,
    NotebookCode,
    Position,
    RunReport,
    StatementError,
)
from helpers.parsing import ANY_NAME, find_bound_names
from helpers.runtime import ExecutionTimeout, enforce_timeout

MAX_MESSAGE_LENGTH = 300


class SkippedStatementError(Exception):
    """The statement hung or ended Python in an earlier run."""


class NotebookRunner:
    """A runner of a notebook's cells that records the errors and events of each statement."""

    def __init__(
        self,
        code: NotebookCode,
        timeout: float,
        on_statement: Callable[[Position], None] = lambda position: None,
    ) -> None:
        self.code, self.timeout, self.on_statement = code, timeout, on_statement
        self.shell = get_shell()
        self.module = self.shell.create_namespace()
        self.namespace: dict[str, Any] = vars(self.module)
        self.cell_index = 0  # of the next cell to run
        self.statements: list[ExecutedStatement] = []
        self.defining_cells: dict[str, int] = {}
        self.errors: dict[str, StatementError] = {}
        self.timed_out_positions: list[Position] = []

    def run_cells(self, cell_count: int) -> None:
        """Run the cells among the first `cell_count` that have not run yet."""
        while self.cell_index < cell_count:
            source, previous_namespace = self.code.cells[self.cell_index], dict(self.namespace)
            if self.cell_index in self.code.stub_indexes:
                self.run_stub(source)
                self.namespace.update(previous_namespace)
            else:
                self.run_cell(source)
                for name, value in list(self.namespace.items()):
                    if name not in previous_namespace or value is not previous_namespace[name]:
                        self.defining_cells[name] = self.cell_index
            self.cell_index += 1

    def run_stub(self, source: str) -> None:
        with contextlib.suppress(Exception, ExecutionTimeout), enforce_timeout(self.timeout):
            exec(compile(source, "<stub>", "exec"), self.namespace)

    def run_cell(self, source: str) -> None:
        try:
            cell = self.shell.parse_cell(source)
        except Exception as syntax_error:
            self.record_syntax_error(source, syntax_error)
            return
        with self.shell.trigger_cell_events(source):
            for index, node in enumerate(cell.statements):
                statement = ExecutedStatement(node)
                self.statements.append(statement)
                with collect_events() as statement.events:
                    error = self.run_statement((self.cell_index, index), statement, cell)
                statement.has_failed = error is not None
                if error is None:
                    for name in statement.bound_names if self.errors else []:
                        self.errors.pop(name, None)
                    continue
                ends_cell = not (statement.events or self.uses_unreliable_value(statement))
                for skipped_node in cell.statements[index:] if ends_cell else []:
                    statement.bound_names.update(find_bound_names(skipped_node))
                self.record_error(statement.bound_names, error, statement.line)
                if ends_cell:
                    return

    def run_statement(
        self, position: Position, statement: ExecutedStatement, cell: ParsedCell
    ) -> BaseException | None:
        """Run `statement` of `cell` at `position`, and return its exception, if any."""
        assert isinstance(statement.node, ast.stmt)
        try:
            statement.code = self.shell.compile_statement(statement.node, cell)
            if position in self.code.skipped_positions:
                raise SkippedStatementError("it does not finish, or ends Python")
            self.on_statement(position)
            with enforce_timeout(self.timeout):
                self.shell.evaluate_code(statement.code, cell.is_async)
        except BaseException as error:  # as in Jupyter, not even `sys.exit` ends the notebook
            if isinstance(error, ExecutionTimeout):
                self.timed_out_positions.append(position)
            if isinstance(error, ExecutionTimeout | MemoryError | SkippedStatementError):
                record_event(EventType.INTERRUPTED, format_message(error) or "it exceeds a limit")
            elif isinstance(error, UsageError) or ANY_NAME in statement.bound_names:
                record_event(EventType.DENIED_OPERATION, format_message(error))
            return error
        return None

    def uses_unreliable_value(self, statement: ExecutedStatement) -> bool:
        causes = find_statements_with_events(self.statements, statement.used_names, self.namespace)
        return any(cause.has_unreliable_value for cause in causes)

    def record_syntax_error(self, source: str, error: Exception) -> None:
        statement = ExecutedStatement(source)
        line = (getattr(error, "text", "") or "").strip()[:200]
        self.statements.append(statement)
        with collect_events() as statement.events:
            if self.code.has_newer_python:
                record_event(EventType.NEWER_PYTHON, line)
        self.record_error(statement.bound_names, error, line)

    def record_error(self, names: Iterable[str], error: BaseException, line: str) -> None:
        error_type = "SyntaxError" if isinstance(error, SyntaxError) else type(error).__name__
        for name in names:
            self.errors[name] = StatementError(
                name=name, type=error_type, message=format_message(error), line=line
            )
            self.defining_cells[name] = self.cell_index

    def create_report(self, names: list[str], test_names: set[str]) -> RunReport:
        """Return the report on the answer's `names`.

        `test_names` are the globals that its tests used.
        """
        reachable_names = find_reachable_names(names, self.namespace)
        errors = [
            error for name, error in self.errors.items() if name in reachable_names | test_names
        ]
        if star_error := self.errors.get(ANY_NAME):
            undefined_names = reachable_names - self.defining_cells.keys() - vars(builtins).keys()
            errors += [star_error | {"name": name} for name in sorted(undefined_names)]
        similar_names = self.find_similar_names(names)
        causes = find_statements_with_events(self.statements, {*names, *test_names}, self.namespace)
        cell_indexes = self.defining_cells
        return RunReport(
            missing_names=[name for name in names if name not in self.namespace],
            similar_names=similar_names,
            defining_cells=sorted(
                {
                    cell_indexes[name]
                    for name in [*reachable_names, *similar_names]
                    if name in cell_indexes
                }
            ),
            errors=errors,
            events=[event | {"line": cause.line} for cause in causes for event in cause.events],
        )

    def find_similar_names(self, names: list[str]) -> list[str]:
        """Return the notebook's function names that are probable misspellings of `names`."""
        functions = {
            name.lower(): name
            for name, value in self.namespace.items()
            if inspect.isfunction(value) and value.__globals__ is self.namespace
            if name not in names and name in self.defining_cells
        }
        return [
            functions[match]
            for name in names
            for match in difflib.get_close_matches(name, functions, n=1, cutoff=0.8)
        ]


def format_message(error: BaseException) -> str:
    """Return the truncated message of `error`, or "" if converting it to text fails."""
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:MAX_MESSAGE_LENGTH]
    except Exception:  # a student's `__str__` may raise
        return ""
