"""Test inputs for `propagate`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import (
    make_decimals,
    make_labels,
    make_propagate_arguments,
    make_saturated_arguments,
    vary_arguments,
)


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    baseline, alternative = make_propagate_arguments(rng, 2, 3), make_propagate_arguments(rng, 2, 3)
    overrides = {
        "w": -baseline["w"],
        "b": -baseline["b"],
        "X": alternative["X"] / 2,
        "Y": 1 - baseline["Y"],
    }
    other_inputs = [
        make_propagate_arguments(rng, n, m) for n, m in [(7, 1), (6, 2), (4, 4), (5, 7)]
    ]
    # One example's true class has probability 0.25%: clipping at 1% fails, and an epsilon passes.
    X = np.hstack([[[2.0], [0.0]], make_decimals(rng, 2, 19)])
    Y = np.hstack([[[0]], make_labels(rng, 19)])
    high_confidence = {"w": np.array([[2.75], [0.5]]), "b": 0.5, "X": X, "Y": Y}
    return [*vary_arguments(baseline, overrides), *other_inputs, high_confidence]


def make_visible_inputs(rng: Generator) -> list[Arguments]:
    """Return a large input and a saturated input, for the visible cases only."""
    return [make_propagate_arguments(rng, 2, 1200), make_saturated_arguments()]
