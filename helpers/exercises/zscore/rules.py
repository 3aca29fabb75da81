"""Diagnostic rules for `zscore`."""

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import make_integer_dtype_trait

TRAITS = [
    InputTrait(
        lambda variables: (variables["X_train"].std(axis=1) == 0).any(),
        Diagnostic(
            "fails on a constant row",
            "It goes wrong only when a training row is constant. Its standard deviation is 0, so "
            "in both sets that row should lose its mean and be divided by 1.",
        ),
    ),
    make_integer_dtype_trait("X_train"),
]
