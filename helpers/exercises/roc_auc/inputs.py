"""Test inputs for `roc_auc`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_labels


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(positives: list[float], negatives: list[float]) -> Arguments:
        order = rng.permutation(len(positives) + len(negatives))
        Y = np.array([[1] * len(positives) + [0] * len(negatives)])
        return {"probabilities": np.array([positives + negatives])[:, order], "Y": Y[:, order]}

    return [
        make_arguments([0.9, 0.4, 0.35], [0.1, 0.3, 0.6]),
        make_arguments([0.8, 0.3], [0.2, 0.4, 0.7, 0.9, 0.95]),
        make_arguments([0.7], [0.2]),
        make_arguments([0.8, 0.6, 0.6], [0.6, 0.1]),
        make_arguments([0.7, 0.3], [0.3, 0.1]),
        make_arguments([0.5, 0.5], [0.5, 0.5, 0.5]),
        make_arguments([1.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.4]),
        make_arguments([1 - 1e-9, 0.25], [1 - 2e-9, 0.2, 0.3]),  # nearly equal, but not tied
        {"probabilities": rng.integers(0, 11, (1, 40)) / 10, "Y": make_labels(rng, 40)},
        {"probabilities": rng.random((1, 90)), "Y": make_labels(rng, 90)},
    ]
