"""Load the answers whose faulty lines are known, and run fault localization on them."""

import difflib
import linecache
import tomllib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from helpers import reference
from helpers.checker import CheckResult, TestCases, evaluate_calls, record_calls
from helpers.checker.localization import (
    LocalizationRequest,
    apply_localization,
    create_localization_request,
    locate_fault,
)
from helpers.exercises import EXERCISES, get_cases, list_allowed_dependencies, use_exercises
from helpers.exercises.private import SolvedExercise, load_built_in_exercises
from helpers.exercises.private.solutions import Solution
from helpers.runtime import Function

ANSWERS_DIRECTORY = Path(__file__).parents[1] / "tests" / "fixtures" / "answers"
BATCHES = {path.stem: path for path in sorted(ANSWERS_DIRECTORY.glob("lines/*.toml"))}


@dataclass
class FaultyAnswer:
    """An answer to `exercise` with mistakes on known lines."""

    exercise: str
    source: str
    faulty_lines: set[int]  # empty if the mistake is a missing line
    mistake_count: int


def use_batch_exercises(batch: str) -> AbstractContextManager[None]:
    """Activate the exercises that `batch` adds, which have only a solution and inputs."""
    exercises = []
    for table in tomllib.loads(BATCHES[batch].read_text("utf-8")).get("exercise", []):
        header, body = table["solution"].split("\n", 1)
        solution = Solution(header, body)
        exercises.append(
            SolvedExercise(
                solution.definition.name, solution, {"lesson": batch}, table["inputs"], "", ()
            )
        )
    return use_exercises([*load_built_in_exercises().values(), *exercises])


def load_styles(batch: str) -> list[dict[str, Any]]:
    """Return the correct answers of `batch`, each with its exercise, source and mistakes."""
    styles: list[dict[str, Any]] = tomllib.loads(BATCHES[batch].read_text("utf-8"))["style"]
    return styles


def iter_faulty_answers(batch: str) -> Iterator[FaultyAnswer]:
    """Yield each style of `batch` with each of its mistakes, and with each consecutive pair."""
    for style in load_styles(batch):
        mistakes = style["mistakes"]
        pairs = zip(mistakes, mistakes[1:] + mistakes[:1], strict=True)
        for selected in [*([mistake] for mistake in mistakes), *map(list, pairs)]:
            if source := apply_mistakes(style["source"], selected):
                faulty_lines = find_changed_lines(style["source"], source)
                yield FaultyAnswer(style["exercise"], source, faulty_lines, len(selected))
            else:
                assert len(selected) > 1, selected


def has_helpers(source: str) -> bool:
    """Return whether the answer `source` defines more than one function."""
    return source.count("def ") > 1


def apply_mistakes(source: str, mistakes: list[list[str]]) -> str | None:
    """Return `source` with `mistakes`, or None if one removes the text that another changes.

    A mistake is a list of strings in which each old text is followed by its replacement.
    """
    for mistake in mistakes:
        for old, new in zip(mistake[::2], mistake[1::2], strict=True):
            if old not in source:
                return None
            source = source.replace(old, new)
    return source


def find_changed_lines(original: str, changed: str) -> set[int]:
    """Return the numbers of the lines of `changed` that differ from `original`."""
    matcher = difflib.SequenceMatcher(None, original.splitlines(), changed.splitlines())
    spans = [(start, end) for tag, _, _, start, end in matcher.get_opcodes() if tag != "equal"]
    return {index + 1 for start, end in spans for index in range(start, end)}


def define_function(exercise: str, source: str) -> Function:
    """Run `source` as a cell with the dependencies of `exercise`, and return its function."""
    namespace: dict[str, Any] = {"np": np}
    namespace |= {name: getattr(reference, name) for name in list_allowed_dependencies(exercise)}
    filename = f"<cell {hash(source)}>"
    linecache.cache[filename] = (0, None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), namespace)
    function: Function = namespace[exercise]
    return function


def check_function(
    exercise: str, function: Function, cases: TestCases | None = None
) -> tuple[CheckResult, LocalizationRequest | None]:
    """Check `function` on `cases`, or those of `exercise`, and return the result and request."""
    spec, cases = EXERCISES[exercise], cases or get_cases(exercise)
    log = record_calls(function, spec, cases.inputs)
    result = evaluate_calls(spec, cases, log)
    return result, create_localization_request(result, spec, cases, log)


def check_and_localize(
    exercise: str,
    function: Function,
    cases: TestCases | None = None,
    transfer: Callable[[Any], Any] = lambda data: data,
) -> CheckResult:
    """Return the result of `check_function` with its marked lines.

    The request and the reply pass through `transfer`. Unlike `helpers.check`, this propagates
    exceptions from the localization.
    """
    result, request = check_function(exercise, function, cases)
    if not request:
        return result
    reply = locate_fault(function, EXERCISES[exercise], transfer(request))
    return apply_localization(result, transfer(reply))
