"""Both sandboxes give the same scores.

LOGREG_TEST_EVERYTHING=1 compares every answer and notebook of the tests. Otherwise it is a sample.
"""

import os
import socket

import pytest

from helpers import reference
from helpers.exercises import EXERCISES
from helpers.parsing.file_filter import SubmissionFiles
from tests.e2e.test_odd_submissions import ODD_SUBMISSIONS, create_notebooks, fill_placeholders
from tests.support.sandboxes import open_worker
from tests.support.students import (
    ANSWERS,
    CORRECT_SIGMOID,
    MIRRORED_SIGMOID,
    SIGMOID_STUB,
    UNTIDY_NOTEBOOKS,
    NotebookSet,
    needs_sandbox,
)

pytestmark = [pytest.mark.slow, needs_sandbox]


def sample_rows(rows, sample_size):
    return rows if os.environ.get("LOGREG_TEST_EVERYTHING") else rows[:: len(rows) // sample_size]


@pytest.fixture(scope="module")
def workers(released):
    with (
        open_worker(released, "bubblewrap", 2) as bubblewrap_worker,
        open_worker(released, "wasm", 2) as wasm_worker,
    ):
        yield bubblewrap_worker, wasm_worker


@pytest.fixture(scope="module")
def placeholders(released, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield {
            **{"right": CORRECT_SIGMOID, "mirrored": MIRRORED_SIGMOID, "stub": SIGMOID_STUB},
            **{"reference": reference.__file__, "gradebook": str(released / "gradebook.db")},
            "outside": str(tmp_path_factory.mktemp("outside") / "file"),
            "port": server.getsockname()[1],
        }


def assert_same_scores(workers, notebooks):
    """Assert that both `workers` give `notebooks` the same scores.

    Unmodified solved lessons are omitted to save time.
    """
    solved_files = NotebookSet().to_bytes()
    files = {
        name: data for name, data in notebooks.to_bytes().items() if data != solved_files.get(name)
    }
    bubblewrap_result, wasm_result = (
        worker.grade_files(SubmissionFiles(files)) for worker in workers
    )
    if any("scipy" in reason for reason in wasm_result.review_reasons):
        assert None in wasm_result.scores.values()
        pytest.skip("WebAssembly has no SciPy, so the answer needs review")
    assert wasm_result.scores == bubblewrap_result.scores, (
        wasm_result.review_reasons,
        wasm_result.failures,
    )


@pytest.mark.parametrize("name", sample_rows(list(ODD_SUBMISSIONS), 8))
def test_odd_submission_scores_match(workers, placeholders, name):
    assert_same_scores(
        workers, create_notebooks(fill_placeholders(ODD_SUBMISSIONS[name], placeholders))
    )


@pytest.mark.parametrize("row", sample_rows(UNTIDY_NOTEBOOKS, 5), ids=lambda row: row["name"])
def test_untidy_notebook_scores_match(workers, row):
    assert_same_scores(workers, NotebookSet.from_untidy_row(row))


@pytest.mark.parametrize("answer", sample_rows(ANSWERS, 30), ids=lambda answer: answer["id"])
def test_answer_scores_match(workers, answer):
    name = answer["exercise"]
    notebooks = NotebookSet(pattern=f"{EXERCISES[name].lesson}.ipynb", **{name: answer["source"]})
    assert_same_scores(workers, notebooks)
