"""Render grades.csv, which has one row per student."""

from helpers.instructor.reports.summary import StudentSummary
from helpers.instructor.spreadsheet import encode_csv, escape_formula, format_number
from helpers.parsing import Assignment


def render_grades_csv(summaries: list[StudentSummary], assignment: Assignment) -> bytes:
    """Return grades.csv: a row for each of `summaries`, a column per question of `assignment`."""
    has_names = any(summary.name for summary in summaries)
    question_names = [escape_formula(question.name) for question in assignment.questions]
    rows = [["student", "status", "total", *question_names, "notes", "name"]]
    for summary in summaries:
        scores = map(format_number, [summary.total, *summary.points])
        notes = escape_formula("; ".join(summary.review_reasons + summary.notes))
        rows.append(
            [
                escape_formula(summary.student_id),
                summary.status,
                *scores,
                notes,
                escape_formula(summary.name),
            ]
        )
    return encode_csv(rows if has_names else [row[:-1] for row in rows])
