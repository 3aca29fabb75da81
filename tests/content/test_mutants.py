"""Mutation tests: a mutated solution may pass its check only if it matches the reference."""

import ast
import copy

import numpy as np
import pytest

from helpers import reference
from helpers.exercises import EXERCISES
from helpers.exercises.private import get_solution_source
from helpers.installation import CORE_LESSONS
from helpers.runtime.output import silence_output
from scripts.localization_corpus import define_function
from tests.support.localization import passes_check

CORE_EXERCISES = [name for name, spec in EXERCISES.items() if int(spec.lesson[:2]) in CORE_LESSONS]
OPTIONAL_EXERCISES = [name for name in EXERCISES if name not in CORE_EXERCISES]
OPERATORS = [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult]
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
FUNCTIONS = ["exp", "log", "log2", "log1p", "sum", "mean", "max", "zeros", "ones", "abs"]


def iter_replacements(node, names, strings):
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS)
            yield from (left, right, ast.BinOp(right, op, left))
        case ast.Compare(left, _, right):
            yield from (ast.Compare(left, [other()], right) for other in COMPARISONS)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(int() | float() as x):
            yield from map(ast.Constant, [x + 1, x - 1, x * 2, -x, 0, x + 0.01, x - 0.01])
        case ast.Constant(str()):
            yield from map(ast.Constant, strings)
        case ast.Name(name, ast.Load()) if name in names:
            yield from (ast.Name(other, ast.Load()) for other in names)
            yield ast.UnaryOp(ast.USub(), node)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, attribute) if attribute in FUNCTIONS:
            yield from (ast.Attribute(value, other, ast.Load()) for other in FUNCTIONS)
        case ast.Call(function, arguments):
            yield from arguments[:1]
            yield ast.Call(function, arguments[:-1], [])
        case ast.stmt():
            yield ast.Pass()


def generate_mutants(exercise):
    tree = ast.parse(get_solution_source(exercise))
    function = tree.body[0]
    del function.body[0]
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    names = {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    names = sorted(names | {*EXERCISES[exercise].parameters})
    strings = {
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    sources = set()
    for node in nodes:
        for replacement in iter_replacements(node, names, sorted(strings)):
            sources.add(ast.unparse(copy.deepcopy(tree, {id(node): replacement})))
    return sorted(sources - {ast.unparse(tree)})


def iter_core_inputs(exercise):
    """Yield arguments for the core `exercise` that are independent of the checker's inputs."""
    rng = np.random.default_rng(7)
    for n, m, iteration_count in [(1, 1, 1), (3, 9, 2), (8, 2, 99), (5, 5, 101), (4, 300, 305)]:
        for print_cost in [False, True]:
            X, Y = rng.normal(size=(n, m)), rng.integers(0, 2, (1, m))
            w, b = rng.normal(size=(n, 1)), rng.normal()
            datasets = [X, Y, rng.normal(size=(n, 6)), rng.integers(0, 2, (1, 6))]
            yield {
                "flatten": [rng.integers(0, 256, (m, n, n + 1, 3), dtype=np.uint8)],
                "standardize": [rng.integers(0, 256, (n, m), dtype=np.uint8)],
                "sigmoid": [X * 4],
                "initialize_with_zeros": [n],
                "propagate": [w, b, X, Y],
                "optimize": [w, b, X, Y, iteration_count, 0.1, print_cost],
                "predict": [w * print_cost, b * print_cost, X],
                "model": [*datasets, iteration_count, 0.1, print_cost],
                "compare_learning_rates": [*datasets, [0.2, 0.01], iteration_count],
            }[exercise]


def iter_optional_inputs(exercise):
    """Yield arguments for the optional `exercise` that are independent of the checker's inputs."""
    rng = np.random.default_rng(7)
    for n, m, k in [(1, 4, 2), (3, 9, 3), (8, 6, 2), (5, 5, 2), (4, 120, 7)]:
        for scale in [1, 2000]:
            X, Y = rng.normal(size=(n, m)), rng.permutation(np.arange(m) % 2).reshape(1, m)
            w, b = rng.normal(size=(n, 1)), rng.normal()
            W, biases = rng.normal(size=(n, k)), rng.normal(size=(k, 1))
            params = {"W1": W, "b1": biases, "w2": rng.normal(size=(k, 1)), "b2": b}
            predictions = rng.integers(0, 2, (1, m)) * (scale == 1)
            features = np.vstack([X * scale, np.full((1, m), 3.0)])
            design = np.vstack([np.ones(m), X])[: min(n, m - 2)]
            yield {
                "center": [X * scale],
                "linear_scores": [w, b, X],
                "share_correct": [predictions, Y],
                "stable_cost": [X[:1] * scale, Y],
                "numerical_gradient": [w, b, X, Y, 1 / k],
                "train_loop": [X, Y, m, 0.3],
                "precision_recall": [predictions, Y * (k != 3)],
                "roc_auc": [rng.random((1, m)).round(1), Y],
                "stratified_folds": [Y, k],
                "cross_validate": [X + Y / 2, Y, k, 9, 0.4],
                "zscore": [features, features[:, :3] + 1],
                "propagate_l2": [w, b, X, Y, 0.7],
                "softmax": [X * scale],
                "propagate_softmax": [W, biases, X, rng.integers(0, k, (1, m))],
                "minibatches": [X, Y, rng.permutation(m), k],
                "forward": [params, X],
                "backward": [params, X, Y],
                "encode_one_hot": [rng.choice(list("abcd"), m).tolist(), list("cebfagh")[:k]],
                "compute_newton_step": [w[: len(design)] / n, design, Y],
                "compute_standard_errors": [w[: len(design)] / n, design],
            }[exercise]


def are_equal(actual, expected):
    if isinstance(expected, dict):
        return all(are_equal(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list | tuple):
        return all(are_equal(*pair) for pair in zip(actual, expected, strict=True))
    return np.shape(actual) == np.shape(expected) and np.allclose(
        actual, expected, rtol=1e-9, atol=1e-12
    )


def is_equivalent_to_reference(exercise, function):
    solution = getattr(reference, exercise)
    iter_inputs = iter_optional_inputs if exercise in OPTIONAL_EXERCISES else iter_core_inputs
    with silence_output():
        return all(
            are_equal(function(*arguments), solution(*arguments))
            for arguments in iter_inputs(exercise)
        )


@pytest.mark.parametrize("exercise", EXERCISES)
def test_surviving_mutants_are_equivalent_to_reference(exercise):
    with silence_output():
        functions = {
            source: define_function(exercise, source) for source in generate_mutants(exercise)
        }
    survivors = [source for source in functions if passes_check(exercise, functions[source])]
    assert len(survivors) < len(functions) / 2
    for source in survivors:
        assert is_equivalent_to_reference(exercise, functions[source]), source
