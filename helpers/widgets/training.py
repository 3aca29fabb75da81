"""Widgets that rerun gradient descent at every slider change."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.descent import Descent
from helpers.palette import BLUE, GREY, ORANGE
from helpers.plots.canvas import Array, create_canvas, format_decimal, set_log_scale
from helpers.widgets import toy
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

TOY_STEP_COUNT = 60
MAX_EXAMPLE_COUNT = 400  # with more, a redraw is too slow for a slider
COST_TOLERANCE = 1e-12  # a smaller increase in the cost is rounding error


def _describe_increases(costs: Array) -> str:
    increase_count = np.sum(np.diff(costs) > COST_TOLERANCE)
    return f"it rose on {increase_count:,} of the steps" if increase_count else "it never rose"


def _limit_examples(descent: Descent) -> tuple[Descent, str]:
    """Return `descent` with at most `MAX_EXAMPLE_COUNT` examples, and a notice if it had more."""
    if descent.Y.size <= MAX_EXAMPLE_COUNT:
        return descent, ""
    sets = [descent.X, descent.Y, descent.X_held_out, descent.Y_held_out]
    subset = Descent(*(array[:, :MAX_EXAMPLE_COUNT] for array in sets if array.size))
    notice = f" For speed, this uses only the first {MAX_EXAMPLE_COUNT} training pictures."
    return subset, notice


def descent_on_surface(optimize: Callable[..., Any]) -> InteractiveFigure:
    """Return a widget that draws the path of the student's `optimize` on the toy cost surface.

    Its slider sets the learning rate.
    """
    canvas, (left_axes, right_axes) = create_canvas(2, height=3.5, widths=(5, 4))
    w_grid, b_grid = np.meshgrid(np.linspace(-1.5, 6.5, 161), np.linspace(-7, 1, 161))
    surface = toy.compute_cost(w_grid, b_grid)
    levels = [0.3, 0.38, 0.5, 0.7, 1, 1.4, 2, 3, 5]
    contours = left_axes.contourf(
        w_grid, b_grid, surface, levels, cmap="Blues", norm="log", extend="max", alpha=0.75
    )
    canvas.figure.colorbar(contours, label="cost", format="%g", ticks=levels[::2]).minorticks_off()
    minimum_index = surface.argmin()
    left_axes.plot(
        w_grid.flat[minimum_index],
        b_grid.flat[minimum_index],
        "k*",
        markersize=11,
        label="lowest cost",
    )
    left_axes.plot(0, 0, "ks", label="start")
    left_axes.set(xlabel="weight w", ylabel="bias b")
    left_axes.legend(loc="lower left")
    (path,) = left_axes.plot([], [], ".-", color=ORANGE, linewidth=1, markersize=5)
    right_axes.axhline(surface.min(), color=GREY, linestyle=":", label="lowest cost")
    set_log_scale(right_axes, "y")
    right_axes.set(
        xlabel="step", ylabel="cost (log scale)", xlim=(0, TOY_STEP_COUNT), ylim=(0.3, 3.6)
    )
    right_axes.set_yticks([0.3, 0.5, 1, 2, 3])
    right_axes.legend(loc="upper right", frameon=False)
    (curve,) = right_axes.plot([], [], ".-", color=ORANGE, linewidth=1, markersize=4)

    def update(rate: float) -> str:
        w, b = np.zeros((1, 1)), 0.0
        points = np.zeros((TOY_STEP_COUNT + 1, 2))
        for point in points[1:]:
            params = optimize(w, b, toy.BRIGHTNESS, toy.IS_DAY, 1, rate)[0]
            w, b = params["w"], params["b"]
            point[:] = w.item(), b
        costs = toy.compute_cost(*points.T)
        path.set_data(*points.T)
        curve.set_data(range(len(costs)), costs)
        return (
            f"At rate {rate:g} the cost is {costs[-1]:.3f} after {TOY_STEP_COUNT} steps, and "
            f"{_describe_increases(costs)}. The lowest possible is {surface.min():.3f}."
        )

    rates = [0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 2.5, 3, 4, 5]
    alt_text = (
        "A contour map of the cost over w and b, a path down its valley, and the cost by step."
    )
    controls = [create_slider("learning rate", rates, initial_value=1)]
    return InteractiveFigure(canvas, [path, curve], update, controls, alt_text)


def learning_rate(descent: Descent, num_iterations: int = 1500) -> InteractiveFigure:
    """Return a widget that plots the costs of `num_iterations` steps of `descent`.

    Its slider sets the learning rate, and extends far to both sides of the safe rate 2/L.
    """
    descent, notice = _limit_examples(descent)
    safe_rate = descent.safe_rate
    candidate_rates = np.outer(10.0 ** np.arange(-9, 5), [1, 2, 5]).ravel()
    rates = candidate_rates[
        (candidate_rates > safe_rate / 300) & (candidate_rates < safe_rate * 150)
    ]

    canvas, (rate_axes, axes) = create_canvas(2, height=3.5, widths=(1, 7))
    set_log_scale(rate_axes, "y")
    bottom, top = rates[0] / 1.5, rates[-1] * 1.5
    rate_axes.set(ylabel="learning rate (log scale)", xticks=[], xlim=(-1, 1), ylim=(bottom, top))
    rate_axes.axhspan(bottom, safe_rate, color=BLUE, alpha=0.15, linewidth=0)
    rate_axes.axhspan(safe_rate, top, color=ORANGE, alpha=0.15, linewidth=0)
    rate_axes.axhline(safe_rate, color="black")
    for rate, text in [
        (safe_rate * 1.15, "2/L"),
        (safe_rate / 30, "always\nfalls"),
        (safe_rate * 10, "may\nrise"),
    ]:
        rate_axes.text(0.25, rate, text, ha="center", va="bottom", size=9)
    (rate_marker,) = rate_axes.plot([], [], "k<", markersize=11)
    set_log_scale(axes, "y")
    axes.axhline(np.log(2), color=GREY, linestyle=":", label="log 2, the cost at the start")
    axes.set(xlabel="step", ylabel="cost (log scale)", xlim=(0, num_iterations), ylim=(0.01, 300))
    axes.legend(loc="upper right", frameon=False)
    (curve,) = axes.plot([], [], linewidth=1.2)

    @functools.cache
    def compute_costs(rate: float) -> Array:
        return descent.run(rate, num_iterations).costs

    def update(rate: float) -> str:
        costs = compute_costs(rate)
        curve.set(data=(range(len(costs)), costs), color=BLUE if rate < safe_rate else ORANGE)
        rate_marker.set_data([-0.72], [rate])
        return (
            f"Rate {format_decimal(rate)} is {format_decimal(rate / safe_rate)} times 2/L. "
            f"The cost ends at {costs[-1]:.3f}; its peak was {costs.max():.2f} "
            f"and {_describe_increases(costs)}.{notice}"
        )

    controls = [create_slider("learning rate", rates, initial_value=rates[rates < safe_rate][-1])]
    alt_text = "The cost at every step, beside a scale of learning rates with 2/L marked."
    return InteractiveFigure(canvas, [curve, rate_marker], update, controls, alt_text)


def regularisation(descent: Descent, num_iterations: int = 1500) -> InteractiveFigure:
    """Return a widget that plots the costs of `num_iterations` steps of `descent` with a penalty.

    Its slider sets the strength of the L2 penalty. `descent` must have a held-out set.
    """
    descent, notice = _limit_examples(descent)
    penalties = [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
    # The penalty adds its strength to the curvature L; this rate is safe for every strength.
    rate = 1.9 / (2 / descent.safe_rate + penalties[-1])
    run_descent = functools.cache(lambda l2: descent.run(rate, num_iterations, l2))
    unpenalised_result = run_descent(0)

    canvas, (axes,) = create_canvas(height=3.4)
    axes.plot(unpenalised_result.held_out_costs, ":", color=GREY, label="validation, no penalty")
    (validation_curve,) = axes.plot([], [], color=ORANGE, linewidth=2.5, label="validation")
    (training_curve,) = axes.plot([], [], color=BLUE, label="training, with its penalty")
    (minimum_marker,) = axes.plot([], [], "kv", label="early stop", clip_on=False)
    axes.set(xlabel="step", ylabel="cost", xlim=(0, num_iterations))
    axes.set_ylim(0, 1.15 * unpenalised_result.held_out_costs.max())
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, fontsize=9)

    def update(l2: float) -> str:
        result = run_descent(l2)
        costs, steps = result.held_out_costs, range(num_iterations)
        best_step = costs.argmin()
        validation_curve.set_data(steps, costs)
        training_curve.set_data(steps, result.costs)
        minimum_marker.set_data([best_step], [costs[best_step]])
        return (
            f"With λ = {l2:g} the validation cost is lowest at step {best_step:,} "
            f"({costs[best_step]:.3f}) and ends at {costs[-1]:.3f}. "
            f"The length of w ends at {np.linalg.norm(result.w):.2f}.{notice}"
        )

    controls = [create_slider("penalty λ", penalties, initial_value=0)]
    alt_text = "Training and validation cost at every step, with the lowest validation cost marked."
    return InteractiveFigure(
        canvas, [validation_curve, training_curve, minimum_marker], update, controls, alt_text
    )
