"""Evaluate a log of calls against an exercise's cases.

This holds the grader's one cache. Its key is the cases and the kernel's whole reply, of which the
evaluation is a pure function, so it cannot change a result. Correct answers mostly agree exactly.
"""

import functools
from dataclasses import dataclass

from helpers.checker import CallLog, ExerciseSpec, TestCases, evaluate_calls, parse_call_log
from helpers.runtime import deserialize

MAX_CACHED_COUNT, MAX_CACHED_BYTES = 200, 30_000


@dataclass(frozen=True)
class EvaluatedLog:
    """A call log with the outcome of each part. The cache shares it, so it must not be changed."""

    log: CallLog
    parts: dict[str, bool]  # whether each passes


def evaluate_log(log: CallLog, spec: ExerciseSpec, cases: TestCases) -> EvaluatedLog:
    """Compare `log` with the `cases` of `spec`."""
    return EvaluatedLog(log, evaluate_calls(spec, cases, log, with_diagnostic=False).parts)


def parse_log(reply: bytes, spec: ExerciseSpec, cases: TestCases) -> EvaluatedLog:
    """Validate the kernel's `reply` and pass it to `evaluate_log`, or raise ValueError."""
    parse = parse_cached_log if len(reply) <= MAX_CACHED_BYTES else parse_cached_log.__wrapped__
    return parse(reply, spec, cases)


@functools.lru_cache(MAX_CACHED_COUNT)
def parse_cached_log(reply: bytes, spec: ExerciseSpec, cases: TestCases) -> EvaluatedLog:
    """Do the work of `parse_log` for `reply`, and cache the result."""
    return evaluate_log(parse_call_log(deserialize(reply)), spec, cases)
