"""Widgets for the sigmoid and the loss."""

from collections.abc import Callable

import numpy as np

from helpers.palette import BLUE, GREY, ORANGE
from helpers.plots.canvas import Array, create_canvas
from helpers.plots.curves import compute_loss
from helpers.widgets import toy
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider


def fit_by_hand(sigmoid: Callable[[Array], Array]) -> InteractiveFigure:
    """Return a widget with sliders for w and b, which plots `sigmoid(wx + b)` over the toy data."""
    canvas, (axes,) = create_canvas()
    toy.draw_photos(axes, y_values=toy.IS_DAY)
    axes.set(xlabel="brightness x", ylabel="probability of day", xlim=(0, 4), ylim=(-0.06, 1.06))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    axes.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
    (curve,) = axes.plot([], [], color="black", linewidth=2)
    (boundary,) = axes.plot([], [], "--", color=GREY)

    def update(w: float, b: float) -> str:
        curve.set_data(toy.BRIGHTNESS_AXIS, sigmoid(w * toy.BRIGHTNESS_AXIS + b))
        boundary_x = -b / w + 0.0 if w else np.nan
        boundary.set_data([boundary_x, boundary_x], [0, 1])
        correct_count = np.sum((sigmoid(w * toy.BRIGHTNESS + b) > 0.5) == toy.IS_DAY)
        description = f"crosses 0.5 at x = {boundary_x:.2f}" if w else "is flat"
        return (
            f"With w = {w:g} and b = {b:g} the curve {description}. "
            f"Photos on the right side of 0.5: {correct_count} of {toy.IS_DAY.size}."
        )

    controls = [
        create_slider("weight w", np.arange(-8, 8.1, 0.25), initial_value=1),
        create_slider("bias b", np.arange(-12, 12.1, 0.25), initial_value=-0.75),
    ]
    alt_text = (
        "A sigmoid curve over twelve photos: mostly night on the left, mostly day on the right."
    )
    return InteractiveFigure(canvas, [curve, boundary], update, controls, alt_text)


def loss_slope(sigmoid: Callable[[float], float]) -> InteractiveFigure:
    """Return a widget with a slider for the score, which draws the loss's tangent for each label.

    The caption gives the probability from the student's `sigmoid`.
    """
    scores = np.linspace(-6, 6, 241)
    canvas, panels = create_canvas(2, height=2.9)
    tangents = []
    for y, (axes, colour) in enumerate(zip(panels, (BLUE, ORANGE), strict=True)):
        axes.plot(scores, compute_loss(scores, y), color=colour, linewidth=2.5)
        axes.set(title=f"label y = {y}", xlabel="score z", ylabel="loss")
        axes.set(xlim=(-6, 6), ylim=(-0.5, 6))
        tangents += axes.plot([], [], "o-", color="black", linewidth=1.2, markevery=[1])

    def update(z: float) -> str:
        slopes, offsets, epsilon = [], np.array([-2, 0, 2]), 1e-5
        for y, tangent in enumerate(tangents):
            slope = (compute_loss(z + epsilon, y) - compute_loss(z - epsilon, y)) / (2 * epsilon)
            tangent.set_data(z + offsets, compute_loss(z, y) + slope * offsets)
            slopes.append(slope)
        return (
            f"At z = {z:g} the probability is a = {sigmoid(z):.3f}. "
            f"The derivative is {slopes[0]:.3f} when y = 0, and {slopes[1]:.3f} when y = 1."
        )

    controls = [create_slider("score z", np.arange(-5, 5.1, 0.25), initial_value=1)]
    alt_text = (
        "The loss against the score, rising for label 0 and falling for label 1, with tangents."
    )
    return InteractiveFigure(canvas, tangents, update, controls, alt_text)
