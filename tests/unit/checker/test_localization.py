"""A failed check marks the faulty line of the student's code."""

import random
from dataclasses import replace

import numpy as np
import pytest

import helpers
from helpers.api.checks import run_check
from helpers.checker.cases import deserialize_cases, serialize_cases
from helpers.checker.localization.request import apply_localization
from helpers.checker.rendering import render_result
from helpers.exercises import EXERCISES, get_cases
from helpers.exercises.private import get_solution_source
from helpers.runtime import deserialize, serialize
from scripts.localization_corpus import (
    BATCHES,
    check_and_localize,
    define_function,
    iter_faulty_answers,
)
from tests.support.localization import evaluate_answer
from tests.support.students import ANSWERS, MIRRORED_SIGMOID, NO_AVERAGE

FAULTY_ANSWERS = [answer for batch in BATCHES for answer in iter_faulty_answers(batch)]
FORGED_LINE = [10**9, "<b>" * 999 + "\ud800", 7]


def check_source(name, source):
    return check_and_localize(name, define_function(name, source))


def test_hit_rate_is_high_and_miss_rate_is_low():
    hit_count = miss_count = 0
    sample = random.Random(0).sample(FAULTY_ANSWERS, 200)
    for answer in sample:
        result = check_and_localize(
            answer.exercise, define_function(answer.exercise, answer.source)
        )
        marked = {number for number, _ in result.marked_lines}
        assert len(marked) <= 3
        assert not answer.faulty_lines & {number for _, number in result.correct_variables}, str(
            result
        )
        hit_count += bool(marked & answer.faulty_lines)
        miss_count += bool(marked) and not marked & answer.faulty_lines
    assert hit_count >= 0.85 * len(sample) and miss_count < 0.03 * len(sample)


def test_localization_quotes_source_and_keeps_score():
    for answer in random.Random(0).sample(
        [answer for answer in ANSWERS if not answer["right"]], 25
    ):
        function = define_function(answer["exercise"], answer["source"])
        result = check_and_localize(answer["exercise"], function)
        lines = answer["source"].splitlines()
        assert all(text == lines[number - 1].strip() for number, text in result.marked_lines)
        assert result.parts == evaluate_answer(answer["exercise"], function).parts


def test_result_lists_correct_variable_and_marks_line():
    result = check_source("propagate", NO_AVERAGE)
    assert result.marked_lines == [(6, "dw = X @ (A - Y).T")]
    assert "`A`, on line 4, is right." in str(result) and "line 6:   dw = X" in str(result)
    markup = render_result(result)
    assert markup.count("<mark") == 1 and "m = X.shape[1]" in markup
    assert "Return the gradient" not in markup  # the docstring is omitted


def test_serialization_does_not_change_marked_lines():
    def round_trip(data):
        return deserialize(serialize(data))

    for answer in [
        answer for answer in FAULTY_ANSWERS if answer.exercise in ("propagate", "predict")
    ][::40]:
        function = define_function(answer.exercise, answer.source)
        stored_cases = deserialize_cases(serialize_cases(get_cases(answer.exercise)))
        assert check_and_localize(
            answer.exercise, function, stored_cases, round_trip
        ) == check_and_localize(answer.exercise, function)


@pytest.mark.parametrize(
    "reply",
    [None, {}, {"listing": [[1], ["a", 1, True], 3], "correct_variables": []}]
    + [{"listing": [FORGED_LINE] * 999, "correct_variables": [[1, 1]]}],
)
def test_forged_reply_changes_only_listing(reply):
    before = evaluate_answer("sigmoid", define_function("sigmoid", MIRRORED_SIGMOID))
    after = apply_localization(before, reply)
    assert replace(after, listing=[], correct_variables=[]) == before
    assert len(render_result(after).encode()) < 40_000 and "<b><b>" not in render_result(after)


def test_trace_changes_no_globals_and_creates_no_new_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = NO_AVERAGE.replace("X.shape[1]", "X.shape[0]").replace(
        "    return",
        "    seen.append(m)\n    np.save(f'size {m}', dw)\n"
        "    saved = open(f'm is {m}', 'w').close()\n    return",
    )
    function = define_function("propagate", f"seen = []\n{source}")
    evaluate_answer("propagate", function)
    files, call_count = set(tmp_path.iterdir()), len(function.__globals__["seen"])
    assert check_and_localize("propagate", function).marked_lines
    assert set(tmp_path.iterdir()) == files
    assert len(function.__globals__["seen"]) == 2 * call_count  # from the second check alone


def test_answer_with_growing_list_gets_marked_lines():
    source = """def standardize(X):
    junk, i, top = [1], 0, 250
    while i < 3:
        junk = junk + junk
        top = top + len(junk) // 2
        i += 1
    return X / top"""
    assert check_source("standardize", source).marked_lines


