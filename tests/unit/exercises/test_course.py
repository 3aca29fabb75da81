"""Loading an instructor's exercises from source notebooks and exercise files."""

import json

import numpy as np
import pytest

from helpers.api.checks import run_check
from helpers.errors import CourseError
from helpers.exercises import use_exercises
from helpers.exercises.private import (
    get_solution_source,
    load_built_in_exercises,
    load_course_exercises,
    read_exercise_files,
)
from helpers.installation import SOLUTIONS
from helpers.instructor.release.exercise_notes import describe_exercises
from helpers.parsing import read_sources
from scripts.localization_corpus import define_function
from scripts.score_instructor_exercises import (
    check_fixture,
    create_source_notebook,
    is_fault_marked,
)

SOLUTION = "def scale(x, factor=2):\n    return factor * x"
INPUTS = "def make_inputs(rng):\n    return [{'x': rng.normal(size=m)} for m in [2, 3, 5]]"


def load_exercise(solution=SOLUTION, inputs=INPUTS, name="scale", **toml_files):
    files = {"inputs.py": inputs} | {f"{stem}.toml": text for stem, text in toml_files.items()}
    exercises = load_course_exercises(
        {"own": create_source_notebook(solution, name)}, {name: files}
    )
    exercises[name].get_cases(None)
    return exercises[name]


def check_source(exercise, source, part=None):
    with use_exercises([*exercise.dependencies.values(), exercise]):
        return run_check(define_function(exercise.name, source), exercise.spec, part)


def test_ten_exercises_with_only_inputs_are_checked_and_localized():
    answers = check_fixture()
    assert [a.source for a in answers if a.result.passed != (a.faulty_line is None)] == []
    assert np.mean([is_fault_marked(answer) for answer in answers if answer.faulty_line]) >= 0.85


def test_spec_is_inferred_from_solution_and_cases():
    solution = "def step(X, w, n, unused, *, rate=1):\n    z = X @ w * n\n    return z, {'r': rate}"
    inputs = (
        "make_inputs = lambda rng: [(rng.random((m, n)), rng.random(n), 3, 0.5)"
        " for m, n in [(2, 4), (5, 2)]]"
    )
    spec = load_exercise(solution, inputs, "step").spec
    assert spec.returns == ("z", ["r"]) and spec.optional == ("rate",)
    assert spec.may_ignore == ("unused",)
    assert spec.shapes["X"] == (*spec.shapes["z"], *spec.shapes["w"])


def test_arguments_follow_parameter_order_and_fill_skipped_defaults():
    inputs = "make_inputs = lambda rng: [{'c': rng.random(), 'a': 5.0}]"
    exercise = load_exercise("def f(a, b=2, c=3):\n    return a / b - c", inputs, "f")
    assert list(exercise.get_cases(None).inputs[0]) == ["a", "b", "c"]
    assert check_source(exercise, "def f(a, b=2, c=3):\n    return -c + a / b").passed


def test_solution_uses_imports_constants_and_helpers_of_its_notebook():
    solution = (
        "import math\nBASE = 2\nunrelated = 1 / 0\nFACTOR = math.sqrt(BASE)\n"
        "def scale(x): return double(x)\ndef double(x):\n    return FACTOR * x"
    )
    assert check_source(load_exercise(solution), "def scale(x):\n    return x * 2**0.5").passed


def test_global_random_generators_give_repeatable_inputs():
    inputs = "import numpy as np\nmake_inputs = lambda rng: [{'x': np.random.rand()}]"
    exercise = load_exercise(inputs=inputs)
    assert exercise.run_solution("a") == exercise.run_solution("a") != exercise.run_solution("b")


def test_optional_files_set_hints_parts_tolerances_and_mistakes():
    exercise = load_exercise(
        "def scale(x):\n    return {'up': 2 * x, 'down': x / 2}",
        exercise="hints = ['Halve.']\nparts = { a = ['up'], b = ['down'] }\n"
        "tolerances.down.absolute = 0.01",
        mistakes="[[mistake]]\nid = 'cubed'\nmessage = 'Cubed.'\nchanges = [{ '2 * x' = 'x**3' }]",
    )
    source = "def scale(x):\n    return {'up': x * x * x, 'down': x / 2 + 0.001}"
    result = check_source(exercise, source)
    assert (result.message, result.parts) == ("Cubed.", {"a": False, "b": True})
    assert exercise.spec.hints == ["Halve."]


