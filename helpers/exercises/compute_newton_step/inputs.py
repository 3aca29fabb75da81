"""Test inputs for `compute_newton_step`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals, make_labels

MAX_CONDITION_NUMBER = 4  # of X, so that equivalent formulas agree within the tolerance


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    sizes = [(2, 3), (2, 5), (3, 7), (1, 4), (2, 2), (5, 60)]
    inputs = [make_arguments(rng, n, m) for n, m in sizes]
    return [*inputs, make_arguments(rng, 3, 20) | {"w": np.zeros((3, 1))}]


def make_arguments(rng: Generator, n: int, m: int) -> Arguments:
    """Return w, X and Y for `m` examples and `n` features, of which the first is constant."""
    while True:
        X = np.vstack([np.ones(m), 2 * make_decimals(rng, n - 1, m)])
        # With orthogonal rows, the Hessian's diagonal alone could give the correct result.
        if np.linalg.cond(X) < MAX_CONDITION_NUMBER and abs(X @ X.T).min() > 0.1:
            return {"w": make_decimals(rng, n, 1), "X": X, "Y": make_labels(rng, m)}
