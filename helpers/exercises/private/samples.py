"""Generators of sample data for the exercises' `inputs.py` modules.

Axis sizes differ, so that swapping n and m is detected. Scores are small enough that an epsilon in
the logarithms is within tolerance, and far enough from 0 that rounding changes no prediction.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from helpers import reference
from helpers.checker import Arguments
from helpers.reference import Array

# Identical examples with mixed labels: at a high learning rate the cost oscillates but is finite.
OVERSHOOTING_DATA = {"X": np.array([[2.0] * 4, [0.0] * 4]), "Y": np.array([[1, 1, 0, 1]])}


def make_decimals(rng: Generator, *shape: int) -> Array:
    """Return an array of `shape` with random values from ±0.1 to ±0.9, in steps of 0.1."""
    tenths: Array = rng.integers(1, 10, shape) * rng.choice([-1, 1], shape)
    return tenths / 10


def make_labels(rng: Generator, m: int) -> Array:
    """Return a shuffled row of `m` binary labels, of which about two thirds are 1."""
    return rng.permutation(np.arange(m) % 3 != 1).astype(int).reshape(1, m)


def vary_arguments(baseline: Arguments, overrides: Arguments) -> list[Arguments]:
    """Return `baseline` twice, then one copy per item of `overrides`, with that item applied.

    Changing one argument at a time lets the checker detect an argument that has no effect.
    """
    return [baseline, baseline, *(baseline | {name: value} for name, value in overrides.items())]


def make_predict_arguments(rng: Generator, n: int, m: int) -> Arguments:
    """Return w, b and X for `n` features and `m` examples, with 0.01 < |score| < 3."""
    while True:
        w, b = make_decimals(rng, n, 1), make_decimals(rng, 1).item()
        X = make_decimals(rng, n, 2 * m) * 2
        scores = abs(w.T @ X + b)[0]
        valid_columns = np.flatnonzero((scores > 0.01) & (scores < 3))
        if len(valid_columns) >= m:
            return {"w": w, "b": b, "X": X[:, valid_columns[:m]].copy()}


def make_propagate_arguments(rng: Generator, n: int, m: int) -> Arguments:
    """Return w, b, X and Y for `n` features and `m` examples."""
    return make_predict_arguments(rng, n, m) | {"Y": make_labels(rng, m)}


def make_saturated_arguments() -> Arguments:
    """Return w, b, X and Y for which a probability rounds to 1 and the cost is NaN.

    The same saturation occurs during training in the lessons.
    """
    X, Y = np.array([[40.0, 40.0, -40.0]]), np.array([[1, 0, 1]])
    return {"w": np.array([[1.0]]), "b": 0.0, "X": X, "Y": Y}


def make_model_arguments(rng: Generator, n: int, m: int, m_test: int, **options: Any) -> Arguments:
    """Return `options` with a training set of `m` examples and a test set of `m_test` examples.

    Both sets have `n` features. They are resampled until `has_safe_margin` is true.
    """
    while True:
        datasets = {
            "X_train": make_decimals(rng, n, m),
            "Y_train": make_labels(rng, m),
            "X_test": make_decimals(rng, n, m_test) * 2,
            "Y_test": make_labels(rng, m_test),
        }
        if has_safe_margin(datasets | options):
            return datasets | options


def make_overshooting_arguments(**options: Any) -> Arguments:
    """Return `options` with a training set and a test set built from `OVERSHOOTING_DATA`."""
    X, Y = OVERSHOOTING_DATA.values()
    return {"X_train": X, "Y_train": Y, "X_test": -X[:, :3], "Y_test": Y[:, :3]} | options


def has_safe_margin(arguments: Arguments) -> bool:
    """Return whether training on `arguments` gives no score whose sign rounding could change."""
    X, Y, X_test, Y_test = list(arguments.values())[:4]
    for rate in arguments.get("learning_rates") or [arguments["learning_rate"]]:
        model = reference.model(X, Y, X_test, Y_test, arguments["num_iterations"], rate)
        scores = model["w"].T @ np.hstack([X, X_test]) + model["b"]
        if abs(scores).min() < 1e-4 * abs(scores).max():
            return False
    return True


def make_model_inputs(rng: Generator, overrides: Arguments, **options: Any) -> list[Arguments]:
    """Return model arguments with `options`, varied by `overrides`, all with a safe margin."""
    while True:
        inputs = vary_arguments(make_model_arguments(rng, 2, 3, 4, **options), overrides)
        if all(map(has_safe_margin, inputs[2:])):
            return inputs


def make_metric_arguments(rng: Generator, *counts: int) -> Arguments:
    """Return shuffled predictions and labels with the confusion matrix `counts`.

    `counts` lists the true positives, true negatives, false positives and false negatives.
    """
    pairs = rng.permutation(np.repeat([[1, 1], [0, 0], [1, 0], [0, 1]], counts, axis=0))
    return {"predictions": pairs[:, :1].T, "Y": pairs[:, 1:].T}


def make_network_inputs(rng: Generator) -> list[Arguments]:
    """Return `params` and `X` for two-layer networks of several sizes."""

    def make_arguments(n: int, h: int, m: int) -> Arguments:
        hidden_layer = {"W1": make_decimals(rng, n, h), "b1": make_decimals(rng, h, 1)}
        output_layer = {"w2": make_decimals(rng, h, 1) * 2, "b2": make_decimals(rng, 1).item()}
        return {"params": hidden_layer | output_layer, "X": make_decimals(rng, n, m) * 2}

    sizes = [(3, 3, 3), (5, 2, 1), (1, 4, 2), (4, 1, 5), (3, 6, 40)]
    varied_inputs = vary_arguments(make_arguments(2, 3, 4), make_arguments(2, 3, 4))
    return [*varied_inputs, *(make_arguments(n, h, m) for n, h, m in sizes)]
