"""Diagnostic rules for `propagate_l2`."""

from helpers.checker.diagnostics import Diagnostic, WrongValue, has_enough_pairs
from helpers.exercises.shared_rules import (
    AVERAGING_FACTORS,
    SHAPE_TRAITS,
    diagnose_hardcoded_divisor,
)


def diagnose_wrong_penalty(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as correct at strength 0, which isolates the penalty term."""
    context = wrong_value.context
    zero_strength_index = next(
        index for index, variables in enumerate(context.variables) if variables["strength"] == 0
    )
    if not has_enough_pairs(wrong_value) or not context.is_correct(
        zero_strength_index, wrong_value.name
    ):
        return None
    return Diagnostic(
        "wrong penalty",
        "{name} is right at strength 0, so the fault is in what the penalty does to it. "
        "Compare that one term with its formula.",
    )


TRAITS = SHAPE_TRAITS
FACTORS = AVERAGING_FACTORS
RULES = [diagnose_hardcoded_divisor, diagnose_wrong_penalty]
