"""Compute the features that tell a faulty helper function from a faulty call of it."""

import ast

from helpers.checker.localization.dataflow import ErrorFlow
from helpers.checker.localization.intermediate_values import MatchLevel
from helpers.checker.localization.repair_features import Features
from helpers.checker.localization.statements import SourceStatement


def compute_helper_features(flow: ErrorFlow, statement: SourceStatement) -> Features:
    """Describe the helpers in `flow` that `statement` calls or belongs to."""
    statements, steps = flow.trace.statements, flow.steps_by_statement[statement]
    signature = statement.enclosing_signature
    helpers = {
        other.node.name: other
        for other in statements[1:]
        if isinstance(other.node, ast.FunctionDef)
    }
    is_in_helper = signature is not None and signature is not statements[0]
    calls = list_helper_calls(statement, helpers)
    incoming_calls = [
        (call, callee)
        for caller in statements
        for call, callee in list_helper_calls(caller, helpers)
        if callee is signature
    ]
    has_matched_return = any(
        flow.is_matched(step) and step.statement.enclosing_signature is signature
        for step in flow.steps
        if isinstance(step.statement.node, ast.Return)
    )
    # The step that binds a helper's parameters belongs to the calling statement.
    reads_computed_argument = signature is not None and any(
        source.statement.enclosing_signature is not signature
        and source.written_names == signature.written_names
        and source.computed_values
        for step in steps
        for source in step.sources
    )
    bindings = [step for step in steps if step.written_names != statement.written_names]
    return {
        "is_in_helper": is_in_helper,
        "is_in_matched_helper": is_in_helper and has_matched_return,
        "is_in_shared_helper": len(incoming_calls) > 1,
        "is_in_miscalled_helper": any(has_misplaced_argument(*pair) for pair in incoming_calls),
        "is_in_helper_with_new_arguments": is_in_helper and reads_computed_argument,
        "is_in_helper_with_matched_arguments": is_in_helper
        and all(
            flow.match_levels[step] >= MatchLevel.SUBEXPRESSION
            for step in flow.suspect_steps
            if signature and step.written_names == signature.written_names
        ),
        "calls_helper": bool(calls),
        "passes_unchanged_matched_arguments": bool(calls)
        and not any(step.computed_values for step in bindings)
        and all(flow.match_levels[step] >= MatchLevel.SUBEXPRESSION for step in bindings),
        "only_calls_helper": bool(calls) and statement.operation_count == 1,
        "has_misplaced_argument": any(has_misplaced_argument(*pair) for pair in calls),
        "only_forwards_helper_result": bool(calls)
        and not any(step.computed_values for step in steps),
    }


def list_helper_calls(
    statement: SourceStatement, helpers: dict[str, SourceStatement]
) -> list[tuple[ast.Call, SourceStatement]]:
    """Return each call in `statement` of one of `helpers`, with that helper's signature."""
    return [
        (node, helpers[node.func.id])
        for node in statement.expression_nodes
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and node.func.id in helpers
    ]


def has_misplaced_argument(call: ast.Call, signature: SourceStatement) -> bool:
    """Return whether an argument of `call` is named like another parameter of `signature`."""
    parameters = [name.lower() for name in signature.written_names]
    return any(
        isinstance(argument, ast.Name) and argument.id.lower() in set(parameters) - {parameter}
        for parameter, argument in zip(parameters, call.args, strict=False)
    )
