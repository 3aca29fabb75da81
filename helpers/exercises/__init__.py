"""The exercises. Each directory holds one, in the format that docs/exercises.md describes."""

from helpers.exercises.registry import (
    EXERCISES,
    activate_exercises,
    find_exercise,
    get_cases,
    list_allowed_dependencies,
    list_preceding_exercises,
    use_exercises,
)
from helpers.exercises.stored import StoredExercise, load_stored_exercises
from helpers.installation import HAS_SOLUTIONS

__all__ = [
    "EXERCISES",
    "StoredExercise",
    "activate_exercises",
    "find_exercise",
    "get_cases",
    "list_allowed_dependencies",
    "list_preceding_exercises",
    "use_exercises",
]

if HAS_SOLUTIONS:
    from helpers.exercises.private import load_built_in_exercises

    activate_exercises(load_built_in_exercises().values())
else:
    activate_exercises(load_stored_exercises())
