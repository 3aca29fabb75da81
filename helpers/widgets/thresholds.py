"""Widgets for the decision threshold: a confusion matrix and an ROC curve."""

from collections.abc import Sequence

import numpy as np

from helpers.palette import BLUE, GREY, ORANGE, PALE_BLUE, PALE_GREY
from helpers.plots.canvas import Array, create_canvas
from helpers.plots.class_names import format_class_names
from helpers.plots.scores import describe_constant_predictions, draw_histograms
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider


def threshold(probabilities: Array, Y: Array, classes: Sequence[str]) -> InteractiveFigure:
    """Return a widget with a slider for the threshold above which class 1 is predicted.

    It shows histograms of `probabilities` and the confusion matrix for the labels `Y`, named by
    `classes`.
    """
    names = format_class_names(classes)
    canvas, (left_axes, right_axes) = create_canvas(2, height=3.3, widths=(3, 2))
    draw_histograms(left_axes, probabilities, Y, names)
    threshold_line = left_axes.axvline(0.5, color="black", linewidth=2)

    # Class 1 is the upper row and the right column, as in the histograms beside it.
    right_axes.pcolormesh(
        np.array([[PALE_BLUE, PALE_GREY], [PALE_GREY, PALE_BLUE]]) / 255, edgecolors="white"
    )
    right_axes.set(title="confusion matrix", xlabel="predicted", ylabel="truly", frame_on=False)
    right_axes.set_xticks([0.5, 1.5], names)
    right_axes.set_yticks([0.5, 1.5], names, rotation=90, va="center")
    cell_names = [["true negatives", "false positives"], ["false negatives", "true positives"]]
    cells = {}
    for actual, predicted in np.ndindex(2, 2):
        right_axes.text(
            predicted + 0.5, actual + 0.25, cell_names[actual][predicted], ha="center", size=9
        )
        cells[actual, predicted] = right_axes.text(
            predicted + 0.5, actual + 0.48, "", ha="center", size=18
        )

    def update(cutoff: float) -> str:
        threshold_line.set_xdata([cutoff, cutoff])
        predictions = probabilities > cutoff
        counts = np.zeros((2, 2), int)
        for (actual, predicted), cell in cells.items():
            counts[actual, predicted] = np.sum((actual == Y) & (predictions == predicted))
            cell.set_text(str(counts[actual, predicted]))
        return (
            f"Threshold {cutoff:g}: accuracy {_format_percentage(counts.trace(), counts.sum())}, "
            f"precision {_format_percentage(counts[1, 1], counts[:, 1].sum())}, "
            f"recall {_format_percentage(counts[1, 1], counts[1].sum())}. "
            f"{describe_constant_predictions(Y, classes)}"
        )

    controls = [create_slider("threshold", np.linspace(0, 1, 21), initial_value=0.5)]
    alt_text = (
        "Histograms of each class's probabilities cut by a threshold, and the confusion matrix."
    )
    return InteractiveFigure(canvas, [threshold_line, *cells.values()], update, controls, alt_text)


def _format_percentage(count: int, total: int) -> str:
    return f"{count / total:.1%}" if total else "undefined"


def roc_curve(probabilities: Array, Y: Array) -> InteractiveFigure:
    """Return a widget that moves a threshold along the ROC curve of `probabilities` and `Y`.

    Each square of the grid is one (positive, negative) pair.
    """
    positives, negatives = probabilities[Y == 1], probabilities[Y == 0]

    def compute_positive_rates(cutoff: float) -> tuple[float, float]:
        return float(np.mean(negatives > cutoff)), float(np.mean(positives > cutoff))

    canvas, (left_axes, right_axes) = create_canvas(2, height=3.3, widths=(3, 2))
    left_axes.plot(positives, np.ones(len(positives)), "^", color=ORANGE, markersize=9)
    left_axes.plot(negatives, np.zeros(len(negatives)), "o", color=BLUE, markersize=9)
    left_axes.set(xlabel="probability", xlim=(-0.02, 1.02), ylim=(-1, 2))
    left_axes.set_yticks([0, 1], ["negatives", "positives"])
    threshold_line = left_axes.axvline(0.5, color="black", linewidth=2)

    cutoffs = [*np.unique(probabilities)[::-1], -np.inf]
    false_positive_rates, recalls = np.transpose(
        [compute_positive_rates(cutoff) for cutoff in cutoffs]
    )
    right_axes.fill_between(false_positive_rates, recalls, color=ORANGE, alpha=0.2, linewidth=0)
    right_axes.plot(
        false_positive_rates, recalls, color=ORANGE, linewidth=2.5, clip_on=False, zorder=3
    )
    right_axes.vlines(np.linspace(0, 1, len(negatives) + 1), 0, 1, color=GREY, linewidth=0.5)
    right_axes.hlines(np.linspace(0, 1, len(positives) + 1), 0, 1, color=GREY, linewidth=0.5)
    right_axes.set(xlabel="false positive rate", ylabel="recall", title="ROC curve")
    right_axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    (marker,) = right_axes.plot([], [], "ko", markersize=9, clip_on=False)

    def update(cutoff: float) -> str:
        threshold_line.set_xdata([cutoff, cutoff])
        marker.set_data(*([rate] for rate in compute_positive_rates(cutoff)))
        return (
            f"Above {cutoff:g} are {np.sum(positives > cutoff)} of the {len(positives)} positives, "
            f"and {np.sum(negatives > cutoff)} of the {len(negatives)} negatives."
        )

    controls = [create_slider("threshold", np.linspace(0, 1, 21), initial_value=0.5)]
    alt_text = (
        "Positives and negatives on a scale of probability, and the staircase that they make."
    )
    return InteractiveFigure(canvas, [threshold_line, marker], update, controls, alt_text)
