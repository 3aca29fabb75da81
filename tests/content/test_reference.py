"""Test the reference solutions against independent oracles and the published results."""

import copy
import math
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import differentiate, special, stats
from sklearn import metrics, model_selection, preprocessing
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neural_network import MLPClassifier

from helpers import descend, reference
from helpers.datasets import load_dataset

hypothesis_settings = settings(derandomize=True, deadline=None, database=None, max_examples=40)
fail_on_runtime_warning = pytest.mark.filterwarnings("error::RuntimeWarning")
axis_sizes = st.integers(1, 8)


def make_problem(n, m):
    rng = np.random.default_rng([n, m])
    w, b = rng.normal(size=(n, 1)), rng.normal()
    return w, b, rng.normal(size=(n, m)), rng.integers(2, size=(1, m))


@hypothesis_settings
@given(axis_sizes, axis_sizes, axis_sizes)
def test_flatten_returns_one_column_per_image(m, height, width):
    images = np.arange(m * height * width * 3).reshape(m, height, width, 3)
    assert_array_equal(
        reference.flatten(images), np.column_stack([image.ravel() for image in images])
    )


def test_standardize_maps_bytes_linearly_to_unit_interval():
    assert_allclose(reference.standardize(np.arange(256, dtype=np.uint8)), np.linspace(0, 1, 256))


@hypothesis_settings
@given(st.floats(-30, 30), st.lists(axis_sizes, max_size=3))
def test_sigmoid_matches_tanh_and_preserves_shape(z, shape):
    expected = (1 + math.tanh(z / 2)) / 2
    assert reference.sigmoid(z) == pytest.approx(expected)
    assert reference.sigmoid(np.full(shape, z)).shape == tuple(shape)


@hypothesis_settings
@given(axis_sizes, axis_sizes)
def test_initial_cost_is_log_2(n, m):
    w, b = reference.initialize_with_zeros(n)
    assert (w.shape, w.dtype, w.any(), b) == ((n, 1), float, False, 0)
    assert reference.propagate(w, b, *make_problem(n, m)[2:])[1] == pytest.approx(math.log(2))


@hypothesis_settings
@given(axis_sizes, axis_sizes)
def test_cost_matches_sklearn_log_loss(n, m):
    w, b, X, Y = make_problem(n, m)
    probabilities = (1 + np.tanh((X.T @ w + b) / 2)) / 2
    _, cost = reference.propagate(w, b, X, Y)
    assert np.ndim(cost) == 0
    assert cost == pytest.approx(metrics.log_loss(Y[0], probabilities, labels=[0, 1]))


@hypothesis_settings
@given(axis_sizes, axis_sizes)
def test_gradient_matches_central_differences(n, m):
    w, b, X, Y = make_problem(n, m)

    def compute_cost(perturbation):
        return reference.propagate(w + perturbation[:n, None], b + perturbation[n], X, Y)[1]

    numerical_gradient = [
        (compute_cost(perturbation) - compute_cost(-perturbation)) / 2e-5
        for perturbation in 1e-5 * np.eye(n + 1)
    ]
    grads, _ = reference.propagate(w, b, X, Y)
    assert (grads["dw"].shape, np.shape(grads["db"])) == ((n, 1), ())
    assert_allclose(np.append(grads["dw"], grads["db"]), numerical_gradient, atol=1e-6)


def test_model_converges_to_sklearn_optimum():
    _, _, X, Y = make_problem(3, 60)
    _, _, X_test, Y_test = make_problem(3, 25)
    oracle = LogisticRegression(C=1e12, tol=1e-10).fit(X.T, Y[0])
    result = reference.model(X, Y, X_test, Y_test, 1000, 0.5)
    assert_allclose(result["w"], oracle.coef_.T, atol=1e-6)
    assert_allclose(result["b"], oracle.intercept_, atol=1e-6)
    assert_array_equal(result["Y_prediction_train"][0], oracle.predict(X.T))
    assert_array_equal(result["Y_prediction_test"][0], oracle.predict(X_test.T))


