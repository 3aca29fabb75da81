"""Test inputs for `share_correct`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_metric_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    confusion_counts = [(3, 2, 1, 1), (1, 3, 2, 5), (2, 1, 0, 0), (0, 0, 1, 3), (0, 1, 0, 0)]
    return [
        make_metric_arguments(rng, *counts)
        for counts in [*confusion_counts, rng.integers(20, 90, 4).tolist()]
    ]
