"""A course's exercises: the built-in ones, with its source notebooks' solutions and additions."""

import contextlib
import functools
from dataclasses import replace
from pathlib import Path
from typing import Any

from helpers.errors import CourseError
from helpers.exercises.private.built_in import load_built_in_exercises
from helpers.exercises.private.exercise import (
    EXERCISE_FILES,
    INPUTS_FILE,
    MISTAKES_FILE,
    SPEC_FILE,
    SolvedExercise,
    parse_spec_file,
)
from helpers.exercises.private.source_notebooks import CheckedFunction, iter_checked_functions
from helpers.runtime import ExecutionTimeout

EXERCISES_DIRECTORY = "exercises"  # in the course directory
COMPARISON_SECRETS = (None, "comparison")  # of the cases on which two solutions must agree

type Exercises = dict[str, SolvedExercise]
type ExerciseFiles = dict[str, dict[str, str]]  # each file's text, by exercise and filename


def read_exercise_files(course_root: Path) -> ExerciseFiles:
    """Return the text of the exercise files in the course directory `course_root`."""
    files: ExerciseFiles = {}
    for directory in sorted((course_root / EXERCISES_DIRECTORY).glob("[!._]*/")):
        for path in sorted(directory.iterdir()):
            if path.name in EXERCISE_FILES:
                try:
                    text = path.read_text("utf-8-sig")
                except UnicodeError:
                    raise CourseError(f"{path} is not in UTF-8. Save it as UTF-8.") from None
                files.setdefault(directory.name, {})[path.name] = text
            elif path.name.lower().removesuffix(".txt") in EXERCISE_FILES:
                raise CourseError(f"Rename {path} to {path.name.lower().removesuffix('.txt')}.")
    return files


def load_course_exercises(sources: dict[str, str], files: ExerciseFiles) -> Exercises:
    """Return the exercises of a course by name, each after its dependencies.

    `sources` are the source notebooks' JSON by lesson, and `files` are the course's exercise files.
    Raise a CourseError that names the file or the cell if an exercise cannot be loaded.
    """
    functions = tuple(iter_checked_functions(sources))
    if unused_names := files.keys() - {function.name for function in functions}:
        name = min(unused_names)
        raise CourseError(
            f"There is a directory {EXERCISES_DIRECTORY}/{name}, but no test cell calls "
            f"helpers.check({name}). Add that call and save the notebook, or rename the directory."
        )
    return create_exercises(functions, tuple((name, *files[name].items()) for name in files))


@functools.lru_cache(maxsize=4)  # a release, its worker and its Gradescope package share them
def create_exercises(
    functions: tuple[CheckedFunction, ...], file_items: tuple[tuple[Any, ...], ...]
) -> Exercises:
    files = {name: dict(items) for name, *items in file_items}
    exercises = dict(load_built_in_exercises())
    lessons: dict[str, str] = {}  # where each exercise is first checked
    for function in functions:
        name = function.name
        dependency_names = [
            other
            for other in exercises
            if other != name and name not in exercises[other].dependencies
            if other in function.imported_exercises
            or (other in lessons and other in function.identifiers)
        ]
        exercise = create_exercise(
            function, exercises, dependency_names, files.get(name, {}), name in lessons
        )
        if name in lessons and exercise is not exercises[name]:
            raise CourseError(
                f"{name} has different solutions in {lessons[name]} and {function.lesson}. "
                "Give one of the two functions another name."
            )
        lessons.setdefault(name, function.lesson)
        exercises = insert_exercise(exercises, exercise)
    return exercises


def create_exercise(
    function: CheckedFunction,
    exercises: Exercises,
    dependency_names: list[str],
    files: dict[str, str],
    is_repeated: bool,
) -> SolvedExercise:
    """Return the exercise for `function`, which is the one in `exercises` unless it differs.

    Its solution may call `dependency_names`. `files` are the course's files for it, which were
    applied already if it `is_repeated` from an earlier notebook.
    """
    name, files = function.name, {} if is_repeated else files
    existing, table = exercises.get(name), parse_spec_file(name, files.get(SPEC_FILE, ""))
    solution = function.find_solution(dependency_names)
    may_call = tuple(exercises[dependency] for dependency in dependency_names)
    if INPUTS_FILE in files or not existing:
        location = f"The test {function.lesson}/{function.test_id} checks {name}, but"
        if INPUTS_FILE not in files:
            raise CourseError(
                f"{location} there is no {EXERCISES_DIRECTORY}/{name}/{INPUTS_FILE} in the course "
                "directory. See docs/exercises.md."
            )
        if not solution:
            raise CourseError(f"{location} no answer cell above it has a valid `def {name}`.")
        table["lesson"] = function.lesson
        return SolvedExercise(
            name, solution, table, files[INPUTS_FILE], files.get(MISTAKES_FILE, ""), may_call
        )
    if files:
        mistakes_source = files.get(MISTAKES_FILE, existing.mistakes_source)
        existing = replace(existing, table=existing.table | table, mistakes_source=mistakes_source)
    if not solution or solution == existing.solution:
        return existing
    may_call = tuple(dict.fromkeys([*existing.may_call, *may_call]))
    changed = replace(existing, solution=solution, may_call=may_call, has_instructor_solution=True)
    # If it cannot run outside its notebook, the release still verifies it against `existing`.
    with contextlib.suppress(CourseError, ExecutionTimeout):
        if not existing.accepts(changed.function, COMPARISON_SECRETS):
            changed.get_cases(None)
            return changed
    return existing


def insert_exercise(exercises: Exercises, exercise: SolvedExercise) -> Exercises:
    """Return `exercises` with `exercise` added or replaced, and its dependents relinked."""
    if exercises.get(exercise.name) is exercise:
        return exercises
    candidates = exercises | {exercise.name: exercise}
    linked: Exercises = {}

    def link(name: str) -> SolvedExercise:
        if name not in linked:
            original = candidates[name]
            may_call = tuple(link(dependency.name) for dependency in original.may_call)
            is_current = may_call == original.may_call
            linked[name] = original if is_current else replace(original, may_call=may_call)
        return linked[name]

    for name in sorted(candidates, key=lambda name: candidates[name].table["lesson"]):
        link(name)
    return linked
