import os
import re

import pytest

import helpers
from helpers.autograder import evaluation
from helpers.errors import CheckerError
from helpers.exercises.private import get_solution_source
from helpers.student.progress import get_progress
from helpers.student.status_report import render_status
from tests.support.students import (
    CORRECT_SIGMOID,
    MIRRORED_SIGMOID,
    POINTS,
    UNTIDY_NOTEBOOKS,
    NotebookSet,
    create_code_cell,
    create_test_cell,
    run_logreg,
)


def parse_unfinished_states(output):
    """Return the state of every core exercise that does not pass in the report `output`."""
    rows = re.findall(r"^\S.*?  +(\w+) +(.+)$", output, re.MULTILINE)
    return {name: state for name, state in rows if name in POINTS and state != "passed"}


def test_status_distinguishes_states_and_handles_crashes(work_directory):
    crashing_answer = "def standardize(X):\n    import os\n    os._exit(1)"
    NotebookSet(sigmoid=MIRRORED_SIGMOID, predict=None, standardize=crashing_answer).save(
        work_directory
    )
    (work_directory / "07_model.ipynb").write_text('{"cells": [')
    output = run_logreg("status")
    assert parse_unfinished_states(output) == {
        "standardize": "failing",
        "sigmoid": "failing",
        "predict": "not attempted",
        "model": "failing",
    }
    assert "5 of 9" in output and "open 01_preprocessing.ipynb, fix standardize" in output


@pytest.mark.parametrize("untidy_row", UNTIDY_NOTEBOOKS, ids=lambda row: row["name"])
def test_untidy_notebook_gets_expected_result(work_directory, untidy_row):
    result = get_progress(
        NotebookSet.from_untidy_row(untidy_row).save(work_directory)
    ).grade_exercise(untidy_row["exercise"])
    assert result.passed == untidy_row["passes"], result.failures


def test_failing_dependency_blocks_later_exercises_in_handout(work_directory, handout_installation):
    output = render_status(NotebookSet(sigmoid=MIRRORED_SIGMOID).save(work_directory))
    dependents = ["propagate", "optimize", "predict", "model", "compare_learning_rates"]
    assert parse_unfinished_states(output) == {"sigmoid": "failing"} | dict.fromkeys(
        dependents, "waiting for sigmoid"
    )
    assert "fix sigmoid" in output


def test_status_lists_blank_written_answers_while_code_is_unfinished(work_directory):
    notebooks = NotebookSet(model=None)
    notebooks.get_cell("written_overfitting")["source"] = "In my own words."
    unanswered_files = re.findall(
        r"question in (\S+) has no answer", render_status(notebooks.save(work_directory))
    )
    assert unanswered_files == ["08_learning_rates.ipynb"]


def test_failure_after_an_event_shows_the_event_and_the_diagnosis(work_directory):
    answer = f"import not_installed\n{CORRECT_SIGMOID.replace('1 /', 'not_installed.ONE /')}"
    next_step = render_status(NotebookSet(sigmoid=answer).save(work_directory)).partition("Next:")[
        2
    ]
    assert "cannot be imported here" in next_step and "sigmoid is not right yet" in next_step


def test_status_reports_missing_default_argument(work_directory):
    source = get_solution_source("model").replace("print_cost=False", "print_cost")
    output = render_status(
        NotebookSet(model=source.replace("=2000", "").replace("=0.005", "")).save(work_directory)
    )
    assert parse_unfinished_states(output) == {"model": "failing"}
    assert "default" in output.partition("Next:")[2]


def test_status_reports_file_name_of_copied_notebook(work_directory):
    notebooks = NotebookSet(sigmoid=None)
    notebooks.files["sub/02_sigmoid-Copy1.ipynb"] = NotebookSet(sigmoid=MIRRORED_SIGMOID).files[
        "02_sigmoid.ipynb"
    ]
    assert "open sub/02_sigmoid-Copy1.ipynb, fix sigmoid" in render_status(
        notebooks.save(work_directory)
    )

    notebooks.files["02_sigmoid.ipynb"] = NotebookSet().files["02_sigmoid.ipynb"]
    output = render_status(notebooks.save(work_directory))
    assert parse_unfinished_states(output) == {}
    assert "also in sub/02_sigmoid-Copy1.ipynb: the best counted, which is in 02_sigmoid" in output


