"""Grade a submission, for `status`, `earlier`, `submit`, `grade` and Gradescope alike.

`grader.py` has the rule that decides a grade. The other modules run it and explain its result.
"""

from helpers.autograder.config import GraderConfig
from helpers.autograder.grader import Grader
from helpers.autograder.results import QuestionResult, SubmissionResult, fail_all_tests
from helpers.autograder.submission import grade_submission

__all__ = [
    "Grader",
    "GraderConfig",
    "QuestionResult",
    "SubmissionResult",
    "fail_all_tests",
    "grade_submission",
]
