"""Decide which of a student's functions pass their own check, so that none of them is blamed."""

import weakref
from types import FunctionType

from helpers.checker.localization.intermediate_values import (
    ValueIndex,
    format_argument_name,
    iter_leaves,
)
from helpers.checker.localization.limits import EventLimiter, TraceLimitExceeded
from helpers.checker.localization.program import StudentProgram
from helpers.checker.localization.request import LocalizationRequest
from helpers.checker.spec import ExerciseSpec
from helpers.runtime import Function, list_reachable_functions

recorded_functions: weakref.WeakSet[FunctionType] = weakref.WeakSet()


def record_passing_function(function: Function) -> None:
    """Exempt the lines of `function`, which has passed a check that is not an exercise's."""
    recorded_functions.update(list_reachable_functions(function)[:1])


def find_passing_functions(
    function: Function, spec: ExerciseSpec, request: LocalizationRequest
) -> set[FunctionType]:
    """Return the helpers of `function`, an answer to `spec`, that are known to be correct.

    These are the recorded ones, and the earlier exercises that agree with the reference in
    `request`, with their own helpers.
    """
    passing = set(recorded_functions)
    for helper in list_reachable_functions(function)[1:]:
        dependency = spec.dependencies.get(helper.__name__)
        if dependency and agrees_with_reference(StudentProgram(helper, dependency), request):
            passing.update(list_reachable_functions(helper))
    return passing


def agrees_with_reference(program: StudentProgram, request: LocalizationRequest) -> bool:
    """Return whether `program` gives the reference's values on the reference's first call of it.

    Return True if `request` does not hold the arguments of that call.
    """
    spec, first_values = program.spec, dict(reversed(request["intermediate_values"]))
    arguments = {}
    for parameter in spec.parameters:
        if parameter not in spec.optional:
            value = first_values.get(format_argument_name(spec.name, parameter))
            if value is None or not value.size or (value != value).any():  # a dict, or too large
                return True
            arguments[parameter] = value if value.ndim else value.item()
    args, kwargs = program.prepare_call(arguments)
    try:
        with EventLimiter().monitor_code(program.list_code_objects({})):
            result = program.create_copy({}, {})(*args, **kwargs)
    except TraceLimitExceeded:
        return True
    except Exception, SystemExit:
        return False
    reference = ValueIndex(request["intermediate_values"])
    values = [value for _, value in iter_leaves("", result)]
    return bool(values) and all(map(reference.find_names, values))
