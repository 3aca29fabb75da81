"""Test inputs for `zscore`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(n: int, m: int, m_test: int) -> Arguments:
        scales = np.resize([[10], [0.5], [300], [0.01]], (n, 1))
        X_train = (
            rng.permutation(n * m).reshape(n, m) / m + make_decimals(rng, n, m) / 50
        ) * scales
        return {"X_train": X_train, "X_test": make_decimals(rng, n, m_test) * 4 * scales}

    # Square matrices are first: a wrong axis then gives diagnosable values, not an exception.
    baseline, constant_row = make_arguments(3, 3, 3), make_arguments(3, 4, 2)
    constant_row["X_train"][1] = 5.0  # every formula gives a standard deviation of exactly 0
    integers = {
        "X_train": np.array([[1, 2, 6], [40, 10, 30]]),
        "X_test": rng.integers(0, 9, (2, 2)),
    }
    other_inputs = [
        make_arguments(2, 5, 1),
        make_arguments(5, 2, 4),
        make_arguments(1, 6, 3),
        make_arguments(4, 60, 25),
    ]
    return [
        *vary_arguments(baseline, make_arguments(3, 3, 3)),
        *other_inputs,
        constant_row,
        integers,
    ]
