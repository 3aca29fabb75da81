"""Diagnostic rules for `softmax`."""

from helpers.checker.diagnostics import Diagnostic, WrongValue
from helpers.exercises.shared_rules import (
    SINGLE_EXAMPLE_TRAIT,
    has_large_scores,
    make_integer_dtype_trait,
)


def diagnose_large_scores(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as incorrect only for scores that overflow or underflow `exp`."""
    if not wrong_value.is_wrong_only_where(has_large_scores):
        return None
    return Diagnostic(
        "fails on large scores",
        "It is right for small scores, but not for these, where eᶻ overflows or rounds to 0. "
        "Shift each column so that its own largest score is 0, and clip nothing.",
    )


TRAITS = [SINGLE_EXAMPLE_TRAIT, make_integer_dtype_trait("Z")]
RULES = [diagnose_large_scores]
