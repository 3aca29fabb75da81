import shutil
import zipfile

import pytest

from helpers.errors import CourseError
from helpers.files import write_atomically
from helpers.installation import NOTEBOOKS
from helpers.student import workspace
from helpers.student.workspace import prepare_work_directory, reset_notebook
from tests.support.students import (
    CORRECT_SIGMOID,
    POINTS,
    NotebookSet,
    create_code_cell,
    run_logreg,
)

EXIT_WITHOUT_SERVER = ["--", "--version"]


def test_start_preserves_existing_notebook_and_saves_dataset_setting(work_directory):
    (work_directory / "02_sigmoid.ipynb").write_text("mine")
    run_logreg("start", work_directory, "--data", "coats", *EXIT_WITHOUT_SERVER)
    run_logreg("start", *EXIT_WITHOUT_SERVER)
    assert (work_directory / "02_sigmoid.ipynb").read_text() == "mine"
    assert len(list(work_directory.glob("*.ipynb"))) == len(list(NOTEBOOKS.glob("*.ipynb")))
    assert (work_directory / "dataset.txt").read_text() == "coats\n"
    assert "no data set or folder called 'dogs'" in run_logreg(
        "start", "--data", "dogs", expect_failure=True
    )


def test_start_does_not_recreate_moved_notebook(work_directory):
    notebooks = NotebookSet()
    notebooks.files["done/mine.ipynb"] = notebooks.files.pop("02_sigmoid.ipynb")
    del notebooks.files["03_initialisation.ipynb"]
    prepare_work_directory(notebooks.save(work_directory), data_source=None)
    assert [path.name for path in work_directory.glob("0[23]*")] == ["03_initialisation.ipynb"]


def test_start_updates_dataset_from_corrected_handout(work_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "NOTEBOOKS", tmp_path / "handout")
    for content in [b"first", b"corrected", b"corrected"]:
        write_atomically(tmp_path / "handout/data/train_set.h5", content)
        prepare_work_directory(work_directory, data_source=None)
    assert (work_directory / "data/train_set.h5").read_bytes() == b"corrected"
    assert [path.read_bytes() for path in work_directory.glob("old/*")] == [b"first"]


def test_reset_rejects_original_notebook():
    with pytest.raises(CourseError, match="course's original notebook"):
        reset_notebook("2", NOTEBOOKS)


def test_commands_outside_work_directory_report_actionable_errors(work_directory):
    for arguments in [["status"], ["submit"], ["reset", "2"]]:
        assert "logreg start" in run_logreg(*arguments, expect_failure=True)
    assert "source checkout" in run_logreg("build", expect_failure=True)
    assert "Choose from: 00_warm_up, 01_preprocessing" in run_logreg(
        "reset", "99", expect_failure=True
    )


def test_reset_backs_up_every_version_and_submit_excludes_backups(work_directory):
    for version, name in enumerate(["2", "sigmoid", work_directory / "02_sigmoid.ipynb"], start=1):
        (work_directory / "02_sigmoid.ipynb").write_text(f"version {version}")
        run_logreg("reset", name)
    assert sorted(path.read_text() for path in work_directory.glob("old/*")) == [
        f"version {digit}" for digit in "123"
    ]
    assert (work_directory / "02_sigmoid.ipynb").read_bytes() == (
        NOTEBOOKS / "02_sigmoid.ipynb"
    ).read_bytes()
    assert "0 of 9" in run_logreg("submit")
    assert zipfile.ZipFile(work_directory / "submission.zip").namelist() == ["02_sigmoid.ipynb"]


def test_reset_warns_about_unsaved_edits_and_running_kernel(work_directory):
    NotebookSet().save(work_directory)
    output = run_logreg("reset", "2")
    assert "Unsaved edits" in output and "kernel still holds your old functions" in output


