"""Test inputs for `optimize`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import OVERSHOOTING_DATA, make_propagate_arguments, vary_arguments


def make_hyperparameters(iteration_count: int, learning_rate: float) -> Arguments:
    return {"num_iterations": iteration_count, "learning_rate": learning_rate}


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    baseline = make_propagate_arguments(rng, 2, 3) | make_hyperparameters(3, 0.5)
    return [
        *vary_arguments(
            baseline, {"w": -baseline["w"], "b": -baseline["b"]} | make_hyperparameters(5, 0.2)
        ),
        baseline | make_hyperparameters(1, 0.3),
        baseline | make_hyperparameters(2, 0.3) | {"print_cost": True},
        make_propagate_arguments(rng, 7, 1) | make_hyperparameters(2, 0.1),
        {"w": np.array([[-0.8], [0.0]]), "b": 0.0, **OVERSHOOTING_DATA}
        | make_hyperparameters(4, 4.0),
    ]


def make_visible_inputs(rng: Generator) -> list[Arguments]:
    """Return runs of 100 or more iterations, for the visible cases only."""
    configurations = [
        (2, 3, make_hyperparameters(101, 1e-9)),
        (2, 3, make_hyperparameters(100, 0.002)),
        (3, 5, make_hyperparameters(1011, 0.005)),
    ]
    inputs = [
        make_propagate_arguments(rng, n, m) | hyperparameters
        for n, m, hyperparameters in configurations
    ]
    # NumPy would otherwise convert the labels to floats four times per iteration.
    return [arguments | {"Y": arguments["Y"].astype(float)} for arguments in inputs]
