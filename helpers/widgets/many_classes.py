"""A widget for the softmax of three scores."""

from collections.abc import Callable

import numpy as np

from helpers.palette import BLUE, GREEN, ORANGE
from helpers.plots.canvas import Array, create_canvas
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

CLASSES = ["coat", "shirt", "bag"]


def softmax_by_hand(softmax: Callable[[Array], Array]) -> InteractiveFigure:
    """Return a widget that applies the student's `softmax` to three scores.

    Its sliders set one class's score, and a shift and a scale factor for all three.
    """
    canvas, (left_axes, right_axes) = create_canvas(2, height=2.6)
    score_bars, probability_bars = (
        axes.bar(CLASSES, np.zeros(3), color=[ORANGE, BLUE, GREEN])
        for axes in (left_axes, right_axes)
    )
    left_axes.axhline(0, color="black", linewidth=0.8)
    left_axes.set(ylabel="score", ylim=(-12, 12))
    right_axes.set(ylabel="probability", ylim=(0, 1))

    def update(coat_score: float, shift: float, scale: float) -> str:
        scores = np.array([coat_score, 1, 0]) * scale + shift
        probabilities = softmax(scores.reshape(3, 1).copy()).ravel()
        for bar, height in zip(
            [*score_bars, *probability_bars], [*scores, *probabilities], strict=True
        ):
            bar.set_height(height)
        descriptions = [
            f"{name} {probability:.1%}"
            for name, probability in zip(CLASSES, probabilities, strict=True)
        ]
        return f"Probabilities: {', '.join(descriptions)}."

    controls = [
        create_slider("coat's score", np.arange(-4, 4.1, 0.5), initial_value=2),
        create_slider("add to all", range(-4, 5), initial_value=0),
        create_slider("multiply all by", np.arange(0, 2.1, 0.25), initial_value=1),
    ]
    alt_text = "Three classes' scores as bars, and beside them their probabilities."
    return InteractiveFigure(canvas, [*score_bars, *probability_bars], update, controls, alt_text)
