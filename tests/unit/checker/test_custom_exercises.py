"""The checker needs no change for exercises with result types that the course does not have."""

import ast
import re
import tomllib

import numpy as np
import pytest

import helpers
from helpers.api.checks import run_check
from helpers.checker.cases import deserialize_cases, serialize_cases
from helpers.checker.rendering import render_result
from helpers.exercises import EXERCISES, get_cases, use_exercises
from helpers.exercises.private import SolvedExercise, load_built_in_exercises
from helpers.exercises.private.solutions import Solution
from helpers.installation import PACKAGE
from scripts.localization_corpus import define_function

CHECKER_FILES = [*PACKAGE.glob("checker/**/*.py"), *PACKAGE.glob("runtime/*.py")]
LABELS = "{'guesses': rng.integers(0, 2, m), 'truths': rng.integers(0, 2, m)}"
# name: parameters, solution, one input of size m, and exercise.toml
CUSTOM_EXERCISES = {
    "running_totals": ("X", "np.cumsum(X).tolist()", "{'X': rng.random(m)}", ""),
    "name_of": ("count", "f'{count} pictures'", "{'count': m}", ""),
    "confusion": (
        "guesses, truths",
        "np.bincount(2 * truths + guesses, minlength=4).reshape(2, 2)",
        LABELS,
        "",
    ),
    "summary": (
        "X",
        "{'centre': {'mean': X.mean(), 'ends': [X.min(), X.max()]}, 'kind': 'row'}",
        "{'X': rng.random(m)}",
        "returns = 'the result'",
    ),
    "centred": ("X", "X - X.mean()", "{'X': rng.random(m)}", ""),
    "batches": (
        "X, size",
        "[(X[i : i + size], i) for i in range(0, len(X), size)]",
        "{'X': rng.random(m), 'size': 2}",
        "",
    ),
    "layer": (
        "params, X",
        "np.tanh(params['W'] * X), params['c'] + X.sum()",
        "{'params': {'W': rng.random(m), 'c': 0.5}, 'X': rng.random(m)}",
        "returns = ['H', 'total']\nshapes = { W = ['m'], H = ['m'], total = [] }",
    ),
}


@pytest.fixture(scope="module", autouse=True)
def custom_exercises():
    exercises = [
        SolvedExercise(
            name,
            Solution(f"def {name}({parameters}):", f"    return {expression}"),
            tomllib.loads(f"lesson = '99'\n{spec_file}"),
            f"def make_inputs(rng):\n    return [{input_source} for m in [5, 8, 13, 40]]",
            mistakes_source="",
            may_call=(),
            has_instructor_solution=False,  # so that no generated mutant precedes the rules
        )
        for name, (parameters, expression, input_source, spec_file) in CUSTOM_EXERCISES.items()
    ]
    with use_exercises([*load_built_in_exercises().values(), *exercises]):
        yield


def define_answer(name, expression):
    return define_function(
        name, f"def {name}({CUSTOM_EXERCISES[name][0]}):\n    return {expression}"
    )


@pytest.mark.parametrize("name", CUSTOM_EXERCISES)
def test_correct_answer_passes_and_cases_serialize(name):
    helpers.check(define_answer(name, CUSTOM_EXERCISES[name][1]))
    helpers.check(define_answer(name, CUSTOM_EXERCISES[name][1]), hidden=True)
    assert serialize_cases(deserialize_cases(serialize_cases(get_cases(name)))) == serialize_cases(
        get_cases(name)
    )


@pytest.mark.parametrize(
    ("name", "expression", "diagnostic_id", "expected_text"),
    [
        ("running_totals", "np.cumsum(X).tolist()[1:]", "wrong length", "has 4 entries"),
        ("running_totals", "X.sum()", "not a list", "should be a list of 5"),
        ("running_totals", "list(X)", "wrong values", "The result has the right form"),
        ("name_of", "f'{count} picture'", "wrong values", "'5 pictures'"),
        ("name_of", "count", "wrong kind", "is a number, but it should be text"),
        (
            "confusion",
            "np.bincount(2 * guesses + truths, minlength=4).reshape(2, 2)",
            "scrambled",
            "",
        ),
        (
            "confusion",
            "np.bincount(guesses + truths, minlength=4).reshape(2, 2)",
            "wrong values",
            "",
        ),
        ("confusion", "np.bincount(2 * truths + guesses, minlength=4)", "one-dimensional", ""),
        (
            "summary",
            "{'centre': {'mean': X, 'ends': [0, 1]}, 'kind': 'row'}",
            "not a number",
            "result['centre']['mean'] is an array",
        ),
        ("summary", "{'centre': {'mean': 0}, 'kind': 'row'}", "wrong kind", "keys 'mean', 'ends'"),
        ("centred", "X.mean() - X", "wrong sign", ""),
        ("centred", "X - X.mean(axis=1)", "no such axis", ""),
        ("centred", "X.__isub__(X.mean())", "changed in place", "argument X"),
        (
            "batches",
            "[(X[i : i + size], i) for i in range(0, len(X) - 1, size)]",
            "wrong length",
            "",
        ),
        (
            "batches",
            "[(X[:size], i) for i in range(0, len(X), size)]",
            "size off by one",
            "result[2][0]",
        ),
        ("layer", "params['c'] + X.sum(), np.tanh(params['W'] * X)", "results swapped", ""),
        (
            "layer",
            "np.tanh(params['W'] * X), params.pop('c') + X.sum()",
            "changed in place",
            "params",
        ),
    ],
)
def test_wrong_answer_gets_matching_diagnostic(name, expression, diagnostic_id, expected_text):
    check_result = run_check(define_answer(name, expression), EXERCISES[name])
    assert check_result.diagnostic_id == diagnostic_id, str(check_result)
    assert expected_text in str(check_result)
    assert name in render_result(check_result)


@pytest.mark.parametrize("name", CUSTOM_EXERCISES)
@pytest.mark.parametrize("result", ["None", "'text'", "[[]]", "{1: {}}", "np.ones((2, 2, 2))", "1"])
def test_result_of_wrong_type_fails_without_error(name, result):
    assert not run_check(define_answer(name, result), EXERCISES[name]).passed


def test_nan_result_reads_sizes_from_dict_argument():
    H, total = EXERCISES["layer"].create_nan_result({"W": np.ones(7)}, np.ones(7))
    assert H.shape == (7,) and np.isnan(H).all() and np.isnan(total)


def test_checker_source_names_no_exercise():
    built_in = [spec for name, spec in EXERCISES.items() if name not in CUSTOM_EXERCISES]
    names = {n for spec in built_in for n in [spec.name, *spec.parameters, *spec.value_names]}
    names -= {"the result", "the keys", "size", "order"}
    assert CHECKER_FILES
    for path in CHECKER_FILES:
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
        words = {word for text in texts for word in re.findall(r"\w+_\w+|sigmoid|flatten", text)}
        assert not names & (texts | words), path


def test_diagnostic_templates_are_not_concatenated():
    for path in [*CHECKER_FILES, *(PACKAGE / "exercises").rglob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Diagnostic":
                concatenated = [a for a in node.args if isinstance(a, ast.JoinedStr | ast.BinOp)]
                assert not concatenated or path.name == "diagnostic.py", f"{path}:{node.lineno}"
