"""Evaluate a log of calls against an exercise's cases."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from helpers.checker.call_log import CallLog, CallRecord, create_exception_info, create_failed_log
from helpers.checker.cases import TestCases
from helpers.checker.diagnostics import (
    CHANGED_IN_PLACE_DIAGNOSTIC,
    ONLY_BOOKKEEPING_DIAGNOSTIC,
    UNFINISHED_DIAGNOSTIC,
    Diagnostic,
    DiagnosticContext,
    WrongValue,
    describe_location,
    diagnose_exception,
    diagnose_missing_default,
    diagnose_reference_usage,
    diagnose_reused_result,
    diagnose_signature,
    diagnose_value,
    has_computed_value,
    has_ellipsis,
)
from helpers.checker.formatting import format_value
from helpers.checker.result import (
    NOT_ATTEMPTED,
    STOPPED,
    SYNTAX_ERROR,
    UNEXPLAINED,
    CheckResult,
    wrap_checker_errors,
)
from helpers.checker.spec import RESULT, ExerciseSpec

INPUT_INDEPENDENT_IDS = (NOT_ATTEMPTED, SYNTAX_ERROR, STOPPED)
UNREADABLE_LOG = create_failed_log(
    create_exception_info("Stopped", "It gives a result that cannot be read.")
)
MAX_MESSAGE_LENGTH, MAX_PRINTED_LINE_COUNT = 1500, 60


@dataclass
class ExceptionFailure:
    """The answer raised an exception on a case."""

    case_index: int


@dataclass
class BehaviorFailure:
    """The answer's values may be correct, but the way that it computes them is not."""

    diagnostic: Diagnostic
    case_index: int | None = None


Failure = ExceptionFailure | WrongValue | BehaviorFailure


def evaluate_calls(
    spec: ExerciseSpec,
    cases: TestCases,
    log: CallLog,
    part: str | None = None,
    with_diagnostic: bool = True,
) -> CheckResult:
    """Return the result of `log` on `cases`, for `part` of `spec` or for all parts.

    Without `with_diagnostic`, a failure has only a generic id and no message.
    """
    with wrap_checker_errors(spec.name), np.errstate(all="ignore"):
        if not has_enough_calls(cases, log["calls"]):
            log = UNREADABLE_LOG
        context = DiagnosticContext(spec, cases, log)
        failures = {name: find_part_failure(context, name) for name in spec.parts}
        result = CheckResult(
            spec.name, part, {name: not part_failure for name, part_failure in failures.items()}
        )
        if failure := failures[part] if part else select_earliest_failure(failures.values()):
            result.diagnostic_id = UNEXPLAINED
            if with_diagnostic:
                add_diagnostic(result, context, failure)
    return result


def has_enough_calls(cases: TestCases, calls: list[CallRecord]) -> bool:
    """Return whether there is one of `calls` for each of `cases`, or the last one raised."""
    if len(calls) >= len(cases.inputs):
        return len(calls) == len(cases.inputs)
    return bool(calls[-1]["exception"])


def find_failure(context: DiagnosticContext, part: str | None) -> Failure | None:
    """Return the failure that a check of `part`, or of all parts, reports."""
    parts = [part] if part else context.spec.parts
    return select_earliest_failure(find_part_failure(context, name) for name in parts)


def select_earliest_failure(failures: Iterable[Failure | None]) -> Failure | None:
    return min(filter(None, failures), key=lambda failure: failure.case_index or 0, default=None)


def find_part_failure(context: DiagnosticContext, part: str) -> Failure | None:
    spec = context.spec
    if diagnostic := diagnose_reference_usage(context):
        return BehaviorFailure(diagnostic)
    for case_index, call in enumerate(context.calls[: context.cases.compared_count]):
        if call["exception"]:
            return ExceptionFailure(case_index)
        if wrong_names := [
            name for name in spec.parts[part] if not context.is_correct(case_index, name)
        ]:
            return WrongValue(context, case_index, select_most_often_wrong(context, wrong_names))
    if part in spec.bookkeeping_parts and not has_computed_value(context):
        return BehaviorFailure(ONLY_BOOKKEEPING_DIAGNOSTIC.with_parameters(part=part))
    if part != next(iter(spec.parts)):
        return None  # each failure below costs only the first part
    for case_index, call in enumerate(context.calls):
        if call["exception"]:  # on a case whose results are not compared
            return ExceptionFailure(case_index)
        for name in context.cases.inputs[case_index]:
            if name in call["mutated_arguments"]:
                return BehaviorFailure(
                    CHANGED_IN_PLACE_DIAGNOSTIC.with_parameters(name=name), case_index
                )
    diagnostic = diagnose_reused_result(context) or diagnose_missing_default(context)
    return BehaviorFailure(diagnostic) if diagnostic else None


