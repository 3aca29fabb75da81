"""Diagnostic rules for `flatten`."""

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import (
    PIXEL_SCALE_FACTORS,
    SINGLE_EXAMPLE_TRAIT,
    diagnose_clipped_values,
)

TRAITS = [
    SINGLE_EXAMPLE_TRAIT,
    InputTrait(
        lambda variables: variables["height"] != variables["width"],
        Diagnostic(
            "assumes square pictures",
            "It goes wrong only when the pictures are not square. Height and width can differ.",
        ),
    ),
]
FACTORS = PIXEL_SCALE_FACTORS
RULES = [diagnose_clipped_values]
