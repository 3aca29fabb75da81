"""What this installation contains: it is a checkout, an installed package, or a class's handout."""

import os
from pathlib import Path

from helpers.files import list_files

PACKAGE = Path(__file__).parent
MATERIAL = PACKAGE / "material" if (PACKAGE / "material").is_dir() else PACKAGE.parent
NOTEBOOKS, SOLUTIONS = MATERIAL / "notebooks", MATERIAL / "solutions"
CORE_LESSONS = range(1, 9)  # by number; the others are optional
WORK_VARIABLE = "LOGREG_WORK"  # `logreg start` passes the work directory to its kernels in this

# A handout has neither the solutions nor the `instructor` package.
HAS_SOLUTIONS = (PACKAGE / "instructor").is_dir()

# The allow-list of files for a handout and for the sandbox. It is a security boundary.
STUDENT_FILE_PATTERNS = """
    __init__.py __init__.pyi datasets.py descent.py errors.py files.py installation.py palette.py
    questions.py cli/__*.py cli/entry_point.py cli/student.py data/**/* plots/* widgets/**/*
    runtime/* checker/**/* api/* parsing/* execution/**/* autograder/* student/**/*
    exercises/*.py exercises/*/rules.py exercises/*/figure.py
"""


def get_started_directory() -> Path | None:
    """Return the work directory that `logreg start` opened, if the current directory is in it."""
    directory = os.environ.get(WORK_VARIABLE)
    return Path(directory) if directory and Path.cwd().is_relative_to(directory) else None


def list_student_files() -> dict[str, Path]:
    """Return the files on the allow-list, by their paths relative to the package."""
    allowed = {path for pattern in STUDENT_FILE_PATTERNS.split() for path in PACKAGE.glob(pattern)}
    return {name: path for name, path in list_files(PACKAGE).items() if path in allowed}
