"""Diagnostic rules for `train_loop`."""

import numpy as np

from helpers.checker import has_same_structure
from helpers.checker.diagnostics import Diagnostic, DiagnosticContext, WrongValue
from helpers.exercises.shared_rules import SHAPE_TRAITS

WRONG_INITIAL_COST = Diagnostic(
    "first cost is not log 2",
    "The first cost is not log 2, though nothing has been learnt by then. "
    "Look at the start, and at how the cost is measured.",
)
WRONG_UPDATE_SIGN = Diagnostic(
    "first step uphill",
    "The very first step takes {parameter} the wrong way. "
    "Follow the signs from the errors to its update.",
)
WRONG_FIRST_UPDATE = Diagnostic(
    "first step wrong",
    "The first cost is right, but {parameter} is already wrong after one step. "
    "Follow its gradient from the probabilities to the update.",
)
WRONG_LATER_UPDATES = Diagnostic(
    "later steps wrong",
    "The first step is right, and later ones are not. "
    "What does the loop keep, or lose, from one step to the next?",
)
# By diagnostic id: the values that its message may be about, in order of preference.
SUBJECT_NAMES = {
    WRONG_INITIAL_COST.id: ["costs"],
    WRONG_UPDATE_SIGN.id: ["w", "b"],
    WRONG_FIRST_UPDATE.id: ["w", "b"],
    "cost climbs": ["costs"],
    "cost after the step": ["costs"],
    "steps too long": ["w"],
    "m is the features": ["w"],
    "bias does not learn": ["b"],
    "b's steps too long": ["b"],
    "b averaged twice": ["b"],
    "b never moves": ["b"],
    "w and b disagree": ["w", "b"],
}


def find_subject(wrong_value: WrongValue, diagnostic_id: str) -> WrongValue | None:
    """Return the value that `diagnostic_id` is about, in the shortest run that gets it wrong.

    In later iterations, each bug spreads to every value.
    """
    context = wrong_value.context
    subjects = [
        WrongValue(context, case_index, name)
        for case_index in context.actual
        for name in SUBJECT_NAMES.get(diagnostic_id, [])
        if not context.is_correct(case_index, name)
    ]
    return min(subjects, key=lambda subject: subject.variables["num_iterations"], default=None)


def diagnose_first_iteration(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` from the one-iteration case, which isolates the earliest bug."""
    context = wrong_value.context
    single_step_index = next(
        index
        for index, variables in enumerate(context.variables)
        if variables["num_iterations"] == 1
    )
    if not all(
        has_expected_structure(context, index)
        for index in (single_step_index, wrong_value.case_index)
    ):
        return None
    if not context.is_correct(single_step_index, "costs"):
        return WRONG_INITIAL_COST
    actual, expected = context.actual[single_step_index], context.expected[single_step_index]
    for parameter in ["w", "b"]:
        if not context.is_correct(single_step_index, parameter):
            product = actual[parameter] * expected[parameter]
            has_opposite_sign = np.all(product <= 0) and np.any(product)
            diagnostic = WRONG_UPDATE_SIGN if has_opposite_sign else WRONG_FIRST_UPDATE
            return diagnostic.with_parameters(parameter=parameter)
    return WRONG_LATER_UPDATES


def has_expected_structure(context: DiagnosticContext, case_index: int) -> bool:
    """Return whether the result of `case_index` in `context` has the expected structure."""
    if case_index not in context.actual:
        return False
    actual, expected = context.actual[case_index], context.expected[case_index]
    if not all(has_same_structure(actual[name], expected[name]) for name in expected):
        return False
    return all(map(has_same_structure, actual["costs"], expected["costs"], strict=False))


TRAITS = SHAPE_TRAITS
RULES = [diagnose_first_iteration]
