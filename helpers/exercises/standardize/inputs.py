"""Test inputs for `standardize`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    low_brightness = rng.integers(10, 200, (2, 3)).astype(np.uint8)
    near_zero = np.array([[0, 1, 1, 0]] * 3, dtype=np.uint8)
    full_range = rng.permutation(256).reshape(32, 8).astype(np.uint8)
    return [
        {"X": X}
        for X in [low_brightness, rng.integers(0, 1020, (4, 2)) / 4 + 0.1, near_zero, full_range]
    ]
