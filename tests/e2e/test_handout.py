"""The handout's contents, and its installation, solution and grading in a clean environment."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from helpers.datasets import Dataset, load_dataset, save_dataset
from helpers.exercises import EXERCISES
from helpers.instructor.release.release import release_course
from tests.support.paths import FIXTURES
from tests.support.solutions import split_solution
from tests.support.students import (
    MIRRORED_SIGMOID,
    NotebookSet,
    needs_sandbox,
    read_grades,
    run_logreg,
)

EXCLUDED_VARIABLES = ["VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE"]
PRIVATE_NAME_PARTS = ["reference", "mistakes", "solutions", "instructor"]
# Checker modules whose names match a private one, but which contain no exercise's data.
PUBLIC_CHECKER_MODULES = ("/checker/reference_usage.py", "/checker/diagnostics/known_mistakes.py")
RUN_NOTEBOOKS_SCRIPT = """
import sys, nbclient, nbformat
for name in sys.argv[1:]:
    nbclient.execute(nbformat.read(name, 4))
"""
IMPORT_ALL_SCRIPT = """
import helpers, importlib, pkgutil, sys, numpy
for module in pkgutil.walk_packages(helpers.__path__, "helpers."):
    importlib.import_module(module.name)
print(sys.version_info[:2], numpy.__version__.split(".")[:2])
"""
CALL_API_SCRIPT = """
import helpers, numpy as np
from helpers import *
hint("sigmoid"), solution("sigmoid"), print(load_dataset().classes)
mirrored = lambda z: 1 / (1 + np.exp(z))
for attempt in [lambda: check(mirrored, "sigmoid"), lambda: earlier("sigmoid")]:
    try:
        attempt()
    except Exception as error:
        print(error)
"""


def test_handout_contains_no_solution_hidden_test_or_secret(released):
    with zipfile.ZipFile(released / "handout.zip") as archive:
        files = {name: archive.read(name).decode(errors="ignore") for name in archive.namelist()}
    secret = json.loads((released / ".logreg/course.json").read_text())["secret"]
    bodies = [body.splitlines() for _, body in map(split_solution, EXERCISES)]
    solution_lines = [max(lines, key=len).strip() for lines in bodies]
    for name, text in files.items():
        if not name.endswith(PUBLIC_CHECKER_MODULES):
            assert not any(part in name for part in PRIVATE_NAME_PARTS), name
        for private_text in [secret, "HIDDEN TESTS", "BEGIN SOLUTION", *solution_lines]:
            assert private_text not in text, name


def test_handout_contains_exactly_the_listed_files(released):
    """Pin the file list: the allow-list is a security boundary, so changes must be deliberate."""
    with zipfile.ZipFile(released / "handout.zip") as archive:
        actual = sorted(name.removeprefix("logreg-handout/") for name in archive.namelist())
    assert actual == (FIXTURES / "handout_files.txt").read_text().splitlines()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
@needs_sandbox
def test_handout_can_be_installed_solved_submitted_and_graded(tmp_path):
    """Assign lessons 2 and 5, so that the supplied `propagate` calls the student's `sigmoid`."""
    course = tmp_path / "our cöurse"
    coats = load_dataset("coats")
    arrays = [np.array(coats.train_x[:40]), coats.train_y[:, :40], coats.test_x[:20]]
    save_dataset(Dataset(*arrays, coats.test_y[:, :20], ("ünlike", "like")), tmp_path / "dataset")
    release_course(course, data=str(tmp_path / "dataset"), lessons="2,5")
    shutil.rmtree(tmp_path / "dataset")
    shutil.unpack_archive(course / "handout.zip", tmp_path / "Téléchargements 2")
    handout = tmp_path / "Téléchargements 2/logreg-handout"
    work_directory = handout / "logreg-work"
    environment = {key: value for key, value in os.environ.items() if key not in EXCLUDED_VARIABLES}

    def run_uv(*arguments, cwd=handout):
        process = subprocess.run(
            ["uv", "run", *arguments], cwd=cwd, env=environment, capture_output=True
        )
        assert process.returncode == 0, process.stderr.decode()
        return process.stdout.decode()

    run_uv("logreg", "start", "--", "--version")
    assert "grade" not in run_uv("logreg", "--help")
    expected_versions = f"{sys.version_info[:2]} {np.__version__.split('.')[:2]}"
    output = run_uv("python", "-c", IMPORT_ALL_SCRIPT + CALL_API_SCRIPT, cwd=work_directory)
    assert output.splitlines()[0] == expected_versions
    for text in ["Hint 1", "withheld", "ünlike", "mirror image", "Finish 02_sigmoid.ipynb first"]:
        assert text in output

    NotebookSet(work_directory).save(work_directory)
    run_uv(
        "python",
        "-c",
        RUN_NOTEBOOKS_SCRIPT,
        *sorted(path.name for path in work_directory.glob("*.ipynb")),
        cwd=work_directory,
    )
    assert "2 of 2 exercises pass" in run_uv("logreg", "status")

    NotebookSet(work_directory, sigmoid=MIRRORED_SIGMOID).save(work_directory)
    output = run_uv("logreg", "submit")
    assert "mirror image" in output and "submission.zip" in output
    (tmp_path / "class/student").mkdir(parents=True)
    shutil.copy(work_directory / "submission.zip", tmp_path / "class/student")
    run_logreg("grade", tmp_path / "class", "--course", course)
    assert read_grades(course)["student"]["total"] == "6"
