"""Plots of a softmax classifier: its diagram, its weights and its confusion matrix."""

import math
from collections.abc import Sequence

import numpy as np

from helpers.palette import BLUE, GREY
from helpers.plots.canvas import Array, create_canvas, show_canvas
from helpers.plots.diagrams import create_diagram, draw_arrow, draw_box


def softmax_map() -> None:
    """Draw how the softmax converts the scores of three classes to probabilities."""
    canvas, axes = create_diagram(height=5)
    y_positions = [3.6, 2.1, 0.6]
    features = [
        draw_box(axes, 1.2, y, f"$x_{j}$", shape="circle")
        for y, j in zip(y_positions, "12n", strict=True)
    ]
    sum_box = draw_box(axes, 11.3, 2.1, "divide by\ntheir sum,\n11.1", highlighted=True)
    scores = np.array([2, 1, 0])
    for y, name, z in zip(y_positions, ["coat", "shirt", "bag"], scores, strict=True):
        score_box, exponential_box = (
            draw_box(axes, 5, y, f"{name}: {z}"),
            draw_box(axes, 8.2, y, f"{np.exp(z):.1f}"),
        )
        for feature in features:
            draw_arrow(axes, feature, score_box)
        draw_arrow(axes, score_box, exponential_box, BLUE)
        draw_arrow(axes, exponential_box, sum_box, BLUE)
        draw_arrow(
            axes, sum_box, draw_box(axes, 14.5, y, f"{np.exp(z) / np.exp(scores).sum():.3f}"), BLUE
        )
    for x, title in [(1.2, "features"), (5, "scores $z$"), (8.2, "$e^z$"), (14.5, "probabilities")]:
        axes.text(x, 4.5, title, ha="center", color=GREY, size=11)
    show_canvas(
        canvas,
        "Each class has its own score. The softmax raises e to each, and divides by the sum.",
    )


def class_weights(W: Array, X: Array, Y: Array, classes: Sequence[str]) -> None:
    """Draw one example of each of `classes`, above that class's column of the weights `W`.

    Each column of `X` is a square greyscale image, and `Y` holds the labels.
    """
    canvas, panels = create_canvas(len(classes), height=1.9)
    canvas.figure.get_layout_engine().set(w_pad=0.02)
    side, colour_limit = math.isqrt(len(X)), np.abs(W).max() or 1
    for label, axes in enumerate(panels):
        image = X[:, np.argmax(Y[0] == label)].reshape(side, -1)
        axes.imshow(image, cmap="gray", extent=(0, 1, 1.05, 2.05))
        weights = W[:, label].reshape(side, -1)
        axes.imshow(weights, cmap="RdBu_r", clim=(-colour_limit, colour_limit), extent=(0, 1, 0, 1))
        axes.set(ylim=(0, 2.05))
        axes.set_title(classes[label], size=10)
        axes.set_axis_off()
    alt_text = (
        "One picture of each class, above its weights: red counts for the class, blue against."
    )
    show_canvas(canvas, alt_text)


def confusion(predictions: Array, Y: Array, classes: Sequence[str]) -> None:
    """Draw the confusion matrix of `predictions` against the labels `Y`, named by `classes`."""
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (Y.ravel(), predictions.ravel()), 1)
    canvas, (axes,) = create_canvas(height=3.8)
    axes.imshow(counts, cmap="Blues", aspect="auto")
    for actual, predicted in np.argwhere(counts).tolist():
        text_colour = "white" if counts[actual, predicted] > counts.max() / 2 else "black"
        axes.text(
            predicted,
            actual,
            str(counts[actual, predicted]),
            ha="center",
            va="center",
            color=text_colour,
        )
    axes.set_xticks(range(len(classes)), classes)
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="predicted", ylabel="truly", frame_on=False)
    worst_class = classes[int(counts.diagonal().argmin())]
    show_canvas(
        canvas, f"The confusion matrix. The class with the fewest right answers is {worst_class}."
    )
