"""Convert a submission's result to Gradescope's results.json format, with plain-text output."""

from dataclasses import replace
from typing import Any

from helpers.autograder import SubmissionResult
from helpers.parsing import Assignment, Question

RESUBMIT_ADVICE = "Mend that and submit again, or ask your instructor to look at it."
UNFINISHED_REASON = "the autograder could not finish with these files"
NEEDS_ATTENTION_TAG = "needs attention"


def create_ungraded_results(reason: str) -> dict[str, Any]:
    """Return results with a score of 0 for a submission that was not graded because of `reason`."""
    return {
        "score": 0,
        "output": f"Nothing was graded: {reason}. Hand in the ZIP that `logreg submit` makes, "
        "or your notebooks. If you did, ask your instructor to look at it.",
        "output_format": "text",
    }


def convert_submission_result(result: SubmissionResult, assignment: Assignment) -> dict[str, Any]:
    """Return the content of results.json for `result`, with a test per autograded question."""
    lines = [f"Not graded: {reason}." for reason in result.review_reasons]
    if lines:
        lines.append(RESUBMIT_ADVICE)
    lines += [f"Note: {note}." for note in result.notes]
    if any(cell.is_manual for question in assignment.questions for cell in question.cells):
        lines.append("Written answers are marked by your instructor, and are not counted here.")
    tests = [
        convert_question_result(question, result)
        for question in assignment.questions
        if not question.is_written
    ]
    return {
        "score": sum(test["score"] for test in tests),
        "output": "\n".join(lines),
        "output_format": "text",
        "tests": tests,
    }


def convert_question_result(question: Question, result: SubmissionResult) -> dict[str, Any]:
    """Return the item of the `tests` list that reports `result` for `question`."""
    cells = [cell for cell in question.cells if not cell.is_manual]
    keys = [cell.key for cell in cells]
    score, max_score = (
        sum(result.scores[key] or 0 for key in keys),
        sum(cell.points for cell in cells),
    )
    review_reasons = [
        reason
        for reason, affected_keys in result.review_reasons.items()
        if set(affected_keys) & set(keys)
    ]
    failures = [result.failures[key] for key in keys if key in result.failures]
    paragraphs = [f"Not graded: {reason}. {RESUBMIT_ADVICE}" for reason in review_reasons]
    # Report parts that fail with the same diagnostic only once.
    paragraphs += dict.fromkeys(str(replace(failure, part=None)) for failure in failures)
    return {
        "name": f"{question.lesson}: {question.name}",
        "score": score,
        "max_score": max_score,
        "status": "failed" if paragraphs else "passed",
        "output": "\n\n".join(paragraphs),
        "output_format": "text",
        "visibility": "visible",
        "tags": [NEEDS_ATTENTION_TAG] if review_reasons else [],
    }
