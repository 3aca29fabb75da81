"""Test inputs for `compare_learning_rates`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import (
    make_model_arguments,
    make_model_inputs,
    make_overshooting_arguments,
)


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    overrides = {"learning_rates": [0.3], "num_iterations": 5}
    return [
        *make_model_inputs(rng, overrides, learning_rates=[0.5, 0.1], num_iterations=3),
        make_model_arguments(
            rng, 5, 8, 8, learning_rates=[0.02, 1.5, 0.004, 0.0015], num_iterations=6
        ),
    ]


def make_visible_inputs(rng: Generator) -> list[Arguments]:
    """Return a long run with an overshooting learning rate, for the visible cases only."""
    return [make_overshooting_arguments(learning_rates=[3.0], num_iterations=101)]
