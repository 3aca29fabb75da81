"""Test inputs for `model`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import (
    make_model_arguments,
    make_model_inputs,
    make_overshooting_arguments,
)


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    overrides = {"num_iterations": 5, "learning_rate": 0.2}
    return [
        *make_model_inputs(rng, overrides, num_iterations=3, learning_rate=0.5),
        make_model_arguments(rng, 7, 4, 1, num_iterations=1, learning_rate=0.3, print_cost=True),
        make_overshooting_arguments(num_iterations=3, learning_rate=0.1),
        make_model_arguments(rng, 5, 20, 20, num_iterations=8, learning_rate=1.5),
    ]


def make_visible_inputs(rng: Generator) -> list[Arguments]:
    """Return a run that is long enough to record two costs, for the visible cases only."""
    return [make_model_arguments(rng, 4, 11, 40, num_iterations=101, learning_rate=0.04)]
