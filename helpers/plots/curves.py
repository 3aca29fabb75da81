"""Plots of the sigmoid, the loss and the cost."""

from collections.abc import Callable

import numpy as np

from helpers.descent import Descent
from helpers.palette import BLUE, GREEN, GREY, ORANGE, PINK
from helpers.plots.canvas import Array, create_canvas, show_canvas
from helpers.plots.student_function import guard_student_code


def compute_loss(z: Array | float, y: Array | float) -> Array:
    """Return the loss for score `z` and label `y`, in a form that is finite for any score."""
    return np.asarray(np.logaddexp(0, z) - y * z)


def saturation(sigmoid: Callable[[Array], Array]) -> None:
    """Plot the student's `sigmoid` and its derivative, with the saturated ranges shaded."""
    z = np.linspace(-10, 10, 401)
    with guard_student_code():
        a = sigmoid(z.copy())
        derivatives = np.gradient(a, z)
    canvas, (left_axes, right_axes) = create_canvas(2, height=2.8)
    for axes, values, y_label in [
        (left_axes, a, "σ(z)"),
        (right_axes, derivatives, "derivative of σ at z"),
    ]:
        axes.plot(z, values, color=BLUE, linewidth=2)
        axes.set(xlabel="score z", ylabel=y_label, xlim=(-10, 10), xticks=range(-10, 11, 5))
        for sign in (-1, 1):
            axes.axvspan(5 * sign, 10 * sign, color=GREY, alpha=0.12, linewidth=0)
            axes.text(7.5 * sign, values.max() / 2, "saturated", ha="center", size=9)
    show_canvas(
        canvas, "The S-shaped sigmoid and its derivative, which peaks at 0 and dies out past ±5."
    )


def loss() -> None:
    """Plot the loss against the predicted probability, for each label."""
    a = np.linspace(0.003, 0.997, 500)
    canvas, (axes,) = create_canvas()
    axes.plot(a, -np.log(a), color=ORANGE, linewidth=2, label="y = 1: the loss is −log a")
    axes.plot(a, -np.log1p(-a), "--", color=BLUE, linewidth=2, label="y = 0: it is −log(1 − a)")
    axes.plot(0.5, np.log(2), "o", color="black")
    axes.text(0.5, np.log(2) + 0.25, "log 2", ha="center")
    axes.set(xlabel="probability a that the model gives to class 1", ylabel="loss")
    axes.set(xlim=(0, 1), ylim=(0, 5))
    axes.legend(loc="upper center", frameon=False)
    alt_text = (
        "The loss is 0 for a sure right answer, log 2 at a = 0.5, and soars for a sure wrong one."
    )
    show_canvas(canvas, alt_text)


def cost_slices(X: Array, Y: Array) -> None:
    """Plot the cost on examples `X` and labels `Y` along four straight lines through w = 0."""
    # Each line mixes the direction of a trained model with a random direction.
    descent = Descent(X, Y)
    result = descent.run(descent.safe_rate / 2, 500)
    trained_scores = result.w.ravel() @ X + result.b
    random_scores = np.random.default_rng(0).normal(size=len(X)) @ X
    distances = np.linspace(-4, 4, 161)
    canvas, (axes,) = create_canvas()
    for colour, fraction in [(BLUE, 1), (ORANGE, 0.4), (GREEN, -0.6), (PINK, 0)]:
        scores = _normalize_scores(
            fraction * _normalize_scores(trained_scores)
            + (1 - abs(fraction)) * _normalize_scores(random_scores)
        )
        costs = compute_loss(np.outer(distances, scores), Y).mean(axis=1)
        axes.plot(distances, costs, color=colour, linewidth=2)
    axes.plot(0, np.log(2), "o", color="black", label="the start: w and b are zero")
    axes.set(xlabel="position along the line (typical size of a score)", ylabel="cost")
    axes.legend(loc="upper center", frameon=False)
    show_canvas(canvas, "The cost along four lines through zero. Each curve is a single bowl.")


def _normalize_scores(scores: Array) -> Array:
    """Scale `scores` to a root mean square of 1."""
    return np.asarray(scores / (np.sqrt(np.mean(scores**2)) or 1))
