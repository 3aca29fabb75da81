"""A late penalty of 0 in nbgrader's gradebook is a waiver, unless nbgrader wrote it."""

import subprocess
import sys

import pytest

from tests.support.instructor import select_lesson_files
from tests.support.students import MIRRORED_SIGMOID, NO_AVERAGE, NotebookSet, needs_sandbox

pytestmark = needs_sandbox

ON_TIME, TWO_DAYS_LATE = "2025-09-30 12:00:00 UTC", "2025-10-01 22:30:00 UTC"
GRACE_PERIOD_PLUGIN = """
from nbgrader.plugins import BasePlugin
class GracePeriod(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 0
c.AssignLatePenalties.plugin_class = GracePeriod
"""


def assert_total(instructor, expected):
    for _ in range(2):  # the second run reads back what the first wrote
        instructor.run_grade()
        assert instructor.get_totals() == instructor.export_scores() == {"a": expected}


def test_zero_penalty_is_waiver_until_cleared(instructor):
    instructor.set_deadline()
    submissions = instructor.write_submissions("1", TWO_DAYS_LATE, a=NotebookSet())
    instructor.run_grade(submissions)
    instructor.set_penalty("a", "04_propagate", 0)
    assert_total(instructor, "25.2")
    assert "late penalty waived: 04_propagate" in instructor.read_feedback("a")

    (instructor.course / ".logreg/store.db").unlink()
    instructor.run_grade(submissions)
    assert_total(instructor, "25.2")
    instructor.set_penalty("a", "04_propagate", None)
    assert_total(instructor, "24")


def test_waiver_makes_better_late_attempt_count(instructor):
    instructor.set_deadline(percent=25)
    instructor.run_grade(
        instructor.write_submissions("1", ON_TIME, a=NotebookSet(propagate=NO_AVERAGE))
    )
    instructor.run_grade(instructor.write_submissions("2", TWO_DAYS_LATE, a=NotebookSet()))
    assert instructor.get_totals() == {"a": "28"}
    instructor.set_penalty("a", "04_propagate", 0)
    assert_total(instructor, "30")


@pytest.mark.parametrize(
    ("graded_before", "waived", "expected"),
    [(False, False, "1.6"), (True, False, "1.6"), (True, True, "2")],
)
def test_zero_penalty_from_nbgrader_neither_creates_nor_removes_waiver(
    instructor, graded_before, waived, expected
):
    instructor.set_deadline()
    submissions = instructor.write_submissions(
        "1", TWO_DAYS_LATE, a=select_lesson_files("02", NotebookSet())
    )
    if graded_before:
        instructor.run_grade(submissions)
    if waived:
        instructor.set_penalty("a", "02_sigmoid", 0)
        instructor.run_grade()

    with instructor.open_gradebook() as gradebook:
        gradebook.update_or_create_assignment("logreg", duedate="2025-09-30 21:59:00 UTC")
    with (instructor.course / "nbgrader_config.py").open("a") as config_file:
        config_file.write(GRACE_PERIOD_PLUGIN)
    instructor.write_submissions(
        instructor.course / "submitted",
        TWO_DAYS_LATE,
        a=select_lesson_files("02", NotebookSet(sigmoid=MIRRORED_SIGMOID)),
    )
    command = ["nbgrader", "autograde", "logreg", "--force", "--notebook=02_sigmoid"]
    subprocess.run([sys.executable, "-m", *command], cwd=instructor.course, check=True)
    with instructor.open_gradebook() as gradebook:
        notebook = gradebook.find_submission_notebook("02_sigmoid", "logreg", "a")
        assert notebook.late_submission_penalty == 0

    instructor.run_grade(submissions)
    assert_total(instructor, expected)