@hypothesis_settings
@given(axis_sizes, axis_sizes, st.integers(2, 250))
def test_optimize_records_every_hundredth_cost_and_the_last_gradient(n, m, steps):
    w, b, X, Y = make_problem(n, m)
    params, grads, costs = reference.optimize(w, b, X, Y, steps, 0.01)
    previous, _, _ = reference.optimize(w, b, X, Y, steps - 1, 0.01)
    assert len(costs) == math.ceil(steps / 100)
    assert costs[0] == reference.propagate(w, b, X, Y)[1]
    assert_equal(grads, reference.propagate(previous["w"], previous["b"], X, Y)[0])
    assert_allclose(params["w"], previous["w"] - 0.01 * grads["dw"])


@pytest.mark.parametrize(("print_cost", "line_count"), [(False, 0), (True, 3)])
def test_costs_are_printed_only_with_print_cost(capsys, print_cost, line_count):
    _, _, X, Y = make_problem(2, 5)
    reference.model(X, Y, X, Y, 201, 0.01, print_cost)
    assert len(capsys.readouterr().out.splitlines()) == line_count


@hypothesis_settings
@given(axis_sizes, axis_sizes)
def test_predict_follows_the_sign_of_the_score_and_a_tie_gives_0(n, m):
    w, b, X, _ = make_problem(n, m)
    assert reference.predict(w, b, X).tolist() == [[int(w[:, 0] @ x + b > 0) for x in X.T]]
    assert reference.predict(0 * w, 0.0, X).tolist() == [[0] * m]


def test_learning_rates_train_independent_models():
    _, _, X, Y = make_problem(3, 6)
    results = reference.compare_learning_rates(X, Y, X, Y, [0.1, 0.01], 20)
    assert_equal(results, {rate: reference.model(X, Y, X, Y, 20, rate) for rate in (0.1, 0.01)})


def test_functions_do_not_mutate_arguments():
    w, b, X, Y = make_problem(3, 5)
    calls = {
        reference.flatten: [np.arange(24).reshape(2, 2, 2, 3)],
        reference.standardize: [X],
        reference.sigmoid: [X],
        reference.propagate: [w, b, X, Y],
        reference.optimize: [w, b, X, Y, 3, 0.1],
        reference.predict: [w, b, X],
        reference.model: [X, Y, X, Y, 3],
        reference.compare_learning_rates: [X, Y, X, Y, [0.1, 0.01], 3],
    }
    for function, arguments in calls.items():
        original_arguments = copy.deepcopy(arguments)
        function(*arguments)
        assert_equal(arguments, original_arguments, err_msg=function.__name__)


def train_model(source, rate, steps):
    """Train on `source` at `rate` for `steps`. Return both accuracies and the final cost."""
    train_x, train_y, test_x, test_y, _ = load_dataset(source)
    X, X_test = (reference.standardize(reference.flatten(x)) for x in (train_x, test_x))
    result = reference.model(X, train_y, X_test, test_y, steps, rate)
    return (
        100 - 100 * np.mean(np.abs(result["Y_prediction_train"] - train_y)),
        100 - 100 * np.mean(np.abs(result["Y_prediction_test"] - test_y)),
        reference.propagate(result["w"], result["b"], X, train_y)[1],
    )


@pytest.mark.parametrize(
    ("rate", "accuracies", "cost"),
    [(0.01, (96.17, 82.4), 0.173), (0.001, (86.12, 79.0), 0.364), (0.0001, (77.03, 72.0), 0.569)],
)
def test_results_on_coats(rate, accuracies, cost):
    result = train_model("coats", rate, 1500)
    assert result[:2] == pytest.approx(accuracies, abs=0.005)
    assert result[2] == pytest.approx(cost, abs=0.0005)


@pytest.mark.skipif(not os.environ.get("LOGREG_TEST_CATS"), reason="LOGREG_TEST_CATS is not set")
@pytest.mark.parametrize(
    ("rate", "steps", "accuracies", "cost"),
    [
        (0.01, 1500, (99.52153110047847, 68.0), 0.087),
        (0.005, 2000, (99.04306220095694, 70.0), 0.136),
    ],
)
def test_published_results_on_cats(rate, steps, accuracies, cost):
    result = train_model(os.environ["LOGREG_TEST_CATS"], rate, steps)
    assert result[:2] == accuracies
    assert result[2] == pytest.approx(cost, abs=0.0005)


# The optional lessons.


@pytest.fixture(params=[(1, 6), (3, 11), (7, 7), (12, 40)], ids=str)
def problem(request):
    (n, m), rng = request.param, np.random.default_rng(request.param)
    Y = rng.permutation(np.arange(m) % 2).reshape(1, m)
    return rng.normal(size=(n, 1)) / 2, rng.normal(), rng.normal(size=(n, m)), Y


