"""Test that a handout goes on with an earlier function that does not pass."""

import re
import zipfile

import numpy as np
import pytest

import helpers
from helpers.api import wrap_failing_function
from helpers.api.checks import run_check
from helpers.errors import CourseError
from helpers.execution.in_process import InProcessExecutor
from helpers.exercises import EXERCISES, list_allowed_dependencies
from helpers.exercises.private import get_solution_source
from helpers.student import pack_submission, progress, render_status
from helpers.student.passes import CACHE_FILE_VARIABLE
from tests.support.students import MIRRORED_SIGMOID, NO_AVERAGE, NotebookSet, create_code_cell

pytestmark = pytest.mark.usefixtures("handout_installation")


def edit_solution(name, old, new):
    source = get_solution_source(name)
    assert old in source
    return source.replace(old, new)


INCLUSIVE_PREDICT = edit_solution("predict", "> 0.5", ">= 0.5")
INVERTED_PREDICT = edit_solution("predict", "> 0.5", "< 0.5")
RAISING_PREDICT = edit_solution("predict", "np.where", "where")
NEGATED_COST = edit_solution("propagate", "cost = -np", "cost = np")
SWAPPED_SETTINGS = edit_solution("model", 'rate": learning_rate', 'rate": num_iterations')
TRAINS_ON_TEST_SET = edit_solution("model", "b, X_train, Y_train", "b, X_test, Y_test")


def check_in_lesson(name, source, part=None):
    """Return the result of `source` as the answer to `name`, after the lesson's set-up cell."""
    namespace = {other: helpers.earlier(other) for other in list_allowed_dependencies(name)}
    exec(source, namespace := namespace | {"np": np})
    return run_check(namespace[name], EXERCISES[name], part)


@pytest.mark.parametrize(
    ("cause", "dependency", "name"),
    [
        ("predict", INVERTED_PREDICT, "model"),
        ("predict", INVERTED_PREDICT, "compare_learning_rates"),
        ("predict", RAISING_PREDICT, "model"),
        ("predict", None, "compare_learning_rates"),
        ("predict", "def predict(w, b):\n    return w", "model"),
        ("predict", "def predict(w, b, X):\n    X *= 0\n    return X[:1]", "model"),
        ("propagate", edit_solution("propagate", "return ", ""), "optimize"),
        ("propagate", NO_AVERAGE, "optimize"),
        ("optimize", edit_solution("optimize", "step % 100 == 0", "step == 0"), "model"),
        ("sigmoid", MIRRORED_SIGMOID, "predict"),
    ],
    ids=lambda value: value if str(value).isidentifier() else "",
)
def test_correct_answer_waits_and_is_not_blamed(work_directory, cause, dependency, name):
    NotebookSet(**{cause: dependency}).save(work_directory)
    result = check_in_lesson(name, get_solution_source(name))
    assert result.headline == f"{name} is waiting for {cause}."
    assert f"cannot tell whether `{name}` is right" in result.message and not result.listing
    status = progress.get_progress(work_directory).grade_exercise(name)
    assert (status.is_waiting, status.failing_dependency) == (True, cause)


@pytest.mark.parametrize(
    ("dependencies", "name", "source", "expected"),
    [
        ({"predict": INVERTED_PREDICT}, "model", SWAPPED_SETTINGS, "learning_rate = "),
        ({"predict": None}, "model", TRAINS_ON_TEST_SET, "yours:"),
        ({"predict": None}, "model", edit_solution("model", ": w,", ": ww,"), "`ww`"),
        ({"predict": None}, "model", edit_solution("model", "b, X_test", "X_test"), "predict("),
        (
            {"predict": INCLUSIVE_PREDICT},
            "model",
            edit_solution("model", "w, b, X_test", "b, w, X_test"),
            "in the right order?",
        ),
        (
            {"propagate": NEGATED_COST},
            "optimize",
            edit_solution("optimize", "w = w -", "w = w +"),
            "w = ",
        ),
        (
            {"sigmoid": MIRRORED_SIGMOID},
            "propagate",
            edit_solution("propagate", "(A - Y).T", "(A - Y)"),
            "ValueError",
        ),
    ],
    ids=["value", "blank", "typo", "argument count", "argument order", "passing part", "shape"],
)
def test_own_mistake_is_reported(work_directory, dependencies, name, source, expected):
    NotebookSet(**dependencies, **{name: source}).save(work_directory)
    result = check_in_lesson(name, source)
    assert result.headline == f"{name} is not right yet." and expected in str(result)
    status = progress.get_progress(work_directory).grade_exercise(name)
    assert result.diagnostic_id in [failure.diagnostic_id for failure in status.own_failures]