def select_most_often_wrong(context: DiagnosticContext, names: list[str]) -> str:
    """Return the one of `names` that is correct least often, as it may cause the others' errors."""
    if len(names) == 1:
        return names[0]
    return min(names, key=lambda name: sum(context.is_correct(i, name) for i in context.actual))


def select_subject(wrong: WrongValue, diagnostic_id: str) -> WrongValue:
    """Return the value that the message of `diagnostic_id` is about, by default `wrong` itself."""
    find_subject = wrong.context.spec.load_optional("rules", "find_subject", None)
    return (find_subject and find_subject(wrong, diagnostic_id)) or wrong


def add_diagnostic(result: CheckResult, context: DiagnosticContext, failure: Failure) -> None:
    """Fill in the id, message, details and figure of `result` from `failure`."""
    details, location_lines = {}, []
    match failure:
        case ExceptionFailure(case_index) | WrongValue(_, case_index) if has_ellipsis(
            context.calls[case_index]
        ):
            diagnostic = UNFINISHED_DIAGNOSTIC
        case ExceptionFailure(case_index) if exception := context.calls[case_index]["exception"]:
            diagnostic = diagnose_exception(context, case_index, exception)
            location_lines = [] if diagnostic.id == NOT_ATTEMPTED else describe_location(exception)
        case WrongValue(_, _, name) as wrong:
            diagnostic = (
                diagnose_signature(context)
                or diagnose_value(wrong)
                or create_fallback_diagnostic(result)
            )
            diagnostic = diagnostic.with_parameters(**(wrong.variables | {"name": name}))
            failure = wrong = select_subject(wrong, diagnostic.id)
            if not isinstance(wrong.actual, Diagnostic):
                label = "" if wrong.name == RESULT else f"{wrong.name} = "
                details["expected"] = label + format_value(wrong.expected)
                details["yours"] = label + format_value(wrong.actual)
                draw_figure = context.spec.load_optional("figure", "draw_figure", None)
                result.figure = draw_figure(wrong) if draw_figure else ""
        case BehaviorFailure():
            diagnostic = failure.diagnostic
    result.diagnostic_id = diagnostic.id
    result.message = replace_surrogates(
        "\n".join([diagnostic.message, *location_lines])[:MAX_MESSAGE_LENGTH]
    )
    if failure.case_index is not None and diagnostic.id not in INPUT_INDEPENDENT_IDS:
        arguments = context.cases.inputs[failure.case_index].items()
        input_text = ", ".join(f"{name}={format_value(value)}" for name, value in arguments)
        details = (
            {"input": input_text} | details | format_printed_output(context, failure.case_index)
        )
        result.details = {label: replace_surrogates(text) for label, text in details.items()}


def create_fallback_diagnostic(result: CheckResult) -> Diagnostic:
    first_failed_part = next(part for part, passed in result.parts.items() if not passed)
    if result.part in (None, first_failed_part):
        return Diagnostic(
            UNEXPLAINED,
            "{name} has the right form but wrong values. "
            "Work this small input through by hand, and print your own steps beside it.",
        )
    return Diagnostic(
        UNEXPLAINED,
        "{name} has the right form but wrong values. The part {first} fails too, so start there.",
        first=first_failed_part,
    )


def format_printed_output(context: DiagnosticContext, case_index: int) -> dict[str, str]:
    call = context.calls[case_index]
    lines = call["output"].strip("\n").splitlines()
    kept_lines = lines[:MAX_PRINTED_LINE_COUNT]
    if kept_lines != lines or call["output_length"] > len(call["output"]):
        kept_lines.append(f"… (cut short; it printed {call['output_length']:,} characters in all)")
    return {"printed": "\n".join(kept_lines)} if call["output"].strip() else {}


def replace_surrogates(text: str) -> str:
    """Return `text` with its lone surrogates replaced, as UTF-8 cannot encode them."""
    return text.encode(errors="replace").decode()
