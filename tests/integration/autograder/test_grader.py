"""Each notebook runs in a fresh process, and a failure is retried wherever that could change it."""

import contextlib
import sys
import threading

import pytest

from helpers.autograder import evaluation
from helpers.execution import ForkServerExecutor
from helpers.exercises.private import get_solution_source
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.workers.job import GradingJob
from helpers.instructor.workers.worker import Worker
from helpers.parsing import SubmissionFiles
from tests.support.students import (
    CORRECT_SIGMOID,
    FULL_POINTS,
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    has_sandbox,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")


@pytest.fixture(scope="module")
def run_grader(released):
    job = GradingJob.from_directory(CourseDirectory(released), 10, has_sandbox(), [])
    with contextlib.closing(Worker(job)) as worker:
        yield lambda notebooks: worker.grade_files(SubmissionFiles(notebooks.to_bytes()))


def sum_scores(result):
    return sum(result.scores.values())


def add_cell_to_lesson_one(cell, **answers):
    return NotebookSet(**answers).add_cell(cell, after="standardize")


def test_solved_notebook_runs_once(run_grader, monkeypatch):
    runs, connect = [], ForkServerExecutor.connect
    monkeypatch.setattr(ForkServerExecutor, "connect", lambda self: runs.append(1) or connect(self))
    assert (sum_scores(run_grader(NotebookSet())), len(runs)) == (FULL_POINTS, 8)


@pytest.mark.parametrize(
    "side_effect",
    [
        "np.linalg.norm = np.random.rand = None",
        "import math\nmath.e = 3",
        "open('left', 'w').close()",
        "import threading, os\nthreading.Timer(0.02, os._exit, [0]).start()",
    ],
)
def test_side_effect_does_not_reach_other_notebook(run_grader, side_effect):
    sigmoid = "import math, os\ndef sigmoid(z):\n    np.linalg.norm(z), np.random.rand()\n"
    sigmoid += "    assert not os.listdir()\n    return 1 / (1 + math.e ** -np.clip(z, -700, None))"
    result = run_grader(add_cell_to_lesson_one(side_effect, sigmoid=sigmoid))
    assert result.scores["02_sigmoid/test_sigmoid"] == 2


@pytest.mark.parametrize(
    ("definition", "use"),
    [("np.one = 1", "np.one"), ("import builtins\nbuiltins.one = 1", "one"), ("one = 1", "one")],
)
def test_answer_that_needs_other_notebooks_state_fails(run_grader, definition, use):
    notebooks = NotebookSet(sigmoid=CORRECT_SIGMOID.replace("1 /", f"{use} /")).add_cell(
        definition, after="predict"
    )
    result = run_grader(notebooks)
    assert sum_scores(result) == FULL_POINTS - 2


@pytest.mark.parametrize("name", ["'sigmoid'", "'sig' + 'moid'"])
def test_captured_reference_cannot_answer_its_exercise(run_grader, name):
    capture = f"import math\nmath.kept = getattr(helpers.reference, {name})"
    use = "import math\ndef sigmoid(z):\n    return math.kept(z)"
    assert sum_scores(run_grader(add_cell_to_lesson_one(capture, sigmoid=use))) == FULL_POINTS - 2


def test_later_exercise_can_be_printed_but_not_relied_on(run_grader):
    sigmoid = "def sigmoid(z):\n    w, b = helpers.earlier('initialize_with_zeros')(1)\n"
    assert (
        sum_scores(
            run_grader(NotebookSet(sigmoid=sigmoid + "    return print(b) or 1 / (1 + np.exp(-z))"))
        )
        == FULL_POINTS
    )
    result = run_grader(NotebookSet(sigmoid=sigmoid + "    return 1 / (1 + np.exp(b - z))"))
    assert result.failures["02_sigmoid/test_sigmoid"].diagnostic_id == "uses the reference"


def test_no_hidden_input_reaches_another_exercises_feedback(run_grader):
    capture = "import math\ndef standardize(X):\n    math.seen = X\n    return X / 255"
    leak = "import math\ndef sigmoid(z):\n    raise ValueError(hasattr(math, 'seen'))"
    result = run_grader(NotebookSet(standardize=capture, sigmoid=leak))
    assert "False" in result.failures["02_sigmoid/test_sigmoid"].message


def test_no_hidden_input_reaches_the_feedback_of_a_later_part(run_grader):
    notebooks = NotebookSet(
        pattern="04_*", propagate=NO_AVERAGE.replace("    m = ", COUNT_CALLS + "    m = ")
    )
    notebooks.add_cell("calls = []", before="propagate")
    printed = run_grader(notebooks).failures["04_propagate/test_propagate_dw"].details["printed"]
    assert printed == "call 1"


def test_remaining_raise_statement_is_stored_and_diagnosed(run_grader):
    answer = "def sigmoid(z):\n    a = 1 / (1 + np.exp(-z))\n    raise NotImplementedError()"
    result = run_grader(NotebookSet(pattern="02_*", sigmoid=answer))
    assert result.answers["02_sigmoid/test_sigmoid"] == answer
    assert "raise NotImplementedError()" in result.failures["02_sigmoid/test_sigmoid"].message


def test_state_does_not_leak_between_students(run_grader):
    assert (
        sum_scores(run_grader(add_cell_to_lesson_one("import math\nmath.one = 1"))) == FULL_POINTS
    )
    flatten = "import math\ndef flatten(x):\n    return x.reshape(len(x), -math.one).T"
    assert sum_scores(run_grader(NotebookSet(flatten=flatten))) == FULL_POINTS - 2


def test_random_numbers_are_deterministic(run_grader):
    notebooks = NotebookSet(
        sigmoid="import random\ndef sigmoid(z):\n    return z * random.random()"
    )
    assert run_grader(notebooks).failures == run_grader(notebooks).failures


def test_helper_redefined_below_is_used_through_partial(run_grader):
    flatten = "import functools\ndef turn(X):\n    return X\n"
    flatten += "flatten = functools.partial(lambda x: turn(x.reshape(len(x), -1)))"
    assert (
        sum_scores(
            run_grader(add_cell_to_lesson_one("def turn(X):\n    return X.T", flatten=flatten))
        )
        == FULL_POINTS
    )


def test_float_iteration_count_is_diagnosed(run_grader):
    model = get_solution_source("model").replace("Y_train, num_iter", "Y_train, 1.0 * num_iter")
    failure = run_grader(NotebookSet(model=model)).failures["07_model/test_model_training"]
    assert "whole number as num_iterations" in failure.message


def test_identical_reply_is_served_from_cache(run_grader):
    run_grader(NotebookSet())
    misses = evaluation.parse_cached_log.cache_info().misses
    assert (
        sum_scores(run_grader(NotebookSet(sigmoid="sigmoid = lambda z: 1 / (np.exp(-z) + 1)")))
        == FULL_POINTS
    )
    assert evaluation.parse_cached_log.cache_info().misses == misses
    assert sum_scores(run_grader(NotebookSet(sigmoid=MIRRORED_SIGMOID))) == FULL_POINTS - 2


def test_cached_reply_does_not_leak_other_students_error(run_grader):
    def get_message(statement):
        sigmoid = f"def sigmoid(z):\n    return one / (1 + np.exp(-z))\n{statement}"
        result = run_grader(NotebookSet(pattern="02_*", sigmoid=sigmoid))
        return result.failures["02_sigmoid/test_sigmoid"].message

    assert "first" in get_message("one = int('first')")
    assert "second" in get_message("one = int('second')")


def test_failure_of_worked_example_alone_is_diagnosed(run_grader):
    step = "    costs = []"
    source = get_solution_source("optimize").replace(
        step, f"    assert b != 0.5 or w[0] != 1\n{step}"
    )
    failure = run_grader(NotebookSet(optimize=source)).failures["05_optimize/test_optimize_params"]
    assert failure.diagnostic_id == "fails the worked example"


def test_autoreload_reloads_rewritten_module(run_grader):
    notebooks = NotebookSet(sigmoid="def sigmoid(z):\n    return mine.one / (1 + np.exp(-z))")
    for cell in [
        "%load_ext autoreload\n%autoreload 2",
        "%%writefile mine.py\none = 2",
        "import mine, time",
        "time.sleep(0.05)",
        "%%writefile mine.py\none = 1.0",
        "mine.one",
    ]:
        notebooks.add_cell(cell, before="sigmoid")
    assert sum_scores(run_grader(notebooks)) == FULL_POINTS


def test_numpy_error_settings_are_reset_between_cases(run_grader):
    steps = ["np.seterr(over='ignore')", "a = 1 / (1 + np.exp(-z))", "np.seterr(all='raise')"]
    sigmoid = "\n    ".join(["def sigmoid(z):", *steps, "return a"])
    assert sum_scores(run_grader(NotebookSet(sigmoid=sigmoid))) == FULL_POINTS


def test_correct_answer_with_slow_worked_example_passes(run_grader):
    formula = "    return 1 / (1 + np.exp(-z))"
    slow = SLOW_SECOND_CALL.replace("== 2", "== 1") + f"def sigmoid(z):\n    pause()\n{formula}"
    assert sum_scores(run_grader(NotebookSet(sigmoid=slow))) == FULL_POINTS


def test_grading_leaks_no_thread(released):
    initial_threads = set(threading.enumerate())
    job = GradingJob.from_directory(CourseDirectory(released), 10, has_sandbox(), [])
    with contextlib.closing(Worker(job)) as worker:
        worker.grade_files(
            SubmissionFiles(NotebookSet(sigmoid="import os\nos._exit(0)").to_bytes())
        )
    for thread in set(threading.enumerate()) - initial_threads:
        thread.join(10)
    assert set(threading.enumerate()) <= initial_threads


COUNT_CALLS = "    calls.append(1)\n    print('call', len(calls))\n"
SLOW_SECOND_CALL = """
import time
calls = []
def pause():
    calls.append(1)
    end = time.process_time() + (0.25 if len(calls) == 2 else 0)
    while time.process_time() < end:
        pass
"""


def test_slow_answer_earns_points_for_correct_parts(run_grader):
    slow = SLOW_SECOND_CALL + NO_AVERAGE.replace("    m = ", "    pause()\n    m = ")
    assert sum_scores(run_grader(NotebookSet(propagate=slow))) == FULL_POINTS - 2


def test_ignored_argument_is_diagnosed_in_slow_answer(run_grader):
    slow = SLOW_SECOND_CALL + "def flatten(images):\n    pause()\n    return np.ones((24, 2), int)"
    result = run_grader(NotebookSet(pattern="01_*", flatten=slow, standardize=None))
    assert "has no effect" in result.failures["01_preprocessing/test_flatten"].message


def test_diagnosis_of_slow_answer_uses_later_cases(run_grader):
    fixed = get_solution_source("optimize").replace(
        "costs = []", "costs, num_iterations = [], 5000"
    )
    failure = run_grader(NotebookSet(optimize=fixed)).failures["05_optimize/test_optimize_params"]
    assert "Changing `num_iterations` has no effect" in failure.message
