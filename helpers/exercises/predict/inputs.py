"""Test inputs for `predict`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_predict_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(*scores: float) -> Arguments:
        # Halves and quarters are exact in binary, so a score of 0 is exactly 0.
        X = np.array([scores, np.ones(len(scores))])
        return {"w": np.array([[1.0], [0.5]]), "b": -0.5, "X": X}

    return [
        make_arguments(2, -1, 0.25),
        make_predict_arguments(rng, 7, 1),
        make_arguments(0.002, -0.002, 0, 1),
        make_arguments(800, -800, 30, -30),
        make_arguments(*np.linspace(-3.1, 3.1, 32)),
        *(make_predict_arguments(rng, n, m) for n, m in [(6, 6), (3, 25), (5, 40)]),
    ]
