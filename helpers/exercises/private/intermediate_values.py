"""Record a solution's intermediate values, which fault localization compares with an answer's."""

import ast
import functools
import itertools
from collections import defaultdict
from types import CodeType
from typing import Any

import numpy as np

from helpers.checker import Arguments, ExerciseSpec, IntermediateValue
from helpers.checker.diagnostics import unpack_result
from helpers.checker.localization import (
    ITERATION_COUNT_NAME,
    MAX_RECORDED_ITERATIONS,
    format_argument_name,
    iter_leaves,
)
from helpers.runtime import load_function, silence_output, to_serializable


def record_intermediate_values(
    spec: ExerciseSpec, sources: dict[str, str], arguments: Arguments
) -> list[IntermediateValue]:
    """Run the solution of `spec` on `arguments`, and return the distinct values that it computes.

    `sources` has that solution and those of its dependencies, by name.
    """
    recorded = [leaf for label, value in arguments.items() for leaf in iter_leaves(label, value)]
    history: dict[str, list[Any]] = defaultdict(list)  # each probe's values, one per iteration

    def record_value(probe_id: str, label: str, value: Any) -> Any:
        if label == ITERATION_COUNT_NAME:
            value = list(value)
        if len(history[probe_id]) < MAX_RECORDED_ITERATIONS:
            history[probe_id].append(value)
            recorded.extend(
                iter_leaves(label, len(value) if label == ITERATION_COUNT_NAME else value)
            )
        if isinstance(value, dict) and label:
            # The entries are labelled by their keys. This placeholder reserves the dict's name.
            recorded.append((label, np.array([])))
        return value

    namespace: dict[str, Any] = {"record_value": record_value}
    for name, source in sources.items():
        namespace[name] = load_function(name, instrument_solution(name, source), namespace)
    with silence_output():
        result = namespace[spec.name](**to_serializable(arguments))
    outputs = unpack_result(spec, result, arguments)
    recorded += [leaf for label, value in outputs.items() for leaf in iter_leaves(label, value)]
    recorded += [
        ("", np.array(series))
        for series in history.values()
        if all(type(value) is bool for value in series)
    ]
    distinct = {(label, array.shape, array.tobytes()): (label, array) for label, array in recorded}
    return list(distinct.values())


@functools.cache
def instrument_solution(name: str, source: str) -> CodeType:
    """Compile the `source` of solution `name`, passing each of its values to `record_value`."""
    probe_ids = (f"{name} {index}" for index in itertools.count())

    def wrap_expression(label: str, expression: ast.expr) -> ast.Call:
        arguments = [ast.Constant(next(probe_ids)), ast.Constant(label), expression]
        return ast.Call(ast.Name("record_value", ast.Load()), arguments, [])

    def make_probe(variable: str, label: str) -> ast.stmt:
        return ast.Expr(wrap_expression(label, ast.Name(variable, ast.Load())))

    class SolutionInstrumenter(ast.NodeTransformer):
        def visit_arguments(self, node: ast.AST) -> ast.AST:
            return node

        visit_JoinedStr = visit_match_case = visit_arguments

        def generic_visit(self, node: ast.AST) -> Any:
            super().generic_visit(node)
            match node:
                case ast.Assign(targets):
                    variables = [
                        ast.unparse(child)
                        for target in targets
                        for child in ast.walk(target)
                        if is_assigned_name(child)
                    ]
                    return [node, *(make_probe(variable, variable) for variable in variables)]
                case ast.FunctionDef():
                    node.body[:0] = [
                        make_probe(parameter.arg, format_argument_name(node.name, parameter.arg))
                        for parameter in node.args.args
                    ]
                case ast.For():
                    node.iter = wrap_expression(ITERATION_COUNT_NAME, node.iter)
                case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.Call():
                    return wrap_expression("", node)
                case ast.Constant(int() | float()):
                    return wrap_expression("", node)
            return node

    tree = SolutionInstrumenter().visit(ast.parse(source))
    return compile(ast.fix_missing_locations(tree), name, "exec")


def is_assigned_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
