"""Test inputs for `propagate_softmax`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(n: int, k: int, Y: list[int]) -> Arguments:
        parameters = {"W": make_decimals(rng, n, k), "b": make_decimals(rng, k, 1)}
        return parameters | {
            "X": make_decimals(rng, n, len(Y)),
            "Y": rng.permutation(Y)[np.newaxis],
        }

    baseline = make_arguments(2, 3, [0, 1, 2, 2])
    overrides = {
        "W": -baseline["W"],
        "b": np.array([[1.0], [-1.0], [0.0]]),
        "Y": (baseline["Y"] + 1) % 3,
    }
    return [
        *vary_arguments(baseline, overrides),
        make_arguments(3, 3, [0, 1, 2]),
        make_arguments(4, 2, [0, 1, 1, 0, 1]),
        make_arguments(2, 5, [0, 2, 2]),
        make_arguments(5, 4, [1]),
        make_arguments(3, 10, [*range(10), *rng.integers(0, 10, 30)]),
    ]
