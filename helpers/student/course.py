"""The lessons and solutions that are available in a student's installation."""

import ast
import functools
from pathlib import Path

from helpers.exercises import EXERCISES
from helpers.installation import CORE_LESSONS, HAS_SOLUTIONS, NOTEBOOKS
from helpers.parsing import NotebookMatcher, read_lesson, read_sources

# In a handout, this module defines the dependencies from lessons that are not assigned.
SUPPLIED_MODULE_PATH = Path(__file__).with_name("supplied.py")


@functools.cache
def get_matcher() -> NotebookMatcher:
    """Return the matcher for the installed lessons."""
    return NotebookMatcher([read_lesson(*source) for source in read_sources(NOTEBOOKS).items()])


def is_optional(lesson: str) -> bool:
    """Return whether `lesson` is optional. In a handout, every lesson is required."""
    lesson_number = lesson.partition("_")[0]
    return HAS_SOLUTIONS and lesson_number.isdecimal() and int(lesson_number) not in CORE_LESSONS


@functools.cache
def load_solution_sources() -> dict[str, str]:
    """Return the source code of the available solutions, keyed by exercise name."""
    if HAS_SOLUTIONS:
        from helpers.exercises.private import get_solution_source

        return {name: get_solution_source(name) for name in EXERCISES}
    source = SUPPLIED_MODULE_PATH.read_text("utf-8") if SUPPLIED_MODULE_PATH.exists() else ""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return {function.name: ast.unparse(function) for function in functions}
