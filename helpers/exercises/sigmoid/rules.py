"""Diagnostic rules for `sigmoid`."""

import numpy as np

from helpers.checker.diagnostics import Diagnostic, InputTrait, WrongValue
from helpers.exercises.shared_rules import (
    diagnose_clipped_values,
    make_integer_dtype_trait,
    partition_entries,
)

TRAITS = [
    make_integer_dtype_trait("z"),
    InputTrait(
        lambda variables: np.ndim(variables["z"]) == 0,
        Diagnostic(
            "fails on a number",
            "It goes wrong only when z is one number. A number should come back as a number.",
        ),
    ),
]


def diagnose_wrong_branch(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as incorrect only for zero, negative or positive z."""
    correct_entries, incorrect_entries = partition_entries(wrong_value, "z")
    if not incorrect_entries:
        return None
    if not any(incorrect_entries):
        return Diagnostic(
            "wrong at zero", "It is wrong only at exactly 0. Does a branch leave 0 out?"
        )
    if max(incorrect_entries) < 0:
        return Diagnostic(
            "negative z", "It is wrong only below 0. Look at the formula for that side."
        )
    if min(incorrect_entries) > 0 and min(correct_entries) < 0:
        return Diagnostic(
            "positive z", "It is wrong only above 0. Look at the formula for that side."
        )
    return None


RULES = [diagnose_clipped_values, diagnose_wrong_branch]
