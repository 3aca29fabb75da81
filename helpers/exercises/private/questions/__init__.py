"""Generate multiple-choice questions from solutions and known mistakes, for exams and practice."""

from helpers.exercises.private.questions.templates import (
    Template,
    build_practice_pool,
    list_course_templates,
    list_templates,
)

__all__ = ["Template", "build_practice_pool", "list_course_templates", "list_templates"]
