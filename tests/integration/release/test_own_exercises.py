"""Follow docs/exercises.md, and use the result in the handout, the grader and a new term."""

import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from helpers.errors import CourseError
from helpers.exercises import EXERCISES
from helpers.exercises.private import get_solution_source
from helpers.instructor.gradescope.package import deserialize_job
from helpers.instructor.gradescope.run import grade_directory
from helpers.instructor.release import dry_run, release_course
from tests.e2e.test_manual import extract_code_blocks
from tests.support.instructor import run_logreg_in_process
from tests.support.paths import ROOT
from tests.support.sandboxes import SANDBOXES, grade_notebooks, open_worker
from tests.support.students import (
    NotebookSet,
    create_code_cell,
    create_test_cell,
    edit_source,
    needs_sandbox,
    read_grades,
)

SOLUTION, TEST, INPUTS = extract_code_blocks(ROOT / "docs/exercises.md", "python")
(MISTAKES,) = extract_code_blocks(ROOT / "docs/exercises.md", "toml")
IMPORTS = "import helpers\nimport numpy as np"
CORRECT = "def accuracy(p, y):\n    return (p == y).sum() / len(y)"
SUMMED = "def accuracy(p, y):\n    same = p == y\n    return np.sum(same)"
ERROR_RATE = "def error_rate(predictions, labels):\n    return 1 - accuracy(predictions, labels)"


def write_exercise(root, lesson, name, setup, solution):
    """Write the notebook `lesson` with the exercise `name`, and the page's inputs.py."""
    role = {
        "grade": False,
        "grade_id": f"answer_{name}",
        "locked": False,
        "solution": True,
        "schema_version": 3,
    }
    cells = [
        create_code_cell(setup) | {"id": "setup"},
        create_code_cell(solution) | {"id": f"answer_{name}", "metadata": {"nbgrader": role}},
        create_test_cell(f"test_{name}", TEST.replace("accuracy", name), 2),
    ]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernelspec})
    notebook.cells = list(map(nbformat.from_dict, cells))
    nbformat.write(notebook, root / f"source/logreg/{lesson}.ipynb")
    (root / "exercises" / name).mkdir(parents=True)
    (root / "exercises" / name / "inputs.py").write_text(INPUTS)


@pytest.fixture(scope="module")
def own_course(tmp_path_factory):
    """Return a released course that has only two notebooks of the instructor's."""
    root = tmp_path_factory.mktemp("own") / "course"
    (root / "source/logreg").mkdir(parents=True)
    write_exercise(root, "metrics_1", "accuracy", IMPORTS, SOLUTION)
    setup = f"{IMPORTS}\naccuracy = helpers.earlier('accuracy')"
    write_exercise(root, "metrics_2", "error_rate", setup, ERROR_RATE)  # without solution markers
    cell = create_code_cell("helpers.earlier('error_rate')") | {"id": "last"}
    edit_source(root, lambda source: source.add_cell(cell, after="test_error_rate"))
    (root / "exercises/accuracy/mistakes.toml").write_text(MISTAKES)
    message = release_course(root, gradescope=True)
    assert "Your exercise accuracy has 4 visible and 4 hidden cases." in message
    return root


def create_submission(course_directory, **answers):
    notebooks = NotebookSet(course_directory / "release/logreg")
    for name, source in answers.items():
        notebooks.get_cell(name if name in EXERCISES else f"answer_{name}")["source"] = source
    return notebooks


def run_python(source, directory, **environment):
    command = [sys.executable, "-c", f"{IMPORTS}\n{source}"]
    process = subprocess.run(
        command, cwd=directory, env=os.environ | environment, capture_output=True, text=True
    )
    return process.stdout + process.stderr


def test_handout_checks_own_exercise_without_its_solution(own_course, tmp_path):
    with zipfile.ZipFile(own_course / "handout.zip") as archive:
        archive.extractall(tmp_path)
        for name in archive.namelist():
            for text in [b"predictions == labels", b"1 - accuracy(", b"[4, 7, 20, 50]"]:
                assert text not in archive.read(name), name
    work = create_submission(own_course, accuracy=CORRECT).save(tmp_path / "work")
    (work / "answer.py").write_text(f"import numpy as np\n{SUMMED}")
    source = "helpers.hint('accuracy'); helpers.earlier('accuracy'); helpers.status()\n"
    source += "helpers.solution('accuracy')\nimport answer\nhelpers.check(answer.accuracy)"
    output = run_python(source, work, PYTHONPATH=str(tmp_path / "logreg-handout"))
    for text in ["Hint 1 of 1", "using your own", "1 of 2 exercises pass", "are withheld"]:
        assert text in output
    assert "A sum is taken where a mean belongs" in output and "return np.sum(same)" in output


