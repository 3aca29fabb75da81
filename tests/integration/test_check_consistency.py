"""A check gives the same failure and diagnostic wherever the answer runs."""

import json
import sys
import types

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import helpers
from helpers import reference
from helpers.api.checks import CheckFailed, run_check
from helpers.checker import create_stub
from helpers.checker.call_log import create_exception_info, parse_call_log
from helpers.checker.evaluation import evaluate_calls
from helpers.checker.recording import record_calls
from helpers.checker.rendering import render_result
from helpers.checker.result import ENDLESS_LOOP, USES_THE_REFERENCE
from helpers.errors import CheckerError, CourseError
from helpers.exercises import EXERCISES, get_cases, list_allowed_dependencies
from helpers.exercises.private import get_solution_source
from helpers.exercises.sigmoid import figure
from helpers.instructor.storage.records import CHECK_RESULT
from helpers.runtime import deserialize, serialize, timeouts
from scripts.localization_corpus import define_function
from tests.support.solutions import split_solution
from tests.support.strategies import VALUES
from tests.support.students import MIRRORED_SIGMOID

MODEL = get_solution_source("model")
MODEL_HEAD = split_solution("model")[0]
SETTINGS = '"learning_rate": learning_rate, "num_iterations": num_iterations'


def check_source(name, source, part=None):
    return run_check(define_function(name, f"import helpers\n{source}"), EXERCISES[name], part)


def run_failing_example(name, source, body):
    notebook = define_function(name, f"import helpers\n{source}").__globals__ | {"helpers": helpers}
    with pytest.raises(CheckFailed) as failure:
        exec(f"with helpers.example({name!r}):\n    {body}", notebook)
    return failure.value.result


def test_missing_defaults_give_same_result_in_check_and_example():
    source = MODEL.replace("=2000", "").replace("=0.005", "").replace("=False", "")
    result = check_source("model", source)
    assert result.diagnostic_id == "missing default" and not any(result.parts.values())
    assert "`num_iterations`, `learning_rate` and `print_cost`" in result.message
    assert run_failing_example("model", source, "model(1, 2, 3, 4, 5, 0.6)") == result


def test_missing_unused_default_fails_one_part():
    result = check_source("model", MODEL.replace("=2000", ""))
    assert result.diagnostic_id == "missing default" and "for `num_iterations`," in result.message
    assert list(result.parts.values()) == [False, True, True]
    source = get_solution_source("compare_learning_rates").replace("=1500", "")
    assert check_source("compare_learning_rates", source).diagnostic_id == "missing default"


@pytest.mark.parametrize(
    "others",
    [
        "",
        '"w": None, "costs": []',
        '"w": np.zeros((len(X_train), 1)), "b": 0.0, "costs": [0.69], "Y_prediction_test": Y_test',
    ],
)
def test_bookkeeping_part_fails_without_attempt(others):
    result = check_source("model", f"{MODEL_HEAD}\n    return {{{SETTINGS}, {others}}}", "settings")
    assert result.diagnostic_id == "only bookkeeping" and not any(result.parts.values())


def test_bookkeeping_part_passes_with_wrong_attempt():
    result = check_source("model", MODEL.replace("b, X_train, Y_train", "b, X_test, Y_test"))
    assert result.parts == {"training": False, "predictions": False, "settings": True}


def replace_training_call(call):
    lines = MODEL.splitlines()
    start = next(i for i, line in enumerate(lines) if "= optimize(" in line)
    lines[start : start + 2] = [
        f"    run = {call}",
        "    w, b, costs = run.w, run.b, list(run.costs[::100])",
    ]
    return "\n".join(lines)


