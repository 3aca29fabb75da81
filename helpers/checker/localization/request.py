"""Create the request to localize a failure, and validate and apply the reply."""

import dataclasses
from typing import Any, NotRequired, TypedDict

import numpy as np

from helpers.checker.call_log import CallLog, matches_type
from helpers.checker.cases import IntermediateValue, TestCases
from helpers.checker.diagnostics import DiagnosticContext, WrongValue, find_suspect_globals
from helpers.checker.evaluation import find_failure, replace_surrogates, select_subject
from helpers.checker.result import (
    NOT_ATTEMPTED,
    ONLY_BOOKKEEPING,
    STOPPED,
    SYNTAX_ERROR,
    CheckResult,
    wrap_checker_errors,
)
from helpers.checker.spec import Arguments, ExerciseSpec

MAX_MARKED_LINE_COUNT = 3
MAX_LISTED_LINE_COUNT = 30
MAX_CORRECT_VARIABLE_COUNT = 3
MAX_LINE_LENGTH = 200
MAX_OTHER_CASE_COUNT = 3
# These have no faulty line. The empty id is that of a pass.
SKIPPED_DIAGNOSTIC_IDS = ("", NOT_ATTEMPTED, ONLY_BOOKKEEPING, STOPPED, SYNTAX_ERROR)


class LocalizationRequest(TypedDict):
    """The first failing case of a check, and how it fails."""

    diagnostic_id: str
    value_name: str  # of the wrong value; empty if the failure is of another type
    wrong_value_names: list[str]  # of every value that is wrong on some case
    arguments: Arguments
    expected: Any
    intermediate_values: list[IntermediateValue]  # the reference's, on this case
    suspect_names: list[str]  # that the code should not use
    other_cases: NotRequired[list[tuple[Arguments, Any]]]  # arguments and expected result


class LocalizationReply(TypedDict):
    """The values for the fields of `CheckResult` that have the same names."""

    listing: list[list[Any]]
    correct_variables: list[list[Any]]


def create_localization_request(
    result: CheckResult, spec: ExerciseSpec, cases: TestCases, log: CallLog
) -> LocalizationRequest | None:
    """Return the request for the failed `result` of `log`, or None if it has no faulty line.

    The request holds expected values, so `cases` must be the visible cases of `spec`.
    """
    if result.diagnostic_id in SKIPPED_DIAGNOSTIC_IDS:
        return None
    with wrap_checker_errors(spec.name), np.errstate(all="ignore"):
        context = DiagnosticContext(spec, cases, log)
        failure = find_failure(context, result.part)
        if failure is None:
            return None
        if isinstance(failure, WrongValue):
            failure = select_subject(failure, result.diagnostic_id)
        case_index = failure.case_index or 0
        other_indexes = [index for index in context.compared_indexes if index != case_index]
        reference = log["reference_function"]
        return LocalizationRequest(
            diagnostic_id=result.diagnostic_id,
            value_name=failure.name if isinstance(failure, WrongValue) else "",
            wrong_value_names=[
                name
                for name in spec.value_names
                if not all(context.is_correct(index, name) for index in context.compared_indexes)
            ],
            arguments=cases.inputs[case_index],
            expected=cases.expected[case_index],
            intermediate_values=cases.get_intermediate_values(case_index),
            suspect_names=reference.split(".") if reference else find_suspect_globals(context),
            other_cases=[
                (cases.inputs[index], cases.expected[index])
                for index in other_indexes[:MAX_OTHER_CASE_COUNT]
            ],
        )


def apply_localization(result: CheckResult, reply: Any) -> CheckResult:
    """Return `result` with the listing and the correct variables from `reply`.

    `reply` comes from the student's process, so malformed and excess data is dropped.
    """
    if not matches_type(reply, LocalizationReply):
        return result
    lines = select_rows(reply["listing"][:MAX_LISTED_LINE_COUNT], [int, str, int, str])
    variables = select_rows(
        reply["correct_variables"][:MAX_CORRECT_VARIABLE_COUNT], [str, int, str]
    )
    return dataclasses.replace(result, listing=lines, correct_variables=variables)


def select_rows(rows: list[list[Any]], column_types: list[type]) -> list[list[Any]]:
    """Return those of `rows` whose items have exactly `column_types`, with text sanitized."""
    return [
        [sanitize_text(item) if isinstance(item, str) else item for item in row]
        for row in rows
        if list(map(type, row)) == column_types
    ]


def sanitize_text(text: str) -> str:
    """Return `text` without surrogates, and truncated to MAX_LINE_LENGTH."""
    is_too_long = len(text) > MAX_LINE_LENGTH
    return replace_surrogates(text[:MAX_LINE_LENGTH] + "…" if is_too_long else text)
