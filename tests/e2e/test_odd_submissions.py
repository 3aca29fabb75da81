"""Grade one class in which every submission is unusual, and check each result."""

import copy
import json
import re
import shutil
import socket
import tomllib

import nbformat
import pytest
from nbconvert import PythonExporter

from helpers import reference
from helpers.exercises.private import get_solution_source
from helpers.installation import SOLUTIONS
from helpers.instructor.reports.directory_names import assign_directory_names
from tests.support.paths import FIXTURES
from tests.support.solutions import split_solution
from tests.support.students import (
    CORRECT_SIGMOID,
    FULL_POINTS,
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    POINTS,
    SIGMOID_STUB,
    UNTIDY_NOTEBOOKS,
    NotebookSet,
    create_code_cell,
    has_sandbox,
    read_feedback,
    read_grades,
    run_logreg,
)

ODD_SUBMISSIONS = tomllib.loads((FIXTURES / "odd_submissions.toml").read_text("utf-8"))
FIRST_NOTEBOOK, SIGMOID_NOTEBOOK = "01_preprocessing.ipynb", "02_sigmoid.ipynb"
FORMULA = "return 1 / (1 + np.exp(-z))"
(MARKUP_DIRECTORY,) = assign_directory_names(["<b onload=x>"]).values()


def untouched(notebooks):
    notebooks.files = NotebookSet.from_stubs().files


def no_average(notebooks):
    notebooks.get_cell("propagate")["source"] = NO_AVERAGE


def duplicate_cells(notebooks):
    for cell_id in ["sigmoid", "test_sigmoid"]:
        notebooks.add_cell(copy.deepcopy(notebooks.get_cell(cell_id)), after=cell_id)


def paste_another_lessons_test(notebooks):
    notebooks.add_cell(notebooks.get_cell("test_predict"), after="sigmoid")


def own_parameter_names(notebooks):
    notebooks.get_cell("optimize")["source"] = get_solution_source("optimize").replace(
        "num_iterations", "steps"
    )
    notebooks.get_cell("model")["source"] = get_solution_source("model").replace(
        "num_iterations, learning_rate, print_cost)",
        "learning_rate=learning_rate, steps=num_iterations)",
    )


def download_as_script(notebooks):
    for name in [SIGMOID_NOTEBOOK, "04_propagate.ipynb"]:
        notebook = nbformat.reads(json.dumps(notebooks.files.pop(name)), 4)
        script, _ = PythonExporter().from_notebook_node(notebook)
        notebooks.files[name.replace(".ipynb", ".py")] = script.encode()


def split_lesson_one(notebooks):
    notebooks.get_cell("flatten")["source"] = NotebookSet.from_stubs().get_cell("flatten")["source"]
    notebooks.files["b.ipynb"] = NotebookSet(standardize=None).files[FIRST_NOTEBOOK]


def add_the_solutions(notebooks):
    notebooks.files[f"solutions/{SIGMOID_NOTEBOOK}"] = (SOLUTIONS / SIGMOID_NOTEBOOK).read_bytes()


def drop_metadata(notebooks):
    for cell in notebooks.list_cells():
        cell["metadata"] = {}
        cell.pop("id", None)


def save_as_colab_does(notebooks):
    for cell in notebooks.list_cells():
        cell["metadata"] = {"id": cell.pop("id")}
    for notebook in notebooks.files.values():
        notebook["nbformat_minor"] = 0


def merge_notebooks(notebooks):
    # Without the training that the lessons do, which every later exercise would wait for.
    cells = [
        cell
        for cell in notebooks.list_cells()
        if "00" not in "".join(cell["source"]) or cell["metadata"]
    ]
    notebooks.files = {"all.ipynb": notebooks.files[SIGMOID_NOTEBOOK] | {"cells": cells}}


