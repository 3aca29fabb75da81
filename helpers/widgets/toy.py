"""A synthetic dataset of twelve photos with two features, small enough to plot a whole model."""

import numpy as np

from helpers.plots.canvas import CLASS_COLOURS, Array, Artist, Axes
from helpers.plots.curves import compute_loss

BRIGHTNESS = np.array([[0.2, 0.5, 0.8, 1.1, 1.4, 1.7, 2.0, 2.3, 2.7, 3.1, 3.5, 3.8]])
BLUENESS = np.array([[1.4, 2.6, 0.6, 1.8, 3.4, 0.9, 2.8, 0.5, 2.0, 3.2, 1.2, 2.4]])
BOTH_FEATURES = np.vstack([BRIGHTNESS, BLUENESS])
IS_DAY = np.array([[0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]])
BRIGHTNESS_AXIS = np.linspace(0, 4, 201)


def compute_cost(w: Array | float, b: Array | float) -> Array:
    """Return the cost of the brightness-only model with weight `w` and bias `b`.

    If `w` and `b` are arrays of the same shape, return the cost of each pair.
    """
    scores = np.multiply.outer(w, BRIGHTNESS[0]) + np.expand_dims(b, -1)
    return np.asarray(compute_loss(scores, IS_DAY[0]).mean(axis=-1))


def draw_photos(axes: Axes, y_values: Array) -> list[Artist]:
    """Plot the photos on `axes`, by brightness and `y_values`, and return the artists."""
    artists: list[Artist] = []
    for label, name, marker in [(1, "day (y = 1)", "^"), (0, "night (y = 0)", "o")]:
        mask, colour = label == IS_DAY, CLASS_COLOURS[label]
        artists += axes.plot(BRIGHTNESS[mask], y_values[mask], marker, color=colour, label=name)
    return artists
