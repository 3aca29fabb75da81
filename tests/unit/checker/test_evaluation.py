import random
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import helpers
from helpers import reference
from helpers.api.checks import run_check
from helpers.checker.rendering import render_result, render_text
from helpers.errors import CourseError
from helpers.exercises import EXERCISES, get_cases
from helpers.exercises.private import get_solution_source
from helpers.runtime import timeouts
from scripts.localization_corpus import define_function
from tests.support.localization import evaluate_answer
from tests.support.solutions import split_solution
from tests.support.strategies import VALUES
from tests.support.students import CORRECT_SIGMOID, MIRRORED_SIGMOID, NO_AVERAGE


def check_source(exercise, source, **options):
    return evaluate_answer(exercise, define_function(exercise, source), **options)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_stub_is_reported_as_not_attempted(exercise):
    stub = split_solution(exercise)[0] + "\n    raise NotImplementedError()"
    with pytest.raises(AssertionError, match=f"^{exercise} is not attempted yet"):
        helpers.check(define_function(exercise, stub))


def test_parts_are_reported_separately(capsys):
    propagate = define_function("propagate", NO_AVERAGE)
    helpers.check(propagate, part="cost")
    assert "propagate (cost) passes." in capsys.readouterr().out
    with pytest.raises(AssertionError) as failure:
        helpers.check(propagate)
    headline, message, correct_line, location_line, *details = str(failure.value).splitlines()
    assert headline.endswith("cost passes, dw fails, db passes.")
    assert message.startswith("dw is 3 times too large, and there are 3 pictures")
    assert [line.split(":")[0].strip() for line in details] == [
        "line 6",
        "input",
        "expected",
        "yours",
    ]
    assert "`A`, on line 4, is right." in correct_line and location_line.startswith(
        "Look at line 6"
    )


def test_lambda_requires_exercise_name(capsys):
    assert helpers.check(lambda X: X / 255, "standardize") is None
    assert capsys.readouterr().out == "standardize passes.\n"
    with pytest.raises(CourseError, match="no exercise '<lambda>'. Choose from: .*flatten"):
        helpers.check(lambda X: X / 255)
    with pytest.raises(CourseError, match="Did you mean 'standardize'"):
        helpers.hint("standardise")
    with pytest.raises(CourseError, match="the function itself"):
        helpers.check("sigmoid")


def test_check_preserves_variables_random_state_and_stderr(capfd):
    sigmoid = define_function(
        "sigmoid",
        "import random, sys\ncalls = 0\ndef sigmoid(z):\n    global calls, extra\n"
        "    calls, extra = calls + 1, np.random.rand() + random.random()\n"
        "    print('debug', file=sys.stderr)\n    return 1 / (1 + np.exp(-z))",
    )
    np.random.seed(1)
    state = random.getstate()
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        helpers.check(sigmoid)
    assert np.random.rand() == np.random.RandomState(1).rand()
    assert random.getstate() == state
    assert sigmoid.__globals__["calls"] == 0 and "extra" not in sigmoid.__globals__
    assert capfd.readouterr().err == ""


def test_infinite_loop_times_out_with_diagnostic(monkeypatch):
    monkeypatch.setattr(timeouts, "CHECK_TIMEOUT", 0.2)
    sigmoid = define_function("sigmoid", "def sigmoid(z):\n    while True:\n        z = z * 1")
    result = run_check(sigmoid, EXERCISES["sigmoid"])
    assert (2, "while True:") in result.marked_lines
    assert result.diagnostic_id == "endless loop"


def test_huge_result_is_described_without_copying():
    source = "def initialize_with_zeros(dim):\n    return np.broadcast_to(0.0, (10**6, 10**6)), 0.0"
    result = run_check(
        define_function("initialize_with_zeros", source), EXERCISES["initialize_with_zeros"]
    )
    assert "w is an array of shape (1000000, 1000000)" in result.message
    assert result.parts == {"w": False, "b": True}


def test_wrong_answer_is_called_on_every_case():
    counted = MIRRORED_SIGMOID.replace("\n    return", "\n    calls.append(1)\n    return")
    sigmoid = define_function("sigmoid", f"calls = []\n{counted}")
    assert not run_check(sigmoid, EXERCISES["sigmoid"], hidden=True).passed
    assert len(sigmoid.__globals__["calls"]) == len(get_cases("sigmoid", "any").inputs)