def test_function_without_source_is_diagnosed():
    namespace = {"np": np}
    exec(MIRRORED_SIGMOID, namespace)
    for function in (namespace["sigmoid"], np.tanh, lambda z: z):
        result = check_and_localize("sigmoid", function)
        assert result.diagnostic_id and not result.marked_lines


def test_hidden_checks_quote_nothing():
    assert not run_check(
        define_function("sigmoid", MIRRORED_SIGMOID), EXERCISES["sigmoid"], hidden=True
    ).listing


PROPAGATE, OPTIMIZE = get_solution_source("propagate"), get_solution_source("optimize")
COST = "-np.sum(Y * np.log(A) + (1 - Y) * np.log(1 - A)) / m"
MATRIX_COST = "-(Y @ np.log(A).T + (1 - Y) @ np.log(1 - A).T) / m"


@pytest.mark.parametrize(
    ("source", "old", "new", "expected_text"),
    [
        (PROPAGATE, "-np.sum(", "-sum(", "Python's own `sum`"),
        (PROPAGATE, "X.shape[1]", "len(Y)", "has a `len`"),
        (PROPAGATE, "X.shape[1]", "Y.shape[0]", "`shape[0]` of 1"),
        (OPTIMIZE, "range(num_iterations)", "range(2000)", "`num_iterations` has no effect"),
        (PROPAGATE, "w.T @ X", "w^T*X", "A transpose is written `.T`"),
        (OPTIMIZE, 'grads["dw"]', "dw", 'take its value with `grads["dw"]`'),
        (OPTIMIZE, 'grads["dw"]', "grads[dw]", 'take its value with `grads["dw"]`'),
        (PROPAGATE, COST, "compute_loss(A, Y)", "No function has that name"),
        (PROPAGATE, '{"dw": dw', "{dw: dw", "needs quotes"),
        (PROPAGATE, COST, MATRIX_COST, "`.item()`"),
        (f"y = np.array([[1, 1, 1]])\n{PROPAGATE}", "(1 - Y) *", "(1 - y) *", "its own `Y`"),
        (f"y = 1\n{PROPAGATE}", "(Y * np.log", "(y * np.log", "its own `Y`"),
        (OPTIMIZE, 'grads["db"]', 'np.sum(grads["dw"])', "the other one's gradient"),
        (OPTIMIZE, 'grads["db"]', 'np.max(grads["dw"])', "b has the right form"),
        (
            PROPAGATE,
            '{"dw": dw, "db": db}',
            '{k: v[3] for k, v in [("dw", dw)]}',
            "Index 3 is past",
        ),
    ],
)
def test_mistake_is_diagnosed_and_marked(source, old, new, expected_text):
    result = check_source(
        "optimize" if source is OPTIMIZE else "propagate", source.replace(old, new)
    )
    assert expected_text in result.message and ".0 is" not in result.message
    assert any(new in text for _, text in result.marked_lines), str(result)


@pytest.mark.parametrize(
    "formula",
    ["X @ (A - Y).T / m", "X @ (A - Y).T", "w.T @ X + b", "1 - A", "sigmoid(w.T @ X + b)"],
)
def test_unfinished_helper_is_diagnosed_and_marked(formula):
    source = f"def step():\n    return ...\n{PROPAGATE.replace(formula, 'step()')}"
    result = check_source("propagate", source)
    assert result.diagnostic_id == "unfinished" and result.marked_lines == [(2, "return ...")]


def test_float_of_matrix_cost_passes_or_suggests_item():
    result = check_source("propagate", PROPAGATE.replace(COST, f"float({MATRIX_COST})"))
    assert result.passed or "`.item()`" in result.message  # NumPy refuses it from 2.4 on


def test_output_of_failing_case_is_shown():
    source = NO_AVERAGE.replace("    return", "    print('A is', A)\n    print(X, dw)\n    return")
    printed = check_source("propagate", source).details["printed"]
    assert printed.startswith("A is [[") and printed.endswith("]]") and "\\n" not in printed
    assert len(printed.splitlines()) == 4
    details = check_source("sigmoid", "def sigmoid(z):\n    print('line\\n' * 10**5)").details
    assert details["printed"].count("\n") == 60 and "500,001 characters" in details["printed"]


def test_wrong_flatten_order_shows_first_column():
    details = check_source("flatten", "def flatten(x):\n    return x.reshape(-1, len(x))").details
    column = get_cases("flatten").inputs[0]["images"][0].ravel()
    assert f"column 0 = [{column[0]}, {column[1]}, {column[2]}," in details["expected"]
    assert f"column 0 = [{column[0]}, {column[2]}," in details["yours"]


def test_propagate_hints_cover_loss(capsys):
    for _ in EXERCISES["propagate"].hints:
        helpers.hint("propagate")
    output = capsys.readouterr().out
    assert "two terms" in output and "minus sign" in output
