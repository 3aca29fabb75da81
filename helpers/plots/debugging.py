"""Plots for debugging: a loss that overflows, and the cost curves of faulty training loops."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.descent import Descent, descend
from helpers.errors import CourseError
from helpers.palette import BLUE, GREEN, GREY, ORANGE
from helpers.plots.canvas import Array, create_canvas, show_canvas
from helpers.plots.curves import compute_loss
from helpers.plots.student_function import guard_student_code

STEP_COUNT, LEARNING_RATE = 100, 0.5
NOT_IMPLEMENTED_MESSAGE = (
    "Delete the line `raise NotImplementedError()` from train_loop, and finish any exercise "
    "above it. Then run that cell and this one again."
)


def loss_three_ways() -> None:
    """Plot the loss of a confident error by the textbook, epsilon and stable formulas."""
    z = np.linspace(0, 50, 501)
    true_class_probability = 1 - 1 / (1 + np.exp(-z))
    is_finite = true_class_probability > 0
    textbook_loss, last_finite_score = -np.log(true_class_probability[is_finite]), z[is_finite][-1]
    canvas, (axes,) = create_canvas()
    axes.plot(z, compute_loss(z, 0), color=BLUE, linewidth=5, alpha=0.35, label="the true loss")
    axes.plot(z[is_finite], textbook_loss, color=ORANGE, label="−log(1 − a)")
    axes.plot([last_finite_score, last_finite_score], [textbook_loss[-1], 55], color=ORANGE)
    axes.text(
        last_finite_score - 0.7, 47, "a rounds to 1:\nthe loss is infinite", ha="right", va="center"
    )
    epsilon_loss = -np.log(true_class_probability + 1e-8)
    axes.plot(z, epsilon_loss, "--", color=GREEN, label="−log(1 − a + 0.00000001)")
    axes.set(xlabel="score z of a picture whose label is 0", ylabel="loss")
    axes.set(xlim=(0, 50), ylim=(0, 55))
    axes.legend(loc="upper left", frameon=False)
    alt_text = (
        "The true loss rises in a straight line. The textbook formula leaps to infinity near "
        "z = 37, and with an epsilon it levels off near 18."
    )
    show_canvas(canvas, alt_text)


def symptoms(X: Array, Y: Array) -> None:
    """Plot the costs of four faulty runs on examples `X` and labels `Y`, beside a correct run."""
    reference_costs = descend(X, Y, LEARNING_RATE, STEP_COUNT).costs
    faulty_costs = {
        "starts elsewhere": reference_costs / np.log(2),  # logs to base 2
        "climbs": Descent(X, 1 - Y, X, Y)
        .run(LEARNING_RATE, STEP_COUNT)
        .held_out_costs,  # labels swapped
        "bounces": descend(X, Y, 3 * LEARNING_RATE, STEP_COUNT).costs,
        "levels off too high": descend(
            X[1:], Y, LEARNING_RATE, STEP_COUNT
        ).costs,  # one feature dropped
    }
    canvas, panels = create_canvas(4, height=2.3)
    for axes, (title, costs) in zip(panels, faulty_costs.items(), strict=True):
        axes.plot(reference_costs, "--", color=GREY, label="healthy")
        axes.plot(costs, color=ORANGE, linewidth=1.2)
        axes.set(xlabel="step", ylim=(0, 1.6), xlim=(0, STEP_COUNT))
        axes.set_title(title, size=11)
    panels[0].set_ylabel("cost")
    panels[0].legend(frameon=False)
    show_canvas(canvas, f"Four cost curves, each beside a healthy one: {', '.join(faulty_costs)}.")


def check_up(train_loop: Callable[..., Any], X: Array, Y: Array) -> None:
    """Plot the costs that the student's `train_loop` records on `X` and `Y`, and correct ones."""
    reference_costs = descend(X, Y, LEARNING_RATE, STEP_COUNT).costs
    with guard_student_code():
        try:
            _, _, recorded_costs = train_loop(X.copy(), Y.copy(), STEP_COUNT, LEARNING_RATE)
        except NotImplementedError:
            raise CourseError(NOT_IMPLEMENTED_MESSAGE) from None
        costs = np.array(recorded_costs, float).ravel()
        summary = f"starts at {costs[0]:.3g} and ends at {costs[-1]:.3g}"
    canvas, (axes,) = create_canvas()
    axes.plot(reference_costs, color=GREY, linewidth=5, alpha=0.35, label="a healthy run")
    axes.plot(costs, color=ORANGE, label="yours")
    axes.plot(0, np.log(2), "ko", label="log 2", clip_on=False)
    axes.set(xlabel="step", ylabel="cost", title=f"Your cost {summary}", xlim=(0, STEP_COUNT))
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    show_canvas(
        canvas, f"Your loop's cost {summary}. A healthy run ends at {reference_costs[-1]:.3f}."
    )
