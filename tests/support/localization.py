"""Check answers without fault localization, and load the correct answers of its corpus."""

from typing import Any

from helpers.checker.comparison import are_close
from helpers.checker.diagnostics.unpacking import unpack_result
from helpers.checker.evaluation import evaluate_calls
from helpers.checker.recording import record_calls
from helpers.checker.spec import (
    Arguments,
    ExerciseSpec,
)
from helpers.exercises import EXERCISES, get_cases
from scripts.localization_corpus import BATCHES, load_styles

__all__ = ["BATCHES", "evaluate_answer", "load_styles", "passes_check"]


def evaluate_answer(name, function, part=None, secret=None):
    """Return the result of checking `function` as the exercise `name`, without marked lines.

    `part` selects one part, and `secret` the hidden cases.
    """
    spec, cases = EXERCISES[name], get_cases(name, secret)
    return evaluate_calls(spec, cases, record_calls(function, spec, cases.inputs), part)


def passes_check(name, function, secret=None):
    """Return whether `function` passes the exercise `name`. Stop at the first wrong result."""
    spec, cases = EXERCISES[name], get_cases(name, secret)

    def has_failed(calls):
        index = len(calls) - 1
        correct_names = find_correct_values(
            spec, cases.inputs[index], calls[-1]["result"], cases.expected[index]
        )
        return index < cases.compared_count and correct_names != set(spec.value_names)

    log = record_calls(function, spec, cases.inputs, has_failed)
    return not has_failed(log["calls"]) and evaluate_calls(spec, cases, log).passed


def find_correct_values(
    spec: ExerciseSpec, arguments: Arguments, result: Any, expected: Any
) -> set[str]:
    """Return the names of the values in `result` that match those in `expected`."""
    actual, expected_values = (
        unpack_result(spec, value, arguments) for value in (result, expected)
    )
    return {
        name
        for name in expected_values
        if are_close(actual[name], expected_values[name], spec.get_tolerance(name))
    }
