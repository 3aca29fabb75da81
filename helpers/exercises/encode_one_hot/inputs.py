"""Test inputs for `encode_one_hot`."""

from numpy.random import Generator

from helpers.checker import Arguments

COLOURS = ["red", "blue", "green", "white", "black", "pink"]


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""

    def make_arguments(categories: list[str], present: list[str], m: int) -> Arguments:
        """Return `categories` with `m` shuffled values, which include all of `present`."""
        values = present + rng.choice(present, m - len(present)).tolist()
        return {"values": rng.permutation(values).tolist(), "categories": categories}

    return [
        make_arguments(COLOURS[:2], COLOURS[:2], 3),
        make_arguments(COLOURS[:3], COLOURS[:3], 5),
        make_arguments(COLOURS[1:3], COLOURS[:3], 6),  # a reference category
        make_arguments(COLOURS[:4], COLOURS[1:3], 4),  # categories that do not occur
        make_arguments(COLOURS[:1], COLOURS[:2], 4),
        make_arguments(COLOURS[:3], COLOURS[1:2], 1),
        make_arguments(["male", "female"], ["female", "male"], 7),  # one contains the other
        make_arguments(COLOURS[1:], COLOURS, 40),
    ]
