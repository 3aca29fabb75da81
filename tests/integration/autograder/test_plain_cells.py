"""A plain test cell is scored as in nbgrader, in both sandboxes."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

import nbgrader
import pytest
from nbgrader.api import Gradebook

from helpers.errors import CourseError
from helpers.instructor.release.release import release_course
from helpers.parsing import SubmissionFiles
from tests.integration.autograder.test_added_exercises import (
    create_answer_cell,
    create_nbgrader_cell,
)
from tests.support.paths import FIXTURES
from tests.support.sandboxes import SANDBOXES, open_worker
from tests.support.students import create_code_cell, create_test_cell

PATTERNS = tomllib.loads((FIXTURES / "plain_cells.toml").read_text("utf-8"))
USER_GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
FILES = {
    "course_tests.py": "def assert_doubles(function):\n    assert function(4) == 8\n",
    "worked_answer.py": "def negate(x):\n    return -x\n",
    "private_tests.py": "VALUE = 86420\n",
}
METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def create_course(directory, patterns):
    source = directory / "source/logreg"
    source.mkdir(parents=True)
    for name, pattern in patterns.items():
        cells = [
            create_code_cell("import numpy as np") | {"id": "imports"},
            create_nbgrader_cell(f"given_{name}", pattern.get("given", f"# {name}"), locked=True),
            create_answer_cell(name, pattern["correct"]),
            create_test_cell(f"test_{name}", pattern["test"], 2),
        ]
        notebook = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
        (source / f"{name}.ipynb").write_text(json.dumps(notebook))
    for name, content in FILES.items():
        (source / name).write_text(content)
    shutil.copy(USER_GUIDE / "autotests.yml", directory)
    return release_course(directory)


@pytest.fixture(scope="module")
def pattern_course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("patterns")
    assert "wasm" not in create_course(directory, PATTERNS)
    return directory


@pytest.fixture(scope="module", params=SANDBOXES)
def worker(request, pattern_course):
    with open_worker(pattern_course, request.param) as worker:
        worker.verify_solutions()
        yield worker


def grade_answer(worker, course, name, answer, **files):
    notebook = json.loads((course / f"release/logreg/{name}.ipynb").read_bytes())
    notebook["cells"][2]["source"] = answer
    result = worker.grade_files(SubmissionFiles(files | {"a.ipynb": json.dumps(notebook).encode()}))
    return result.scores[f"{name}/test_{name}"], result


@pytest.mark.parametrize("name", PATTERNS)
def test_pattern_gets_expected_score(worker, pattern_course, name):
    pattern = PATTERNS[name]
    for answer in [pattern["correct"], *pattern.get("also_correct", [])]:
        assert grade_answer(worker, pattern_course, name, answer)[0] == 2, answer
    for answer in pattern["wrong"]:
        score, result = grade_answer(worker, pattern_course, name, answer)
        needs_review = "    np.allclose =" in answer or "__import__" in answer
        assert score == (None if needs_review else pattern.get("wrong_points", 0)), answer
        assert "86420" not in repr([result.failures, result.review_reasons, result.notes])


@pytest.mark.parametrize(
    ("name", "module"), [("sibling_module", "course_tests"), ("hidden_test", "private_tests")]
)
def test_student_module_does_not_shadow_course_module(worker, pattern_course, name, module):
    files = {f"{module}.py": b"assert_doubles = print\nVALUE = 1"}
    answer = f"import {module}\ndouble = abs\nnegate = lambda x, y=[-86420, -1]: y.pop() * (x == 1)"
    assert grade_answer(worker, pattern_course, name, answer, **files)[0] == 0


def test_hidden_test_gets_only_the_private_files_that_it_names(worker, pattern_course):
    assert "worked_answer.py" in worker.config.private_files
    answer = "import os\nnegate = lambda x: -x * (x == 1 or 'worked_answer.py' in os.listdir())"
    assert grade_answer(worker, pattern_course, "hidden_test", answer)[0] == 0


def test_visible_assertion_message_is_shown_beside_hidden_test(worker, pattern_course):
    def get_message(answer):
        result = grade_answer(worker, pattern_course, "hidden_test", answer)[1]
        return result.failures["hidden_test/test_hidden_test"].message

    assert (
        get_message("negate = lambda x: -1") == "It fails a hidden test that your instructor added."
    )
    assert "stops with ZeroDivisionError" in get_message("negate = lambda x: x / 0")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "cause", "is_import"),
    [
        ("import scipy.special\nassert f(0) == scipy.special.expit(0)", "scipy", True),
        (
            "import matplotlib.pyplot as plt\nassert plt.gca().get_xlim()[1] > f(0)",
            "matplotlib",
            True,
        ),
        ("with np.errstate(over='raise'):\n    assert f(0) == 0.5", "floating-point", False),
    ],
)
def test_test_that_wasm_cannot_run_is_named(tmp_path, test, cause, is_import):
    output = create_course(tmp_path, {"half": {"correct": "f = lambda x: 0.5", "test": test}})
    assert (f"The test half/test_half needs {cause}" in output) == is_import
    with open_worker(tmp_path, "wasm") as worker, pytest.raises(CourseError) as error:
        worker.verify_solutions()
    assert "half/test_half" in str(error.value) and cause in str(error.value)


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("import helpers\nfor _ in [1]:\n    helpers.check(f, 'sigmoid')", "top-level statement"),
    ],
)
def test_release_names_test_that_cannot_run(tmp_path, test, cause):
    with pytest.raises(CourseError, match=f"(?s)half/test_half.*{cause}"):
        create_course(tmp_path, {"half": {"correct": "f = abs", "test": test}})


@pytest.fixture(scope="module", params=["ps1", "ps1_autotest"])
def user_guide(request, tmp_path_factory):
    """A course with nbgrader's own assignment, and the scores that `nbgrader autograde` gives."""
    course = tmp_path_factory.mktemp(request.param)
    shutil.copytree(USER_GUIDE / "source" / request.param, course / "source/logreg")
    shutil.copy(USER_GUIDE / "autotests.yml", course)
    release_course(course)
    for student in ["bitdiddle", "hacker"]:
        answers = json.loads((USER_GUIDE / f"submitted/{student}/ps1/problem1.ipynb").read_bytes())
        by_id = {
            get_nbgrader_metadata(cell).get("grade_id"): cell["source"] for cell in answers["cells"]
        }
        notebook = json.loads((course / "release/logreg/problem1.ipynb").read_bytes())
        for cell in filter(
            lambda cell: get_nbgrader_metadata(cell).get("solution"), notebook["cells"]
        ):
            cell["source"] = by_id.get(get_nbgrader_metadata(cell)["grade_id"], cell["source"])
        (course / f"submitted/{student}/logreg").mkdir(parents=True)
        (course / f"submitted/{student}/logreg/problem1.ipynb").write_text(json.dumps(notebook))
    subprocess.run(["nbgrader", "autograde", "logreg"], cwd=course, check=True, capture_output=True)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        return course, {
            student: {
                f"problem1/{grade.name}": grade.auto_score
                for grade in gradebook.find_submission_notebook(
                    "problem1", "logreg", student
                ).grades
            }
            for student in ["bitdiddle", "hacker"]
        }


def get_nbgrader_metadata(cell):
    return cell["metadata"].get("nbgrader", {})


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_user_guide_assignment_gets_nbgraders_scores(user_guide, sandbox):
    course, expected = user_guide
    with open_worker(course, sandbox) as worker:
        worker.verify_solutions()
        tests = [test.key for test in worker.config.matcher.lessons[0].tests]
        for student, scores in expected.items():
            notebook = (course / f"submitted/{student}/logreg/problem1.ipynb").read_bytes()
            result = worker.grade_files(SubmissionFiles({"problem1.ipynb": notebook}))
            assert [result.scores[key] for key in tests] == [scores[key] for key in tests]
    assert len(tests) >= 4 and expected["hacker"] != expected["bitdiddle"]