def assert_close(actual, expected, tolerance=1e-9):
    assert np.shape(actual) == np.shape(expected)
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def estimate_gradient(compute_cost, origin):
    def compute_costs(points):
        return np.apply_along_axis(
            lambda point: compute_cost(point.reshape(np.shape(origin))), 0, points
        )

    return differentiate.jacobian(compute_costs, np.ravel(origin), initial_step=0.01).df.reshape(
        np.shape(origin)
    )


def compute_log_loss(w, b, X, Y):
    return metrics.log_loss(Y[0], special.expit(w.T @ X + b)[0])


@fail_on_runtime_warning
def test_warm_up_functions_match_oracles(problem):
    w, b, X, Y = problem
    assert_close(reference.center(X), preprocessing.scale(X.T, with_std=False).T)
    assert_close(reference.linear_scores(w, b, X), np.einsum("jo,ji->oi", w, X) + b)
    predictions = (X[:1] > 0).astype(int)
    assert_close(
        reference.share_correct(predictions, Y), metrics.accuracy_score(Y[0], predictions[0])
    )


@pytest.mark.parametrize("scale", [1, 50, 1e4, 1e300])
@fail_on_runtime_warning
def test_stable_cost_matches_log_expit(problem, scale):
    _, _, X, Y = problem
    Z = X[:1] * scale
    assert_close(reference.stable_cost(Z, Y), -special.log_expit((2 * Y - 1) * Z).mean())


@pytest.mark.parametrize("h", [1e-4, 0.7])
@fail_on_runtime_warning
def test_numerical_gradient_matches_numpy_gradient(problem, h):
    w, b, X, Y = problem
    costs = [
        [compute_log_loss(w + sign * h * direction[:, None], b, X, Y) for sign in (-1, 0, 1)]
        for direction in np.eye(len(w))
    ]
    assert_close(reference.numerical_gradient(w, b, X, Y, h), np.gradient(costs, h, axis=1)[:, 1:2])


@fail_on_runtime_warning
def test_train_loop_matches_descend_and_sklearn(problem):
    _, _, X, Y = problem
    (w, b, costs), descent = reference.train_loop(X, Y, 30, 0.4), descend(X, Y, 0.4, 30)
    assert_close(w, descent.w)
    assert_close(b, descent.b)
    assert_close(costs, descent.costs)

    # On one example at a time, scikit-learn's stochastic descent takes the same steps.
    oracle = SGDClassifier("log_loss", penalty=None, learning_rate="constant", eta0=0.4)
    for _ in range(5):
        oracle.partial_fit(X[:, :1].T, Y[0, :1], classes=[0, 1])
    w, b, _ = reference.train_loop(X[:, :1], Y[:, :1], 5, 0.4)
    assert_close(w.T, oracle.coef_)
    assert_close(b, oracle.intercept_[0])


@pytest.mark.parametrize("threshold", [-9, 0, 9])
@fail_on_runtime_warning
def test_precision_recall_matches_sklearn(problem, threshold):
    _, _, X, Y = problem
    predictions = (X[:1] > threshold).astype(int)
    for labels in [Y, 0 * Y]:
        expected = metrics.precision_recall_fscore_support(
            labels[0], predictions[0], average="binary", zero_division=0
        )
        assert_close(reference.precision_recall(predictions, labels), expected[:2])


@pytest.mark.parametrize("digits", [0, 1, 12])
@fail_on_runtime_warning
def test_roc_auc_matches_sklearn(problem, digits):
    _, _, X, Y = problem
    A = special.expit(X[:1]).round(digits)
    assert_close(reference.roc_auc(A, Y), metrics.roc_auc_score(Y[0], A[0]))


@pytest.mark.parametrize("k", [2, 3])
@fail_on_runtime_warning
def test_cross_validation_matches_predefined_split(problem, k):
    _, _, X, Y = problem
    folds = np.array([list(Y[0, :i]).count(label) % k for i, label in enumerate(Y[0])])
    assert_close(reference.stratified_folds(Y, k), folds)
    accuracies = []
    for train_indexes, test_indexes in model_selection.PredefinedSplit(folds).split():
        descent = descend(X[:, train_indexes], Y[:, train_indexes], 0.3, 20)
        accuracies.append(
            metrics.accuracy_score(
                Y[0, test_indexes], descent.w[:, 0] @ X[:, test_indexes] + descent.b > 0
            )
        )
    assert_close(reference.cross_validate(X, Y, k, 20, 0.3), np.mean(accuracies))


