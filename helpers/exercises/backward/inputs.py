"""Test inputs for `backward`."""

from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private import make_labels, make_network_inputs


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    inputs = [
        arguments | {"Y": make_labels(rng, arguments["X"].shape[1])}
        for arguments in make_network_inputs(rng)
    ]
    baseline = inputs[0]
    return [baseline, baseline, baseline | {"Y": 1 - baseline["Y"]}, *inputs[2:]]
