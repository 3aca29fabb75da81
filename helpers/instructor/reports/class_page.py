"""Render class.html: the students who need attention, common mistakes and score statistics."""

import statistics
from collections import Counter
from typing import NamedTuple

from helpers.checker import UNEXPLAINED
from helpers.instructor.reports.marks_csv import IMAGE_DIRECTORY
from helpers.instructor.reports.matching_answers import group_answers
from helpers.instructor.reports.pages import render_page
from helpers.instructor.reports.summary import StudentSummary
from helpers.instructor.scoring import GRADED, MISSING, NEEDS_ATTENTION, NEEDS_MANUAL_GRADE
from helpers.parsing import Assignment

MAX_MISTAKE_COUNT = 12


class QuestionStatistics(NamedTuple):
    """The numbers of students in one question's row of the pass-rate table."""

    name: str
    scored_count: int
    full_score_count: int
    blank_count: int
    ungraded_count: int


def group_by_status(summaries: list[StudentSummary]) -> dict[str, list[StudentSummary]]:
    """Return `summaries` grouped by status. Every status is a key, in display order."""
    statuses = [GRADED, NEEDS_MANUAL_GRADE, MISSING, NEEDS_ATTENTION]
    return {
        status: [summary for summary in summaries if summary.status == status]
        for status in statuses
    }


def render_class_page(
    summaries: list[StudentSummary], assignment: Assignment, notices: list[str]
) -> bytes:
    """Return class.html for the `summaries` of `assignment`, with `notices` at the top."""
    summaries_by_status, max_points = group_by_status(summaries), assignment.max_points
    scored_summaries = [summary for summary in summaries if summary.total is not None]
    totals = [summary.total or 0 for summary in scored_summaries]
    bin_counts = Counter(min(9, int(10 * total / (max_points or 1))) for total in totals)
    mistake_counts = Counter(
        (name, diagnostic_id)
        for summary in summaries
        for name, diagnostic_id, _ in summary.mistakes
    )
    messages = {
        (name, diagnostic_id): text
        for summary in summaries
        for name, diagnostic_id, text in summary.mistakes
    }
    ranked_keys = sorted(mistake_counts, key=lambda key: (-mistake_counts[key], key))
    diagnosed_mistakes = [
        (*key, mistake_counts[key], messages[key]) for key in ranked_keys if key[1] != UNEXPLAINED
    ]
    answer_groups = group_answers(
        (summary.display_name, answer)
        for summary in summaries
        for answer in summary.answer_fingerprints
    )
    return render_page(
        "class.html",
        assignment=assignment,
        status_counts={status: len(group) for status, group in summaries_by_status.items()},
        notices=notices,
        median=statistics.median(totals) if totals else None,
        scored_count=len(scored_summaries),
        unscored_count=len(summaries) - len(scored_summaries),
        provisional_count=sum(summary.status != GRADED for summary in scored_summaries),
        ungraded_students=summaries_by_status[NEEDS_MANUAL_GRADE],
        question_names={question.key: question.name for question in assignment.questions},
        image_directory=IMAGE_DIRECTORY,
        flagged_students=summaries_by_status[NEEDS_ATTENTION],
        missing_students=summaries_by_status[MISSING],
        capped_students=[
            summary
            for summary in summaries
            if summary.extra_credit and (summary.total or 0) > max_points
        ],
        students_with_copies=[summary for summary in summaries if summary.copied_questions],
        written_groups=[group for group in answer_groups if group.answer.is_written],
        code_groups=[group for group in answer_groups if not group.answer.is_written],
        mistakes=diagnosed_mistakes[:MAX_MISTAKE_COUNT],
        mistake_count=len(diagnosed_mistakes),
        undiagnosed_count=sum(mistake_counts[key] for key in ranked_keys if key[1] == UNEXPLAINED),
        question_statistics=compute_question_statistics(summaries, assignment),
        histogram=[bin_counts[bin_index] for bin_index in range(10)],
    )


def compute_question_statistics(
    summaries: list[StudentSummary], assignment: Assignment
) -> list[QuestionStatistics]:
    """Return the statistics of each question of `assignment` over `summaries`."""
    blank_counts = Counter(key for summary in summaries for key in summary.blank_keys)
    ungraded_counts = Counter(key for summary in summaries for key in summary.ungraded_keys)
    rows = []
    for index, question in enumerate(assignment.questions):
        scores = [points for summary in summaries if (points := summary.points[index]) is not None]
        full_score_count = sum(points >= question.max_points for points in scores)
        key = question.key
        rows.append(
            QuestionStatistics(
                question.name,
                len(scores),
                full_score_count,
                blank_counts[key],
                ungraded_counts[key],
            )
        )
    return rows
