"""Solve a question from its printed text alone, without the code that generated it."""

import ast
import functools
import math
import re
import statistics
import warnings

import numpy as np

from helpers import reference
from helpers.runtime import serialize, to_serializable


def sigmoid(z):
    return (1 + math.tanh(z / 2)) / 2


def compute_scores(w, b, X):
    return [b + sum(weight[0] * x for weight, x in zip(w, c, strict=True)) for c in transpose(X)]


def transpose(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def compute_loss(scores, labels):
    pairs = zip(scores, labels, strict=True)
    return statistics.fmean(-math.log(sigmoid(z if y else -z)) for z, y in pairs)


def differentiate(function, values):
    """Return the slope of `function` in each entry of the matrix `values`, numerically."""
    slopes = np.zeros(np.shape(values))
    for index in np.ndindex(slopes.shape):
        step = np.zeros(slopes.shape)
        step[index] = 1e-6
        slopes[index] = (function(values + step) - function(values - step)) / 2e-6
    return slopes


def propagate(w, b, X, Y, strength=0):
    def cost(w, b):
        penalty = strength * sum(weight[0] ** 2 for weight in w) / 2
        return compute_loss(compute_scores(w, b, X), Y[0]) + penalty

    dw = differentiate(lambda w: cost(w, b), w)
    return {"dw": dw, "db": differentiate(lambda b: cost(w, b), b)}, cost(w, b)


def optimize(w, b, X, Y, num_iterations, learning_rate):
    assert num_iterations == 1
    grads, _ = propagate(w, b, X, Y)
    return {"w": w - learning_rate * grads["dw"], "b": b - learning_rate * grads["db"]}, grads, []


def model(X, Y, X_test, Y_test, num_iterations, learning_rate):
    return optimize(np.zeros((len(X), 1)), 0, X, Y, num_iterations, learning_rate)[0]


def numerical_gradient(w, b, X, Y, h):
    steps = h * np.eye(len(w))[:, :, None]
    costs = [[propagate(w + sign * step, b, X, Y)[1] for sign in (1, -1)] for step in steps]
    return [[(above - below) / 2 / h] for above, below in costs]


def precision_recall(predictions, Y):
    pairs = list(zip(predictions[0], Y[0], strict=True))
    hits = pairs.count((1, 1))
    return hits / (hits + pairs.count((1, 0))), hits / (hits + pairs.count((0, 1)))


def roc_auc(probabilities, Y):
    pairs = list(zip(probabilities[0], Y[0], strict=True))
    return statistics.fmean(
        (np.sign(p - q) + 1) / 2 for p, y in pairs if y for q, other in pairs if not other
    )


def zscore(X_train, X_test):
    return None, [
        [(x - statistics.fmean(train)) / statistics.pstdev(train) for x in test]
        for train, test in zip(X_train.tolist(), X_test, strict=True)
    ]


def softmax(Z):
    return np.array([[1 / sum(math.exp(o - z) for o in c) for z in c] for c in transpose(Z)]).T


def propagate_softmax(W, b, X, Y):
    return {"db": differentiate(lambda b: -math.log(softmax(W.T @ X + b)[Y[0, 0], 0]), b)}, None


def compute_hidden_values(W1, b1, X):
    return [[math.tanh(z) for z in compute_scores(W1[:, [j]], b1[j, 0], X)] for j in range(len(b1))]


def backward(params, X, Y):
    def cost(W1):
        H = compute_hidden_values(W1, params["b1"], X)
        return compute_loss(compute_scores(params["w2"], params["b2"], H), Y[0])

    return {"dW1": differentiate(cost, params["W1"])}


def compute_curvature(w, X):
    """Return the second derivative of the mean loss in the only weight, numerically."""
    costs = [compute_loss(compute_scores(w + h, 0, X), [0] * X.size) for h in (-1e-4, 0, 1e-4)]
    return (costs[0] - 2 * costs[1] + costs[2]) / 1e-8


# Loops and numerical slopes, where the solutions have matrix products and formulas.
ORACLES = {
    "center": lambda X: [[x - sum(row) / len(row) for x in row] for row in X],
    "linear_scores": lambda w, b, X: [compute_scores(w, b, X)],
    "share_correct": lambda predictions, Y: 1 - abs(predictions - Y).sum() / Y.size,
    "flatten": lambda images: np.array(transpose([list(image.flat) for image in images])),
    "standardize": lambda X: np.interp(X, [0, 255], [0, 1]),
    "sigmoid": lambda z: [list(map(sigmoid, z[0]))],
    "propagate": propagate,
    "optimize": optimize,
    "predict": lambda w, b, X: [[int(z > 0) for z in compute_scores(w, b, X)]],
    "model": model,
    "compare_learning_rates": lambda *a: {rate: model(*a[:4], a[5], rate) for rate in a[4]},
    "stable_cost": lambda Z, Y: compute_loss(Z[0], Y[0]),
    "numerical_gradient": numerical_gradient,
    "train_loop": lambda X, Y, *settings: (model(X, Y, X, Y, *settings)["w"], None, None),
    "precision_recall": precision_recall,
    "roc_auc": roc_auc,
    "stratified_folds": lambda Y, k: [list(Y[0, :j]).count(y) % k for j, y in enumerate(Y[0])],
    "zscore": zscore,
    "propagate_l2": propagate,
    "softmax": softmax,
    "propagate_softmax": propagate_softmax,
    "minibatches": lambda X, Y, order, size: {1: ([[X[0, j] for j in order[size : 2 * size]]],)},
    "forward": lambda params, X: (compute_hidden_values(params["W1"], params["b1"], X), None),
    "backward": backward,
    "compute_newton_step": lambda w, X, Y: propagate(w, 0, X, Y)[0]["dw"] / compute_curvature(w, X),
    "compute_standard_errors": lambda w, X: [[(X.size * compute_curvature(w, X)) ** -0.5]],
}


def evaluate(program, expression, functions):
    variables = {"np": np, **functions}
    with warnings.catch_warnings(action="ignore"):
        exec(program, variables)
    return np.array(eval(expression, variables), dtype=float)


def matches(text, value):
    """Return whether the printed numbers `text` are a rounding of `value`."""
    printed = np.array(ast.literal_eval(text))
    if not printed.size:
        return text == str(value.tolist())
    return printed.shape == value.shape and bool(np.all(abs(printed - value) < 0.00501))


def apply_choice(listing, choice):
    lines = [line[4:] for line in listing.splitlines()]
    number, text = re.fullmatch(r"line (\d+): (.*)", choice).groups()
    lines[int(number) - 1] = re.match(" *", lines[int(number) - 1])[0] + text
    return "\n".join(lines)


@functools.cache
def passes_cases(exercise, source):
    """Return whether `source` gives the solution's results on hidden test cases."""
    function, cases = exercise.compile_variant(source), exercise.get_cases("solver")
    try:
        with warnings.catch_warnings(action="ignore"):
            for arguments, expected in zip(cases.inputs, cases.expected, strict=True):
                actual = to_serializable(function(**to_serializable(arguments)))
                assert serialize(actual) == serialize(expected)
    except Exception:
        return False
    return True


def mark_choices(exercise, code, data, prompt, choices, oracles=ORACLES):
    """Return whether each of `choices` answers the printed question about `exercise`."""
    functions = vars(reference) | {exercise.name: exercise.function}
    if match := re.match("What is the shape of `(.+)`", prompt):
        program = re.sub(r"# (.+) has shape (.+)", r"\1 = np.ones(\2, int)", code)
        shape = evaluate(f"params = {{}}\n{program}", match[1], functions).shape
        return [ast.literal_eval(choice) == shape for choice in choices]
    if match := re.match("What is `(.+)`", prompt):
        value = evaluate(code, match[1], oracles)
        return [matches(choice, value) for choice in choices]
    if prompt.startswith("One line is faulty"):
        return [passes_cases(exercise, apply_choice(code, choice)) for choice in choices]
    listing, program = code.split("\n\n")
    if "cost curve" in prompt:
        expression, printed = "costs", f"[{', '.join(re.findall(r'\d+\.\d\d', data)[1::2])}]"
    else:
        expression, printed = re.search("(.+), after the change: (.+)", data).groups()
    return [
        matches(printed, evaluate(f"{apply_choice(listing, c)}\n{program}", expression, functions))
        for c in choices
    ]
