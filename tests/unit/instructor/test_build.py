import shutil

import nbformat

from helpers.exercises import EXERCISES
from helpers.installation import NOTEBOOKS, SOLUTIONS
from helpers.instructor.build import build_notebooks, list_display_dependencies
from tests.support.paths import ROOT


def test_committed_notebooks_are_up_to_date():
    assert list(build_notebooks(ROOT, check_only=True)) == [], "run `logreg build`"


def test_build_detects_changes_and_restores_stale_notebook(tmp_path):
    for directory in ["lessons", "notebooks", "solutions"]:
        shutil.copytree(ROOT / directory, tmp_path / directory)
    notebook = tmp_path / "notebooks/03_initialisation.ipynb"
    notebook.write_text(notebook.read_text("utf-8").replace("zeros", "ones"), "utf-8")
    assert list(build_notebooks(tmp_path)) == [notebook]
    assert notebook.read_bytes() == (NOTEBOOKS / notebook.name).read_bytes()

    with (tmp_path / "lessons/02_sigmoid.md").open("a") as lesson:
        lesson.write("\nOne more sentence.\n")
    assert [path.stem for path in build_notebooks(tmp_path, check_only=True)] == ["02_sigmoid"] * 2


def test_every_part_has_locked_test_cell_with_hidden_tests():
    for name, exercise in EXERCISES.items():
        solution_cells, student_cells = (
            {
                cell.id: cell
                for cell in nbformat.read(directory / f"{exercise.lesson}.ipynb", 4).cells
            }
            for directory in (SOLUTIONS, NOTEBOOKS)
        )
        assert "raise NotImplementedError()" in student_cells[name].source
        for part in exercise.parts:
            test_id = f"test_{name}_{part}" if len(exercise.parts) > 1 else f"test_{name}"
            assert (
                "hidden=True" in solution_cells[test_id].source
                and "hidden" not in student_cells[test_id].source
            )
            assert student_cells[test_id].metadata.editable is False
            assert student_cells[test_id].metadata.nbgrader.points > 0
        assert not any(cell.get("outputs") for cell in student_cells.values())


def test_display_dependencies_include_only_used_modules():
    names = {path.name for path in list_display_dependencies(ROOT / "lessons/04_propagate.md")}
    assert {"steps.py", "steps.toml", "canvas.py", "palette.py", "04_propagate.toml"} < names
    assert not {"thresholds.py", "__init__.py", "05_optimize.toml"} & names


def test_student_notebooks_omit_rubrics_and_written_answers():
    cells = [cell for path in SOLUTIONS.glob("*.ipynb") for cell in nbformat.read(path, 4).cells]
    written_cells = [cell for cell in cells if cell.id.startswith("written_")]
    student_text = "".join(path.read_text("utf-8") for path in NOTEBOOKS.glob("*.ipynb"))
    assert len(written_cells) >= 2
    for cell in written_cells:
        assert (
            cell.metadata.rubric[:40] not in student_text and cell.source[:40] not in student_text
        )
