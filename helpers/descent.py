"""Lesson 5's gradient descent from zero parameters, fast enough for a slider.

Every gradient is a linear combination of the examples, so from zeros w is one too: w = X v.
The scores wᵀX are then vᵀ(XᵀX). With fewer examples than features, the Gram matrix XᵀX is
far smaller than X, so the loop updates v, and converts it to w at the end.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from helpers.data import MAX_MAGNITUDE, Array, validate_hyperparameters, validate_sets

StepState = tuple[Array, float, Array, Array, float]  # v, b, the scores, dv and db
STEPS_PER_BATCH = 128  # Computing the metrics of many steps in one NumPy call is far faster.


@dataclass(frozen=True)
class DescentResult:
    """The final parameters `w` and `b`, and metrics with one value from before each step."""

    w: Array
    b: float
    costs: Array
    gradient_norms: Array
    held_out_costs: Array  # Without the L2 penalty. Empty if there is no held-out set.
    held_out_accuracies: Array  # In percent. Empty if there is no held-out set.


def descend(X: ArrayLike, Y: ArrayLike, learning_rate: float, num_iterations: int) -> DescentResult:
    """Run gradient descent from zero parameters, and return the final parameters and metrics.

    `X` has shape (n, m), and its labels `Y` have shape (1, m). Take `num_iterations` steps at
    `learning_rate`.
    """
    return Descent(X, Y).run(learning_rate, num_iterations)


def iter_steps(
    X: Array, y: Array, learning_rate: float, l2: float, use_gram: bool
) -> Iterator[StepState]:
    """Yield the state before each step on `X` and `y`, at `learning_rate` with penalty `l2`.

    If `use_gram` is true, `X` is the Gram matrix. Otherwise it holds the examples, and v is w.
    """
    v, b = np.zeros(len(X)), 0.0
    while True:
        scores = v @ X + b
        probabilities = 0.5 + 0.5 * np.tanh(0.5 * scores)  # The sigmoid, safe from overflow.
        errors = (probabilities - y) / len(y)
        dv = errors if use_gram else X @ errors
        db = float(errors.sum())
        if l2:  # An excessive penalty overshoots, and v would diverge.
            dv = (dv + l2 * v).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        yield v, b, scores, dv, db
        v, b = v - learning_rate * dv, b - learning_rate * db


class Descent:
    """A training set `X`, `Y`, validated and prepared once for many gradient descent runs.

    If `X_held_out` and `Y_held_out` are passed, each run also records their cost and accuracy.
    """

    def __init__(
        self,
        X: ArrayLike,
        Y: ArrayLike,
        X_held_out: ArrayLike | None = None,
        Y_held_out: ArrayLike | None = None,
    ) -> None:
        sets = validate_sets(X, Y, X_held_out, Y_held_out)
        self.X, self.Y, self.X_held_out, self.Y_held_out = sets

    def run(self, learning_rate: float, num_iterations: int, l2: float = 0.0) -> DescentResult:
        """Take `num_iterations` steps at `learning_rate` from zeros, and return the result.

        `l2` adds the penalty l2/2 ‖w‖² to the cost.
        """
        learning_rate, step_count, l2 = validate_hyperparameters(learning_rate, num_iterations, l2)
        n, m = self.X.shape
        use_gram = m < n and step_count > m / 10  # Computing XᵀX costs about m/10 steps.
        X, X_held_out = self._gram_matrices if use_gram else (self.X, self.X_held_out)

        def compute_squared_norms(vectors: Array) -> Array:
            """Return ‖w‖² for each row v of `vectors`. If w = X v, that is vᵀ(XᵀX)v."""
            return np.asarray(np.abs(np.vecdot(vectors @ X if use_gram else vectors, vectors)))

        steps = iter_steps(X, self.Y[0], learning_rate, l2, use_gram)
        costs, gradient_norms, held_out_costs, accuracies = [], [], [], []
        for batch_start in range(0, step_count, STEPS_PER_BATCH):
            batch = islice(steps, min(STEPS_PER_BATCH, step_count - batch_start))
            v_batch, b_batch, Z, dv_batch, db_batch = map(
                np.array, zip(*batch, strict=True)
            )  # A row for each step.
            penalties = l2 / 2 * compute_squared_norms(v_batch) if l2 else 0
            costs += list(compute_mean_loss(Z, self.Y) + penalties)
            gradient_norms += list(np.sqrt(compute_squared_norms(dv_batch) + db_batch**2))
            if self.Y_held_out.size:
                Z = v_batch @ X_held_out + b_batch[:, np.newaxis]
                held_out_costs += list(compute_mean_loss(Z, self.Y_held_out))
                accuracies += list(100 * np.mean((Z > 0) == self.Y_held_out, axis=1))

        v, b, *_ = next(steps)
        w = self.X @ v if use_gram else v
        return DescentResult(
            w.reshape(n, 1), b, *map(np.array, (costs, gradient_norms, held_out_costs, accuracies))
        )

    @cached_property
    def _gram_matrices(self) -> tuple[Array, Array]:
        return self.X.T @ self.X, self.X.T @ self.X_held_out

    @cached_property
    def safe_rate(self) -> float:
        """Return 2/L, the learning rate below which every step lowers the cost.

        L = λmax(X̃ᵀX̃) / 4m, where X̃ is X with a row of ones added.
        """
        # Power iteration converges to the largest eigenvalue of X̃ᵀX̃.
        eigenvector, eigenvalue = np.random.default_rng(0).random(self.Y.size), 1.0
        for _ in range(1000):
            eigenvector = (self.X.T @ (self.X @ eigenvector) + eigenvector.sum()) / eigenvalue
            previous_eigenvalue, eigenvalue = eigenvalue, float(np.linalg.norm(eigenvector))
            if abs(eigenvalue - previous_eigenvalue) < 1e-10 * eigenvalue:
                break
        return 8 * self.Y.size / eigenvalue


def compute_mean_loss(Z: Array, Y: Array) -> Array:
    """Return the cost for each row of scores `Z`, with labels `Y`.

    The form is the mean of log(1 + eᶻ) − y z, which cannot overflow.
    """
    return np.asarray(np.mean(np.logaddexp(0, Z) - Y * Z, axis=-1))