def answer_all_in_lesson_one(notebooks):
    notebooks.files[FIRST_NOTEBOOK]["cells"] += [
        create_code_cell(get_solution_source(name)) for name in list(POINTS)[2:]
    ]
    notebooks.files = {FIRST_NOTEBOOK: notebooks.files[FIRST_NOTEBOOK]}


def start_from_scratch(notebooks):
    notebooks.files = {"a.ipynb": {"cells": [create_code_cell(CORRECT_SIGMOID)]}}


def delete_locked_cells(notebooks):
    notebooks.remove_cell("test_sigmoid")
    cells = notebooks.files[SIGMOID_NOTEBOOK]["cells"]
    cells[:] = [cell for cell in cells if cell["id"] != "setup"]


def turn_answer_into_markdown(notebooks):
    notebooks.get_cell("sigmoid")["cell_type"] = "markdown"


def use_crlf(notebooks):
    for cell in notebooks.list_cells():
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")


def save_a_huge_output(notebooks):
    output = {"output_type": "stream", "name": "stdout", "text": "x" * 50 * 2**20}
    notebooks.get_cell("sigmoid")["outputs"] = [output]


def skip_the_tests(notebooks):
    notebooks.get_cell("test_sigmoid").update(source="pass", metadata={"tags": ["skip-execution"]})


def write_a_script_tag(notebooks):
    notebooks.get_cell("written_overfitting")["source"] = "<script>"


def write_in_the_question(notebooks):
    cells, cell_index = notebooks.find_cell("written_overfitting")
    cells[cell_index - 1]["source"].append("\n\nIt memorises.")


def write_below_without_metadata(notebooks):
    markdown_cell = {"cell_type": "markdown", "metadata": {}, "source": "It memorises."}
    drop_metadata(notebooks.add_cell(markdown_cell, after="written_overfitting"))


def fill_placeholders(value, placeholders):
    """Return `value` with `placeholders` substituted into every string nested in it."""
    if isinstance(value, dict):
        return {key: fill_placeholders(item, placeholders) for key, item in value.items()}
    if isinstance(value, list):
        return [fill_placeholders(item, placeholders) for item in value]
    return value.format(**placeholders) if isinstance(value, str) else value


def create_notebooks(row):
    """Return the `NotebookSet` that `row` of odd_submissions.toml describes."""
    if "does" in row:
        row = row | {"answer": "\n    ".join(["def sigmoid(z):", *row["does"], FORMULA])}
    notebooks = NotebookSet.from_untidy_row({"exercise": "sigmoid"} | row)
    notebooks.files[SIGMOID_NOTEBOOK]["metadata"]["language_info"]["version"] = row.get("python")
    if "change" in row:
        globals()[row["change"]](notebooks)
    notebooks.files |= {name: text.encode() for name, text in row.get("files", {}).items()}
    if "solved_copy" in row:
        notebooks.files[row["solved_copy"]] = NotebookSet().files[SIGMOID_NOTEBOOK]
    if "encoding" in row:
        notebooks.transform_file(
            SIGMOID_NOTEBOOK, lambda data: data.decode().encode(row["encoding"])
        )
    if "cut_to" in row:
        notebooks.transform_file(SIGMOID_NOTEBOOK, lambda data: data[: row["cut_to"]])
    if "rename" in row:
        notebooks.files[row["rename"]] = notebooks.files.pop(SIGMOID_NOTEBOOK)
    return notebooks