SIGMOID_TEMPLATE = "def sigmoid(z):\n    s = 1 / (1 + np.exp(-z))\n    {}\n    return s"
STABLE_COST = "def stable_cost(Z, Y):\n    {}\n    return float(cost)"
REFERENCE_USAGES = [
    ("stable_cost", STABLE_COST.format("cost = helpers.descent.compute_mean_loss(Z, Y)[0]")),
    (
        "propagate",
        "def propagate(w, b, X, Y):\n    return helpers.reference.propagate_l2(w, b, X, Y, 0)",
    ),
    (
        "sigmoid",
        "def sigmoid(z):\n    pair = np.array([np.ravel(z), 0 * np.ravel(z)])\n"
        "    return helpers.reference.softmax(pair)[0].reshape(np.shape(z))",
    ),
    ("sigmoid", "def sigmoid(z):\n    return helpers.reference.sigmoid(z)"),
    ("sigmoid", "from helpers.reference import sigmoid as f\nsigmoid = lambda z: f(z)"),
    ("predict", "def predict(w, b, X):\n    return helpers.reference.predict(w, b, X) > 0.5"),
    ("model", MODEL_HEAD + "\n    return helpers.reference.model(*list(locals().values()))"),
    (
        "model",
        replace_training_call("helpers.descend(X_train, Y_train, learning_rate, num_iterations)"),
    ),
    (
        "model",
        "from helpers.descent import Descent as D\n"
        + replace_training_call("D(X_train, Y_train).run(learning_rate, num_iterations)"),
    ),
]
CROSS_CHECKS = [
    ("sigmoid", SIGMOID_TEMPLATE.format("print(s - helpers.reference.sigmoid(z))")),
    ("sigmoid", SIGMOID_TEMPLATE.format("assert np.allclose(s, helpers.reference.sigmoid(z))")),
    (
        "sigmoid",
        SIGMOID_TEMPLATE.format("np.testing.assert_allclose(s, helpers.reference.sigmoid(z))"),
    ),
    (
        "model",
        MODEL.replace(
            "    return {",
            "    assert np.allclose(w, helpers.descend(X_train, Y_train, learning_rate, "
            "num_iterations).w)\n    return {",
        ),
    ),
    (
        "stable_cost",
        STABLE_COST.format(
            "cost = np.mean(np.logaddexp(0, Z) - Y * Z)\n"
            "    print(helpers.descent.compute_mean_loss(Z, Y))"
        ),
    ),
]


@pytest.fixture(params=["with the solutions", "with stubs"])
def check_answer(request, monkeypatch):
    """Check an answer as a notebook does, or as the grader does."""

    def check_with_reference(name, source):
        spec, cases = EXERCISES[name], get_cases(name)
        with monkeypatch.context() as patch:
            if request.param == "with stubs":
                module = types.ModuleType("helpers.reference")
                vars(module).update(vars(reference) | {name: create_stub(spec)})
                patch.setitem(sys.modules, module.__name__, module)
                patch.setattr(helpers, "reference", module)
            log = record_calls(
                define_function(name, f"import helpers\n{source}"), spec, cases.inputs
            )
        return evaluate_calls(spec, cases, parse_call_log(deserialize(serialize(log))))

    return check_with_reference


@pytest.mark.parametrize(("name", "source"), REFERENCE_USAGES)
def test_result_from_reference_fails(check_answer, name, source):
    result = check_answer(name, source)
    assert result.diagnostic_id == USES_THE_REFERENCE and not any(result.parts.values())


@pytest.mark.parametrize(("name", "source"), CROSS_CHECKS)
def test_cross_check_against_reference_passes(check_answer, name, source):
    assert check_answer(name, source).passed


@pytest.mark.parametrize(("name", "source"), CROSS_CHECKS[:3])
def test_wrong_answer_with_cross_check_keeps_its_diagnostic(check_answer, name, source):
    assert check_answer(name, source.replace("exp(-z)", "exp(z)")).diagnostic_id == "sign lost"


@pytest.mark.parametrize("name", EXERCISES)
def test_reference_passes_check_but_fails_as_answer(name, check_answer):
    solution = getattr(reference, name)
    code, source = solution.__code__, f"{name} = helpers.reference.{name}"
    helpers.check(solution)
    assert check_answer(name, source).diagnostic_id == USES_THE_REFERENCE
    with pytest.raises(CheckFailed, match="course's own"):
        exec(f"{source}\nwith helpers.example({name!r}): pass", {"helpers": helpers})
    assert solution.__code__ is code and solution.__kwdefaults__ is None


