"""Test inputs for `linear_scores`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_predict_arguments, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    baseline = make_predict_arguments(rng, 2, 3)
    overrides = {"w": -baseline["w"], "b": -baseline["b"], "X": baseline["X"] / 2}
    other_inputs = [
        make_predict_arguments(rng, n, m) for n, m in [(7, 1), (1, 3), (4, 4), (5, 2), (3, 40)]
    ]
    return [*vary_arguments(baseline, overrides), *other_inputs]
