"""The fast gradient descent, compared with the reference implementation."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from helpers import reference
from helpers.datasets import load_dataset
from helpers.descent import STEPS_PER_BATCH, Descent, descend
from helpers.errors import CourseError

pytestmark = pytest.mark.filterwarnings("error")
fast_settings = settings(derandomize=True, deadline=None, database=None, max_examples=60)
sizes = st.integers(1, 20)
step_counts = st.integers(1, 2 * STEPS_PER_BATCH + 5) | st.sampled_from([1, STEPS_PER_BATCH])
# Long runs use the Gram matrix if m < n, and X itself otherwise.
parametrize_both_paths = pytest.mark.parametrize(("n", "m"), [(30, 8), (3, 40)])


def create_problem(n, m, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, m)), rng.integers(2, size=(1, m))


def run_reference_descent(X, Y, X_held_out, Y_held_out, rate, step_count, l2):
    """Return every field of a `DescentResult`, computed step by step with the reference."""
    w, b = reference.initialize_with_zeros(len(X))
    curves = []
    for _ in range(step_count):
        grads, cost = reference.propagate(w, b, X, Y)
        dw, db = grads["dw"] + l2 * w, grads["db"]
        curves.append(
            [
                cost + l2 / 2 * np.sum(w**2),
                np.linalg.norm(np.append(dw, db)),
                reference.propagate(w, b, X_held_out, Y_held_out)[1],
                100 * np.mean(reference.predict(w, b, X_held_out) == Y_held_out),
            ]
        )
        w, b = w - rate * dw, b - rate * db
    names = "costs", "gradient_norms", "held_out_costs", "held_out_accuracies"
    return {"w": w, "b": b, **dict(zip(names, np.transpose(curves), strict=True))}


@fast_settings
@given(sizes, sizes, step_counts, st.floats(0, 0.2), st.sampled_from("CF"))
def test_descend_matches_reference_optimize(n, m, step_count, rate, order):
    X, Y = create_problem(n, m)
    params, _, costs = reference.optimize(np.zeros((n, 1)), 0.0, X, Y, step_count, rate)
    result = descend(np.asarray(X, order=order), Y, rate, step_count)
    assert (result.w.shape, type(result.b), result.costs.shape) == ((n, 1), float, (step_count,))
    assert_allclose(result.w, params["w"], atol=1e-10)
    assert_allclose(result.b, params["b"], atol=1e-10)
    assert_allclose(result.costs[::100], costs, atol=1e-10)


@fast_settings
@given(sizes, sizes, sizes, step_counts, st.sampled_from([0, 0.01, 2]))
def test_all_metrics_match_reference(n, m, m_held_out, step_count, l2):
    sets = *create_problem(n, m), *create_problem(n, m_held_out, seed=1)
    result = Descent(*sets).run(0.05, step_count, l2)
    for name, expected in run_reference_descent(*sets, 0.05, step_count, l2).items():
        assert_allclose(getattr(result, name), expected, atol=1e-7, err_msg=name)


def test_descend_matches_reference_on_coats():
    coats = load_dataset("coats")
    X = reference.standardize(reference.flatten(coats.train_x))
    params, _, costs = reference.optimize(np.zeros((len(X), 1)), 0.0, X, coats.train_y, 1500, 0.01)
    result = descend(X, coats.train_y, 0.01, 1500)
    assert_allclose(result.w, params["w"], atol=1e-10)
    assert_allclose(result.costs[::100], costs)


@parametrize_both_paths
@pytest.mark.parametrize("rate", [0, 1e-300, 10, 1e6, sys.float_info.max])
@pytest.mark.parametrize("l2", [0, 0.2, 1, sys.float_info.max])
def test_result_is_finite_without_warnings_at_any_rate(n, m, rate, l2):
    X, Y = create_problem(n, m)
    result = Descent(255 * X, Y, *create_problem(n, 5, seed=1)).run(rate, 600, l2)
    assert all(np.isfinite(values).all() for values in vars(result).values())


def test_duplicate_example_with_both_labels_has_finite_gradient_norm():
    X, _ = create_problem(30, 1)
    result = descend(X.repeat(3, axis=1), [[0, 1, 1]], 0.1, 1000)
    assert result.gradient_norms[-1] == pytest.approx(0, abs=1e-6)


@parametrize_both_paths
def test_uint8_does_not_overflow(n, m):
    X = np.random.default_rng(0).integers(256, size=(n, m), dtype=np.uint8)
    Y = create_problem(n, m)[1]
    expected = descend(X.astype(float), Y, 1e-6, 200)
    assert_allclose(descend(X, Y.astype(np.uint8), 1e-6, 200).costs, expected.costs)


@fast_settings
@given(sizes, sizes)
def test_safe_rate_is_two_over_L_and_lowers_the_cost(n, m):
    X, Y = create_problem(n, m)
    X_augmented = np.vstack([X, np.ones(m)])
    L = np.linalg.eigvalsh(X_augmented @ X_augmented.T).max() / (4 * m)
    descent = Descent(X, Y)
    assert descent.safe_rate == pytest.approx(2 / L, rel=1e-4)
    assert (np.diff(descent.run(0.99 * descent.safe_rate, 50).costs) < 1e-12).all()


@parametrize_both_paths
def test_run_does_not_mutate_arguments_or_state(n, m):
    X, Y = create_problem(n, m)
    X.flags.writeable = Y.flags.writeable = False
    descent = Descent(X, Y, X, Y)
    first_result = descent.run(0.1, 200)
    descent.run(5, 300, l2=0.1)
    for name, values in vars(descent.run(0.1, 200)).items():
        assert_array_equal(values, getattr(first_result, name))


def test_zero_iterations_return_zeros_and_empty_metrics():
    result = descend(*create_problem(3, 4), 0.1, 0)
    assert (result.w.tolist(), result.b, result.costs.size) == ([[0], [0], [0]], 0, 0)


def test_held_out_metrics_are_empty_without_held_out_set():
    result = descend(*create_problem(3, 4), 0.1, 10)
    assert result.held_out_costs.size == result.held_out_accuracies.size == 0


def test_long_run_has_bounded_memory():
    step_count, m = 10_000, 200
    descent = Descent(*create_problem(300, m))
    tracemalloc.start()
    descent.run(0.01, step_count)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < step_count * m * 8 / 4


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"X": np.ones((4, 3))}, r"\(4, 3\) and \(1, 4\)"),
        ({"X": np.ones((4, 2, 2, 3))}, "must have shape"),
        ({"X": np.ones((3, 0)), "Y": np.ones((1, 0))}, "must have shape"),
        ({"X": np.full((3, 4), np.nan)}, "NaN"),
        ({"X": np.full((3, 4), np.inf)}, "infinity"),
        ({"X": np.full((3, 4), "a")}, "real numbers"),
        ({"X": [[1, 2], [3]]}, "rectangular"),
        ({"Y": np.ones(4)}, r"shape \(1, m\)"),
        ({"Y": [[1, -1, 1, 1]]}, "labels 0 and 1"),
        ({"Y": [[1, np.nan, 1, 1]]}, "labels 0 and 1"),
        ({"learning_rate": -0.1}, "learning_rate"),
        ({"learning_rate": np.nan}, "learning_rate"),
        ({"learning_rate": "0.1"}, "learning_rate"),
        ({"num_iterations": -1}, "num_iterations"),
        ({"learning_rate": 1500, "num_iterations": 0.01}, "must be an integer"),
    ],
)
def test_invalid_argument_raises_error(overrides, message):
    X, Y = create_problem(3, 4)
    with pytest.raises(CourseError, match=message):
        descend(**{"X": X, "Y": Y, "learning_rate": 0.1, "num_iterations": 5} | overrides)


def test_invalid_held_out_set_or_penalty_raises_error():
    X, Y = create_problem(3, 4)
    with pytest.raises(CourseError, match="as many rows"):
        Descent(X, Y, *create_problem(5, 4))
    with pytest.raises(CourseError, match="Y_held_out"):
        Descent(X, Y, X)
    with pytest.raises(CourseError, match="l2"):
        Descent(X, Y).run(0.1, 5, l2=-1)


def test_descend_works_without_reference_module():
    code = (
        "import sys; sys.modules['helpers.reference'] = None; import helpers;"
        "print(helpers.descend([[1, 2]], [[0, 1]], 0.1, 1).costs[0])"
    )
    assert float(subprocess.check_output([sys.executable, "-c", code])) == pytest.approx(np.log(2))
