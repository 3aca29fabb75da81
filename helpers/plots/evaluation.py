"""Plots of cross-validation folds and of calibration."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from helpers.descent import Descent
from helpers.palette import BLUE, GREEN, GREY, ORANGE, PALE_BLUE, PALE_ORANGE, PINK
from helpers.plots.arrays import draw_grid
from helpers.plots.canvas import Array, create_canvas, format_decimal, set_log_scale, show_canvas

BIN_COUNT = 5


def fold_turns(Y: Array, folds: Array) -> None:
    """Draw the labels `Y` once for each fold, with the held-out examples circled.

    `folds` holds the fold index of each example.
    """
    fold_indices = np.unique(folds)
    is_held_out = fold_indices[:, np.newaxis] == folds
    canvas, (axes,) = create_canvas(height=1 + 0.4 * len(fold_indices))
    colours = np.where(is_held_out[..., np.newaxis], PALE_ORANGE, PALE_BLUE)
    draw_grid(axes, np.broadcast_to(Y, is_held_out.shape), colours)
    for row, column in np.argwhere(is_held_out):
        axes.plot(column + 0.5, row + 0.5, "o", color=ORANGE, markersize=20, mfc="none")
    axes.set_yticks(fold_indices + 0.5, [f"turn {fold_index}" for fold_index in fold_indices])
    axes.set_xticks(np.arange(len(folds)) + 0.5, [str(fold) for fold in folds])
    axes.set_xlabel("each example's fold")
    axes.set_title("the examples' labels: ringed ones are held out, the others train", size=11)
    axes.tick_params(length=0)
    show_canvas(
        canvas, f"In each of {len(fold_indices)} turns, one fold is held out and the others train."
    )


def compute_fold_costs(
    X: Array, Y: Array, folds: Array, rates: Sequence[float], num_iterations: int
) -> Array:
    """Return the held-out cost after `num_iterations` steps, by fold (row) and rate (column).

    `folds` holds the fold index of each example in `X` and `Y`.
    """
    costs = []
    for fold in np.unique(folds):
        is_held_out = folds == fold
        descent = Descent(
            X[:, ~is_held_out], Y[:, ~is_held_out], X[:, is_held_out], Y[:, is_held_out]
        )
        costs.append([descent.run(rate, num_iterations + 1).held_out_costs[-1] for rate in rates])
    return np.array(costs)


def fold_by_fold(
    X: Array, Y: Array, folds: Array, rates: Sequence[float], num_iterations: int
) -> None:
    """Plot each fold's held-out cost at each of `rates`, and its difference from the best rate's.

    The parameters are those of `compute_fold_costs`. The best rate has the lowest mean cost.
    """
    costs = compute_fold_costs(X, Y, folds, rates, num_iterations)
    best_index = int(costs.mean(axis=0).argmin())
    differences = np.delete(costs - costs[:, [best_index]], best_index, axis=1)
    means = differences.mean(axis=0)
    standard_errors = differences.std(axis=0, ddof=1) / np.sqrt(len(costs))
    other_rates = [format_decimal(rate) for rate in rates]
    best_rate = other_rates.pop(best_index)
    summaries = [
        f"{mean:.3f} ± {error:.3f}" for mean, error in zip(means, standard_errors, strict=True)
    ]

    canvas, (left_axes, right_axes) = create_canvas(2, height=3.8)
    styles = cycle([(BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (PINK, "D")])
    positions = np.arange(len(other_rates))
    offsets = np.linspace(-0.25, -0.05, len(costs))  # so that equal differences stay visible
    for fold_index, (colour, marker) in zip(range(len(costs)), styles, strict=False):
        style: dict[str, Any] = {"color": colour, "marker": marker}
        left_axes.plot(rates, costs[fold_index], label=f"fold {fold_index}", **style)
        right_axes.plot(positions + offsets[fold_index], differences[fold_index], ls="", **style)
    set_log_scale(left_axes, "x")
    left_axes.set(xlabel="learning rate", ylabel="held-out cost", xticks=rates)
    right_axes.errorbar(
        positions + 0.1, means, standard_errors, fmt="k_", capsize=4, label="mean ± standard error"
    )
    right_axes.axhline(0, color=GREY, linestyle=":")
    right_axes.set_xticks(positions, map("{}\n{}".format, other_rates, summaries, strict=True))
    right_axes.set(xlabel="learning rate", ylabel=f"cost minus the cost at {best_rate}")
    right_axes.set_xlim(-0.6, len(other_rates) - 0.4)
    canvas.figure.legend(loc="outside upper center", ncols=len(costs) + 1, frameon=False)
    comparisons = ", ".join(map("by {} at rate {}".format, summaries, other_rates, strict=True))
    alt_text = (
        f"Each fold's held-out cost at each rate. The mean is lowest at {best_rate}. "
        f"Within a fold, the cost is higher {comparisons} (mean ± standard error)."
    )
    show_canvas(canvas, alt_text)


def calibration(probabilities: Array, Y: Array) -> None:
    """Bin `probabilities`, and plot each bin's mean against its fraction of class 1 in `Y`."""
    bin_indices = np.minimum(probabilities * BIN_COUNT, BIN_COUNT - 1).astype(int)
    bin_masks = [bin_indices == bin_index for bin_index in np.unique(bin_indices)]
    mean_probabilities = [probabilities[bin_mask].mean() for bin_mask in bin_masks]
    positive_fractions = [Y[bin_mask].mean() for bin_mask in bin_masks]
    canvas, (axes,) = create_canvas(height=3.6)
    axes.plot([0, 1], [0, 1], "--", color=GREY, label="perfectly calibrated")
    axes.plot(
        mean_probabilities,
        positive_fractions,
        "o-",
        color=BLUE,
        label="your model, with each group's size",
    )
    for bin_mask, position in zip(
        bin_masks, zip(mean_probabilities, positive_fractions, strict=True), strict=True
    ):
        axes.annotate(
            str(bin_mask.sum()), position, xytext=(-6, 12), textcoords="offset points", ha="right"
        )
    axes.set(xlabel="mean probability given to class 1", ylabel="share that is of class 1")
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.1), aspect="equal")
    axes.legend(loc="center left", bbox_to_anchor=(1.05, 0.5), frameon=False)
    show_canvas(
        canvas, "The share of class 1 in each group of pictures, against the probability given."
    )
