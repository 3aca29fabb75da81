"""Synthetic students' notebooks, and helpers that run the course's commands on them."""

import csv
import functools
import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from helpers.exercises import EXERCISES
from helpers.exercises.private import get_solution_source
from helpers.installation import NOTEBOOKS, SOLUTIONS
from tests.support.paths import FIXTURES

POINTS = {"flatten": 2, "standardize": 1, "sigmoid": 2, "initialize_with_zeros": 2, "propagate": 6}
POINTS |= {"optimize": 6, "predict": 3, "model": 5, "compare_learning_rates": 3}
FULL_POINTS = 30  # without the two written answers, of 2 points each
MIRRORED_SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(z))"
CORRECT_SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
SIGMOID_STUB = "def sigmoid(z):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
UNTIDY_NOTEBOOKS = tomllib.loads((FIXTURES / "untidy.toml").read_text("utf-8"))["notebook"]
NO_AVERAGE = get_solution_source("propagate").replace("(A - Y).T / m", "(A - Y).T")
ANSWERS = [
    answer | {"id": f"{path.stem}-{number}"}
    for path in sorted(FIXTURES.glob("answers/*.toml"))
    for number, answer in enumerate(tomllib.loads(path.read_text("utf-8"))["answer"])
]


@functools.cache
def has_sandbox():
    if os.environ.get("CI") and sys.platform == "linux":  # CI must not pass by skipping
        return True
    command = ["bwrap", "--unshare-all", "--size", "4096", "--tmpfs", "/x", "--ro-bind", "/", "/"]
    if not shutil.which("bwrap"):
        return False
    return subprocess.run([*command, "true"], capture_output=True).returncode == 0


needs_sandbox = pytest.mark.skipif(not has_sandbox(), reason="needs bubblewrap, on Linux")


def create_code_cell(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


class NotebookSet:
    """A student's notebooks: solved, except for the given `answers` (None leaves the stub).

    From the course's own directories only the eight core lessons are read, unless `pattern` is
    given.
    """

    def __init__(self, notebooks=NOTEBOOKS, pattern=None, **answers):
        pattern = pattern or ("0[1-8]_*" if notebooks in (NOTEBOOKS, SOLUTIONS) else "*.ipynb")
        paths = sorted(notebooks.glob(pattern))
        self.files = {path.name: json.loads(path.read_bytes()) for path in paths}
        present = {cell.get("id") for cell in self.list_cells()}
        solved = {name: get_solution_source(name) for name in EXERCISES if name in present}
        for name, source in (solved | answers).items():
            if source is not None:
                self.get_cell(name)["source"] = source

    @classmethod
    def from_stubs(cls):
        return cls(**dict.fromkeys(EXERCISES))

    @classmethod
    def from_untidy_row(cls, row, notebooks=NOTEBOOKS):
        """Return the notebooks that a `row` of untidy.toml describes.

        It replaces the `answer` of an `exercise`, and adds lists of cells: `first` and `last` in
        the notebook, `before_answer`, `after_answer` and `after_tests`.
        """
        name, notebook_set = row["exercise"], cls(notebooks)
        cells, answer = notebook_set.find_cell(name)
        cells[answer]["source"] = row.get("answer", cells[answer]["source"])
        tests = [i for i, cell in enumerate(cells) if cell["id"].startswith(f"test_{name}")]
        indexes = {"last": len(cells), "after_tests": tests[-1] + 1, "after_answer": answer + 1}
        for key, index in (indexes | {"before_answer": answer, "first": 0}).items():
            cells[index:index] = map(create_code_cell, row.get(key, []))
        return notebook_set

    def find_cell(self, cell_id):
        for notebook in self.files.values():
            for index, cell in enumerate(notebook["cells"] if isinstance(notebook, dict) else []):
                if cell.get("id") == cell_id:
                    return notebook["cells"], index
        raise KeyError(cell_id)

    def get_cell(self, cell_id):
        cells, index = self.find_cell(cell_id)
        return cells[index]

    def add_cell(self, cell, *, before=None, after=None):
        cells, index = self.find_cell(before or after)
        cells.insert(index + bool(after), create_code_cell(cell) if isinstance(cell, str) else cell)
        return self

    def remove_cell(self, cell_id):
        cells, index = self.find_cell(cell_id)
        del cells[index]
        return self

    def list_cells(self):
        return [cell for notebook in self.files.values() for cell in notebook["cells"]]

    def to_bytes(self):
        return {
            name: data if isinstance(data, bytes) else json.dumps(data, indent=1).encode()
            for name, data in self.files.items()
        }

    def transform_file(self, name, transform):
        """Replace the file `name` by `transform` of its bytes."""
        self.files[name] = transform(self.to_bytes().get(name))
        return self

    def save(self, directory):
        for name, data in self.to_bytes().items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(data)
        return directory


def build_command(*arguments):
    return [sys.executable, "-m", "helpers.cli", *map(str, arguments)]


def run_logreg(*arguments, expect_failure=False, **options):
    process = subprocess.run(
        build_command(*arguments), capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in process.stderr, process.stderr
    assert (process.returncode != 0) == expect_failure, process.stdout + process.stderr
    return process.stderr if expect_failure else process.stdout


def read_grades(course_directory):
    with (course_directory / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def read_feedback(course_directory, student):
    return (course_directory / "feedback" / student / "feedback.html").read_text("utf-8")


def edit_source(course_directory, transform):
    """Apply `transform` to the instructor's source notebooks, and save them."""
    source = NotebookSet(course_directory / "source/logreg", **dict.fromkeys(EXERCISES))
    transform(source)
    source.save(course_directory / "source/logreg")


def create_test_cell(name, source, points):
    role = {"grade": True, "grade_id": name, "locked": True, "solution": False, "points": points}
    return create_code_cell(source) | {
        "id": name,
        "metadata": {"nbgrader": role | {"schema_version": 3}},
    }
