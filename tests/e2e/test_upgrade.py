"""Test the current code on directories that the first release created.

The release is extracted from this repository's git history.
"""

import os
import shutil
import subprocess
import sys

import nbclient
import nbformat
import pytest

from helpers.student.status_report import render_status
from tests.support.paths import ROOT
from tests.support.students import (
    MIRRORED_SIGMOID,
    NotebookSet,
    needs_sandbox,
    read_grades,
    run_logreg,
)

pytestmark = pytest.mark.slow

RELEASE_COMMIT = "77bd576"


@pytest.fixture(scope="module")
def old_release(tmp_path_factory):
    """Return a directory with the release's source in code/, and a function that runs its CLI."""
    root = tmp_path_factory.mktemp("upgrade")
    archive_command = ["git", "archive", RELEASE_COMMIT, "--output", root / "code.tar"]
    if not shutil.which("git") or subprocess.run(archive_command, cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    shutil.unpack_archive(root / "code.tar", root / "code")

    def run_old_logreg(*arguments, package=root / "code"):
        command = [sys.executable, "-m", "helpers.cli", *map(str, arguments)]
        subprocess.run(command, cwd=root, env=os.environ | {"PYTHONPATH": str(package)}, check=True)

    return root, run_old_logreg


def test_old_work_directory_remains_usable(old_release):
    root, run_old_logreg = old_release
    work_directory = root / "work"
    run_old_logreg("start", work_directory, "--", "--version")
    NotebookSet(
        work_directory, sigmoid=MIRRORED_SIGMOID, model=None, compare_learning_rates=None
    ).save(work_directory)
    original_files = {path: path.read_bytes() for path in work_directory.iterdir()}

    run_logreg("start", work_directory, "--", "--version")
    assert {path: path.read_bytes() for path in original_files} == original_files
    assert "6 of 9 exercises pass.\nNext: open 02_sigmoid.ipynb, fix sigmoid" in render_status(
        work_directory
    )

    NotebookSet(work_directory, pattern="0[1-8]_*").save(work_directory)
    for path in original_files:
        notebook = nbclient.execute(nbformat.read(path, as_version=4), cwd=work_directory)
        output_text = "".join(
            output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", [])
        )
        assert "using the reference" not in output_text
    assert "9 of 9" in render_status(work_directory)


@needs_sandbox
def test_submission_from_old_handout_is_graded(old_release, course):
    root, run_old_logreg = old_release
    run_old_logreg("release", "course")
    shutil.unpack_archive(root / "course/handout.zip", root)
    handout, work_directory = root / "logreg-handout", root / "handout-work"
    run_old_logreg("start", work_directory, "--", "--version", package=handout)
    NotebookSet(work_directory, sigmoid=MIRRORED_SIGMOID).save(work_directory)
    run_old_logreg("submit", work_directory, package=handout)
    (root / "class").mkdir()
    shutil.copy(work_directory / "submission.zip", root / "class/student.zip")

    for course_directory in [root / "course", course]:  # the old release's, and a current one
        run_logreg("grade", root / "class", "--course", course_directory)
        row = read_grades(course_directory)["student"]
        assert (row["status"], row["total"]) == ("graded", "28")
