"""Test inputs for `stable_cost`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals, make_labels, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(m: int, scale: float) -> Arguments:
        return {"Z": make_decimals(rng, 1, m) * scale, "Y": make_labels(rng, m)}

    baseline = {
        "Z": np.array([[1.5, -0.5, 2.0]]) + make_decimals(rng, 1, 3) / 4,
        "Y": np.array([[1, 1, 0]]),
    }
    moderate_inputs = vary_arguments(baseline, {"Z": baseline["Z"] / 2, "Y": 1 - baseline["Y"]})
    moderate_inputs += [make_arguments(1, 3), make_arguments(8, 4), make_arguments(50, 3)]
    moderate_inputs.append({"Z": np.array([[0.0, 1.0]]), "Y": np.array([[1, 0]])})
    # Large scores of both signs, with a correct and an incorrect prediction for each sign.
    signs, Y = np.array([[1, -1, 1, -1]]), np.array([[1, 0, 0, 1]])
    extreme_inputs = [
        {"Z": signs * scale * rng.uniform(1, 2, 4).round(1), "Y": Y} for scale in [40, 800, 1e7]
    ]
    return moderate_inputs + extreme_inputs
