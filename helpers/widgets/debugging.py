"""A widget for the error of a central difference at different step sizes."""

import numpy as np

from helpers.palette import BLUE, GREY, ORANGE
from helpers.plots.canvas import Array, create_canvas
from helpers.widgets import toy
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

W, B = 1.5, -3.0  # where the slope is measured
STEP_SIZES = [2, 1, 0.5, *(10.0**-power for power in [1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16])]
MIN_ERROR = 1e-13  # An error can be exactly 0, which a log scale cannot show.


def _compute_cost(w: Array) -> Array:
    return toy.compute_cost(w, np.full(w.shape, B))


def central_difference() -> InteractiveFigure:
    """Return a widget with a slider for the step size h of a central difference of the cost."""
    errors = 1 / (1 + np.exp(-(W * toy.BRIGHTNESS + B))) - toy.IS_DAY
    exact_slope = np.mean(errors * toy.BRIGHTNESS)
    step_sizes = np.array(STEP_SIZES)
    measured_slopes = (_compute_cost(W + step_sizes) - _compute_cost(W - step_sizes)) / (
        2 * step_sizes
    )
    slope_errors = np.maximum(abs(measured_slopes - exact_slope), MIN_ERROR)

    canvas, (left_axes, right_axes) = create_canvas(2)
    weights, centre_cost = np.linspace(W - 2.2, W + 2.2, 100), _compute_cost(np.array(W))
    left_axes.plot(weights, _compute_cost(weights), color=BLUE, linewidth=2, label="cost")
    left_axes.plot(
        weights,
        centre_cost + exact_slope * (weights - W),
        "--",
        color=GREY,
        label="exact derivative",
    )
    (chord,) = left_axes.plot([], [], "o-", color=ORANGE, label="central difference")
    left_axes.set(xlabel="weight w", ylabel="cost", ylim=(0, 2.5))
    left_axes.legend(frameon=False)
    right_axes.loglog(step_sizes, slope_errors, ".-", color=GREY)
    (marker,) = right_axes.plot([], [], "o", color=ORANGE, markersize=9)
    right_axes.set(
        xlabel="h", ylabel="error of the central difference", xlim=(10, 1e-17), ylim=(1e-14, 10)
    )

    def update(h: float) -> str:
        endpoints, index = np.array([W - h, W + h]), STEP_SIZES.index(h)
        chord.set_data(endpoints, _compute_cost(endpoints))
        marker.set_data([h], [slope_errors[index]])
        return (
            f"With h = {h:g} the central difference is {measured_slopes[index]:.8f}. "
            f"The derivative is {exact_slope:.8f}."
        )

    control = create_slider("h", [0], initial_value=0)
    control.options = [(f"{h:g}", h) for h in STEP_SIZES]  # too small for decimal notation
    control.value = STEP_SIZES[0]
    alt_text = "A chord across a cost curve, and its slope's error, which is least at a middling h."
    return InteractiveFigure(canvas, [chord, marker], update, [control], alt_text)