def test_source_notebook_checks_against_saved_solution(own_course):
    source = f"{CORRECT} * 100\nhelpers.earlier('error_rate')\nhelpers.check(accuracy)"
    assert "This is a percentage" in run_python(source, own_course / "source/logreg")


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_sandbox_grades_own_exercises(own_course, sandbox):
    borrowed = "def accuracy(p, y):\n    return 1 - helpers.reference.error_rate(p, y)"
    with open_worker(own_course, sandbox) as worker:
        results = [
            grade_notebooks(
                worker, create_submission(own_course, accuracy=answer, error_rate=ERROR_RATE)
            )
            for answer in [CORRECT, SUMMED, borrowed]
        ]
    assert [list(result.scores.values()) for result in results] == [[2, 2], [0, 2], [0, 2]]
    (failure,) = results[1].failures.values()
    assert failure.diagnostic_id == "sum for mean"
    assert "return np.sum(same)" in str(failure)


@pytest.mark.slow
def test_gradescope_package_grades_own_exercises(own_course, tmp_path):
    with zipfile.ZipFile(own_course / "gradescope.zip") as archive:
        job = deserialize_job(archive.read("course.json").decode(), [])
    submission = create_submission(own_course, accuracy=SUMMED, error_rate=ERROR_RATE)
    tests = grade_directory(job, submission.save(tmp_path))["tests"]
    assert [test["score"] for test in tests] == [0, 2] and "A sum is taken" in tests[0]["output"]


@needs_sandbox
def test_new_term_keeps_exercises_and_class_page_counts_mistakes(own_course, tmp_path, monkeypatch):
    monkeypatch.setattr(dry_run, "run_notebook", None)  # nothing has changed, so nothing runs
    release_course(tmp_path / "next", previous_root=own_course)
    create_submission(own_course, accuracy=SUMMED).save(tmp_path / "class/a")
    run_logreg_in_process("grade", tmp_path / "class", "--course", tmp_path / "next", "--jobs=1")
    assert read_grades(tmp_path / "next")["a"]["answer_accuracy"] == "0"
    assert "sum for mean" in (tmp_path / "next/class.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("np.load('dtaa.npy')", r"metrics_2.ipynb stops at cell 4 \(`np.load.*FileNotFoundError"),
        ("helpers.reference.sigmoid(0)", "stops at cell 4.*helpers.reference"),
    ],
)
def test_release_refuses_cell_that_fails_in_handout(own_course, tmp_path, cell, message):
    root = shutil.copytree(own_course, tmp_path / "course")
    cell = create_code_cell(cell) | {"id": "added"}
    edit_source(root, lambda source: source.add_cell(cell, after="test_error_rate"))
    with pytest.raises(CourseError, match=message):
        release_course(root)
    assert (root / "handout.zip").read_bytes() == (own_course / "handout.zip").read_bytes()


def test_release_refuses_lesson_whose_exercise_was_deleted(tmp_path):
    release_course(tmp_path, lessons="1")
    edit_source(
        tmp_path, lambda source: source.remove_cell("standardize").remove_cell("test_standardize")
    )
    with pytest.raises(CourseError, match="01_preprocessing.ipynb stops at cell.*NameError"):
        release_course(tmp_path)


@needs_sandbox
def test_changed_tie_rule_is_released_and_graded(tmp_path):
    release_course(tmp_path, lessons="6")
    solution = get_solution_source("predict")

    def change_tie_rule(source):
        for cell_id, old, new in [
            ("predict", "A > 0.5", "A >= 0.5"),
            ("test_predict", "[[1, 0, 0]]", "[[1, 0, 1]]"),
        ]:
            cell = source.get_cell(cell_id)
            cell["source"] = "".join(cell["source"]).replace(old, new)

    edit_source(tmp_path, change_tie_rule)
    assert "Your solution of predict differs" in release_course(tmp_path)
    with open_worker(tmp_path, "bubblewrap") as worker:
        results = [
            grade_notebooks(worker, create_submission(tmp_path, predict=answer))
            for answer in [solution.replace("> 0.5", ">= 0.5"), solution]
        ]
    assert [sum(result.scores.values()) for result in results] == [3, 0]