@pytest.mark.parametrize("constant", [0, 5, 0.1, 1e6 / 3])
@fail_on_runtime_warning
def test_zscore_matches_standard_scaler(problem, constant):
    _, _, X, Y = problem
    X_train = np.vstack([100 * X + 7, np.full(Y.shape, constant)])
    X_test = X_train[:, :2] * 3 + 1
    scaler = preprocessing.StandardScaler().fit(X_train.T)
    scaled_train, scaled_test = reference.zscore(X_train, X_test)
    assert_close(scaled_train, scaler.transform(X_train.T).T)
    assert_close(scaled_test, scaler.transform(X_test.T).T)
    assert_close(scaled_train[:-1], stats.zscore(X_train[:-1], axis=1))


@fail_on_runtime_warning
def test_propagate_l2_matches_numerical_gradient(problem):
    w, b, X, Y = problem

    def compute_penalized_cost(w, b):
        return -special.log_expit((2 * Y - 1) * (w.T @ X + b)).mean() + 0.15 * np.vdot(w, w)

    grads, cost = reference.propagate_l2(w, b, X, Y, 0.3)
    assert_close(cost, compute_penalized_cost(w, b))
    assert_close(grads["dw"], estimate_gradient(lambda w: compute_penalized_cost(w, b), w), 1e-7)
    assert_close(grads["db"], estimate_gradient(lambda b: compute_penalized_cost(w, b), b), 1e-7)


@pytest.mark.parametrize("scale", [1, 1e3, 1e300])
@fail_on_runtime_warning
def test_softmax_matches_scipy(problem, scale):
    Z = problem[2] * scale
    assert_close(reference.softmax(Z), special.softmax(Z, axis=0))


@fail_on_runtime_warning
def test_propagate_softmax_matches_numerical_gradient(problem):
    X, rng = problem[2], np.random.default_rng(0)
    W, b = rng.normal(size=(len(X), 4)), rng.normal(size=(4, 1))
    y = rng.integers(0, 3, X.shape[1])  # the last class has no example

    def compute_loss(W, b):
        return -special.log_softmax(X.T @ W + b.T, axis=1)[range(len(y)), y].mean()

    grads, cost = reference.propagate_softmax(W, b, X, y[np.newaxis])
    assert_close(cost, metrics.log_loss(y, special.softmax(X.T @ W + b.T, axis=1), labels=range(4)))
    assert_close(grads["dW"], estimate_gradient(lambda W: compute_loss(W, b), W), 1e-7)
    assert_close(grads["db"], estimate_gradient(lambda b: compute_loss(W, b), b), 1e-7)


@pytest.mark.parametrize("size", [1, 3, 50])
@fail_on_runtime_warning
def test_minibatches_match_hsplit(problem, size):
    _, _, X, Y = problem
    order = np.random.default_rng(0).permutation(Y.size)
    expected = [np.hsplit(array.take(order, axis=1), range(size, Y.size, size)) for array in (X, Y)]
    batches = reference.minibatches(X, Y, order, size)
    for (X_batch, Y_batch), X_expected, Y_expected in zip(batches, *expected, strict=True):
        assert_close(X_batch, X_expected)
        assert_close(Y_batch, Y_expected)


@fail_on_runtime_warning
def test_network_update_matches_sklearn(problem):
    _, _, X, Y = problem
    network = MLPClassifier(
        [5], "tanh", solver="sgd", alpha=0, momentum=0, learning_rate_init=1, random_state=0
    )

    def run_training_step():
        network.partial_fit(X.T, Y[0], classes=[0, 1])
        (W1, w2), (b1, b2) = network.coefs_, network.intercepts_
        return {"W1": W1.copy(), "b1": b1[:, None].copy(), "w2": w2.copy(), "b2": b2.item()}

    before = run_training_step()
    assert_close(reference.forward(before, X)[1][0], network.predict_proba(X.T)[:, 1])
    grads, after = reference.backward(before, X, Y), run_training_step()
    for name in before:
        assert_close(grads[f"d{name}"], before[name] - after[name])