@pytest.mark.parametrize("name", ["propagate", "propagate_l2"])
def test_cost_that_raises_at_saturation_fails_its_part(name):
    propagate_source = get_solution_source("propagate").replace(
        "np.log(1 - A)", "np.vectorize(math.log)(1 - A)"
    )
    with_penalty = get_solution_source("propagate_l2").replace("propagate(", "plain(")
    renamed = propagate_source.replace("propagate(", "plain(")
    source = f"import math\n{renamed}\npropagate = plain\n{with_penalty}"
    result = check_source(name, source)
    assert result.diagnostic_id == "math refuses a value"
    assert [part for part, passed in result.parts.items() if not passed] == ["cost"]
    assert check_source(name, source.replace(")(1 - A)", ")(1 - A + 1e-9)")).passed


def test_function_without_signature_gets_result():
    assert not check_source("sigmoid", "from math import log as sigmoid").passed


def test_uninitialized_array_fails_as_zeros():
    source = "def initialize_with_zeros(dim):\n    return np.empty((dim, 1)), 0.0"
    assert check_source("initialize_with_zeros", source).parts == {"w": False, "b": True}


def test_hidden_inputs_reject_lookup_table():
    cases = get_cases("standardize")
    table = {
        item["X"].tobytes(): expected
        for item, expected in zip(cases.inputs, cases.expected, strict=True)
    }

    def standardize(X):
        return table.get(X.tobytes(), X * 0.0)

    helpers.check(standardize)
    with pytest.raises(AssertionError):
        helpers.check(standardize, hidden=True)


@pytest.mark.parametrize(
    ("exercise", "source", "label"),
    [
        ("sigmoid", MIRRORED_SIGMOID, "Your σ(z) against z"),
        ("flatten", "def flatten(x):\n    return x.reshape(-1, len(x))", "folded back"),
        ("optimize", get_solution_source("optimize").replace(" - learn", " + learn"), "Your cost"),
    ],
)
def test_failure_includes_figure(exercise, source, label):
    assert label in check_source(exercise, source).figure


def test_render_text_wraps_backticks_in_code_tags():
    assert render_text("`a < b`\nthen") == "<code>a &lt; b</code><br>then"


def test_known_mistake_matches_despite_rounding_error():
    source = "def predict(w, b, X):\n    return sigmoid(w.T @ X + b) * (1 + 1e-15)"
    assert check_source("predict", source).diagnostic_id == "returns probabilities"


def test_student_output_is_html_escaped():
    source = "def sigmoid(z):\n    print('<img src=x>')\n    raise ValueError('<script>')"
    markup = render_result(check_source("sigmoid", source))
    assert "&lt;script&gt;" in markup and "&lt;img" in markup
    assert "<script" not in markup and "<img" not in markup


def test_failing_example_raises_diagnostic_and_restores_variables():
    notebook = {"np": np, "helpers": helpers, "z": "mine"}
    cell = "with helpers.example('sigmoid'):\n    z = 2.0\n    assert sigmoid(z) > 0.5"
    with pytest.raises(AssertionError, match="Run the cell that defines it"):
        exec(cell, notebook)
    with pytest.raises(AssertionError, match="mirror image"):
        exec(f"{MIRRORED_SIGMOID}\n{cell}", notebook)
    exec(f"{CORRECT_SIGMOID}\n{cell}", notebook)
    assert notebook["z"] == "mine"


def test_hints_advance_and_solutions_pass(capsys):
    for exercise in EXERCISES:
        helpers.hint(exercise)
        helpers.hint(exercise)
        first, second = capsys.readouterr().out.splitlines()
        assert first.startswith("Hint 1 of") and second.startswith("Hint 2 of")
        helpers.solution(exercise)
        assert check_source(exercise, capsys.readouterr().out).passed


def test_check_imports_neither_nbgrader_nor_matplotlib():
    script = (
        "import sys, helpers; helpers.check(helpers.reference.model); helpers.plots"
        "; helpers.widgets; print({'nbgrader', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def replace_one_value(result, value, path):
    if isinstance(result, dict | tuple) and path:
        keys = list(result) if isinstance(result, dict) else list(range(len(result)))
        key = keys[path[0] % len(keys)]
        copy = dict(result) if isinstance(result, dict) else list(result)
        copy[key] = replace_one_value(result[key], value, path[1:])
        return copy
    return value


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from(list(EXERCISES)), VALUES, st.lists(st.integers(0, 6), max_size=2))
def test_arbitrary_return_value_gets_result(exercise, value, path):
    def function(*arguments):
        return replace_one_value(getattr(reference, exercise)(*arguments), value, path)

    result = evaluate_answer(exercise, function)
    assert not result.passed or (exercise == "initialize_with_zeros" and path)
    assert len(str(result)) < 2000


def test_timeout_message_quotes_no_line():
    source = "def sigmoid(z):\n    while True:\n        z = np.exp(-abs(z))"
    with timeouts.enforce_timeout(0.1):
        result = check_source("sigmoid", source)
    assert result.message == "It never finishes. Does every loop come to an end?"
