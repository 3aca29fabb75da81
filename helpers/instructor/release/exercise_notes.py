"""Tell the instructor what their changes to the exercises imply, and where the inputs are weak."""

import ast
import contextlib
import difflib
from collections.abc import Iterator

from helpers.exercises.private import (
    OFTEN_EQUIVALENT_IDS,
    Exercises,
    Mutant,
    SolvedExercise,
    load_built_in_exercises,
)
from helpers.runtime import ExecutionTimeout, serialize


def describe_exercises(exercises: Exercises, secret: str) -> Iterator[str]:
    """Yield lines about each of `exercises` that is added, or has the instructor's solution."""
    built_in = load_built_in_exercises()
    for name, exercise in exercises.items():
        if not exercise.rules_package:
            case_counts = [len(exercise.get_cases(key).inputs) for key in (None, secret)]
            yield "Your exercise {} has {} visible and {} hidden cases.".format(name, *case_counts)
            yield from describe_weak_inputs(exercise, secret)
        elif exercise.has_instructor_solution:
            yield from describe_changed_solution(exercise, built_in[name])


def describe_changed_solution(exercise: SolvedExercise, original: SolvedExercise) -> Iterator[str]:
    """Yield lines about `exercise`, whose solution replaces that of the built-in `original`."""
    yield f"Your solution of {exercise.name} differs from the built-in one, and is the reference."
    kept_ids = {
        mutant.id for mutant in exercise.mutants if not is_accepted(exercise, mutant, [None])
    }
    if dropped_ids := [m["id"] for m in exercise.known_mistakes if m["id"] not in kept_ids]:
        yield f"  Known mistakes that no longer apply are dropped: {', '.join(dropped_ids)}."
    if exercise.spec.hints == original.spec.hints:
        yield f"  Check its hints. exercises/{exercise.name}/exercise.toml can replace them:"
        yield from (f"    {hint}" for hint in exercise.spec.hints)


def describe_weak_inputs(exercise: SolvedExercise, secret: str) -> Iterator[str]:
    """Yield warnings if the inputs of `exercise` let a simple mutant or a lookup table pass."""
    path = f"exercises/{exercise.name}/inputs.py"
    visible_inputs, hidden_inputs = (exercise.get_cases(key).inputs for key in (None, secret))
    if {*map(serialize, hidden_inputs)} <= {*map(serialize, visible_inputs)}:
        yield f"  Its hidden inputs equal the visible ones. In {path}, draw some numbers from rng."
    mutants = [mutant for mutant in exercise.mutants if mutant.id not in OFTEN_EQUIVALENT_IDS]
    if survivors := [m for m in mutants if is_accepted(exercise, m, [None, secret])]:
        yield (
            f"  Its inputs cannot tell {len(survivors)} of {len(mutants)} simple changes from your "
            f"solution. If this one is wrong, add a case to {path} that shows it:"
        )
        sources = [exercise.solution.source, survivors[0].source]
        original_lines, mutated_lines = (
            ast.unparse(ast.parse(text)).splitlines() for text in sources
        )
        for line in difflib.ndiff(original_lines, mutated_lines):
            if line[0] in "-+":
                yield f"    {line[0]} {line[1:].strip()}"


def is_accepted(exercise: SolvedExercise, mutant: Mutant, secrets: list[str | None]) -> bool:
    """Return whether `mutant` passes the cases that `exercise` has for all of `secrets`."""
    with contextlib.suppress(Exception, ExecutionTimeout):  # it may not even define a function
        return exercise.accepts(exercise.compile_variant(mutant.source), secrets)
    return False
