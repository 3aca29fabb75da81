"""The parts of the built-in solutions."""

from helpers.exercises.private import load_built_in_exercises


def split_solution(name):
    """Return the header and the body of the solution `name`."""
    solution = load_built_in_exercises()[name].solution
    return solution.header, solution.body
