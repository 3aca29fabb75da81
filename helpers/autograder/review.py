"""Complete a failed result with its feedback and any reason for review."""

from dataclasses import replace

from helpers.autograder.results import QuestionResult
from helpers.autograder.runs import RunnableNotebook
from helpers.checker import compute_marker, find_definitions
from helpers.exercises import EXERCISES


def add_feedback(result: QuestionResult, visible_result: QuestionResult) -> QuestionResult:
    """Return `result` with the messages of `visible_result`, a run without hidden tests."""
    pairs = zip(result.tests.items(), visible_result.tests.values(), strict=True)
    tests = {
        test: replace(full, failure=full.failure and (visible.failure or full.failure))
        for (test, full), visible in pairs
    }
    review_reason = visible_result.review_reason or result.review_reason
    return replace(result, tests=tests, review_reason=review_reason, has_feedback=True)


def add_review_reason(result: QuestionResult, notebook: RunnableNotebook) -> QuestionResult:
    """Return `result` with any reason for review that the run of `notebook` could not record."""
    if result.passed or result.review_reason:
        return result
    title, messages = result.question.title, " ".join(map(str, result.failures))
    if has_saved_pass(result, notebook):
        reason = f"{title} fails here, but the saved notebook shows that the same code passed"
        return replace(result, notebook=notebook.file, review_reason=reason)
    if difference := notebook.config.executor.find_platform_difference(result.code, messages):
        return replace(result, review_reason=f"{title} may rely on {difference}")
    return result


def has_saved_pass(result: QuestionResult, notebook: RunnableNotebook) -> bool:
    """Return whether `notebook` has a pass marker for a part that fails in `result`."""
    markers = notebook.file.content.pass_markers
    failed_tests = [test for test, test_result in result.tests.items() if test_result.failure]
    return bool(markers) and any(
        compute_marker(check.exercise, part, definition) in markers
        for check in dict.fromkeys(check for test in failed_tests for check in test.checks)
        for definition in find_definitions(check.exercise, notebook.plan.sources)
        for part in ([check.part] if check.part else EXERCISES[check.exercise].parts)
    )
