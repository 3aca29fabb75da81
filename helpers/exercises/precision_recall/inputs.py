"""Test inputs for `precision_recall`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_metric_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    confusion_counts = [(2, 4, 1, 3), (5, 1, 4, 2), (1, 0, 0, 0), (0, 2, 1, 3), (3, 2, 0, 0)]
    zero_denominator_counts = [(0, 3, 0, 2), (0, 3, 2, 0), (0, 4, 0, 0)]
    large_counts = rng.integers(20, 90, 4).tolist()
    return [
        make_metric_arguments(rng, *counts)
        for counts in [*confusion_counts, *zero_denominator_counts, large_counts]
    ]
