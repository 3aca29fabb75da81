"""Call a student's function in a fresh sandboxed process, and return only serializable data."""

import ast
import contextlib
from dataclasses import dataclass
from typing import Any

from helpers.autograder import GraderConfig
from helpers.checker import Arguments, CallLog, parse_call_log, parse_statements
from helpers.execution import NotebookCode, RunRequest, SessionTerminatedError
from helpers.exercises import EXERCISES
from helpers.parsing import Lesson, guess_bound_names
from helpers.runtime import deserialize, serialize

CPU_TIMEOUT = 2  # seconds; the arguments are tiny, and a changed line may make a loop endless


@dataclass(frozen=True)
class CallOutcome:
    """What a call returned, or the name of the exception that it raised. Neither is trusted."""

    result: Any
    exception_type: str


@dataclass(frozen=True)
class FunctionRunner:
    """Runs versions of the exercise `name` on `arguments`, after the setup cells of `lesson`."""

    config: GraderConfig
    lesson: Lesson
    name: str
    arguments: Arguments

    def call_function(self, *sources: str, expression: str = "") -> CallOutcome | None:
        """Run `sources` as cells, and call the function `expression`, by default the exercise's.

        Return None if the process ends, or if `sources` alone do not determine the outcome.
        """
        executor, cells = self.config.executor, list_setup_sources(self.lesson)
        dependencies = EXERCISES[self.name].dependencies
        cells += [f"from helpers.reference import {name}" for name in dependencies]
        solutions = {
            name: executor.compile_solution(text)
            for name, text in self.config.solutions.items()
            if name != self.name
        }
        request = RunRequest(NotebookCode([*cells, *sources]), CPU_TIMEOUT, [self.name], solutions)
        try:
            with contextlib.closing(executor.start_session(request)) as session:
                session.run_cells(len(request.code.cells))
                log = session.record_calls(
                    expression or self.name, self.name, [self.arguments] * 2, True, parse_log
                )
                report = session.get_report([self.name])
        except SessionTerminatedError:
            return None
        calls, exception = log["calls"], log["calls"][0]["exception"]
        is_repeatable = len(calls) == 2 and len({serialize(call["result"]) for call in calls}) == 1
        other_variables = log["global_reads"].keys() - guess_bound_names("\n".join(sources))
        has_other_input = other_variables or log["reference_function"] or report["events"]
        if not is_repeatable or has_other_input or report["errors"]:
            return None
        return CallOutcome(calls[0]["result"], exception["type"] if exception else "")


def list_setup_sources(lesson: Lesson) -> list[str]:
    """Return the locked cells of `lesson`, and the imports in its other ungraded cells."""
    sources = []
    for index, cell in enumerate(lesson.cells):
        if lesson.is_setup(index):
            sources.append(cell.source)
        elif cell.cell_type == "code" and not lesson.roles[index].get("grade"):
            statements = parse_statements(cell.released.source)
            sources += [
                ast.unparse(item)
                for item in statements
                if isinstance(item, ast.Import | ast.ImportFrom)
            ]
    return sources


def parse_log(reply: bytes) -> CallLog:
    """Return the call log in `reply`, or raise ValueError."""
    return parse_call_log(deserialize(reply))
