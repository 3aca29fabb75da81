import numpy as np
import pytest
from jupyter_client.manager import run_kernel

import helpers
from helpers.errors import CourseError
from helpers.exercises.private import get_solution_source
from tests.support.students import CORRECT_SIGMOID, MIRRORED_SIGMOID, UNTIDY_NOTEBOOKS, NotebookSet


def test_earlier_returns_student_function_without_side_effects(work_directory, capsys):
    side_effects = "print('noise'); open('replayed', 'w'); np.random.seed(0); name = input()"
    NotebookSet(
        sigmoid=f"{side_effects}\n{CORRECT_SIGMOID}\nsigmoid.is_student_function = True"
    ).save(work_directory)
    np.random.seed(1)
    assert helpers.earlier("sigmoid").is_student_function
    assert capsys.readouterr().out == "sigmoid: using your own, from 02_sigmoid.ipynb\n"
    assert not (work_directory / "replayed").exists()
    assert np.random.rand() == np.random.RandomState(1).rand()
    assert helpers.plots.__name__ == "helpers.plots"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (MIRRORED_SIGMOID, "does not pass yet"),
        (None, "is not written and saved yet"),
        ("def sigmoid(z):\n    raise SystemExit", "does not pass yet"),
    ],
)
def test_earlier_falls_back_to_reference(work_directory, capsys, source, reason):
    NotebookSet(sigmoid=source).save(work_directory)
    assert helpers.earlier("sigmoid") is helpers.reference.sigmoid
    assert f"using the reference, as yours in 02_sigmoid.ipynb {reason}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "untidy_row",
    [row for row in UNTIDY_NOTEBOOKS if row["exercise"] == "sigmoid" and row["passes"]],
    ids=lambda row: row["name"],
)
def test_earlier_loads_passing_answer_from_untidy_notebook(work_directory, untidy_row):
    NotebookSet.from_untidy_row(untidy_row).save(work_directory)
    sigmoid = helpers.earlier("sigmoid")
    assert sigmoid is not helpers.reference.sigmoid
    assert sigmoid(1.0) == pytest.approx(0.731058)


def test_earlier_mutes_debug_prints_but_not_print_cost(work_directory, capsys):
    NotebookSet(
        sigmoid=CORRECT_SIGMOID.replace("    return", "    print('z is', z)\n    return")
    ).save(work_directory)
    helpers.earlier("sigmoid")
    helpers.earlier("optimize")(np.zeros((1, 1)), 0, *np.ones((2, 1, 1)), 1, 1, print_cost=True)
    output = capsys.readouterr().out
    assert "02_sigmoid.ipynb, without its prints" in output
    assert "z is" not in output and "cost at step" in output


def test_earlier_in_kernel_emits_only_stream_output(work_directory):
    notebooks = NotebookSet().add_cell("np.exp?", before="sigmoid")
    notebooks.files["copy.ipynb"] = NotebookSet(sigmoid=MIRRORED_SIGMOID).files["02_sigmoid.ipynb"]
    notebooks.save(work_directory)
    messages = []
    with run_kernel(cwd=str(work_directory)) as kernel:
        cell = "import helpers\nsigmoid = helpers.earlier('sigmoid')\nhelpers.status()"
        reply = kernel.execute_interactive(cell, output_hook=messages.append)["content"]
    assert (reply["status"], reply["payload"]) == ("ok", [])
    assert {message["msg_type"] for message in messages} == {"status", "execute_input", "stream"}


def test_earlier_ignores_incorrect_redefinition_of_dependency(work_directory):
    NotebookSet().add_cell(MIRRORED_SIGMOID, before="predict").save(work_directory)
    assert helpers.earlier("predict")(np.ones((1, 1)), 0, np.array([[3, -3]])).tolist() == [[1, 0]]


def test_earlier_accepts_reference_and_student_parameter_names(work_directory):
    source = get_solution_source("optimize").replace("num_iterations", "steps")
    source = source.replace(", print_cost=False", "").replace("if print_cost", "if False")
    NotebookSet(optimize=source).save(work_directory)
    optimize, arguments = helpers.earlier("optimize"), [np.zeros((1, 1)), 0, *np.ones((2, 1, 1))]
    assert optimize is not helpers.reference.optimize
    assert optimize(*arguments, num_iterations=1, learning_rate=1, print_cost=True)[0]["b"] == 0.5
    assert optimize(*arguments, steps=1, learning_rate=1)[0]["b"] == 0.5


def test_earlier_in_subdirectory_finds_parent_notebooks(work_directory, monkeypatch, capsys):
    notebooks = NotebookSet()
    notebooks.files["week 2/mine.ipynb"] = notebooks.files.pop("04_propagate.ipynb")
    monkeypatch.chdir(notebooks.save(work_directory) / "week 2")
    helpers.earlier("sigmoid")
    assert "using your own, from 02_sigmoid.ipynb" in capsys.readouterr().out


def test_earlier_in_handout_names_blocking_notebook(work_directory, handout_installation):
    NotebookSet(sigmoid=MIRRORED_SIGMOID).save(work_directory)
    for name in ["sigmoid", "model"]:
        with pytest.raises(CourseError, match="Finish 02_sigmoid.ipynb first: your sigmoid does"):
            helpers.earlier(name)
