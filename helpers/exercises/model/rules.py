"""Diagnostic rules for `model`."""

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import (
    AVERAGING_FACTORS,
    PIXEL_SCALE_FACTORS,
    PRINT_COST_TRAIT,
    SHAPE_TRAITS,
    diagnose_cost_count,
)

TRAITS = [
    *SHAPE_TRAITS,
    PRINT_COST_TRAIT,
    InputTrait(
        lambda variables: variables["X_train"].max() > 1,
        Diagnostic(
            "guesses the scale",
            "It goes wrong only when some features are above 1. "
            "The examples arrive ready to use: do not rescale them.",
        ),
    ),
]
FACTORS = AVERAGING_FACTORS + PIXEL_SCALE_FACTORS
RULES = [diagnose_cost_count]
