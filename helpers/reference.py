"""The reference solutions. With n features and m examples: X (n, m), Y (1, m) and w (n, 1)."""

# mypy: disable-error-code="no-any-return"
# NumPy types much of its arithmetic as Any, and students read these lines without casts.

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Results = dict[str, Any]


# Lessons 1 to 8: one neuron.


def flatten(images: Array) -> Array:
    """Turn pictures of shape (m, height, width, 3) into an (n, m) matrix, one column each."""
    m = images.shape[0]
    return images.reshape(m, -1).T


def standardize(X: Array) -> Array:
    """Rescale pixel values from 0..255 to 0..1, as a new array."""
    return X / 255


def sigmoid(z: Any) -> Any:
    """Return σ(z) for a number, or for every entry of an array."""
    return 1 / (1 + np.exp(-z))


def initialize_with_zeros(dim: int) -> tuple[Array, float]:
    """Return w, a (dim, 1) column of floating-point zeros, and b, the number zero."""
    w = np.zeros((dim, 1))
    b = 0.0
    return w, b


def propagate(w: Array, b: float, X: Array, Y: Array) -> tuple[Results, float]:
    """Return the gradient {"dw": shape (n, 1), "db": a number} and the cost, a number."""
    m = X.shape[1]
    A = sigmoid(w.T @ X + b)
    cost = -np.sum(Y * np.log(A) + (1 - Y) * np.log(1 - A)) / m
    dw = X @ (A - Y).T / m
    db = np.sum(A - Y) / m
    return {"dw": dw, "db": db}, cost


def optimize(
    w: Array,
    b: float,
    X: Array,
    Y: Array,
    num_iterations: int,
    learning_rate: float,
    print_cost: bool = False,
) -> tuple[Results, Results, list[float]]:
    """Descend from w and b. Return {"w", "b"}, the last grads, and the costs at steps 0, 100, …"""
    costs = []
    for step in range(num_iterations):
        grads, cost = propagate(w, b, X, Y)
        w = w - learning_rate * grads["dw"]
        b = b - learning_rate * grads["db"]
        if step % 100 == 0:
            costs.append(cost)
            if print_cost:
                print(f"cost at step {step}: {cost:.4f}")
    return {"w": w, "b": b}, grads, costs


def predict(w: Array, b: float, X: Array) -> Array:
    """Return a (1, m) row: 1 where a picture's probability is above 0.5, otherwise 0."""
    A = sigmoid(w.T @ X + b)
    return np.where(A > 0.5, 1, 0)


def model(
    X_train: Array,
    Y_train: Array,
    X_test: Array,
    Y_test: Array,
    num_iterations: int = 2000,
    learning_rate: float = 0.005,
    print_cost: bool = False,
) -> Results:
    """Train from zeros on the training set, then predict both sets.

    Return a dict with the keys "costs", "Y_prediction_test", "Y_prediction_train",
    "w", "b", "learning_rate" and "num_iterations".
    """
    w, b = initialize_with_zeros(X_train.shape[0])
    params, _, costs = optimize(w, b, X_train, Y_train, num_iterations, learning_rate, print_cost)
    w, b = params["w"], params["b"]
    return {
        "costs": costs,
        "Y_prediction_test": predict(w, b, X_test),
        "Y_prediction_train": predict(w, b, X_train),
        "w": w,
        "b": b,
        "learning_rate": learning_rate,
        "num_iterations": num_iterations,
    }


def compare_learning_rates(
    X_train: Array,
    Y_train: Array,
    X_test: Array,
    Y_test: Array,
    learning_rates: list[float],
    num_iterations: int = 1500,
) -> dict[float, Results]:
    """Return a dict from each learning rate to the result of model at that rate."""
    results = {}
    for rate in learning_rates:
        results[rate] = model(X_train, Y_train, X_test, Y_test, num_iterations, rate)
    return results


# Lesson 0: the warm-up.


def center(X: Array) -> Array:
    """Return a new (n, m) array: X, less the mean of each of its rows."""
    means = X.mean(axis=1, keepdims=True)
    return X - means


