"""`logreg exam`: a short test in many variants, for paper, Moodle and Canvas."""

from helpers.instructor.exam.output import write_exam

__all__ = ["write_exam"]
