"""Find the faulty lines, in the student's process: by rule if one applies, or else by ranking."""

import ast
import difflib

import numpy as np

from helpers.checker.comparison import iter_numbers
from helpers.checker.localization.dataflow import ErrorFlow
from helpers.checker.localization.listing import create_listing, list_correct_variables
from helpers.checker.localization.passing_functions import find_passing_functions
from helpers.checker.localization.program import StudentProgram
from helpers.checker.localization.ranking import MarkedLine, select_likely_lines
from helpers.checker.localization.request import LocalizationReply, LocalizationRequest
from helpers.checker.localization.statements import SourceStatement
from helpers.checker.localization.trace import Trace
from helpers.checker.result import (
    CHANGED_IN_PLACE,
    ENDLESS_LOOP,
    MISSING_DEFAULT,
    PARAMETERS_CHANGED,
    RESULT_REUSED,
    UNDEFINED_NAME,
    UNFINISHED,
)
from helpers.checker.spec import Arguments, ExerciseSpec
from helpers.runtime import Function, preserve_state, silence_output

MAX_NORMAL_ITERATION_COUNT = 25
# A correct answer stays within the trace's limits if its arguments are this small.
MAX_SMALL_INTEGER, MAX_SMALL_ARRAY_SIZE = 20, 500


def locate_fault(
    function: Function, spec: ExerciseSpec, request: LocalizationRequest
) -> LocalizationReply:
    """Trace `function`, an answer to `spec`, on the case in `request`, and mark its faulty lines.

    The reply is empty if the source of `function` is not available.
    """
    with silence_output(), preserve_state({}):
        program = StudentProgram(function, spec, find_passing_functions(function, spec, request))
        if not program.has_source:
            return LocalizationReply(listing=[], correct_variables=[])
        detect_mutation = request["diagnostic_id"] == CHANGED_IN_PLACE
        trace = Trace(program, request["arguments"], detect_mutation)
        flow = ErrorFlow(trace, request)
        marked_lines = apply_rules(trace, request)
        if marked_lines is None:
            marked_lines = select_likely_lines(flow)
        correct_variables = list_correct_variables(flow, marked_lines)
    return LocalizationReply(
        listing=create_listing(program, marked_lines), correct_variables=correct_variables
    )


def apply_rules(trace: Trace, request: LocalizationRequest) -> list[MarkedLine] | None:
    """Return the lines of `trace` that follow from the type of failure in `request`.

    An empty list means that no line is to be marked, and None that the lines must be ranked.
    """
    diagnostic_id, statements = request["diagnostic_id"], trace.statements
    marked_lines = (
        mark_signature(statements[0], diagnostic_id)
        or mark_suspect_names(statements, request["suspect_names"])
        or mark_argument_mutation(trace)
    )
    if marked_lines:
        return marked_lines
    if diagnostic_id == UNFINISHED:
        return mark_statements([statement for statement in statements if statement.is_ellipsis])
    if trace.exception_site and diagnostic_id == UNDEFINED_NAME:
        return mark_undefined_name(statements, trace.exception_site[1])
    if trace.has_exceeded_limits:
        is_unbounded = diagnostic_id == ENDLESS_LOOP or is_small_case(request["arguments"])
        return (mark_unbounded_loop(trace) or None) if is_unbounded else []
    if trace.exception_site:
        return None
    if trace.result is None:
        return mark_missing_return(trace)
    return None if request["value_name"] else []


def is_small_case(arguments: Arguments) -> bool:
    return all(
        value <= MAX_SMALL_INTEGER
        if isinstance(value, int)
        else np.size(value) <= MAX_SMALL_ARRAY_SIZE
        for value in iter_numbers(arguments)
    )


def mark_statements(statements: list[SourceStatement]) -> list[MarkedLine]:
    """Mark every line of `statements`."""
    return [
        MarkedLine(statement, line_number)
        for statement in statements
        for line_number in statement.line_numbers
    ]


def mark_signature(signature: SourceStatement, diagnostic_id: str) -> list[MarkedLine]:
    """Mark `signature` if `diagnostic_id` is about its parameters or a mutable default."""
    has_mutable_default = any(
        isinstance(node, ast.List | ast.Dict) for node in signature.expression_nodes
    )
    is_faulty = diagnostic_id in (MISSING_DEFAULT, PARAMETERS_CHANGED) or (
        diagnostic_id == RESULT_REUSED and has_mutable_default
    )
    return mark_statements([signature]) if is_faulty else []


def mark_suspect_names(statements: list[SourceStatement], names: list[str]) -> list[MarkedLine]:
    """Mark each use of one of `names` in `statements`, unless it is only printed."""
    return [
        MarkedLine(statement, node.lineno)
        for statement in statements
        if not statement.is_inert
        for node in statement.expression_nodes
        if (isinstance(node, ast.Name) and node.id in names)
        or (isinstance(node, ast.Attribute) and node.attr in names)
    ]


def mark_argument_mutation(trace: Trace) -> list[MarkedLine]:
    """Mark where `trace` changes an argument, and where it made an alias instead of a copy."""
    if not (step := trace.mutating_step):
        return []
    names = set(step.statement.written_names)
    aliases = [
        source.statement
        for source in step.sources
        if source.statement.parent and names.intersection(source.statement.written_names)
    ]
    return mark_statements([step.statement, *aliases])


def mark_undefined_name(
    statements: list[SourceStatement], failing: SourceStatement
) -> list[MarkedLine]:
    """Mark `failing`, and those of `statements` that set a similar name which is never read."""
    read_names = {name for statement in statements for name in statement.read_names}
    unused = {
        name: statement
        for statement in statements[1:]
        for name in statement.written_names
        if name not in read_names
    }
    similar_names = [
        match for name in failing.read_names for match in difflib.get_close_matches(name, unused)
    ]
    return mark_statements([failing, *(unused[name] for name in similar_names)])


def mark_unbounded_loop(trace: Trace) -> list[MarkedLine]:
    """Mark the loop of `trace` with the most iterations, and the updates of a `while` condition."""
    loops = [
        statement
        for statement in trace.latest_steps
        if statement.is_loop and trace.count_iterations(statement) > MAX_NORMAL_ITERATION_COUNT
    ]
    if not loops:
        return []
    loop = max(loops, key=trace.count_iterations)
    condition_names = set(loop.read_names) if isinstance(loop.node, ast.While) else set()
    updates = [
        statement
        for statement in trace.statements[1:]
        if condition_names.intersection(statement.written_names)
    ]
    return mark_statements([loop, *reversed(updates)])


def mark_missing_return(trace: Trace) -> list[MarkedLine]:
    """Mark a final statement that prints or discards the result, or else the last `return`."""
    function = trace.program.functions[0]
    statements = [statement for statement in trace.statements if statement.function is function]
    returns = [statement for statement in statements if isinstance(statement.node, ast.Return)]
    last = statements[-1]
    discards_result = isinstance(last.node, ast.Expr) and not last.enclosing_controls
    return mark_statements([last] if discards_result else returns[-1:])