def linear_scores(w: Array, b: float, X: Array) -> Array:
    """Return a (1, m) row: each column of X, weighted by w and added up, plus b."""
    return w.T @ X + b


def share_correct(predictions: Array, Y: Array) -> float:
    """Return the share of the predictions that equal their labels, from 0 to 1."""
    return float(np.mean(predictions == Y))


# Lesson 9: debugging.


def stable_cost(Z: Array, Y: Array) -> float:
    """Return the cost of the scores Z, as a number that is finite for any score."""
    losses = np.logaddexp(0, Z) - Y * Z
    return float(np.mean(losses))


def numerical_gradient(w: Array, b: float, X: Array, Y: Array, h: float) -> Array:
    """Return an (n, 1) column: the slope of propagate's cost, measured h each way from w."""
    slopes = np.zeros(w.shape)
    for j in range(len(w)):
        nudge = np.zeros(w.shape)
        nudge[j] = h
        _, above = propagate(w + nudge, b, X, Y)
        _, below = propagate(w - nudge, b, X, Y)
        slopes[j] = (above - below) / (2 * h)
    return slopes


def train_loop(
    X: Array, Y: Array, num_iterations: int, learning_rate: float
) -> tuple[Array, float, list[float]]:
    """Descend from zeros. Return w, b, and a list of the cost before every step."""
    w, b = initialize_with_zeros(len(X))
    costs = []
    for _ in range(num_iterations):
        Z = w.T @ X + b
        A = sigmoid(Z)
        costs.append(stable_cost(Z, Y))
        errors = A - Y
        dw = X @ errors.T / Y.size
        db = np.mean(errors)
        w = w - learning_rate * dw
        b = b - learning_rate * db
    return w, b, costs


# Lesson 10: evaluation.


def precision_recall(predictions: Array, Y: Array) -> tuple[float, float]:
    """Return the precision and the recall. Each is 0 where there is nothing to divide by."""
    hits = np.sum((predictions == 1) & (Y == 1))
    alarms = np.sum(predictions == 1)
    positives = np.sum(Y == 1)
    precision = hits / alarms if alarms > 0 else 0.0
    recall = hits / positives if positives > 0 else 0.0
    return precision, recall


def roc_auc(probabilities: Array, Y: Array) -> float:
    """Return the share of (positive, negative) pairs in the right order. A tie counts half."""
    positives = probabilities[Y == 1].reshape(-1, 1)
    negatives = probabilities[Y == 0].reshape(1, -1)
    wins = np.mean(positives > negatives)
    ties = np.mean(positives == negatives)
    return float(wins + ties / 2)


def stratified_folds(Y: Array, k: int) -> Array:
    """Return each picture's fold, in shape (m,). A class's j-th picture goes to fold j % k."""
    folds = np.zeros(Y.size, dtype=int)
    for label in [0, 1]:
        places = np.flatnonzero(Y[0] == label)
        folds[places] = np.arange(len(places)) % k
    return folds


def cross_validate(X: Array, Y: Array, k: int, num_iterations: int, learning_rate: float) -> float:
    """Hold out each of k stratified folds in turn. Return the mean of the k shares correct."""
    folds = stratified_folds(Y, k)
    shares = []
    for fold in range(k):
        held_out = folds == fold
        X_fit, Y_fit = X[:, ~held_out], Y[:, ~held_out]
        X_valid, Y_valid = X[:, held_out], Y[:, held_out]
        result = model(X_fit, Y_fit, X_valid, Y_valid, num_iterations, learning_rate)
        shares.append(np.mean(result["Y_prediction_test"] == Y_valid))
    return float(np.mean(shares))


# Lesson 11: regularisation.


def zscore(X_train: Array, X_test: Array) -> tuple[Array, Array]:
    """Return both sets, less each training row's mean and divided by its standard deviation."""
    means = X_train.mean(axis=1, keepdims=True)
    spreads = X_train.std(axis=1, keepdims=True)
    # Rounding can leave a constant row with a tiny spread, so look at its range instead.
    is_constant = np.ptp(X_train, axis=1, keepdims=True) == 0
    spreads = np.where(is_constant, 1, spreads)
    return (X_train - means) / spreads, (X_test - means) / spreads


