"""Format the student's code around the marked lines, and list the variables that are correct."""

import ast
import linecache
from types import FunctionType
from typing import Any

from helpers.checker.localization.dataflow import ErrorFlow
from helpers.checker.localization.intermediate_values import MatchLevel
from helpers.checker.localization.program import StudentProgram
from helpers.checker.localization.ranking import MarkedLine
from helpers.checker.localization.request import (
    MAX_CORRECT_VARIABLE_COUNT,
    MAX_LISTED_LINE_COUNT,
    MAX_MARKED_LINE_COUNT,
)

type LineLocation = tuple[str, int]  # a cell's filename, and a line number


def create_listing(program: StudentProgram, marked_lines: list[MarkedLine]) -> list[list[Any]]:
    """Return the rows of `CheckResult.listing` for the functions that have `marked_lines`.

    An unmarked line has rank 0. A long listing keeps the lines nearest to the marked ones.
    """
    locations = [(line.statement.filename, line.line_number) for line in marked_lines]
    marked = list(dict.fromkeys(locations))[:MAX_MARKED_LINE_COUNT]
    lines: dict[LineLocation, str] = {}  # with the name of the function
    for function, definition in sorted(
        program.definitions.items(), key=lambda item: item[1].lineno
    ):
        function_lines = list_code_lines(definition, function.__code__.co_filename)
        if set(function_lines) & set(marked):
            lines |= dict.fromkeys(function_lines, get_display_name(program, function))

    def compute_distance(line: LineLocation) -> int:
        return min(abs(line[1] - number) for filename, number in marked if filename == line[0])

    nearest = sorted(lines, key=compute_distance)[:MAX_LISTED_LINE_COUNT]
    ranks = {line: rank for rank, line in enumerate(marked, start=1)}
    return [
        [line[1], linecache.getline(*line).rstrip(), ranks.get(line, 0), function_name]
        for line, function_name in lines.items()
        if line in nearest
    ]


def get_display_name(program: StudentProgram, function: FunctionType) -> str:
    """Return the name of `function`, or an empty string if `program` analyzes no other one."""
    return function.__code__.co_name if len(program.definitions) > 1 else ""


def list_code_lines(definition: ast.FunctionDef, filename: str) -> list[LineLocation]:
    """Return the lines of `definition` in `filename`, without its docstring and blank lines."""
    numbers = set(get_line_range(definition))
    if ast.get_docstring(definition):
        numbers -= set(get_line_range(definition.body[0]))
    lines = [(filename, number) for number in sorted(numbers)]
    return [line for line in lines if linecache.getline(*line).strip()]


def get_line_range(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def list_correct_variables(flow: ErrorFlow, marked_lines: list[MarkedLine]) -> list[list[Any]]:
    """Return a row for each of the last variables that are correct in every step of `flow`.

    Only computed variables count, and none from the statements of `marked_lines`.
    """
    result_names = set(flow.value_names)
    suspect_nodes = {line.statement.node for line in marked_lines}
    for step in flow.steps:
        is_correct = flow.match_levels[step] is MatchLevel.VARIABLE
        if (
            not is_correct
            or flow.has_wrong_value(step)
            or any(map(flow.is_anomalous, step.sources))
        ):
            suspect_nodes.add(step.statement.node)
    rows = {}
    for step in flow.trace.steps:
        statement = step.statement
        is_computed = statement.operation_count and not statement.is_packing and step.has_fractions
        if statement.node in suspect_nodes or not is_computed:
            continue
        for name, value in step.computed_values:
            reference_names = flow.reference.find_names(value)
            # Under another name, one of the results may have been meant as a different result.
            is_unambiguous = name in reference_names or not reference_names & result_names
            is_variable = any(map(str.isidentifier, reference_names))  # not just a call's argument
            is_eligible = name in statement.written_names and name not in flow.wrong_value_names
            if is_unambiguous and is_variable and is_eligible:
                function_name = get_display_name(flow.trace.program, statement.function)
                rows[name] = [name, statement.node.lineno, function_name]
    return list(rows.values())[-MAX_CORRECT_VARIABLE_COUNT:]
