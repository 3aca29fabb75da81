"""Score the checks of exercises that have only a solution and inputs, on wrong answers."""

import ast
import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from helpers.api.checks import run_check
from helpers.checker import UNEXPLAINED, CheckResult
from helpers.exercises import EXERCISES, use_exercises
from helpers.exercises.private import load_course_exercises
from scripts.localization_corpus import define_function

FIXTURE = Path(__file__).parents[1] / "tests/fixtures/instructor_exercises.toml"


class CheckedAnswer(NamedTuple):
    source: str
    faulty_line: int | None  # None if the answer is correct
    result: CheckResult


def create_source_notebook(solution: str, name: str) -> str:
    """Return the JSON of a notebook with the answer cell `solution`, and a check of `name`."""
    cells = [
        {"cell_type": "code", "source": source, "metadata": {"nbgrader": {role: True}}}
        for source, role in [(solution, "solution"), (f"helpers.check({name})", "grade")]
    ]
    return json.dumps({"cells": cells})


def check_answers(entry: dict[str, Any]) -> Iterator[CheckedAnswer]:
    """Check each correct and wrong answer of the fixture's exercise `entry`."""
    definition = ast.parse(entry["solution"]).body[-1]
    assert isinstance(definition, ast.FunctionDef)
    name, inputs = (
        definition.name,
        f"import numpy as np\nmake_inputs = lambda rng: {entry['inputs']}",
    )
    sources = {"own": create_source_notebook(entry["solution"], name)}
    with use_exercises(load_course_exercises(sources, {name: {"inputs.py": inputs}}).values()):
        for answer in entry["answer"]:
            correct_source = answer["source"]
            variants: list[tuple[str, int | None]] = [(correct_source, None)]
            for old, new in answer["mistakes"]:
                line_number = correct_source[: correct_source.index(old)].count("\n") + 1
                variants.append((correct_source.replace(old, new, 1), line_number))
            for source, faulty_line in variants:
                result = run_check(define_function(name, source), EXERCISES[name])
                yield CheckedAnswer(source, faulty_line, result)


def check_fixture() -> list[CheckedAnswer]:
    entries = tomllib.loads(FIXTURE.read_text("utf-8"))["exercise"]
    return [answer for entry in entries for answer in check_answers(entry)]


def is_fault_marked(answer: CheckedAnswer, line_count: int | None = None) -> bool:
    """Return whether the faulty line of `answer` is among its first `line_count` marked lines."""
    return answer.faulty_line in [line[0] for line in answer.result.marked_lines[:line_count]]


def main() -> None:
    answers = check_fixture()
    wrong = [answer for answer in answers if answer.faulty_line]
    counts = {
        "faulty line marked": sum(map(is_fault_marked, wrong)),
        "faulty line marked first": sum(is_fault_marked(answer, 1) for answer in wrong),
        "mistake named": sum(answer.result.diagnostic_id != UNEXPLAINED for answer in wrong),
    }
    agreed_count = sum(answer.result.passed == (not answer.faulty_line) for answer in answers)
    print(f"passed or failed as labelled: {agreed_count} of {len(answers)}")
    for label, count in counts.items():
        print(f"{label}: {count} of {len(wrong)}")


if __name__ == "__main__":
    main()
