"""The first marked line is the faulty one, also with helpers, loops and several bugs."""

import re
import time
from dataclasses import replace

import pytest

from helpers.checker import CheckResult, render_result
from helpers.checker.localization import record_passing_function
from helpers.exercises import get_cases
from helpers.installation import PACKAGE
from scripts.localization_corpus import check_and_localize, define_function, load_styles

LESSON_HELPERS, *_ = (style["source"] for style in load_styles("helpers_1"))
CROSS_VALIDATE = next(
    style["source"] for style in load_styles("helpers_1") if style["exercise"] == "cross_validate"
)
LESSON_9 = (PACKAGE.parent / "lessons" / "09_debugging.md").read_text("utf-8")
BROKEN_LOOP = "def train_loop(X, Y, num_iterations, learning_rate):\n" + re.search(
    r'answer="train_loop"\n(.*?)```', LESSON_9, re.DOTALL
).group(1)
# Each bug, its fix, the value that its message is about, and the lines that cannot affect that.
LOOP_STAGES = [
    ("stable_cost(A, Y)", "stable_cost(Z, Y)", "costs", ("errors", "dw", "db", "w =", "b =")),
    ("errors = Y - A", "errors = A - Y", "costs", ()),
    ("dw = X @ errors.T", "dw = X @ errors.T / Y.size", "w", ("costs", "db", "b =")),
    ("b = -learning_rate", "b = b - learning_rate", "b", ("costs",)),
]


def check_source(name, source):
    return check_and_localize(name, define_function(name, source))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("loss_of(A, Y)", "loss_of(Y, A)"),
        ("dw = slopes_of(X, errors)", "dw = slopes_of(X, A)"),
        ("dw = slopes_of(X, errors)", "dw = slopes_of(errors, X)"),
        ("A = probabilities_of(w, b, X)", "A = probabilities_of(X, b, w)"),
        ("A = probabilities_of", "A = scores_of"),
        ("np.mean(loss_of", "np.sum(loss_of"),
        ("X.shape[1]", "X.shape[0]"),  # here the helper is at fault
    ],
)
def test_call_and_helper_are_told_apart(old, new):
    result = check_source("propagate", LESSON_HELPERS.replace(old, new))
    assert new in result.marked_lines[0][1], str(result)


def test_helper_that_passed_its_check_is_not_listed():
    function = define_function(
        "propagate", LESSON_HELPERS.replace("np.mean(loss_of", "-np.mean(loss_of")
    )
    assert "loss_of" in {row[3] for row in check_and_localize("propagate", function).listing}
    record_passing_function(function.__globals__["loss_of"])
    result = check_and_localize("propagate", function)
    assert "-np.mean" in result.marked_lines[0][1]
    assert "loss_of" not in {row[3] for row in result.listing}


@pytest.mark.parametrize("arguments", ["X, k", "k, Y", "Y[0], k", "Y, k + 1"])
def test_correct_earlier_exercise_is_not_listed(arguments):
    source = CROSS_VALIDATE.replace("= stratified_folds(Y, k)", f"= stratified_folds({arguments})")
    result = check_source("cross_validate", source)
    assert any(arguments in text for _, text in result.marked_lines), str(result)
    assert not any("flatnonzero" in row[1] for row in result.listing)


def test_wrong_earlier_exercise_is_marked():
    result = check_source("cross_validate", CROSS_VALIDATE.replace("% k", "// k"))
    assert any("// k" in text for _, text in result.marked_lines), str(result)


def test_locations_name_their_function():
    result = check_source("propagate", LESSON_HELPERS.replace("X.shape[1]", "X.shape[0]"))
    assert "Look at line 11 in `slopes_of`." in str(result)
    assert "`db`, on line 18 in `propagate`, is right." in str(result)
    assert "line 11 in <code>slopes_of</code>" in render_result(result)


def test_rows_without_function_names_still_render():
    stored = CheckResult("f", None, {}, "wrong values", correct_variables=[["A", 1]])
    stored = replace(stored, listing=[[1, "A = 1", 0], [2, "b = 2", 2], [3, "c = 3", 1]])
    hint = "`A`, on line 1, is right.\nLook at line 3. If that line is right, look at line 2."
    assert hint in str(stored) and "  line 3:   c = 3" in str(stored)
    assert render_result(stored).count("<mark") == 2


@pytest.mark.parametrize("stage_index", range(len(LOOP_STAGES)))
def test_each_stage_of_broken_loop_marks_its_bug(stage_index):
    source = BROKEN_LOOP
    for bug, fix, *_ in LOOP_STAGES[:stage_index]:
        source = source.replace(bug, fix)
    bug, _, value_name, unrelated_prefixes = LOOP_STAGES[stage_index]
    result = check_source("train_loop", source)
    assert bug in result.marked_lines[0][1], str(result)
    assert not any(text.startswith(unrelated_prefixes) for _, text in result.marked_lines)
    expected, actual = result.details["expected"], result.details["yours"]
    assert expected.startswith(f"{value_name} = ") and actual.startswith(f"{value_name} = ")
    assert expected != actual


def test_answer_that_waits_is_not_run_repeatedly(monkeypatch):
    delays = []
    monkeypatch.setattr(time, "sleep", delays.append)
    source = (
        "import time\ndef standardize(X):\n    time.sleep(1)\n    top = 256\n    return X / top"
    )
    function = define_function("standardize", source)
    result = check_and_localize("standardize", function)
    assert result.marked_lines and len(delays) == len(get_cases("standardize").inputs) + 1
