"""`logreg release`: generate the student notebooks and the handout from the source notebooks."""

from helpers.instructor.release.handout import HANDOUT_DIRECTORY
from helpers.instructor.release.notebooks import TITLE_PATTERN
from helpers.instructor.release.release import refresh_release, release_course

__all__ = ["HANDOUT_DIRECTORY", "TITLE_PATTERN", "refresh_release", "release_course"]
