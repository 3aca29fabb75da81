"""Test inputs for `softmax`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    # A square matrix is first: a wrong axis then gives diagnosable values, not an exception.
    square = (
        np.array([[2.0, 0.0, -1.0], [1.0, 0.5, 3.0], [-0.5, 1.5, 0.0]])
        + make_decimals(rng, 3, 3) / 4
    )
    rectangular = [make_decimals(rng, k, m) * 4 for k, m in [(2, 5), (4, 1), (5, 2), (10, 30)]]
    integers = rng.permutation(6).reshape(3, 2)
    large_positive = make_decimals(rng, 3, 2) + 1000
    large_negative = make_decimals(rng, 3, 2) - 1000
    wide_range = rng.permutation([900.0, 899.0, 0.0, -900.0]).reshape(4, 1) * [1, -1]
    large_scores = [
        large_positive,
        large_negative,
        np.hstack([large_positive, large_negative]),
        wide_range,
    ]
    return [{"Z": Z} for Z in [square, square, *rectangular, integers, *large_scores]]
