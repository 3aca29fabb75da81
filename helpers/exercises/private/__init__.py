"""Load exercises with their solutions, and generate their cases. No handout has this package."""

from helpers.exercises.private.built_in import get_solution_function, load_built_in_exercises
from helpers.exercises.private.course import (
    EXERCISES_DIRECTORY,
    ExerciseFiles,
    Exercises,
    load_course_exercises,
    read_exercise_files,
)
from helpers.exercises.private.exercise import (
    SolvedExercise,
    get_solution_source,
    get_solved_exercise,
    serialize_exercises,
)
from helpers.exercises.private.mutants import OFTEN_EQUIVALENT_IDS, Mutant
from helpers.exercises.private.samples import (
    OVERSHOOTING_DATA,
    make_decimals,
    make_labels,
    make_metric_arguments,
    make_model_arguments,
    make_model_inputs,
    make_network_inputs,
    make_overshooting_arguments,
    make_predict_arguments,
    make_propagate_arguments,
    make_saturated_arguments,
    vary_arguments,
)
from helpers.exercises.private.source_notebooks import iter_checked_functions

__all__ = [
    "EXERCISES_DIRECTORY",
    "OFTEN_EQUIVALENT_IDS",
    "OVERSHOOTING_DATA",
    "ExerciseFiles",
    "Exercises",
    "Mutant",
    "SolvedExercise",
    "get_solution_function",
    "get_solution_source",
    "get_solved_exercise",
    "iter_checked_functions",
    "load_built_in_exercises",
    "load_course_exercises",
    "make_decimals",
    "make_labels",
    "make_metric_arguments",
    "make_model_arguments",
    "make_model_inputs",
    "make_network_inputs",
    "make_overshooting_arguments",
    "make_predict_arguments",
    "make_propagate_arguments",
    "make_saturated_arguments",
    "read_exercise_files",
    "serialize_exercises",
    "vary_arguments",
]
