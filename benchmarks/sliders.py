"""Benchmark each slider's redraw in the kernel, on the course's current dataset."""

import time

import numpy as np

from benchmarks.timing import Measurement
from helpers import load_dataset, reference, widgets
from helpers.descent import Descent
from helpers.widgets.interactive_figure import InteractiveFigure


def create_explorers() -> dict[str, InteractiveFigure]:
    """Return every slider widget, keyed by label and configured as in its lesson."""
    train_x, Y, test_x, test_y, classes = load_dataset()
    X, X_test = (reference.standardize(reference.flatten(x)) for x in (train_x, test_x))
    descent = Descent(X, Y)
    run = descent.run(0.005, 2000)
    is_validation = np.arange(Y.size) % 4 == 0
    validation_descent = Descent(
        X[:, ~is_validation], Y[:, ~is_validation], X[:, is_validation], Y[:, is_validation]
    )
    probabilities = reference.sigmoid(run.w.T @ X_test + run.b)
    return {
        "finished model": widgets.finished_model(),
        "browse": widgets.browse(train_x, Y, classes),
        "picture to column": widgets.picture_to_column(),
        "fit by hand": widgets.fit_by_hand(reference.sigmoid),
        "boundary by hand": widgets.boundary_by_hand(reference.sigmoid),
        "boundary by descent": widgets.boundary_by_descent(reference.optimize),
        "loss slope": widgets.loss_slope(reference.sigmoid),
        "descent on a surface": widgets.descent_on_surface(reference.optimize),
        "threshold": widgets.threshold(probabilities, test_y, classes),
        "learning rate": widgets.learning_rate(descent),
        "regularisation": widgets.regularisation(validation_descent),
    }


def time_redraws(explorer: InteractiveFigure) -> list[float]:
    """Return the redraw time of each position in `explorer`, set once to avoid cache hits."""
    times = []
    for control in explorer.controls:
        for index in sorted(set(range(len(control.options))) - {control.index}):
            start = time.perf_counter()
            control.index = index
            times.append(time.perf_counter() - start)
    return times


def run_benchmarks() -> list[Measurement]:
    """Return the maximum redraw time of each slider widget."""
    return [
        Measurement(f"slider: {name}, worst redraw", max(time_redraws(explorer)))
        for name, explorer in create_explorers().items()
    ]