@pytest.fixture(scope="module")
def graded_class(released, tmp_path_factory):
    """Grade the class once, and return the course directory, grade rows and printed summary."""
    directory = tmp_path_factory.mktemp("odd")
    course_directory = shutil.copytree(released, directory / "course")
    with socket.create_server(("127.0.0.1", 0)) as server:
        placeholders = {
            "right": CORRECT_SIGMOID,
            "mirrored": MIRRORED_SIGMOID,
            "stub": SIGMOID_STUB,
        }
        placeholders |= {
            "reference": reference.__file__,
            "gradebook": str(course_directory / "gradebook.db"),
        }
        placeholders |= {"outside": str(directory / "outside"), "port": server.getsockname()[1]}
        for name, row in ODD_SUBMISSIONS.items():
            if has_sandbox() or not row.get("confined"):
                create_notebooks(fill_placeholders(row, placeholders)).save(
                    directory / "class" / name
                )
        for row in UNTIDY_NOTEBOOKS:
            NotebookSet.from_untidy_row(row).save(directory / "class" / row["name"])
        (directory / "class/absent").mkdir()
        (directory / "class/only a pdf").mkdir()
        (directory / "class/only a pdf/work.pdf").write_bytes(b"%PDF")
        options = ["--seconds", 2, *([] if has_sandbox() else ["--unconfined"])]
        summary = run_logreg("grade", directory / "class", "--course", course_directory, *options)
    assert not (directory / "outside").exists()
    return course_directory, read_grades(course_directory), summary


@pytest.mark.parametrize("name", ODD_SUBMISSIONS)
def test_odd_submission_gets_expected_result(graded_class, name):
    course_directory, rows, summary = graded_class
    expected = {"status": "graded", "total": FULL_POINTS, "says": ""} | ODD_SUBMISSIONS[name]
    if expected.get("confined") and not has_sandbox():
        pytest.skip("needs bubblewrap, on Linux")
    row = rows["'" + name if name.startswith("=") else name]
    assert row["status"] == expected["status"], row["notes"]
    feedback = read_feedback(course_directory, assign_directory_names([name])[name])
    assert expected["says"] in feedback
    if "quotes" in expected:
        assert expected["quotes"] in "".join(re.findall("<mark.*?</mark>", feedback))
    if expected["status"] == "needs attention":
        assert (row["sigmoid"], row["propagate"]) == ("", "6")
        assert name in summary and "sigmoid" in row["notes"]
    else:
        assert sum(float(row[exercise]) for exercise in POINTS) == expected["total"], feedback


@pytest.mark.parametrize("untidy_row", UNTIDY_NOTEBOOKS, ids=lambda row: row["name"])
def test_untidy_notebook_result_matches_real_execution(graded_class, untidy_row):
    row = graded_class[1][untidy_row["name"]]
    lost_points = 0 if untidy_row["passes"] else POINTS[untidy_row["exercise"]]
    assert (row["status"], row["total"]) == ("graded", str(FULL_POINTS - lost_points)), row["notes"]


def test_unreadable_missing_and_incorrect_submissions_have_distinct_statuses(graded_class):
    rows = [graded_class[1][name] for name in ["only a pdf", "absent", "untouched"]]
    assert [(row["status"], row["total"]) for row in rows] == [
        ("needs attention", ""),
        ("missing", ""),
        ("graded", "0"),
    ]


def test_feedback_excludes_solutions_hidden_tests_and_markup(graded_class):
    page = read_feedback(graded_class[0], "untouched")
    for name in ["propagate", "optimize", "predict"]:
        assert split_solution(name)[1].split("\n")[0].strip() not in page
    page += read_feedback(graded_class[0], MARKUP_DIRECTORY)
    assert not any(text in page for text in ["HIDDEN", "hidden=", "<script", "<b onload"])


def test_autograded_notebooks_are_valid_small_and_contain_student_code(graded_class):
    directory = graded_class[0] / "autograded"
    for path in directory.glob("*/logreg/0[27]*.ipynb"):
        nbformat.validate(json.loads(path.read_bytes()))
        assert path.stat().st_size < 100_000
    assert FORMULA not in (directory / "untouched/logreg" / SIGMOID_NOTEBOOK).read_text()
    cells = json.loads((directory / MARKUP_DIRECTORY / "logreg/07_model.ipynb").read_bytes())[
        "cells"
    ]
    assert [cell["id"] for cell in cells if "<script" in str(cell)] == ["formgrader-additions"]
    assert "while True: pass" in (directory / "scratch cells/logreg" / SIGMOID_NOTEBOOK).read_text()
