"""Validation of the arguments of gradient descent."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.errors import CourseError

Array = NDArray[Any]

MAX_MAGNITUDE = 1e40  # Diverging values are clipped to this, so their products stay finite.


def validate_sets(X: Any, Y: Any, X_held_out: Any, Y_held_out: Any) -> tuple[Array, ...]:
    """Validate `X`, `Y`, `X_held_out` and `Y_held_out`, and return them as float arrays.

    If both held-out arguments are None, return them as arrays with no columns.
    """
    X, Y = _validate_set(X, Y, "X", "Y")
    if X_held_out is None and Y_held_out is None:
        return X, Y, X[:, :0], Y[:, :0]
    X_held_out, Y_held_out = _validate_set(X_held_out, Y_held_out, "X_held_out", "Y_held_out")
    if len(X_held_out) != len(X):
        raise CourseError(
            f"X_held_out must have as many rows as X ({len(X)}), not {len(X_held_out)}."
        )
    return X, Y, X_held_out, Y_held_out


def validate_hyperparameters(
    learning_rate: float, num_iterations: int, l2: float
) -> tuple[float, int, float]:
    """Validate `learning_rate`, `num_iterations` and `l2`, and return them as built-in numbers.

    `learning_rate` and `l2` are clipped to `MAX_MAGNITUDE`.
    """
    if not isinstance(num_iterations, Integral) or num_iterations < 0:
        raise CourseError(f"num_iterations must be an integer, 0 or more, not {num_iterations!r}.")
    for name, value in [("learning_rate", learning_rate), ("l2", l2)]:
        if not isinstance(value, Real) or not 0 <= value < math.inf:
            raise CourseError(f"{name} must be a finite number, 0 or more, not {value!r}.")
    return (
        min(float(learning_rate), MAX_MAGNITUDE),
        int(num_iterations),
        min(float(l2), MAX_MAGNITUDE),
    )


def _validate_set(X: Any, Y: Any, x_name: str, y_name: str) -> tuple[Array, Array]:
    try:
        X, Y = np.asarray(X), np.asarray(Y)
    except ValueError as error:
        raise CourseError(f"{x_name} and {y_name} must be rectangular arrays.") from error
    if X.ndim != 2 or X.size == 0 or Y.shape != (1, X.shape[1]):
        raise CourseError(
            f"{x_name} must have shape (n, m) and {y_name} shape (1, m), with one column for "
            f"each example, but they have {X.shape} and {Y.shape}."
        )
    if not ((Y == 0) | (Y == 1)).all():
        raise CourseError(f"{y_name} must hold only the labels 0 and 1.")
    if X.dtype.kind not in "buif":
        raise CourseError(f"{x_name} must hold real numbers, not {X.dtype}.")
    X = X.astype(float, copy=False)
    with np.errstate(all="ignore"):
        row_sums = X @ np.ones(Y.size)  # The fastest pass over X that propagates any NaN.
    if not np.isfinite(row_sums).all():
        raise CourseError(f"{x_name} holds NaN or infinity. Check how it was computed.")
    return X, Y.astype(float)
