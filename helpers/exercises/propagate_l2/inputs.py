"""Test inputs for `propagate_l2`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import (
    make_propagate_arguments,
    make_saturated_arguments,
    vary_arguments,
)


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    baseline: Arguments = make_propagate_arguments(rng, 2, 3) | {
        "w": np.array([[0.7], [-0.4]]),
        "strength": 0.6,
    }
    overrides = {"w": -baseline["w"], "b": -baseline["b"], "Y": 1 - baseline["Y"], "strength": 3.0}
    configurations = [(7, 1, 0.3), (6, 2, 0.0), (4, 4, 1.5), (1, 5, 0.05), (3, 60, 10.0)]
    other_inputs = [
        make_propagate_arguments(rng, n, m) | {"strength": strength}
        for n, m, strength in configurations
    ]
    return [*vary_arguments(baseline, overrides), *other_inputs]


def make_visible_inputs(rng: Generator) -> list[Arguments]:
    """Return a saturated input, for the visible cases only."""
    return [make_saturated_arguments() | {"strength": 0.1}]
