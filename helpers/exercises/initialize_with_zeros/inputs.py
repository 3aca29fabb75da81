"""Test inputs for `initialize_with_zeros`."""

from numpy.random import Generator

from helpers.checker import Arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    return [{"dim": dim} for dim in [3, 3, 1, 2, int(rng.integers(5, 60))]]


def make_visible_inputs(rng: Generator) -> list[Arguments]:
    """Return a large `dim`, for the visible cases only."""
    return [{"dim": 300}]  # no larger, because one known mistake allocates a (dim, dim) array
