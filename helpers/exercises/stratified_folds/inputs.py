"""Test inputs for `stratified_folds`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_labels, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    baseline: Arguments = {"Y": np.array([[1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 0]]), "k": 3}
    other_inputs = [{"Y": make_labels(rng, m), "k": k} for m, k in [(7, 2), (23, 5), (300, 4)]]
    sorted_labels = {"Y": np.sort(make_labels(rng, 11)), "k": 3}
    return [
        *vary_arguments(baseline, {"Y": 1 - baseline["Y"], "k": 2}),
        sorted_labels,
        *other_inputs,
    ]
