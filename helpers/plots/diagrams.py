"""Box-and-arrow diagrams: the course map and the chain rule."""

from itertools import pairwise
from typing import Any

import numpy as np

from helpers.errors import CourseError
from helpers.palette import BLUE, GREY, ORANGE, PALE_GREY, PALE_ORANGE
from helpers.plots.canvas import Axes, Canvas, Text, create_canvas, show_canvas

DIAGRAM_WIDTH = 16  # in units of half an inch
BOXES = {
    "picture": (1.0, 4.2, "picture"),
    "score": (7.8, 4.2, "score\n$z = w^\\top x + b$"),
    "probability": (11.3, 4.2, "probability\n$a = \\sigma(z)$"),
    "answer": (14.7, 4.2, "answer\n0 or 1"),
    "labels": (14.7, 0.8, "true label\n$y$"),
    "cost": (11.3, 0.8, "cost\nhow wrong?"),
    "gradient": (8.0, 0.8, "gradient\nwhich way?"),
    "update": (4.8, 0.8, "update\n$w$ and $b$"),
    "rate": (1.5, 0.8, "learning rate\nhow far?"),
}
ARROW_PATHS = [
    ["score", "probability", "answer"],
    ["probability", "cost", "gradient", "update", "weights"],
    ["labels", "cost"],
    ["rate", "update"],
]
PART_NAMES = [*BOXES, "features", "weights"]


def create_diagram(height: float) -> tuple[Canvas, Axes]:
    """Return a canvas and blank axes, `DIAGRAM_WIDTH` units wide and `height` units tall."""
    canvas, (axes,) = create_canvas(height=height / 2)
    axes.set(xlim=(0, DIAGRAM_WIDTH), ylim=(0, height))
    axes.set_axis_off()
    return canvas, axes


def draw_box(
    axes: Axes, x: float, y: float, text: str, highlighted: bool = False, shape: str = "round"
) -> Text:
    """Draw `text` on `axes` at (`x`, `y`) in a box, and return the artist.

    `shape` is "round" or "circle". A `highlighted` box is orange, with a thick outline.
    """
    box_style = {
        "boxstyle": f"{shape},pad={0.2 if shape == 'circle' else 0.45}",
        "facecolor": np.divide(PALE_ORANGE if highlighted else PALE_GREY, 255),
        "edgecolor": ORANGE if highlighted else GREY,
        "linewidth": 2.2 if highlighted else 0.8,
    }
    return axes.text(x, y, text, ha="center", va="center", size=11, bbox=box_style)


def draw_arrow(
    axes: Axes, start: Text, end: Text, colour: str = GREY, curvature: float = 0
) -> None:
    """Draw an arrow in `colour` on `axes`, from the edge of box `start` to the edge of box `end`.

    `curvature` is the `rad` of matplotlib's arc3 style: 0 gives a straight line.
    """
    style: dict[str, Any] = {
        "arrowstyle": "-|>",
        "color": colour,
        "linewidth": 1.3,
        "connectionstyle": f"arc3,rad={curvature}",
        "patchA": start.get_bbox_patch(),
        "patchB": end.get_bbox_patch(),
    }
    # Drawn after the boxes, whose edges are not known until then.
    annotation = axes.annotate(
        "", end.get_position(), start.get_position(), arrowprops=style, zorder=4
    )
    annotation.set_in_layout(False)


def course_map(*here: str) -> None:
    """Draw the neuron and its training loop, and highlight the parts that `here` names.

    Raise `CourseError` for a name that is not in `PART_NAMES`.
    """
    if unknown_parts := [part for part in here if part not in PART_NAMES]:
        raise CourseError(f"The map has no {unknown_parts[0]!r}. It has: {', '.join(PART_NAMES)}.")
    canvas, axes = create_diagram(height=6.4)
    boxes = {
        name: draw_box(axes, *box_spec, highlighted=name in here)
        for name, box_spec in BOXES.items()
    }
    boxes["weights"] = draw_box(
        axes, 4.8, 2.5, "weights $w$, bias $b$", highlighted="weights" in here
    )
    for path in ARROW_PATHS:
        for start, end in pairwise(path):
            draw_arrow(axes, boxes[start], boxes[end], GREY if path is ARROW_PATHS[0] else BLUE)
    draw_arrow(axes, boxes["weights"], boxes["score"], BLUE, curvature=0.3)

    for y, index in [(5.3, "1"), (4.5, "2"), (3.5, "n")]:
        feature = draw_box(axes, 3.3, y, f"$x_{index}$", "features" in here, "circle")
        draw_arrow(axes, boxes["picture"], feature)
        draw_arrow(axes, feature, boxes["score"])
        axes.text(4.9, 4.3 + 0.64 * (y - 4.2), f"$\\times\\, w_{index}$", ha="center", va="bottom")
    axes.text(3.3, 4.0, "⋮", ha="center", va="center", size=8)
    axes.text(3.3, 5.9, "features", ha="center", color=GREY)
    axes.plot([6.4, 6.4, 12.6, 12.6], [5.2, 5.4, 5.4, 5.2], color=GREY, linewidth=0.8)
    axes.text(9.5, 5.55, "one neuron", ha="center", color=GREY)
    axes.text(9.2, 2.1, "training loop", ha="center", color=BLUE, style="italic")
    alt_text = (
        "A picture's features are weighted into a score, which becomes a probability and then an "
        "answer. In training, the cost gives a gradient, which updates the weights."
    )
    if here:
        draw_box(axes, 14.6, 5.9, "you are here", highlighted=True).set(size=9, style="italic")
        alt_text += f" You are here: {', '.join(here)}."
    show_canvas(canvas, alt_text)


def chain() -> None:
    """Draw the forward pass from a weight to the loss, and each derivative of the backward pass."""
    canvas, axes = create_diagram(height=4.8)
    names = ["weight $w_j$", "score $z$", "probability $a$", "loss $\\ell$"]
    x_positions = [1.3, 5.7, 10.3, 14.9]
    boxes = [draw_box(axes, x, 2.5, name) for x, name in zip(x_positions, names, strict=True)]
    links = [
        (r"z = w^\top x + b", r"\dfrac{\partial z}{\partial w_j} = x_j"),
        (r"a = \sigma(z)", r"\dfrac{\partial a}{\partial z} = a\,(1 - a)"),
        (r"\ell = \ell(a, y)", r"\dfrac{\partial \ell}{\partial a} = \dfrac{a - y}{a\,(1 - a)}"),
    ]
    for (left_box, right_box), (formula, derivative) in zip(pairwise(boxes), links, strict=True):
        middle_x = (left_box.get_position()[0] + right_box.get_position()[0]) / 2
        draw_arrow(axes, left_box, right_box, BLUE, curvature=-0.3)
        draw_arrow(axes, right_box, left_box, ORANGE, curvature=-0.3)
        axes.text(middle_x, 3.45, f"${formula}$", ha="center", size=12)
        axes.text(middle_x, 1.15, f"${derivative}$", ha="center", va="center", size=12)
    axes.text(8, 4.4, "forward: compute each value →", ha="center", color=BLUE)
    axes.text(8, 0.0, "← backward: multiply the derivatives", ha="center", color=ORANGE)
    alt_text = (
        "A chain from a weight to the score, the probability and the loss. Values flow forward, "
        "and the derivatives of the three links are multiplied on the way back."
    )
    show_canvas(canvas, alt_text)
