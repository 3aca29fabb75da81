"""`logreg exam --oral`: questions about each student's own code, answered in the sandbox."""

from helpers.instructor.oral.exam import write_oral_exam

__all__ = ["write_oral_exam"]
