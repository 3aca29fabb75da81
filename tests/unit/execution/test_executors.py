"""The executors of other platforms give the same results as the fork server."""

import contextlib

import pytest

from helpers.execution import NotebookCode, RunRequest, SessionTerminatedError, TerminationReason
from helpers.execution.in_process import InProcessExecutor
from helpers.execution.kernel import warm_up_kernel
from helpers.execution.subprocesses import SubprocessExecutor
from helpers.student.passes import PassCache
from helpers.student.progress import Progress, get_executor
from tests.support.sandboxes import evaluate_cell
from tests.support.students import UNTIDY_NOTEBOOKS, NotebookSet

# These end the process or change NumPy permanently, as they would in the student's kernel.
PROCESS_ALTERING_ROWS = ["definition_after_an_exit", "np_float_patch"]


@pytest.mark.parametrize(
    "untidy_row",
    [row for row in UNTIDY_NOTEBOOKS if row["name"] not in PROCESS_ALTERING_ROWS],
    ids=lambda row: row["name"],
)
def test_in_process_executor_grades_untidy_notebook(untidy_row):
    resources = get_executor("coats")[1]
    executor = InProcessExecutor(resources.directory, 2)
    progress = Progress(
        NotebookSet.from_untidy_row(untidy_row).to_bytes(), executor, resources, PassCache("coats")
    )
    assert progress.grade_exercise(untidy_row["exercise"]).passed == untidy_row["passes"]


def test_subprocess_executor_isolates_runs(tmp_path):
    with contextlib.closing(SubprocessExecutor(tmp_path, 10)) as executor:
        write_state = (
            "import os\nos.environ['MARKER'] = '1'\nopen('marker', 'w').close()\nvalue = 1"
        )
        assert evaluate_cell(executor, write_state) == 1
        with pytest.raises(SessionTerminatedError) as exception_info:
            evaluate_cell(executor, "import os\nos._exit(1)")
        assert exception_info.value.reason is TerminationReason.CRASH
        read_state = "import os\nvalue = os.listdir(), 'MARKER' in os.environ"
        assert evaluate_cell(executor, read_state) == ([], False)
        write_outside = f"value = open({str(tmp_path / 'outside')!r}, 'w')"
        assert evaluate_cell(executor, write_outside).startswith("PermissionError")


def test_cells_run_only_once():
    executor = get_executor("coats")[0]
    code = NotebookCode(["count = 0", "count += 1", "count += 10"])
    with contextlib.closing(executor.start_session(RunRequest(code, 10))) as session:
        for cell_count, expected in [(2, 1), (2, 1), (3, 11)]:
            session.run_cells(cell_count)
            assert session.run_test("count", has_value=True)["value"] == expected


def test_warm_up_completes_every_request(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replies = warm_up_kernel(tmp_path, [])
    assert replies.count(b"done ") == 6 and b'"errors": []' in replies
