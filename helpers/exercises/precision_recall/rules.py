"""Diagnostic rules for `precision_recall`."""

from helpers.checker.diagnostics import Diagnostic, WrongValue
from helpers.exercises.shared_rules import SINGLE_EXAMPLE_TRAIT

ZERO_DENOMINATOR = Diagnostic(
    "nothing to divide by",
    "It goes wrong only when no example is called positive, or none is positive. "
    "A ratio with nothing to divide by should be 0, and each of the two needs its own test.",
)


def diagnose_zero_denominator(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as incorrect only in cases where a denominator is 0."""
    if wrong_value.is_wrong_only_where(
        lambda variables: not (variables["predictions"].any() and variables["Y"].any())
    ):
        return ZERO_DENOMINATOR
    return None


TRAITS = [SINGLE_EXAMPLE_TRAIT]
RULES = [diagnose_zero_denominator]
