"""Pure functions that compute a student's grade from autograder results and manual grades."""

from helpers.instructor.scoring.manual_grades import (
    Comment,
    ManualGrade,
    ManualGrades,
    applies_to_any,
    compute_answer_id,
    replace_entries,
)
from helpers.instructor.scoring.question_grade import CellGrade, QuestionGrade
from helpers.instructor.scoring.student_grade import (
    FORMAT_1_PREFIX,
    GRADED,
    MISSING,
    NEEDS_ATTENTION,
    NEEDS_MANUAL_GRADE,
    StudentGrade,
    compute_student_grade,
)

__all__ = [
    "FORMAT_1_PREFIX",
    "GRADED",
    "MISSING",
    "NEEDS_ATTENTION",
    "NEEDS_MANUAL_GRADE",
    "CellGrade",
    "Comment",
    "ManualGrade",
    "ManualGrades",
    "QuestionGrade",
    "StudentGrade",
    "applies_to_any",
    "compute_answer_id",
    "compute_student_grade",
    "replace_entries",
]