@pytest.mark.parametrize(
    ("source", "expected_output", "expected_error"),
    [
        (None, "is not written and saved yet", "cannot be used yet"),
        ("def predict(w, b, X:\n    pass", "cannot be used yet", "cannot be used yet"),
        ("def predict(*_):\n    import os\n    os._exit(1)", "cannot be used", "cannot be used"),
        (RAISING_PREDICT, "It does not pass yet", "stops here with NameError"),
    ],
    ids=["blank", "syntax error", "exit", "exception"],
)
def test_only_a_call_raises(work_directory, capsys, source, expected_output, expected_error):
    NotebookSet(predict=source).save(work_directory)
    predict = helpers.earlier("predict")
    assert expected_output in capsys.readouterr().out
    with pytest.raises(CourseError, match=expected_error) as error:
        predict(np.ones((1, 1)), 0, np.ones((1, 1)))
    assert "Finish `predict` in 06_predict.ipynb" in str(error.value)


def predict_zeros(*arguments):
    result = helpers.reference.model(*arguments)
    return result | {"Y_prediction_train": 0 * result["Y_prediction_train"]}


@pytest.mark.parametrize(
    ("cause", "function", "failed_part", "name"),
    [
        ("stratified_folds", lambda Y, k: 0 * Y, "result", "cross_validate"),
        ("model", predict_zeros, "training", "compare_learning_rates"),
        (
            "model",
            lambda *_: dict.fromkeys(["w", "b", "costs", "learning_rate", "num_iterations"], 0.5),
            "predictions",
            "cross_validate",
        ),
    ],
    ids=["undeclared shape", "labels that passed by chance", "missing key"],
)
def test_substitute_differs_from_wrong_result(cause, function, failed_part, name):
    spec, namespace = EXERCISES[cause], dict(vars(helpers.reference))
    namespace[cause] = wrap_failing_function(function, spec, [failed_part], spec)
    exec(get_solution_source(name), namespace)
    assert run_check(namespace[name], EXERCISES[name]).headline == f"{name} is waiting for {cause}."


def test_pass_cache_follows_failing_dependency_in_process(work_directory, tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_FILE_VARIABLE, str(tmp_path / "passes.json"))
    monkeypatch.setattr(progress, "create_local_executor", InProcessExecutor)
    monkeypatch.setattr(progress, "get_executor", progress.get_executor.__wrapped__)
    for _ in ["graded", "cached"]:
        progress.create_progress.cache_clear()
        output = render_status(NotebookSet(predict=INCLUSIVE_PREDICT).save(work_directory))
        assert "8 of 9" in output and "model passes. It uses your `predict`, which does" in output
    output = render_status(NotebookSet(predict=INVERTED_PREDICT).save(work_directory))
    assert re.search(r"model +waiting for predict", output) and "fix predict" in output


def test_submission_includes_waiting_answer_from_another_file(work_directory):
    notebooks = NotebookSet(predict=None, model=None)
    sources = ["import helpers", "import numpy as np"]
    sources += [
        f"{name} = helpers.earlier('{name}')" for name in list_allowed_dependencies("model")
    ]
    cells = list(map(create_code_cell, [*sources, get_solution_source("model")]))
    notebooks.files["mine.ipynb"] = notebooks.files["07_model.ipynb"] | {"cells": cells}
    archive = pack_submission(notebooks.save(work_directory), with_results=True)
    with zipfile.ZipFile(archive.path) as files:
        assert "mine.ipynb" in files.namelist()
