"""Render grades as HTML pages and CSV files for the instructor and the students."""

from helpers.instructor.reports.class_page import group_by_status, render_class_page
from helpers.instructor.reports.directory_names import assign_directory_names
from helpers.instructor.reports.feedback import get_feedback_path, write_feedback_page
from helpers.instructor.reports.grades_csv import render_grades_csv
from helpers.instructor.reports.marks_csv import (
    IMAGE_DIRECTORY,
    GradingRequest,
    PendingRow,
    iter_grading_requests,
    merge_rows,
    render_marks_csv,
)
from helpers.instructor.reports.matching_answers import AnswerFingerprint
from helpers.instructor.reports.normalization import (
    format_code,
    normalize_text,
    parse_code,
    split_words,
)
from helpers.instructor.reports.pages import (
    TEMPLATE_DIRECTORY,
    render_code,
    render_formula,
    render_markdown,
    render_page,
)
from helpers.instructor.reports.question_text import get_rubric_and_model_answer, read_prompts
from helpers.instructor.reports.summary import StudentSummary, summarize_grade

__all__ = [
    "IMAGE_DIRECTORY",
    "TEMPLATE_DIRECTORY",
    "AnswerFingerprint",
    "GradingRequest",
    "PendingRow",
    "StudentSummary",
    "assign_directory_names",
    "format_code",
    "get_feedback_path",
    "get_rubric_and_model_answer",
    "group_by_status",
    "iter_grading_requests",
    "merge_rows",
    "normalize_text",
    "parse_code",
    "read_prompts",
    "render_class_page",
    "render_code",
    "render_formula",
    "render_grades_csv",
    "render_markdown",
    "render_marks_csv",
    "render_page",
    "split_words",
    "summarize_grade",
    "write_feedback_page",
]
