"""A widget that replays the training of a small network."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from helpers.palette import BLUE, GREY
from helpers.plots.canvas import Array, create_canvas
from helpers.plots.networks import AXIS_LIMIT, draw_points
from helpers.plots.student_function import guard_student_code
from helpers.widgets.boundary import ProbabilityHeatmap, compute_boundary_endpoints
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

Parameters = dict[str, Any]
SLIDER_STEPS = [0, 5, 10, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300]


def network_training(
    forward: Callable[[Parameters, Array], tuple[Array, Array]],
    history: Sequence[Parameters],
    X: Array,
    Y: Array,
) -> InteractiveFigure:
    """Return a widget with a slider for the training step of a network on `X` and `Y`.

    `history` holds the initial parameters and those after each step. `forward` is the student's
    forward pass.
    """
    with guard_student_code():
        probabilities = [forward(params, X)[1] for params in history]
        costs = [-np.mean(np.log(np.where(Y == 1, A, 1 - A))) for A in probabilities]
    canvas, (left_axes, right_axes) = create_canvas(2, height=3.5)
    heatmap = ProbabilityHeatmap(left_axes, -AXIS_LIMIT, AXIS_LIMIT)
    lines = [left_axes.plot([], [], "--", color=GREY, linewidth=1)[0] for _ in history[0]["b1"]]
    point_markers = draw_points(left_axes, X, Y)
    right_axes.plot(costs, color=BLUE)
    right_axes.set(xlabel="step", ylabel="cost", ylim=(0, None))
    (marker,) = right_axes.plot([], [], "ko", clip_on=False)

    def update(step: int) -> str:
        params = history[step]
        heatmap.set_probabilities(forward(params, heatmap.points)[1])
        for line, w, b in zip(lines, params["W1"].T, params["b1"].ravel(), strict=True):
            line.set_data(*compute_boundary_endpoints(w, b))
        marker.set_data([step], [costs[step]])
        correct_count = np.sum((probabilities[step] > 0.5) == Y)
        return f"Step {step}: cost {costs[step]:.3f}, with {correct_count} of {Y.size} right."

    last_step = len(history) - 1
    controls = [
        create_slider(
            "step",
            [*(step for step in SLIDER_STEPS if step < last_step), last_step],
            initial_value=last_step,
        )
    ]
    alt_text = (
        "Points on a ground coloured by the network's probability, and its cost at every step."
    )
    return InteractiveFigure(
        canvas, [heatmap.image, *lines, *point_markers, marker], update, controls, alt_text
    )
