"""Diagnostic rules for `optimize`."""

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import (
    AVERAGING_FACTORS,
    LARGE_LEARNING_RATE,
    PRINT_COST_TRAIT,
    SHAPE_TRAITS,
    diagnose_cost_count,
)

TRAITS = [
    *SHAPE_TRAITS,
    PRINT_COST_TRAIT,
    InputTrait(lambda variables: variables["learning_rate"] > 2, LARGE_LEARNING_RATE),
    InputTrait(
        lambda variables: variables["learning_rate"] < 1e-6,
        Diagnostic(
            "stops early",
            "It goes wrong only when the cost barely changes. "
            "Does the loop stop early? It should take every step.",
        ),
    ),
    InputTrait(
        lambda variables: variables["num_iterations"] % 100 == 0,
        Diagnostic(
            "fails on a whole hundred",
            "It goes wrong only when the number of steps is a whole hundred. "
            "With 100 steps, the last one is step 99.",
        ),
    ),
    InputTrait(
        lambda variables: variables["num_iterations"] > 200,
        Diagnostic(
            "fails on long runs",
            "It goes wrong only on a long run. "
            "What does the loop do differently after the first hundred steps?",
        ),
    ),
]
FACTORS = AVERAGING_FACTORS
RULES = [diagnose_cost_count]
