"""A failure is final only if the run was faithful. Otherwise it needs review, with the cause."""

import os
import signal
import subprocess
import sys
import time
import tomllib

import nbclient
import nbformat
import psutil
import pytest

from helpers.exercises import EXERCISES
from helpers.instructor.submissions.reader import read_submission_files
from helpers.instructor.submissions.tree import list_directory
from tests.support.paths import FIXTURES
from tests.support.sandboxes import SANDBOXES, grade_notebooks, open_worker
from tests.support.solutions import split_solution
from tests.support.students import (
    CORRECT_SIGMOID,
    MIRRORED_SIGMOID,
    NotebookSet,
    build_command,
    needs_sandbox,
    read_grades,
)

ROWS = tomllib.loads((FIXTURES / "environment.toml").read_text("utf-8"))
SIGMOID = "02_sigmoid/test_sigmoid"


@pytest.fixture(scope="module", params=SANDBOXES)
def worker(request, released):
    with open_worker(released, request.param) as worker:
        yield worker


def create_submission(row):
    name = row.get("exercise", "sigmoid")
    signature, body = split_solution(name)
    old, new = row.get("replace", ["", ""])
    assert old in body
    lines = [signature, *(f"    {line}" for line in row.get("setup", [])), body.replace(old, new)]
    notebooks = NotebookSet.from_untidy_row({"exercise": name, "answer": "\n".join(lines)} | row)
    for other, source in row.get("answers", {}).items():
        notebooks.get_cell(other)["source"] = source
    lessons = [
        f"{EXERCISES[exercise].lesson}.ipynb" for exercise in [name, *row.get("answers", {})]
    ]
    notebooks.files = {lesson: notebooks.files[lesson] for lesson in lessons}
    return name, notebooks


@pytest.mark.parametrize("row_name", ROWS)
def test_sandbox_gives_expected_outcome(worker, row_name):
    row = ROWS[row_name]
    exercise, notebooks = create_submission(row)
    result = grade_notebooks(worker, notebooks)
    failed = any(f"/test_{exercise}" in key for key in result.failures)
    actual = "review" if result.review_reasons else "fail" if failed else "pass"
    assert actual == row.get(worker.job.sandbox, row["expected"]), result


def test_review_reason_names_statement_and_cause(worker):
    _, notebooks = create_submission(ROWS["constant_through_several_statements"])
    (reason,) = grade_notebooks(worker, notebooks).review_reasons
    assert "`text = open('settings.json').read()`" in reason and "FileNotFoundError" in reason


def test_event_on_hidden_input_quotes_nothing(worker):
    setup = ["calls.append(1)", "if len(calls) > 12: open(f'secret {z}')"]
    _, notebooks = create_submission({"before_answer": ["calls = []"], "setup": setup})
    result = grade_notebooks(worker, notebooks)
    assert result.scores[SIGMOID] is None and "secret" not in repr(
        [result.review_reasons, result.failures]
    )


@pytest.fixture(scope="module")
def notebook_with_saved_pass(tmp_path_factory):
    """A notebook that a real kernel ran, whose answer passes only beside a certain file."""
    directory = tmp_path_factory.mktemp("home")
    (directory / "one.txt").touch()
    answer = "import os\n" + CORRECT_SIGMOID.replace("1 /", "('one.txt' in os.listdir()) /")
    notebooks = NotebookSet(pattern="02_*", sigmoid=answer)
    cells, index = notebooks.find_cell("test_sigmoid")
    cells[:] = [
        notebooks.get_cell("setup") | {"source": "import numpy as np, helpers"},
        *cells[index - 1 : index + 1],
    ]
    notebook = nbformat.reads(notebooks.to_bytes()["02_sigmoid.ipynb"].decode(), 4)
    return nbformat.writes(nbclient.execute(notebook, cwd=directory))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", None),
        ("def sigmoid(z):", "def sigmoid( z ):  # tidied", None),
        ("np.exp(-z)", "np.exp(z)", 0),
        ("logreg-pass", "cleared", 0),
    ],
)
def test_saved_pass_of_same_source_needs_review(
    worker, notebook_with_saved_pass, tmp_path, old, new, expected
):
    (tmp_path / "02_sigmoid.ipynb").write_text(notebook_with_saved_pass.replace(old, new), "utf-8")
    result = worker.grade_files(
        read_submission_files([(node, node.name) for node in list_directory(tmp_path)])
    )
    assert result.scores[SIGMOID] == expected
    assert ("same code passed" in "".join(result.review_reasons)) == (expected is None)


@needs_sandbox
def test_recurring_wall_clock_timeout_counts(released):
    notebooks = NotebookSet(
        pattern="02_*", sigmoid="import time\ndef sigmoid(z):\n    time.sleep(99)"
    )
    with open_worker(released, "bubblewrap", timeout=1) as worker:
        result = grade_notebooks(worker, notebooks)
    assert result.scores[SIGMOID] == 0 and not result.review_reasons


@needs_sandbox
@pytest.mark.skipif(sys.platform != "linux", reason="needs SIGSTOP")
@pytest.mark.parametrize("suspends_sandbox", [False, True])
def test_suspending_the_grader_costs_no_points(course, tmp_path, suspends_sandbox):
    # The test knows that the answer is running by this open file.
    slow = "import time\ndef flatten(images):\n    with open('running', 'w'): time.sleep(0.1)\n"
    notebooks = NotebookSet(
        pattern="01_*", flatten=slow + "    return images.reshape(len(images), -1).T"
    )
    notebooks.save(tmp_path / "class/student")
    NotebookSet(pattern="02_*", sigmoid=MIRRORED_SIGMOID).save(tmp_path / "class/wrong")
    arguments = ["grade", tmp_path / "class", "--course", course, "--seconds", 1, "--jobs", 1]
    with subprocess.Popen(build_command(*arguments, "--unconfined")) as grader:
        children = wait_until_answer_runs(psutil.Process(grader.pid))
        pids = [grader.pid, *(child.pid for child in children if suspends_sandbox)]
        for signal_number, seconds in [(signal.SIGSTOP, 8.5), (signal.SIGCONT, 0)]:
            for pid in pids:
                os.kill(pid, signal_number)
            time.sleep(seconds)
    assert {name: row["total"] for name, row in read_grades(course).items()} == {
        "student": "3",
        "wrong": "0",
    }


def wait_until_answer_runs(grader):
    while grader.status() != psutil.STATUS_ZOMBIE:
        children = grader.children(recursive=True)
        try:
            if any(
                file.path.endswith("running") for child in children for file in child.open_files()
            ):
                return children
        except psutil.Error:
            pass
        time.sleep(0.02)
    raise AssertionError("The grader ended before the answer ran.")
