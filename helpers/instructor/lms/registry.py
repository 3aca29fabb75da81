"""The supported LMSs, by their stored names."""

from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.blackboard import Blackboard
from helpers.instructor.lms.brightspace import Brightspace
from helpers.instructor.lms.canvas import Canvas
from helpers.instructor.lms.directories import Directories
from helpers.instructor.lms.gradescope import Gradescope
from helpers.instructor.lms.moodle import Moodle
from helpers.instructor.lms.unrecorded import Unrecorded

# The first match wins a tie, so each tuple starts with the most distinctive format.
EXPORT_FORMATS = (Gradescope(), Moodle(), Blackboard(), Brightspace(), Canvas())
SHEET_FORMATS = (Canvas(), Moodle())
DIRECTORIES = Directories()  # the fallback for an export that matches no LMS

LMS_BY_NAME = {lms.name: lms for lms in (*EXPORT_FORMATS, DIRECTORIES, Unrecorded())}


def get_lms(name: str) -> Lms:
    """Return the LMS with the stored `name`, or one with the default rules if there is none."""
    return LMS_BY_NAME.get(name) or Lms()
