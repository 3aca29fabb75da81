"""Test inputs for `cross_validate`."""

import numpy as np
from numpy.random import Generator

from helpers import reference
from helpers.checker import Arguments
from helpers.exercises.private import make_labels


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(n: int, m: int, k: int, iteration_count: int, rate: float) -> Arguments:
        """Return features that correlate with the labels, so that training improves accuracy."""
        while True:
            Y = make_labels(rng, m)
            X = (rng.normal(size=(n, m)) + (Y + 0.5) * np.resize([[1], [-0.5]], (n, 1))).round(2)
            arguments = {
                "X": X,
                "Y": Y,
                "k": k,
                "num_iterations": iteration_count,
                "learning_rate": rate,
            }
            if has_safe_validation_margin(arguments):
                return arguments

    # Accuracies take few values and often match by chance, so use many cases and uneven folds.
    return [
        make_arguments(2, 11, 2, 12, 0.5),
        make_arguments(3, 17, 3, 5, 1.0),
        make_arguments(9, 8, 2, 3, 0.2),
        make_arguments(2, 47, 5, 8, 0.6),
        make_arguments(4, 101, 3, 25, 0.1),
        make_arguments(2, 250, 2, 2, 1.5),
        make_arguments(3, 301, 4, 6, 0.7),
    ]


def has_safe_validation_margin(arguments: Arguments) -> bool:
    """Return whether every held-out score for `arguments` is at least 1e-4 from 0."""
    X, Y, k, iteration_count, rate = arguments.values()
    folds = reference.stratified_folds(Y, k)
    for fold in range(k):
        is_training = folds != fold
        model = reference.model(X[:, is_training], Y[:, is_training], X, Y, iteration_count, rate)
        if abs(model["w"].T @ X[:, ~is_training] + model["b"]).min() < 1e-4:
            return False
    return True
