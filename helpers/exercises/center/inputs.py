"""Test inputs for `center`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    # A square matrix is first: a wrong axis then gives diagnosable values, not an exception.
    square = rng.permutation(9).reshape(3, 3) ** 2 / 2
    rectangular = [
        make_decimals(rng, n, m) * 10 for n, m in [(2, 3), (5, 2), (1, 4), (3, 1), (6, 40)]
    ]
    integers = rng.permutation(12).reshape(3, 4) * 4 + np.array([0, 0, 0, 1])
    return [{"X": X} for X in [square, square, *rectangular, integers]]
