"""Diagnostic rules for `predict`."""

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import SHAPE_TRAITS

TRAITS = [
    *SHAPE_TRAITS,
    InputTrait(
        lambda variables: abs(variables["X"]).max() > 100,
        Diagnostic(
            "fails on large scores",
            "It goes wrong only when the scores are very large. "
            "Does an exponential overflow into NaN?",
        ),
    ),
]
