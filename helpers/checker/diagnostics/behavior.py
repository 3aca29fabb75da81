"""Rules about an answer's signature and side effects, whatever values it returns."""

import re
from typing import Any

import numpy as np

from helpers.checker.call_log import CallRecord
from helpers.checker.comparison import are_equal, iter_numbers, list_keys
from helpers.checker.diagnostics.context import DiagnosticContext
from helpers.checker.diagnostics.diagnostic import Diagnostic, format_names
from helpers.checker.diagnostics.inputs import diagnose_global_variable
from helpers.checker.result import (
    CHANGED_IN_PLACE,
    MISSING_DEFAULT,
    ONLY_BOOKKEEPING,
    PARAMETERS_CHANGED,
    RESULT_REUSED,
    UNFINISHED,
    USES_THE_REFERENCE,
)
from helpers.runtime import Opaque, to_serializable

CHANGED_IN_PLACE_DIAGNOSTIC = Diagnostic(
    CHANGED_IN_PLACE,
    "The function changes its argument {name} in place, so the caller's own copy is overwritten. "
    "Operators such as `-=` and `/=`, and assigning to entries, do that. Make a new one.",
)
ONLY_BOOKKEEPING_DIAGNOSTIC = Diagnostic(
    ONLY_BOOKKEEPING,
    "The part {part} only counts beside an attempt at the other parts, and nothing is worked out "
    "for those yet.",
)
USES_THE_REFERENCE_DIAGNOSTIC = Diagnostic(
    USES_THE_REFERENCE,
    "Its result comes from `{function_name}`, the course's own solution, which earns no points. "
    "You may print that beside your result, but work the result out yourself.",
)
UNFINISHED_DIAGNOSTIC = Diagnostic(
    UNFINISHED,
    "A `...` still stands in place of code, here or in a function that this one calls. "
    "Finish that, and run its cell again.",
)


def has_ellipsis(call: CallRecord) -> bool:
    """Return whether `...` is in the result of `call`, or caused its exception."""
    if exception := call["exception"]:
        return bool(re.search(r"'ellipsis'|\bellipsis (?:object|which)", exception["message"]))
    return contains_ellipsis(call["result"])


def contains_ellipsis(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(contains_ellipsis(value[key]) for key in list_keys(value))
    return isinstance(value, Opaque) and value == to_serializable(...)


def diagnose_reference_usage(context: DiagnosticContext) -> Diagnostic | None:
    """Diagnose an answer whose result depends on one of the course's own functions."""
    function_name = context.log["reference_function"]
    return (
        USES_THE_REFERENCE_DIAGNOSTIC.with_parameters(function_name=function_name)
        if function_name
        else None
    )


def has_computed_value(context: DiagnosticContext) -> bool:
    """Return whether any returned value is neither a constant nor one of the arguments."""
    spec = context.spec
    for part in spec.parts.keys() - set(spec.bookkeeping_parts):
        for name in spec.parts[part]:
            entries = [
                np.asarray(numbers, float).ravel()
                for case_index, values in context.actual.items()
                for numbers in iter_numbers(values[name])
                if not any(
                    are_equal(numbers, argument)
                    for argument in context.cases.inputs[case_index].values()
                )
            ]
            if entries and len(np.unique(np.concatenate(entries))) > 1:
                return True
    return False


def diagnose_reused_result(context: DiagnosticContext) -> Diagnostic | None:
    """Diagnose an answer that returns the same mutable object from two calls."""
    if not context.log["reuses_result"]:
        return None
    return diagnose_global_variable(context) or Diagnostic(
        RESULT_REUSED,
        "Two calls return the very same array, list or dict, so one result overwrites the "
        "other. Make it inside the function, afresh on each call.",
    )


def diagnose_missing_default(context: DiagnosticContext) -> Diagnostic | None:
    """Diagnose an answer that lacks one of the stub's default values."""
    spec, required = context.spec, context.log["required_indexes"]
    name_pairs = zip(spec.parameters, context.log["parameters"], strict=False)
    missing = [
        student_name
        for index, (name, student_name) in enumerate(name_pairs)
        if name in spec.defaults and index in required
    ]
    if not missing:
        return None
    return Diagnostic(
        MISSING_DEFAULT,
        "There is no default value for {missing}, and the lessons rely on the stub's defaults. "
        "Put each `=` and its value back in the `def` line.",
        missing=format_names(missing),
    )


def diagnose_signature(
    context: DiagnosticContext, was_call_rejected: bool = False
) -> Diagnostic | None:
    """Diagnose reordered parameters or, if `was_call_rejected`, any change to the signature."""
    expected, actual = context.spec.parameters, context.log["parameters"]
    is_reordered = [name for name in actual if name in expected] != [
        name for name in expected if name in actual
    ]
    if not (is_reordered or was_call_rejected):
        return None
    if (
        not is_reordered
        and len(actual) == len(expected)
        and (diagnostic := diagnose_missing_default(context))
    ):
        return diagnostic
    return Diagnostic(
        PARAMETERS_CHANGED,
        "The function takes ({actual}), but it is called with ({expected}). "
        "Keep the stub's parameters, in their order.",
        actual=", ".join(actual),
        expected=", ".join(expected),
    )
