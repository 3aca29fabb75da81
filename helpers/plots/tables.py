"""Plots for tabular data: feature ranges, feature scaling and odds ratios."""

from collections.abc import Sequence

import numpy as np

from helpers.palette import BLUE, GREY, ORANGE
from helpers.plots.canvas import Array, create_canvas, set_log_scale, show_canvas
from helpers.plots.diagrams import create_diagram, draw_arrow, draw_box

MAX_FEATURE_COUNT = 10


def feature_ranges(X: Array, names: Sequence[str]) -> None:
    """Plot the median and 90% range of the first features of `X`, labelled by `names`."""
    lower_bounds, medians, upper_bounds = np.percentile(X[:MAX_FEATURE_COUNT], [5, 50, 95], axis=1)
    canvas, (axes,) = create_canvas(height=3)
    axes.hlines(
        names[:MAX_FEATURE_COUNT], lower_bounds, upper_bounds, color=BLUE, linewidth=4, alpha=0.5
    )
    axes.plot(medians, names[:MAX_FEATURE_COUNT], "o", color=BLUE)
    set_log_scale(axes, "x")
    axes.set_xlabel("the median, and the middle 90% of the values (log scale)")
    axes.invert_yaxis()
    alt_text = (
        f"The medians of {len(medians)} features run from "
        f"{medians.min():.2g} to {medians.max():.0f}."
    )
    show_canvas(canvas, alt_text)


def scaling_flow() -> None:
    """Draw how statistics from the training set alone scale every set."""
    canvas, axes = create_diagram(height=4.2)
    statistics_box = draw_box(
        axes, 6.5, 2.1, "each row's mean and\nstandard deviation", highlighted=True
    )
    for y, name, purpose in [(3.6, "training set", "learn"), (0.6, "any other set", "judge")]:
        raw_box, scaled_box = (
            draw_box(axes, 1.6, y, name),
            draw_box(axes, 11, y, "subtract and divide"),
        )
        draw_arrow(axes, raw_box, scaled_box)
        draw_arrow(axes, statistics_box, scaled_box, ORANGE)
        draw_arrow(axes, scaled_box, draw_box(axes, 14.8, y, purpose))
        if purpose == "learn":
            draw_arrow(axes, raw_box, statistics_box, ORANGE)
    axes.text(1.6, 1.35, "has no say in them", ha="center", color=GREY, style="italic")
    show_canvas(canvas, "The training set's means and standard deviations scale every set.")


def odds_ratios(w: Array, names: Sequence[str]) -> None:
    """Plot the odds ratio eʷ for the weights in `w` of largest magnitude, labelled by `names`."""
    largest_indices = np.argsort(-abs(w.ravel()))[:MAX_FEATURE_COUNT]
    ratios, labels = np.exp(w.ravel()[largest_indices]), [names[int(j)] for j in largest_indices]
    canvas, (axes,) = create_canvas(height=3.2)
    colours = [ORANGE if ratio > 1 else BLUE for ratio in ratios]
    bars = axes.barh(labels, ratios - 1, left=1, color=colours, height=0.6)
    axes.bar_label(bars, [f"× {ratio:.2f}" for ratio in ratios], padding=4)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("what one more standard deviation multiplies the odds of class 1 by")
    axes.margins(x=0.12)
    axes.invert_yaxis()
    show_canvas(
        canvas, f"The odds ratios of the largest weights. First is {labels[0]}: {ratios[0]:.2f}."
    )
