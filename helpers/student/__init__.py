"""Operations on a student's work directory: start, status, earlier, reset and submit."""

from helpers.student.course import is_optional
from helpers.student.earlier_answers import earlier
from helpers.student.status_report import render_status, status
from helpers.student.submission import pack_submission
from helpers.student.work_directory import find_work_root, get_work_directory
from helpers.student.workspace import prepare_work_directory, reset_notebook, start_jupyterlab

__all__ = [
    "earlier",
    "find_work_root",
    "get_work_directory",
    "is_optional",
    "pack_submission",
    "prepare_work_directory",
    "render_status",
    "reset_notebook",
    "start_jupyterlab",
    "status",
]
