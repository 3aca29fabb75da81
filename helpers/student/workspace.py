"""Populate a work directory, open it in JupyterLab, and reset its notebooks."""

import os
import subprocess
import sys
from pathlib import Path

from helpers.errors import CourseError
from helpers.files import find_unused_path, list_files, write_atomically, write_if_absent
from helpers.installation import NOTEBOOKS, WORK_VARIABLE
from helpers.student.course import is_optional
from helpers.student.work_directory import (
    BACKUP_DIRECTORY,
    find_existing_work_directory,
    find_saved_lessons,
)

LAB_CONFIG_DIRECTORY = Path(__file__).with_name("lab_config")  # hides nbgrader's menus


def list_lesson_paths() -> list[Path]:
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def prepare_work_directory(directory: Path, data_source: str | None) -> None:
    """Copy the missing lessons to `directory`, and save `data_source` as its dataset if set."""
    if directory.is_file():
        raise CourseError(f"{directory} is a file. Specify a directory for your notebooks.")
    if data_source:
        from helpers.datasets import load_dataset, save_data_setting

        dataset = load_dataset(data_source)  # report an invalid source now, not in lesson 1
        save_data_setting(data_source, directory)
        print(f"The lessons use {dataset.summary}.")
    existing_lessons = find_saved_lessons(directory)  # includes moved and renamed ones
    for name, path in list_files(NOTEBOOKS).items():  # in a handout, this includes the dataset
        if name.endswith(".h5"):
            update_dataset_file(directory, name, path.read_bytes())
        elif name.removesuffix(".ipynb") not in existing_lessons:
            write_if_absent(directory / name, path.read_bytes())


def update_dataset_file(directory: Path, name: str, content: bytes) -> None:
    """Write `content` to `name` in `directory`, and back up a differing file.

    A corrected handout may contain a different dataset, which the grader will use.
    """
    path = directory / name
    if path.exists() and path.read_bytes() != content:
        backup_path = back_up_file(path, directory)
        print(f"This handout has another {name}. The one before is now {backup_path}")
    write_atomically(path, content)


def back_up_file(path: Path, directory: Path) -> Path:
    """Copy `path` to the backup directory of `directory`, and return the copy's path."""
    backup_path = find_unused_path(directory / BACKUP_DIRECTORY / path.name)
    write_atomically(backup_path, path.read_bytes())
    return backup_path


def start_jupyterlab(directory: Path, data_source: str | None, options: list[str]) -> int:
    """Run JupyterLab in `directory` with the command-line `options`, and return its exit code.

    If `data_source` is set, it takes precedence over LOGREG_DATA.
    """
    config_paths = [str(LAB_CONFIG_DIRECTORY), os.environ.get("JUPYTER_CONFIG_PATH", "")]
    environment = os.environ | {"JUPYTER_CONFIG_PATH": os.pathsep.join(filter(None, config_paths))}
    environment[WORK_VARIABLE] = str(directory.resolve())
    if data_source:
        environment.pop("LOGREG_DATA", None)  # it would override `data_source`
    command = [sys.executable, "-P", "-m", "jupyterlab", *options]
    if not any("root_dir" in option or "notebook-dir" in option for option in options):
        command.append("--ServerApp.root_dir=.")  # overrides the user's Jupyter configuration
    first_lesson = next(path.name for path in list_lesson_paths() if not is_optional(path.stem))
    is_first_launch = not any(directory.glob(".ipynb_checkpoints/*"))
    # Later launches restore the open tabs.
    if is_first_launch and (directory / first_lesson).exists():
        command.append(f"--LabApp.default_url=/lab/tree/{first_lesson}")
    with subprocess.Popen(command, cwd=directory, env=environment) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # Jupyter also receives Ctrl+C, and asks for confirmation
                continue


def reset_notebook(notebook: str, directory: Path | None) -> tuple[Path, Path | None]:
    """Restore the original of `notebook` in `directory`. Return its path and the backup's path.

    `notebook` is a lesson's number, name or path. The backup's path is None if no file existed.
    """
    requested_path = Path(notebook)
    lesson_key = requested_path.stem.zfill(2)
    matches = [
        path for path in list_lesson_paths() if lesson_key in (path.stem, *path.stem.split("_", 1))
    ]
    if not matches:
        names = ", ".join(lesson.stem for lesson in list_lesson_paths())
        raise CourseError(f"There is no notebook {notebook!r}. Choose from: {names}.")
    directory = requested_path.parent if requested_path.parent != Path() else directory
    path = find_existing_work_directory(directory) / matches[0].name
    if path.resolve() == matches[0].resolve():
        raise CourseError(
            f"{path} is the course's original notebook, so it cannot be reset. "
            "Download it again, or use `git restore`."
        )
    backup_path = back_up_file(path, path.parent) if path.exists() else None
    write_atomically(path, matches[0].read_bytes())
    return path, backup_path
