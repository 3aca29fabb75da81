"""Test inputs for `numerical_gradient`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals, make_propagate_arguments, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    # With large features and a large h, the finite difference is far from the analytic gradient.
    X = np.array([[2.0, -1.5, 0.5], [1.0, 2.0, -1.5]]) + make_decimals(rng, 2, 3) / 4
    baseline = {
        "w": np.array([[0.6], [-0.3]]),
        "b": 0.5,
        "X": X,
        "Y": np.array([[0, 1, 1]]),
        "h": 0.8,
    }
    overrides = {"w": -baseline["w"], "b": -0.4, "Y": 1 - baseline["Y"], "h": 1.2}
    configurations = [(1, 4, 0.5), (7, 1, 0.1), (4, 4, 0.7), (5, 2, 0.01), (3, 20, 0.001)]
    other_inputs = [make_propagate_arguments(rng, n, m) | {"h": h} for n, m, h in configurations]
    return [*vary_arguments(baseline, overrides), *other_inputs]
