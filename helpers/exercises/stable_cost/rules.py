"""Diagnostic rules for `stable_cost`."""

from helpers.checker import is_finite
from helpers.checker.diagnostics import Diagnostic, WrongValue
from helpers.exercises.shared_rules import SINGLE_EXAMPLE_TRAIT, has_large_scores


def diagnose_large_scores(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as overflowing or clipped for large scores only."""
    if not wrong_value.is_wrong_only_where(has_large_scores):
        return None
    if not is_finite(wrong_value.actual):
        return Diagnostic(
            "overflows",
            "It is right for small scores, and NaN or infinite for large ones. A probability "
            "rounds to 0 or 1, or eᶻ overflows. Work out neither of them on the way.",
        )
    return Diagnostic(
        "large losses cut",
        "It is right for small scores, but not for large ones. Clipping or an epsilon hides how "
        "wrong a sure mistake is: its loss should grow as its score does.",
    )


TRAITS = [SINGLE_EXAMPLE_TRAIT]
RULES = [diagnose_large_scores]
