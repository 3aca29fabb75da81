"""Separate an answer's own mistakes from the effects of an earlier function that does not pass.

The answer is called again with several substitutes for that function's failing values. A wrong
value or an exception that stays the same is the answer's own. Whatever changes cannot be judged
without a reference, so it is reported as neither right nor wrong.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from helpers.api.failing_functions import SUBSTITUTES, DependencyError, format_fix_instructions
from helpers.checker import CallLog, CheckResult, ExceptionInfo, evaluate_calls
from helpers.exercises import EXERCISES, get_cases
from helpers.runtime import serialize

WAITING = "waiting for an earlier exercise"  # a diagnostic id
WAITING_MESSAGE = (
    "It fails only where it relies on your `{cause}`, which does not pass yet. "
    "Until that passes, the check cannot tell whether `{name}` is right.\n{instructions}"
)
PROVISIONAL_PASS_MESSAGE = (
    "It uses your `{cause}`, which does not pass yet. "
    "It is graded with a correct `{cause}`, so check it again when yours passes."
)

type ValuePath = tuple[Any, ...]  # the keys and indexes that lead to a value in a result


@dataclass
class WaitingResult(CheckResult):
    """A failure that the earlier exercise `cause` may explain entirely."""

    cause: str = ""

    @property
    def headline(self) -> str:
        name = f"{self.exercise} ({self.part})" if self.part else self.exercise
        return f"{name} is waiting for {self.cause}."


def create_waiting_result(result: CheckResult, cause: str) -> WaitingResult:
    """Return a result without marked lines, which attributes the failed `result` to `cause`."""
    message = WAITING_MESSAGE.format(
        name=result.exercise, cause=cause, instructions=format_fix_instructions(EXERCISES[cause])
    )
    return WaitingResult(result.exercise, result.part, result.parts, WAITING, message, cause=cause)


def attribute_failure(
    result: CheckResult, log: CallLog, cause: str, record_in_mode: Callable[[str], CallLog]
) -> CheckResult | None:
    """Return the result to report in place of `result`, or None if that is the answer's own.

    `result` is the failure of `log`, in which the failing exercise `cause` was called.
    `record_in_mode` records the answer's calls again, in a mode of `bind_mode`.
    """
    spec, cases = EXERCISES[result.exercise], get_cases(result.exercise)
    logs = [log, *map(record_in_mode, SUBSTITUTES)]
    own = evaluate_calls(spec, cases, remove_dependent_failures(logs, cases.expected), result.part)
    if own.passed:
        return create_waiting_result(result, cause)
    if own.details == result.details and ("yours" in own.details or own.message == result.message):
        return None
    return replace(own, parts=result.parts)


def remove_dependent_failures(logs: list[CallLog], expected_results: list[Any]) -> CallLog:
    """Return the first of `logs`, with `expected_results` wherever the others differ from it."""
    calls_by_case = [
        [log["calls"][index] for log in logs if index < len(log["calls"])]
        for index in range(len(expected_results))
    ]
    results_by_case = [
        [call["result"] for call in calls if not call["exception"]] for calls in calls_by_case
    ]
    # A value can agree by chance on one case, so one that varies on any case is dependent on all.
    dependent_paths = {path for results in results_by_case for path in iter_varying_paths(results)}
    own_calls = []
    for calls, results, expected in zip(
        calls_by_case, results_by_case, expected_results, strict=True
    ):
        if not calls:  # every run ended at a fatal exception
            break
        own_call = calls[0].copy()
        own_call["exception"] = find_own_exception([call["exception"] for call in calls])
        own_call["result"] = (
            replace_paths(results[0], expected, dependent_paths) if len(results) > 1 else expected
        )
        own_call["mutated_arguments"] = [
            name
            for name in own_call["mutated_arguments"]
            if all(name in call["mutated_arguments"] for call in calls)
        ]
        own_calls.append(own_call)
    own_log = logs[0].copy()
    own_log["calls"] = own_calls
    own_log["reuses_result"] = all(log["reuses_result"] for log in logs)
    if not all(log["reference_function"] for log in logs):
        own_log["reference_function"] = ""
    return own_log


def find_own_exception(exceptions: list[ExceptionInfo | None]) -> ExceptionInfo | None:
    """Return the exception that all runs of one case raised. The first of `exceptions` is real."""
    first, *others = exceptions
    if first and first["type"] == DependencyError.__name__:
        # Only the substitutes got further. Their shapes can cause any error but an undefined name.
        first = others[0] if others and others[0] and others[0]["type"] == "NameError" else None
    is_same = first and all(
        other and (other["type"], other["message"]) == (first["type"], first["message"])
        for other in others
    )
    return first if is_same else None


def get_items(value: Any) -> dict[Any, Any]:
    """Return the items of a dict or tuple `value` by key. Any other value is compared whole."""
    if isinstance(value, tuple):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def iter_varying_paths(values: list[Any], path: ValuePath = ()) -> Iterator[ValuePath]:
    """Yield the paths, below `path`, at which `values` differ from each other."""
    items = list(map(get_items, values))
    if items and items[0] and all(item.keys() == items[0].keys() for item in items):
        for key in items[0]:
            yield from iter_varying_paths([item[key] for item in items], (*path, key))
    elif len(set(map(serialize, values))) > 1:
        yield path


def replace_paths(actual: Any, expected: Any, paths: set[ValuePath], path: ValuePath = ()) -> Any:
    """Return `actual`, which is at `path`, with the values at `paths` taken from `expected`."""
    if path in paths:
        return expected
    expected_items = get_items(expected)
    items = {
        key: replace_paths(item, expected_items.get(key, item), paths, (*path, key))
        for key, item in get_items(actual).items()
    }
    if not items:
        return actual
    return items if isinstance(actual, dict) else tuple(items.values())
