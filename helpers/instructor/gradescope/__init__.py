"""The Gradescope autograder: `package.py` builds it, and `run.py` runs on Gradescope."""

from helpers.instructor.gradescope.package import write_package

__all__ = ["write_package"]
