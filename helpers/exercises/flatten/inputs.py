"""Test inputs for `flatten`."""

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments


def make_inputs(rng: Generator) -> list[Arguments]:
    """Return the arguments of every test case, smallest first, sampled with `rng`."""
    # An orange and a blue image with a horizontal gradient, so that permuted pixels are visible.
    colours = np.array([[200, 110, 0], [0, 90, 200]]).reshape(2, 1, 1, 3)
    gradient = np.linspace(0.4, 1, 4).reshape(4, 1)
    gradient_images = colours * gradient + rng.integers(0, 40, (2, 2, 4, 3))
    shapes = [(1, 5, 4, 3), (3, 3, 3, 3), (5, 4, 6, 3), (7, *rng.integers(5, 9, 2), 3)]
    batches = [gradient_images, *(rng.integers(0, 256, shape) for shape in shapes)]
    return [{"images": batch.astype(np.uint8)} for batch in batches]
