"""Load the built-in exercises from their directories and from reference.py."""

import ast
import functools
import pkgutil
from pathlib import Path

from helpers.exercises.private.exercise import (
    INPUTS_FILE,
    MISTAKES_FILE,
    SPEC_FILE,
    SolvedExercise,
    get_solved_exercise,
    parse_spec_file,
)
from helpers.exercises.private.solutions import extract_solution
from helpers.installation import PACKAGE
from helpers.runtime import Function


def read_optional_file(path: Path) -> str:
    return path.read_text("utf-8") if path.exists() else ""


@functools.cache
def load_built_in_exercises() -> dict[str, SolvedExercise]:
    """Return the built-in exercises by name, ordered by lesson and then as in reference.py."""
    source = (PACKAGE / "reference.py").read_text("utf-8")
    lines = source.splitlines()
    definitions = {
        node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)
    }
    directories = {name: PACKAGE / "exercises" / name for name in definitions}
    tables = {
        name: parse_spec_file(name, (directory / SPEC_FILE).read_text("utf-8"))
        for name, directory in directories.items()
    }
    exercises: dict[str, SolvedExercise] = {}
    for name, table in sorted(tables.items(), key=lambda item: item[1]["lesson"]):
        exercises[name] = SolvedExercise(
            name,
            extract_solution(definitions[name], lines),
            table,
            (directories[name] / INPUTS_FILE).read_text("utf-8"),
            read_optional_file(directories[name] / MISTAKES_FILE),
            tuple(exercises[dependency] for dependency in table.get("may_call", [])),
            rules_package=f"helpers.exercises.{name}",
            has_instructor_solution=False,
        )
    return exercises


def get_solution_function(name: str) -> Function:
    """Return the solution of the active exercise `name`.

    A built-in one is the function in `helpers.reference`, which a check recognizes.
    """
    exercise = get_solved_exercise(name)
    if exercise is not load_built_in_exercises().get(name):
        return exercise.function
    function: Function = pkgutil.resolve_name(f"helpers.reference:{name}")
    return function
