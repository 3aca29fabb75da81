"""Test inputs for `train_loop`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_decimals, make_labels, vary_arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(n: int, m: int, iteration_count: int, rate: float) -> Arguments:
        data = {"X": make_decimals(rng, n, m) * 2, "Y": make_labels(rng, m)}
        return data | {"num_iterations": iteration_count, "learning_rate": rate}

    baseline = make_arguments(2, 3, 3, 0.5)
    overrides = {"Y": 1 - baseline["Y"], "num_iterations": 5, "learning_rate": 0.2}
    other_inputs = [
        make_arguments(3, 5, 1, 0.3),
        make_arguments(7, 1, 2, 0.1),
        make_arguments(4, 4, 6, 0.4),
        make_arguments(3, 9, 120, 0.01),
    ]
    return [*vary_arguments(baseline, overrides), *other_inputs]
