"""Test inputs for `compute_standard_errors`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.compute_newton_step.inputs import make_inputs as make_newton_inputs


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the inputs of `compute_newton_step` without their labels, sampled with `rng`."""
    return [{"w": arguments["w"], "X": arguments["X"]} for arguments in make_newton_inputs(rng)]