def test_status_and_earlier_do_not_modify_files(work_directory):
    existing_file = work_directory / "kept.txt"
    file_operations = [
        "np.save('w.npy', 1)\nopen('kept.txt', 'w').close()",
        f"open({str(existing_file)!r}, 'w').close()",
        f"import os\nos.remove({str(existing_file)!r})",
        f"import shutil\nshutil.rmtree({str(work_directory)!r})",
        f"!rm '{existing_file}'",
        f"%%bash\nrm '{existing_file}'",
        f"import os\nos.system('rm \"{existing_file}\"')",
        f"%cd {work_directory}\nopen('new.txt', 'w').close()",
    ]
    NotebookSet.from_untidy_row({"exercise": "sigmoid", "first": file_operations}).save(
        work_directory
    )
    existing_file.write_text("mine")
    original_paths = sorted(work_directory.iterdir())
    assert parse_unfinished_states(render_status(work_directory)) == {}
    assert helpers.earlier("sigmoid") is not helpers.reference.sigmoid
    assert (sorted(work_directory.iterdir()), existing_file.read_text()) == (original_paths, "mine")


def test_status_removes_temporary_files_after_process_exit(work_directory, tmp_path):
    NotebookSet().add_cell(
        "import os\nopen('mine', 'w').close()\nos._exit(1)", before="sigmoid"
    ).save(work_directory)
    (tmp_path / "temporary").mkdir()
    assert "9 of 9" in run_logreg(
        "status", env=os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    )
    assert not list((tmp_path / "temporary").iterdir())


def test_slow_first_import_does_not_time_out(work_directory):
    notebooks = NotebookSet(sigmoid=f"import slow\n{CORRECT_SIGMOID.replace('1 /', 'slow.ONE /')}")
    notebooks.files["slow.py"] = b"import time\ntime.sleep(3.5)\nONE = 1"
    assert parse_unfinished_states(render_status(notebooks.save(work_directory))) == {}


def test_status_lists_exercise_added_by_instructor(work_directory):
    role = {"grade": False, "grade_id": "count", "locked": False, "solution": True}
    added_cell = create_code_cell("count = 7") | {"id": "count", "metadata": {"nbgrader": role}}
    notebooks = NotebookSet().add_cell(
        create_test_cell("test_count", "assert count == 8", 1), after="test_sigmoid"
    )
    notebooks.add_cell(added_cell, after="test_sigmoid")
    assert re.search(
        r"count +failing\n(.|\n)*9 of 10", render_status(notebooks.save(work_directory))
    )
    added_cell["source"] = "count = 2 * 4"
    assert "10 of 10" in render_status(notebooks.save(work_directory))


def test_internal_checker_failure_raises_checker_error(work_directory, monkeypatch):
    monkeypatch.setattr("helpers.checker.evaluation.find_part_failure", lambda *_: 1 / 0)
    evaluation.parse_cached_log.cache_clear()
    with pytest.raises(CheckerError):
        render_status(NotebookSet().save(work_directory))


def test_helpers_status_prints_rendered_report(work_directory, capsys):
    NotebookSet().save(work_directory)
    helpers.status()
    assert capsys.readouterr().out == f"{render_status(work_directory)}\n"
    assert render_status(work_directory).endswith(
        "answer the written question in 07_model.ipynb, and save."
    )


def test_non_core_lessons_are_optional(work_directory):
    notebooks = NotebookSet(pattern="*.ipynb", train_loop=None, zscore=None, propagate_l2=None)
    for name in ["written_overfitting", "written_learning_rate"]:
        notebooks.get_cell(name)["source"] = "In my own words."
    output = render_status(notebooks.save(work_directory))
    assert re.search(r"train_loop +not attempted \(optional\)", output)
    assert "Optional, and not begun: 11_regularisation." in output and "zscore" not in output
    assert re.search(r"backward +passed \(optional\)", output)
    assert output.endswith("9 of 9 exercises pass.\nAll that is required is done.")
