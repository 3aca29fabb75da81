"""Plots for inference: convergence, fitted curves, confidence intervals and separation."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from helpers.palette import BLUE, GREEN, GREY, ORANGE, PINK
from helpers.plots.canvas import CLASS_COLOURS, Array, create_canvas, show_canvas

MIN_DISTANCE = 1e-9  # A distance can be exactly 0, which a log scale cannot show.
MAX_LOG_RATIO = 200  # The axis is clipped here, as its ticks would overflow.
MAX_LABEL_LENGTH = 32


def show_convergence(newton_history: Sequence[Array], descent_history: Sequence[Array]) -> None:
    """Plot how far each entry of both histories is from the last entry of `newton_history`."""
    canvas, panels = create_canvas(2)
    runs = [
        ("Newton's method", newton_history[:-1], ORANGE, "o-"),
        ("gradient descent", descent_history, BLUE, "-"),
    ]
    sentences = []
    for axes, (title, history, colour, style) in zip(panels, runs, strict=True):
        distances = np.linalg.norm(np.hstack(history) - newton_history[-1], axis=0)
        axes.plot(np.maximum(distances, MIN_DISTANCE), style, color=colour, linewidth=2)
        axes.set(title=title, xlabel="step", ylabel="distance from the estimate", yscale="log")
        axes.set_ylim(MIN_DISTANCE, 10 * max(distances[0], 1))
        sentences.append(
            f"With {title}, the distance from the estimate goes from {distances[0]:.2g} to "
            f"{distances[-1]:.2g} in {len(distances) - 1:,} steps."
        )
    show_canvas(canvas, " ".join(sentences))


def show_fitted_curves(
    x: Array, A: Array, Y: Array, groups: Sequence[str], feature_name: str
) -> None:
    """Plot the probabilities `A` and the labels `Y` against the feature `x`, for each group.

    `groups` has each example's category, and `feature_name` labels the horizontal axis.
    """
    canvas, (axes,) = create_canvas()
    styles = zip(cycle([BLUE, ORANGE, GREEN, PINK]), cycle(["-", "--", "-."]), strict=False)
    midpoints = []
    for index, group in enumerate(sorted(set(groups))):
        colour, line_style = next(styles)
        members = np.flatnonzero(np.array(groups) == group)
        members = members[np.argsort(x[members])]
        axes.plot(x[members], A[0, members], line_style, color=colour, linewidth=2, label=group)
        offsets = (2 * Y[0, members] - 1) * 0.05 * (index + 1)
        axes.plot(x[members], Y[0, members] + offsets, "|", color=colour, markersize=6)
        midpoints.append(f"{x[members][abs(A[0, members] - 0.5).argmin()]:g} for {group}")
    axes.set(xlabel=feature_name, ylabel="probability of class 1", yticks=[0, 0.5, 1])
    axes.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    show_canvas(
        canvas,
        f"The fitted probability against {feature_name}, with a tick for each example's label. "
        f"It is nearest to one half at {', '.join(midpoints)}.",
    )


def show_odds_ratio_intervals(w: Array, lower: Array, upper: Array, names: Sequence[str]) -> None:
    """Draw a forest plot of eʷ for the coefficients `w`, labelled by `names`.

    `lower` and `upper` are the ends of the coefficients' confidence intervals.
    """
    log_ratios = np.clip(np.hstack([w, lower, upper]).T, -MAX_LOG_RATIO, MAX_LOG_RATIO)
    ratios, lower_ratios, upper_ratios = np.exp(log_ratios)
    positions = np.arange(len(names))
    canvas, (axes,) = create_canvas(height=1 + 0.4 * len(names))
    axes.hlines(positions, lower_ratios, upper_ratios, color=BLUE, linewidth=2)
    axes.plot(ratios, positions, "o", color=BLUE, markersize=5)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(positions, [name[:MAX_LABEL_LENGTH] for name in names], parse_math=False)
    axes.set(xscale="log", xlabel="odds ratio, with its 95% confidence interval (log scale)")
    axes.set_ylim(len(names) - 0.5, -0.5)
    uncertain_names = np.array(names)[(lower_ratios <= 1) & (upper_ratios >= 1)]
    show_canvas(
        canvas,
        "Each feature's odds ratio and confidence interval. "
        f"The intervals that include 1: {', '.join(uncertain_names) or 'none'}.",
    )


def show_separation(X: Array, Y: Array, history: Sequence[Array], names: Sequence[str]) -> None:
    """Plot the examples with the last boundary in `history`, and the norm of each of its entries.

    `X` has a row of ones and two features, whose `names` label the axes. `Y` has the labels.
    """
    canvas, (left_axes, right_axes) = create_canvas(2, widths=(3, 2))
    for label, marker in enumerate("o^"):
        x1, x2 = X[1:, Y[0] == label]
        left_axes.plot(
            x1, x2, marker, color=CLASS_COLOURS[label], markersize=3, label=f"y = {label}"
        )
    left_axes.set(xlabel=names[1], ylabel=names[2])
    left_axes.set(xlim=left_axes.get_xlim(), ylim=left_axes.get_ylim())
    grid = np.meshgrid(left_axes.get_xlim(), left_axes.get_ylim())
    intercept, w1, w2 = history[-1].ravel()
    left_axes.contour(*grid, intercept + w1 * grid[0] + w2 * grid[1], levels=[0], colors="black")
    left_axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    norms = np.linalg.norm(np.hstack(history), axis=0)
    right_axes.plot(norms, "o-", color=GREY, markersize=3)
    right_axes.set(xlabel="Newton step", ylabel="length of w")
    error_count = np.sum((history[-1].T @ X > 0) != Y)
    show_canvas(
        canvas,
        f"The boundary misclassifies {error_count} of {Y.size} examples. "
        f"The length of w reaches {norms[-1]:.0f} after {len(norms) - 1} steps.",
    )