def test_submit_packs_notebooks_of_any_name_and_depth_with_their_modules(work_directory):
    notebooks = NotebookSet(sigmoid="from tools import sigmoid")
    notebooks.files["week 2/hw2.john"] = notebooks.files.pop("02_sigmoid.ipynb")
    notebooks.files["week 2/tools.py"] = f"import numpy as np\n{CORRECT_SIGMOID}".encode()
    notebooks.files |= {"photos/cat.jpg": b"", "elsewhere/secret.py": b"", "notes.json": b"{}"}
    notebooks.files |= {
        "venv/pyvenv.cfg": b"",
        "venv/share/demo.ipynb": b"",
        ".ipynb_checkpoints/a.ipynb": b"",
    }
    notebooks.save(work_directory)
    assert "9 of 9" in run_logreg("submit")
    packed = zipfile.ZipFile(work_directory / "submission.zip").namelist()
    assert packed[7:] == ["week 2/hw2.john", "week 2/tools.py"]


def list_packed_files(directory):
    return zipfile.ZipFile(directory / "submission.zip").namelist()


def test_submit_in_home_directory_packs_only_course_notebooks_and_their_imports(work_directory):
    NotebookSet(sigmoid="from tools import sigmoid").save(work_directory / "logreg-work")
    modules = {
        "tools.py": "from formulas import *",
        "formulas.py": f"import numpy as np\n{CORRECT_SIGMOID}",
    }
    for name, source in (modules | {"passwords.py": ""}).items():
        (work_directory / "logreg-work" / name).write_text(source)
    home_files = NotebookSet(pattern="03_*")
    home_files.files |= {
        "thesis/a.ipynb": {"cells": [create_code_cell("def predict(data): pass")]},
        "diary.ipynb": {"cells": []},
    }
    home_files.files |= {"thesis/tools.py": b"", "keys.py": b"", "notes.ipynb": b"damaged"}
    home_files.save(work_directory)
    output = run_logreg("submit")
    packed = list_packed_files(work_directory)
    assert [name for name in packed if "/0" not in name] == [
        "03_initialisation.ipynb",
        "logreg-work/formulas.py",
        "logreg-work/tools.py",
    ]
    listed, _, omitted = output.partition("Packed:")[2].partition("Left out")
    assert listed.split() == packed and "passwords.py" in omitted and "9 of 9" in output


def test_submit_packs_other_notebook_that_earns_points(work_directory):
    notebooks = NotebookSet(sigmoid=None)
    notebooks.files["scratch.ipynb"] = {"cells": [create_code_cell(CORRECT_SIGMOID)]}
    assert "9 of 9" in run_logreg("submit", notebooks.save(work_directory))
    assert "scratch.ipynb" in list_packed_files(work_directory)


@pytest.mark.parametrize("directory", ["", "logreg-work", "notebooks"])
def test_submit_packs_answers_from_sibling_directory(work_directory, directory):
    NotebookSet(**dict.fromkeys(POINTS) | {"sigmoid": CORRECT_SIGMOID}).save(
        work_directory / "logreg-work"
    )
    NotebookSet(sigmoid=None).save(work_directory / "notebooks")
    assert "9 of 9" in run_logreg("submit", cwd=work_directory / directory)
    shutil.unpack_archive(
        work_directory / (directory or "logreg-work") / "submission.zip", work_directory / "check"
    )
    assert "9 of 9" in run_logreg("status", work_directory / "check")


def test_submit_in_subdirectory_packs_entire_work_directory(work_directory):
    notebooks = NotebookSet()
    notebooks.files["week 2/02_sigmoid.ipynb"] = notebooks.files.pop("02_sigmoid.ipynb")
    notebooks.save(work_directory)
    assert "9 of 9" in run_logreg("submit", cwd=work_directory / "week 2")
    assert len(zipfile.ZipFile(work_directory / "submission.zip").namelist()) == 8


def test_submit_error_names_unwritable_archive(work_directory):
    NotebookSet().save(work_directory)
    (work_directory / "submission.zip").mkdir()
    output = run_logreg("submit", expect_failure=True)
    assert (
        f"cannot use {work_directory / 'submission.zip'}" in output
        and "open in another program" in output
    )
    assert not list(work_directory.glob(".*"))


@pytest.mark.parametrize(
    "name", ["start", "status", "reset", "submit", "build", "release", "grade"]
)
def test_every_command_has_help(name):
    assert len(run_logreg(name, "--help").splitlines()) > 5
