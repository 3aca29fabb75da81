"""Read submission exports and grade sheets from an LMS, and create the files to upload to it.

Each LMS is one module with a subclass of `Lms`, which `get_lms` returns by its stored name.
"""

from helpers.instructor.lms.base import Lms, StudentFeedback
from helpers.instructor.lms.export import Attempt, LmsExport, Submission
from helpers.instructor.lms.export_reader import open_export
from helpers.instructor.lms.identity import (
    list_students,
    validate_sheet_students,
    validate_student_ids,
)
from helpers.instructor.lms.registry import LMS_BY_NAME, get_lms
from helpers.instructor.lms.roster import MoodleStatus, RosterEntry, Student
from helpers.instructor.lms.sheet import GradeSheet
from helpers.instructor.lms.sheet_reader import read_sheet
from helpers.instructor.lms.unrecorded import UNRECORDED
from helpers.instructor.lms.upload import CHANGED, KEPT, NEW, GradeChange, Upload, UploadGrade

__all__ = [
    "CHANGED",
    "KEPT",
    "LMS_BY_NAME",
    "NEW",
    "UNRECORDED",
    "Attempt",
    "GradeChange",
    "GradeSheet",
    "Lms",
    "LmsExport",
    "MoodleStatus",
    "RosterEntry",
    "Student",
    "StudentFeedback",
    "Submission",
    "Upload",
    "UploadGrade",
    "get_lms",
    "list_students",
    "open_export",
    "read_sheet",
    "validate_sheet_students",
    "validate_student_ids",
]
