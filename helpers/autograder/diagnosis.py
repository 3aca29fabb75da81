"""Describe the outcome of a run: which code answered a question, and the first cause of a failure.

Nothing here changes points.
"""

import functools
from dataclasses import replace

from helpers.api import PROBE, FailingCall, attribute_failure, create_waiting_result
from helpers.autograder.results import QuestionResult, TestResult
from helpers.autograder.runner import FAILS_PLAIN_TEST, Recording, TestRunner
from helpers.checker import (
    NOT_ATTEMPTED,
    STOPPED,
    UNDEFINED_NAME,
    UNFINISHED,
    CallLog,
    CheckResult,
    create_exception_info,
    create_failed_log,
    evaluate_calls,
    replace_surrogates,
)
from helpers.execution import Event, EventType, RunReport, TerminationReason
from helpers.exercises import EXERCISES, get_cases
from helpers.parsing import (
    CheckStep,
    ExecutionPlan,
    Question,
    SubmittedNotebook,
    Test,
    has_definition,
)

MISNAMED = "misnamed"  # a diagnostic id
MAX_QUOTED_LENGTH = 300
UNFAITHFUL_REASONS = (TerminationReason.KERNEL_ERROR, TerminationReason.DENIED_OPERATION)
REMOVE_RAISE_MESSAGE = (
    "Your code still reaches the line `raise NotImplementedError()`. Delete that line."
)
# Evaluated in the notebook's namespace, which need not have `helpers`.
BIND_MODE_EXPRESSION = "__import__('helpers.api').api.bind_mode({expression}, {mode!r})"


def create_question_result(
    question: Question,
    test_results: dict[Test, TestResult],
    report: RunReport,
    runner: TestRunner,
    plan: ExecutionPlan,
    notebook: SubmittedNotebook,
) -> QuestionResult:
    """Combine the `test_results` of `question` with the kernel's `report` and `runner`'s logs.

    `plan` is the plan of the run, and `notebook` the file that it was built from.
    """
    defining_indexes = [
        index for index in plan.student_indexes if index in report["defining_cells"]
    ]
    code = plan.join_sources(plan.find_answer_cells(question, defining_indexes))
    result = QuestionResult(question, test_results, notebook, code, has_feedback=runner.may_explain)
    calls = [call for evaluated in runner.logs.values() for call in evaluated.log["calls"]]
    result.printed_length = sum(call["output_length"] for call in calls)
    definition_indexes = [
        index
        for index in plan.student_indexes
        if has_definition(plan.sources[index], question.names)
    ]
    if counted_indexes := [index for index in definition_indexes if index in defining_indexes]:
        result.definition_rank = (
            definition_indexes.index(counted_indexes[-1]) + 1,
            len(definition_indexes),
        )
    if result.passed:
        return result

    result.review_reason = describe_events(question, report["events"], result, runner.may_quote)
    is_blank = bool(report["missing_names"]) or all(
        test_result.failure and test_result.failure.diagnostic_id == NOT_ATTEMPTED
        for test_result in test_results.values()
    )
    has_points = any(test_result.points for test_result in test_results.values())
    if is_blank and not (defining_indexes or has_points or result.review_reason):
        result.notebook = None
    elif runner.may_explain:
        result.tests = {
            test: replace(
                test_result, failure=find_first_cause(test_result.failure, question, report)
            )
            if test_result.failure
            else test_result
            for test, test_result in test_results.items()
        }
    return result


def attribute_failures(result: QuestionResult, runner: TestRunner) -> None:
    """Set the failing dependency of `result`, and replace the failures that it may explain.

    `runner` has just run the tests, with an earlier exercise that has no correct version.
    """

    def record_in_mode(check: CheckStep, mode: str) -> CallLog:
        expression = BIND_MODE_EXPRESSION.format(expression=check.expression, mode=mode)
        return runner.record_calls(Recording(expression, check.exercise, is_hidden=False)).log

    for test, test_result in result.tests.items():
        check = next((check for check in test.checks if not check.is_hidden), None)
        if check is None:
            continue
        errors = filter(None, (call["exception"] for call in record_in_mode(check, PROBE)["calls"]))
        names = (error["message"] for error in errors if error["type"] == FailingCall.__name__)
        if not (cause := next((name for name in names if name in EXERCISES), "")):
            continue
        result.failing_dependency = cause
        if not (failure := test_result.failure):
            continue
        log = runner.record_calls(Recording(check.expression, check.exercise, is_hidden=False)).log
        actual = evaluate_calls(
            EXERCISES[check.exercise], get_cases(check.exercise), log, check.part
        )
        attributed = (
            create_waiting_result(failure, cause)  # a worked example or a plain test failed
            if actual.passed
            else attribute_failure(actual, log, cause, functools.partial(record_in_mode, check))
        )
        result.tests[test] = replace(test_result, failure=attributed or failure)


def describe_events(
    question: Question, events: list[Event], result: QuestionResult, may_quote: bool
) -> str:
    """Return how `events` made the failed `result` of `question` unfaithful, or an empty string.

    Text from the kernel is included only with `may_quote`.
    """
    for reason in UNFAITHFUL_REASONS:
        if any(reason.value in failure.message for failure in result.failures):
            return f"{question.title}: {reason.value}"
    for event in events:
        if event_type := EventType.__members__.get(event["type"]):
            text = f"{question.title} depends on {event_type.value}"
            if not may_quote:
                return text
            line = f", at `{event['line'][:MAX_QUOTED_LENGTH]}`" if event["line"] else ""
            return replace_surrogates(f"{text}{line}: {event['detail'][:MAX_QUOTED_LENGTH]}")
    return ""


def find_first_cause(failure: CheckResult, question: Question, report: RunReport) -> CheckResult:
    """Return the error in `report` that left `question` undefined, or else `failure` itself."""
    if failure.diagnostic_id == STOPPED:
        return failure
    for error in report["errors"]:
        name, error_type = error["name"], error["type"][:MAX_QUOTED_LENGTH]
        message, line = (error[key][:MAX_QUOTED_LENGTH] for key in ("message", "line"))
        is_undefined = failure.diagnostic_id == UNDEFINED_NAME and f"`{name}`" in failure.message
        if failure.exercise in question.exercises and (name == failure.exercise or is_undefined):
            log = create_failed_log(create_exception_info(error_type, message, line))
            failure = evaluate_calls(EXERCISES[failure.exercise], get_cases(failure.exercise), log)
            break
        if (
            failure.diagnostic_id in (FAILS_PLAIN_TEST, NOT_ATTEMPTED)
            and error_type != "NotImplementedError"
        ):
            text = replace_surrogates(
                f"The notebook stops with {error_type} at `{line}`: {message}"
            )
            return replace(failure, diagnostic_id=FAILS_PLAIN_TEST, message=text)
    is_missing = failure.diagnostic_id == NOT_ATTEMPTED or report["missing_names"]
    if is_missing and report["similar_names"]:
        similar_name = replace_surrogates(report["similar_names"][0][:MAX_QUOTED_LENGTH])
        text = f"There is a function `{similar_name}`, but none called `{question.title}`."
        return CheckResult(
            question.title, None, {}, MISNAMED, f"{text} The name must be exactly the stub's."
        )
    if failure.diagnostic_id == NOT_ATTEMPTED and report["defining_cells"]:
        text = (
            f"`{question.title}` is not defined."
            if report["missing_names"]
            else REMOVE_RAISE_MESSAGE
        )
        return replace(failure, diagnostic_id=UNFINISHED, message=text)
    return failure
