"""The exercises that are active in this process, by name and in course order.

They are the installed ones, unless a course or a grading request has replaced them.
"""

import contextlib
import difflib
import itertools
from collections.abc import Iterable, Iterator
from typing import Protocol

from helpers.checker import ExerciseSpec, TestCases, wrap_checker_errors
from helpers.errors import CourseError


class Exercise(Protocol):
    """A spec, with the source of its test cases."""

    @property
    def spec(self) -> ExerciseSpec: ...

    def get_cases(self, secret: str | None) -> TestCases:
        """Return the hidden cases of `secret`, or the visible cases if it is None."""


ACTIVE_EXERCISES: dict[str, Exercise] = {}
EXERCISES: dict[str, ExerciseSpec] = {}  # the specs of ACTIVE_EXERCISES


def activate_exercises(exercises: Iterable[Exercise]) -> None:
    """Replace the active exercises with `exercises`."""
    by_name = {exercise.spec.name: exercise for exercise in exercises}
    ACTIVE_EXERCISES.clear()
    ACTIVE_EXERCISES.update(by_name)
    EXERCISES.clear()
    EXERCISES.update({name: exercise.spec for name, exercise in by_name.items()})


@contextlib.contextmanager
def use_exercises(exercises: Iterable[Exercise]) -> Iterator[None]:
    """Make `exercises` the active ones within the block."""
    previous_exercises = list(ACTIVE_EXERCISES.values())
    activate_exercises(exercises)
    try:
        yield
    finally:
        activate_exercises(previous_exercises)


def get_cases(name: str, secret: str | None = None) -> TestCases:
    """Return the visible cases of exercise `name`, or its hidden cases if `secret` is set."""
    with wrap_checker_errors(name):
        return ACTIVE_EXERCISES[name].get_cases(secret)


def find_exercise(name: str) -> ExerciseSpec:
    """Return the spec of exercise `name`. Raise `CourseError` if there is none."""
    if name in EXERCISES:
        return EXERCISES[name]
    if matches := difflib.get_close_matches(str(name).lower(), EXERCISES, n=1, cutoff=0.75):
        raise CourseError(f"There is no exercise {name!r}. Did you mean {matches[0]!r}?")
    raise CourseError(
        f"There is no exercise {name!r}. Choose from: {', '.join(EXERCISES)}. "
        "If your instructor added it, install the newest handout. "
        "Test a function of your own with plain `assert` lines."
    )


def list_preceding_exercises(name: str) -> list[str]:
    """Return the names of the exercises before `name` in course order."""
    return list(itertools.takewhile(lambda other: other != name, EXERCISES))


def list_allowed_dependencies(name: str) -> list[str]:
    """Return the exercises that an answer to `name` may call, in course order."""
    return [other for other in EXERCISES if other in EXERCISES[name].dependencies]