def propagate_l2(w: Array, b: float, X: Array, Y: Array, strength: float) -> tuple[Results, float]:
    """As propagate, with the penalty strength / 2 · Σw² in the cost and in its gradient."""
    grads, cost = propagate(w, b, X, Y)
    penalty = strength / 2 * np.sum(w**2)
    dw = grads["dw"] + strength * w
    return {"dw": dw, "db": grads["db"]}, cost + penalty


# Lesson 12: k classes. W is (n, k), b is (k, 1), and Y holds class numbers.


def softmax(Z: Array) -> Array:
    """Turn each column of (k, m) scores into probabilities, which are finite for any score."""
    powers = np.exp(Z - Z.max(axis=0))
    return powers / powers.sum(axis=0)


def propagate_softmax(W: Array, b: Array, X: Array, Y: Array) -> tuple[Results, float]:
    """Return the gradient {"dW": shape (n, k), "db": shape (k, 1)} and the cost, a number."""
    k, m = W.shape[1], X.shape[1]
    A = softmax(W.T @ X + b)
    T = np.arange(k).reshape(k, 1) == Y
    cost = -np.sum(np.log(A[T])) / m
    dW = X @ (A - T).T / m
    db = np.sum(A - T, axis=1, keepdims=True) / m
    return {"dW": dW, "db": db}, cost


def minibatches(X: Array, Y: Array, order: Array, size: int) -> list[tuple[Array, Array]]:
    """Return a list of (X, Y) pairs, `size` columns each, taken in `order`. The rest come last."""
    batches = []
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        batches.append((X[:, chosen], Y[:, chosen]))
    return batches


# Lesson 13: h hidden neurons. params has W1 (n, h), b1 (h, 1), w2 (h, 1) and the number b2.


def forward(params: Results, X: Array) -> tuple[Array, Array]:
    """Return the hidden layer's values H, of shape (h, m), and the probabilities A, (1, m)."""
    H = np.tanh(params["W1"].T @ X + params["b1"])
    A = sigmoid(params["w2"].T @ H + params["b2"])
    return H, A


def backward(params: Results, X: Array, Y: Array) -> Results:
    """Return the cost's gradient {"dW1", "db1", "dw2", "db2"}, each in its parameter's shape."""
    m = X.shape[1]
    H, A = forward(params, X)
    errors = A - Y
    hidden_errors = (params["w2"] @ errors) * (1 - H**2)
    return {
        "dW1": X @ hidden_errors.T / m,
        "db1": np.sum(hidden_errors, axis=1, keepdims=True) / m,
        "dw2": H @ errors.T / m,
        "db2": np.sum(errors) / m,
    }


# Lesson 14: inference. The first row of X is all ones, so w[0] is the intercept and there is no b.


def encode_one_hot(values: list[str], categories: list[str]) -> Array:
    """Return a (k, m) array of 0s and 1s, whose row j marks the values equal to categories[j]."""
    indicators = np.zeros((len(categories), len(values)), dtype=int)
    for j, category in enumerate(categories):
        indicators[j] = np.array(values) == category
    return indicators


def compute_newton_step(w: Array, X: Array, Y: Array) -> Array:
    """Return the step, of shape (n, 1), that Newton's method subtracts from w."""
    m = X.shape[1]
    A = sigmoid(w.T @ X)
    gradient = X @ (A - Y).T / m
    variances = A * (1 - A)
    hessian = (X * variances) @ X.T / m
    return np.linalg.solve(hessian, gradient)


def compute_standard_errors(w: Array, X: Array) -> Array:
    """Return the standard error of each coefficient in the estimate w, with shape (n, 1)."""
    A = sigmoid(w.T @ X)
    variances = A * (1 - A)
    information = (X * variances) @ X.T
    covariance = np.linalg.inv(information)
    return np.sqrt(np.diag(covariance)).reshape(-1, 1)
