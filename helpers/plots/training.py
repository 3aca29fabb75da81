"""Plots of the cost and the gradient during training."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from helpers.palette import BLUE, GREEN, GREY, ORANGE, PINK
from helpers.plots.canvas import Array, Axes, create_canvas, set_log_scale, show_canvas

RECORDING_INTERVAL = 100
MAX_PLOTTED_COST = 2.0  # A higher limit would flatten the curves that start at log 2 and fall.


def draw_recorded_costs(axes: Axes, costs: Sequence[float] | Array, **style: Any) -> None:
    """Plot on `axes` the `costs` that `optimize` recorded, at their step numbers, in `style`."""
    axes.plot(RECORDING_INTERVAL * np.arange(len(costs)), costs, markersize=5, **style)


def progress(costs: Array, gradient_norms: Array, recorded_costs: Sequence[float]) -> None:
    """Plot `costs` and `gradient_norms` at every step, and mark the student's `recorded_costs`."""
    canvas, (left_axes, right_axes) = create_canvas(2)
    left_axes.plot(costs, color=BLUE, linewidth=1.2, label="every step")
    draw_recorded_costs(
        left_axes, recorded_costs, marker="o", ls="", color=ORANGE, label="your optimize"
    )
    left_axes.set(xlabel="step", ylabel="cost", ylim=(0, None))
    left_axes.legend(frameon=False)
    right_axes.plot(gradient_norms, color=BLUE, linewidth=1.2)
    set_log_scale(right_axes, "y")
    right_axes.set(xlabel="step", ylabel="norm of the gradient (log scale)")
    right_axes.set_ylim(compute_log_limits(gradient_norms))
    alt_text = (
        f"Over {len(costs)} steps the cost goes from {costs[0]:.2f} to {costs[-1]:.2f}, and the "
        f"gradient's norm from {gradient_norms[0]:.2f} to {gradient_norms[-1]:.2f}."
    )
    show_canvas(canvas, alt_text)


def compute_log_limits(values: Array) -> tuple[float, float]:
    """Return the powers of ten that enclose `values`, so that a log axis has at least two ticks."""
    low, high = np.log10(np.maximum([values.min(), values.max()], 1e-12))
    return 10 ** np.floor(low), 10 ** (np.floor(high) + 1)


def overfitting(training_costs: Array, test_costs: Array) -> None:
    """Plot `training_costs` and `test_costs` at every step, and mark the lowest test cost."""
    best_step = int(test_costs.argmin())
    canvas, (axes,) = create_canvas()
    axes.plot(training_costs, color=BLUE, linewidth=1.2, zorder=3, label="training set")
    axes.plot(test_costs, color=ORANGE, linewidth=2.5, label="test set")
    axes.axvline(
        best_step, color=GREY, linestyle=":", label=f"lowest test cost, step {best_step:,}"
    )
    axes.set(xlabel="step", ylabel="cost", ylim=(0, None))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    alt_text = (
        f"The training cost ends at {training_costs[-1]:.2f}. The test cost is "
        f"{test_costs[best_step]:.2f} at its lowest and ends at {test_costs[-1]:.2f}."
    )
    show_canvas(canvas, alt_text)


def cost_curves(
    recorded: Mapping[float, Sequence[float]], every_step: Mapping[float, Array]
) -> None:
    """Plot the costs that `optimize` has `recorded`, beside the costs at `every_step`.

    Both arguments map a learning rate to its costs. The panels share a limited cost axis. Mark each
    recorded cost that is above it or not finite, and explain it in a note.
    """
    peak = max(costs.max() for costs in every_step.values())
    top = min(1.05 * peak, MAX_PLOTTED_COST)
    canvas, (left_axes, right_axes) = create_canvas(2, height=3.8)
    styles = cycle(zip((ORANGE, BLUE, GREEN, PINK), "osD<", strict=True))
    notes = []
    for rate, (colour, marker) in zip(recorded, styles, strict=False):
        costs, rate_peak = np.asarray(recorded[rate], float), every_step[rate].max()
        is_finite = np.isfinite(costs)
        zorder = 1.5 if rate_peak > top else 2  # An oscillating curve must not hide the others.
        style: dict[str, Any] = {"color": colour, "zorder": zorder}
        draw_recorded_costs(left_axes, costs, marker=marker, label=f"rate {rate}", **style)
        right_axes.plot(every_step[rate], linewidth=1.2, **style)
        for mask, symbol in [(~is_finite, "x"), (is_finite & (costs > top), "^")]:
            if mask.any():
                edge_costs = np.where(mask, top, np.nan)
                draw_recorded_costs(
                    left_axes, edge_costs, marker=symbol, ls="", clip_on=False, **style
                )
        if not is_finite.all():
            notes.append(
                f"× At rate {rate}, {np.sum(~is_finite)} of your {len(costs)} costs are NaN or "
                "infinite: a probability rounded to 0 or 1."
            )
        if rate_peak > top:
            notes.append(
                f"▲ At rate {rate}, the cost goes off the top. Its peak is {rate_peak:.1f}."
            )
    for axes, title in [
        (left_axes, "every 100th step, from your results"),
        (right_axes, "every step"),
    ]:
        axes.set_title(title, pad=10)
        axes.set(xlabel="step", ylabel="cost", ylim=(0, top))
    canvas.figure.legend(loc="outside upper center", ncols=len(recorded), frameon=False)
    if notes:
        canvas.figure.supxlabel("\n".join(notes), size=10)
    final_costs = [f"{costs[-1]:.2f} at rate {rate}" for rate, costs in every_step.items()]
    summary = f"A cost curve for each learning rate. They end at {', '.join(final_costs)}."
    show_canvas(canvas, " ".join([summary, *notes]))
