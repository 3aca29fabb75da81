"""Test inputs for `sigmoid`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    return [
        {"z": z}
        for z in [
            int(rng.integers(11, 30)) / 10,
            -3,
            0,
            np.array([-2, 0, 5]),
            make_decimals(rng, 1, 4) * 5,
            make_decimals(rng, 3, 2) * 12,
            np.linspace(-6, 6, 25),
            np.array([-1000.0, -40.0, 40.0, 1000.0]),
        ]
    ]
