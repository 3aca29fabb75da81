"""Widgets for the decision boundary of a model with two features."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.plots.canvas import Array, Axes, create_canvas
from helpers.widgets import toy
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

FEATURE_MAX = 4  # Both features run from 0 to this.
LEARNING_RATE = 0.5


class ProbabilityHeatmap:
    """A background image on `axes` that shows the probability for features from `low` to `high`."""

    def __init__(self, axes: Axes, low: float, high: float) -> None:
        coordinates = np.linspace(low, high, 60)
        self.points = np.stack(np.meshgrid(coordinates, coordinates)).reshape(2, -1)
        initial_values, extent = (
            np.zeros((len(coordinates), len(coordinates))),
            (low, high, low, high),
        )
        self.image = axes.imshow(
            initial_values, "RdBu_r", extent=extent, origin="lower", clim=(0, 1)
        )
        self.image.set_alpha(0.45)

    def set_probabilities(self, probabilities: Array) -> None:
        """Colour the image by `probabilities`, which has one value for each column of `points`."""
        self.image.set_data(probabilities.reshape(self.image.get_size()))


class BoundaryPlot:
    """A plot of the toy dataset by brightness and blueness, over a probability heatmap."""

    def __init__(self) -> None:
        self.canvas, (axes,) = create_canvas(height=3.9)
        self.heatmap = ProbabilityHeatmap(axes, 0, FEATURE_MAX)
        self.canvas.figure.colorbar(self.heatmap.image, label="probability of day")
        (self.boundary_line,) = axes.plot(
            [], [], color="black", linewidth=2, label="boundary, z = 0"
        )
        photo_markers = toy.draw_photos(axes, y_values=toy.BLUENESS)
        (self.error_markers,) = axes.plot(
            [], [], "ko", markersize=15, mfc="none", label="misjudged"
        )
        axes.set(
            xlabel="brightness $x_1$",
            ylabel="blueness $x_2$",
            xlim=(0, FEATURE_MAX),
            ylim=(0, FEATURE_MAX),
        )
        axes.legend(loc="center right", bbox_to_anchor=(-0.18, 0.5), frameon=False, labelspacing=1)
        self.dynamic_artists = [
            self.heatmap.image,
            self.boundary_line,
            *photo_markers,
            self.error_markers,
        ]

    def draw_model(self, w: Array, b: float, sigmoid: Callable[[Array], Array]) -> str:
        """Draw the model `sigmoid(wᵀx + b)`, and return a sentence with its correct count."""
        self.heatmap.set_probabilities(sigmoid(w.T @ self.heatmap.points + b))
        self.boundary_line.set_data(*compute_boundary_endpoints(w.ravel(), b))
        is_misclassified = ((sigmoid(w.T @ toy.BOTH_FEATURES + b) > 0.5) != toy.IS_DAY).ravel()
        self.error_markers.set_data(*toy.BOTH_FEATURES[:, is_misclassified])
        return f"Photos on the right side: {np.sum(~is_misclassified)} of {is_misclassified.size}."


def compute_boundary_endpoints(w: Array, b: float) -> Array:
    """Return two distant points on the line wᵀx + `b` = 0 as columns, or none if `w` is zero."""
    if not w.any():
        return np.empty((2, 0))
    nearest_to_origin = -b * w / (w @ w)
    offset = 2 * FEATURE_MAX * np.array([-w[1], w[0]]) / np.linalg.norm(w)
    return np.column_stack([nearest_to_origin - offset, nearest_to_origin + offset])


def boundary_by_hand(sigmoid: Callable[[Array], Array]) -> InteractiveFigure:
    """Return a widget with sliders for two weights and the bias, using the student's `sigmoid`."""
    plot = BoundaryPlot()

    def update(w1: float, w2: float, b: float) -> str:
        summary = plot.draw_model(np.array([[w1], [w2]]), b, sigmoid)
        return f"w₁ = {w1:g}, w₂ = {w2:g}, b = {b:g}. {summary}"

    weights = np.arange(-4, 4.1, 0.25)
    controls = [
        create_slider("weight w₁", weights, initial_value=2),
        create_slider("weight w₂", weights, initial_value=0),
        create_slider("bias b", np.arange(-12, 12.1, 0.5), initial_value=-3),
    ]
    alt_text = (
        "Twelve photos placed by brightness and blueness, and a straight boundary among them."
    )
    return InteractiveFigure(plot.canvas, plot.dynamic_artists, update, controls, alt_text)


def boundary_by_descent(optimize: Callable[..., Any]) -> InteractiveFigure:
    """Return a widget with a slider for the number of steps that the student's `optimize` takes."""
    plot = BoundaryPlot()

    def update(step_count: int) -> str:
        w, b = np.zeros((2, 1)), 0.0
        if step_count:
            params = optimize(
                w, b, toy.BOTH_FEATURES.copy(), toy.IS_DAY.copy(), step_count, LEARNING_RATE
            )[0]
            w, b = params["w"], float(params["b"])
        summary = plot.draw_model(w, b, lambda z: 1 / (1 + np.exp(-z)))
        return f"Step {step_count}: w₁ = {w[0, 0]:.2f}, w₂ = {w[1, 0]:.2f}, b = {b:.2f}. {summary}"

    controls = [
        create_slider(
            "steps", [0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500], initial_value=5
        )
    ]
    alt_text = (
        "Twelve photos placed by brightness and blueness, and the boundary that descent finds."
    )
    return InteractiveFigure(plot.canvas, plot.dynamic_artists, update, controls, alt_text)
