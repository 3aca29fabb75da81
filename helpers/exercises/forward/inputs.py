"""Test inputs for `forward`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_network_inputs


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    return make_network_inputs(rng)