MISTAKE = "[[mistake]]\nid = 'a'\nmessage = 'b'\nchanges = [{{ '{}' = '{}' }}]"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"inputs": "def make_inputs(rng):\n    return [np.ones(2)]"}, "inputs.py, line 2: NameE"),
        ({"inputs": "def make_inputs(rng)"}, "inputs.py: SyntaxError"),
        ({"inputs": "x = 1"}, "defines no function make_inputs"),
        ({"inputs": "make_inputs = lambda rng: {'x': 1}"}, "one dict for each case"),
        ({"inputs": "make_inputs = lambda rng: []"}, "1 to 200 cases"),
        ({"inputs": "make_inputs = lambda rng: iter(dict, 0)"}, "1 to 200 cases"),
        ({"inputs": "make_inputs = lambda rng: [{'y': 1}]"}, r"does not fit .*\(x, factor=2\)"),
        ({"inputs": "make_inputs = lambda rng: [{'x': abs}]"}, "argument x is .* a function"),
        ({"inputs": "make_inputs = lambda rng: [{'x': rng.random(10**6)}]"}, "up to 100,000"),
        ({"solution": "def scale(x):\n    return {1}"}, "case 1 .* its result is .* a set"),
        ({"solution": "def scale(x):\n    return x / 0"}, "case 1 .* NaN or infinity"),
        ({"solution": "def scale(x):\n    print(x)"}, "its result is None"),
        ({"solution": "def scale(x):\n    return x[9]"}, r"case 1 .*x=\[.*IndexError"),
        ({"solution": "def scale(*x):\n    return x"}, r"\*args"),
        ({"solution": "def scale(x:"}, "no answer cell above it has a valid `def scale`"),
        ({"exercise": "hint = ['a']"}, "exercise.toml: there is no key 'hint'"),
        ({"exercise": "hints = 'a'"}, "hints is 'a'"),
        ({"exercise": "hints = [“a”]"}, "exercise.toml: Invalid value"),
        ({"exercise": "parts.a = ['x']"}, "no value named 'x'.*'the result'"),
        ({"exercise": "returns.keys = ['x']"}, "`returns` does not fit"),
        ({"exercise": "tolerances.'the result'.abs = 1"}, "takes `absolute` and `relative`"),
        ({"mistakes": MISTAKE.format("y", "z")}, "mistakes.toml: 'y' does not occur"),
        ({"mistakes": MISTAKE.format("*", "* *")}, "mistakes.toml: SyntaxError"),
        ({"mistakes": "[[mistakes]]\nid = 'a'"}, r"only \[\[mistake\]\] tables"),
    ],
)
def test_invalid_exercise_is_refused_with_cause(files, message):
    with pytest.raises(CourseError, match=message):
        load_exercise(**files)


def test_check_without_directory_and_directory_without_check_are_refused():
    sources = {"own": create_source_notebook(SOLUTION, "scale")}
    with pytest.raises(
        CourseError, match="checks scale, but there is no exercises/scale/inputs.py"
    ):
        load_course_exercises(sources, {})
    with pytest.raises(CourseError, match=r"exercises/scael, but no test cell calls"):
        load_course_exercises(sources, {"scael": {"inputs.py": INPUTS}})


def test_files_are_read_as_editors_save_them(tmp_path):
    path = tmp_path / "exercises/scale/inputs.py"
    path.parent.mkdir(parents=True)
    (tmp_path / "exercises/.ipynb_checkpoints").mkdir()
    path.write_text(INPUTS, "utf-8-sig", newline="\r\n")
    assert read_exercise_files(tmp_path) == {"scale": {"inputs.py": INPUTS}}
    path.write_text(INPUTS, "utf-16")
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        read_exercise_files(tmp_path)
    path.rename(path.with_name("Inputs.py.txt"))
    with pytest.raises(CourseError, match="Rename .* to inputs.py"):
        read_exercise_files(tmp_path)


def test_unchanged_and_equivalent_solutions_keep_built_in_exercises():
    sources = read_sources(SOLUTIONS)
    sources["02_sigmoid"] = sources["02_sigmoid"].replace(
        "1 / (1 + np.exp(-z))", "(1 + np.exp(-z)) ** -1"
    )
    assert "** -1" in sources["02_sigmoid"]
    assert list(load_course_exercises(sources, {}).items()) == list(
        load_built_in_exercises().items()
    )


def test_changed_solution_is_reference_for_its_dependents():
    solution = get_solution_source("predict").replace("A > 0.5", "A >= 0.5")
    exercises = load_course_exercises({"06": create_source_notebook(solution, "predict")}, {})
    built_in = load_built_in_exercises()
    assert exercises["optimize"] is built_in["optimize"]
    untrained = (np.ones((1, 2)), np.ones((1, 2))) * 2 + (1, 0.0)  # every probability is 0.5
    assert exercises["model"].function(*untrained)["Y_prediction_test"].all()
    assert not built_in["model"].function(*untrained)["Y_prediction_test"].any()
    _, dropped_line, *_ = describe_exercises(exercises, "secret")
    assert "a tie counts as 1" in dropped_line and "bias left out" not in dropped_line
    result = check_source(exercises["predict"], built_in["predict"].solution.source)
    assert result.diagnostic_id == "tie decided wrongly"


def test_two_solutions_of_one_name_are_refused():
    sources = {"a": create_source_notebook(SOLUTION, "scale")}
    sources["b"] = json.dumps(json.loads(sources["a"])).replace("factor * x", "factor + x")
    with pytest.raises(CourseError, match="different solutions in a and b"):
        load_course_exercises(sources, {"scale": {"inputs.py": INPUTS}})


def test_weak_inputs_are_reported_with_surviving_mutant():
    solution = "def scale(x):\n    return np.where(x > 0, 1.0, 0.0)"
    lines = list(describe_exercises({"scale": load_exercise(solution)}, "secret"))
    assert "cannot tell 1 of 2 simple changes" in lines[1]
    assert lines[-1].strip() == "+ return np.where(x >= 0, 1.0, 0.0)"
    inputs = "make_inputs = lambda rng: [{'x': x} for x in [-1, 0, 1]]"
    (_, line) = describe_exercises({"scale": load_exercise(solution, inputs)}, "secret")
    assert "hidden inputs equal the visible ones" in line
