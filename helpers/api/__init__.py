"""What a cell calls: `check`, `example`, `hint` and `solution`."""

from helpers.api.checks import check, example
from helpers.api.course_source import activate_enclosing_course
from helpers.api.hints import hint, solution

__all__ = ["activate_enclosing_course", "check", "example", "hint", "solution"]
