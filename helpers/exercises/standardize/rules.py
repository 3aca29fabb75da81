"""Diagnostic rules for `standardize`."""

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import PIXEL_SCALE_FACTORS, diagnose_clipped_values

TRAITS = [
    InputTrait(
        lambda variables: variables["X"].dtype.kind == "f",
        Diagnostic(
            "fails on floats",
            "It goes wrong only when X holds floats. Are they turned into whole numbers?",
        ),
    ),
    InputTrait(
        lambda variables: variables["X"].max() <= 1,
        Diagnostic(
            "guesses the scale",
            "It goes wrong only when the pictures are very dark. "
            "Every input is on the same scale, so do not guess it.",
        ),
    ),
]
FACTORS = PIXEL_SCALE_FACTORS
RULES = [diagnose_clipped_values]