def test_core_exercise_may_call_all_preceding_ones():
    core = [name for name, spec in EXERCISES.items() if "01" <= spec.lesson < "09"]
    assert [list_allowed_dependencies(name) for name in core] == [core[:i] for i in range(9)]


def test_checker_bug_raises_checker_error(monkeypatch):
    monkeypatch.setattr(figure, "draw_figure", lambda wrong: 1 / 0)
    notebook = define_function("sigmoid", MIRRORED_SIGMOID).__globals__ | {"helpers": helpers}
    for cell in [
        "helpers.check(sigmoid)",
        "with helpers.example('sigmoid'): assert sigmoid(1) > 0.5",
        "with helpers.example('sigmoid'): helpers.check(sigmoid)",
    ]:
        with pytest.raises(CheckerError, match="fault in the course, not in your answer"):
            exec(cell, notebook)
    assert not issubclass(CheckerError, AssertionError)


def test_unknown_exercise_raises_course_error():
    with pytest.raises(CourseError, match="no exercise 'recall'.*plain `assert` lines"):
        helpers.example("recall")


def test_example_runs_infinite_loop_once(monkeypatch):
    monkeypatch.setattr(timeouts, "CHECK_TIMEOUT", 0.1)
    source = "runs = []\ndef sigmoid(z):\n    runs.append(z)\n    while True:\n        z = z * 1"
    notebook = define_function("sigmoid", source).__globals__ | {"helpers": helpers}
    with pytest.raises(CheckFailed) as failure:
        exec("with helpers.example('sigmoid'): sigmoid(7)", notebook)
    assert failure.value.result.diagnostic_id == ENDLESS_LOOP and notebook["runs"] == [7]


def test_result_round_trips_through_json_and_format_2_record_renders():
    result = check_source("sigmoid", MIRRORED_SIGMOID)
    assert CHECK_RESULT.decode(json.loads(json.dumps(CHECK_RESULT.encode(result)))) == result
    record = {"exercise": "sigmoid", "part": None, "parts": {"result": False}, "picture": ""}
    record |= {"mistake": "sign lost", "message": "Look.", "details": {"input": "z=1"}}
    stored_result = CHECK_RESULT.decode(record | {"repair": "indentation"})
    assert "Look." in str(stored_result) and "z=1" in render_result(stored_result)


@pytest.mark.parametrize("data", [None, [], {}, {"calls": []}, "text"])
def test_parse_call_log_rejects_malformed_data(data):
    with pytest.raises(ValueError, match="structure of a CallLog"):
        parse_call_log(data)


TEXTS = st.sampled_from(
    ["", "{x}", "\ud800", "name 'T' is not defined", "reshape " + "9" * 5000, "argument", "w"]
    + ["TypeError", "ValueError", "NameError", "propagate", "model", "sigmoid"]
)
MALFORMED_VALUES = VALUES | TEXTS | st.lists(TEXTS | st.integers(-2, 9), max_size=8)
MALFORMED_VALUES |= st.dictionaries(TEXTS, st.booleans() | TEXTS) | st.just(np.empty((10**9, 0)))


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from(list(EXERCISES)), st.data())
def test_evaluate_calls_accepts_any_valid_log(name, data):
    spec, cases = EXERCISES[name], get_cases(name)
    log = record_calls(define_function(name, f"def {name}(*arguments): ..."), spec, cases.inputs)
    for call, expected in zip(log["calls"], cases.expected, strict=True):
        call["result"] = expected
    call = data.draw(st.sampled_from(log["calls"]))
    exception = create_exception_info(data.draw(TEXTS), data.draw(TEXTS), data.draw(TEXTS))
    exception |= {
        "callee": data.draw(TEXTS),
        "callee_arguments": data.draw(st.lists(MALFORMED_VALUES, max_size=4)),
    }
    call |= data.draw(st.sampled_from([{"exception": exception}, {"result": 1.5}, {}]))
    target = data.draw(st.sampled_from([log, call, exception]))
    target[data.draw(st.sampled_from(list(target)))] = data.draw(MALFORMED_VALUES)
    try:
        parsed_log = parse_call_log(log)
    except ValueError:
        return
    result = evaluate_calls(spec, cases, parsed_log)
    assert len(render_result(result).encode()) < 20_000
