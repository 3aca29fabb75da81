"""Test inputs for `minibatches`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(n: int, order: list[int], size: int) -> Arguments:
        m = len(order)
        data = {"X": rng.permutation(n * m).reshape(n, m) / 2, "Y": rng.permutation(m)[np.newaxis]}
        return data | {"order": np.array(order), "size": size}

    baseline = make_arguments(2, [3, 0, 4, 2, 1], 2)
    configurations = [
        (3, 6, 3),
        (2, 3, 5),
        (4, 4, 1),
        (7, 1, 1),
        (6, 4, 4),
        (2, 10, 4),
        (3, 45, 16),
    ]
    other_inputs = [
        make_arguments(n, rng.permutation(m).tolist(), size) for n, m, size in configurations
    ]
    return [
        *vary_arguments(baseline, {"order": np.array([1, 2, 0, 4, 3]), "size": 3}),
        *other_inputs,
    ]
