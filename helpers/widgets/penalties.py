"""A widget for the effect of the L2 penalty on the student's training runs."""

from collections.abc import Mapping

import numpy as np

from helpers.palette import BLUE, GREY, ORANGE
from helpers.plots.canvas import Array, create_canvas
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider


def penalty(
    weights: Mapping[float, Array], validation_costs: Mapping[float, Array]
) -> InteractiveFigure:
    """Return a widget with a slider that selects one of the student's finished runs.

    `weights` and `validation_costs` map each penalty strength to the result of its run.
    """
    min_strength = min(weights)
    steps, features = (
        np.arange(len(validation_costs[min_strength])),
        np.arange(weights[min_strength].size),
    )
    canvas, (left_axes, right_axes) = create_canvas(2, widths=(3, 2))
    left_axes.plot(validation_costs[min_strength], ":", color=GREY, label=f"λ = {min_strength:g}")
    (curve,) = left_axes.plot([], [], color=ORANGE, linewidth=2, label="your λ")
    (minimum_marker,) = left_axes.plot([], [], "kv", label="lowest")
    left_axes.set(xlabel="step", ylabel="validation cost", ylim=(0, 0.4))
    left_axes.legend(loc="upper center", ncols=3, frameon=False)
    right_axes.axhline(0, color="black", linewidth=0.8)
    right_axes.plot(weights[min_strength], "o", color=GREY, markersize=4, mfc="none")
    (weight_markers,) = right_axes.plot([], [], "o", color=BLUE, markersize=4)
    right_axes.set(xlabel="feature", ylabel="final weight")

    def update(strength: float) -> str:
        costs, w = validation_costs[strength], weights[strength]
        best_step = np.argmin(costs)
        curve.set_data(steps, costs)
        minimum_marker.set_data([best_step], [costs[best_step]])
        weight_markers.set_data(features, w.ravel())
        return (
            f"With λ = {strength:g} the validation cost is lowest at step {best_step:,} "
            f"({costs[best_step]:.3f}) and ends at {costs[-1]:.3f}. "
            f"The length of w ends at {np.linalg.norm(w):.1f}."
        )

    controls = [create_slider("strength λ", sorted(weights), initial_value=min_strength)]
    alt_text = (
        "The validation cost at every step, and the final weights, for one strength of penalty."
    )
    return InteractiveFigure(
        canvas, [curve, minimum_marker, weight_markers], update, controls, alt_text
    )
