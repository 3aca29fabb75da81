"""A course directory from version 0.1.0 (see make_format_1.py) migrates without data loss."""

import contextlib
import json
import shutil
import tarfile

import pytest

from helpers.instructor.nbgrader_adapter.gradebook import Gradebook
from helpers.instructor.storage import Database, migrations
from tests.support.instructor import ESSAY_CELL_ID, Instructor, run_logreg_in_process
from tests.support.paths import FIXTURES
from tests.support.students import edit_source, needs_sandbox

pytestmark = needs_sandbox

EXPECTED_GRADES = {
    "absent": ("missing", ""),
    "damaged": ("needs attention", "28"),
    "just marked": ("graded", "32"),
    "marked": ("graded", "31.5"),
    "raised": ("graded", "29.5"),
    "rewrote": ("to mark", "31"),
    "waiting": ("to mark", "30"),
    "wrong": ("graded", "28"),
}


@pytest.fixture
def legacy_instructor(instructor):
    with tarfile.open(FIXTURES / "format_1.tar.xz") as archive:
        for member in archive:
            path = instructor.download_directory / member.name
            path.mkdir() if member.isdir() else path.write_bytes(archive.extractfile(member).read())
    return Instructor(instructor.download_directory / "course", instructor.download_directory)


def get_grades(instructor):
    return {
        student: instructor.get_status_and_total(student)
        for student in instructor.read_grade_rows()
    }


def test_migration_keeps_results_manual_grades_and_comments(legacy_instructor):
    expected_totals = legacy_instructor.get_totals() | {"just marked": "32"}
    secret = json.loads((legacy_instructor.course / ".logreg/course.json").read_text())["secret"]
    assert "Took over 8 results" in legacy_instructor.run_grade()
    assert get_grades(legacy_instructor) == EXPECTED_GRADES
    assert legacy_instructor.get_totals() == expected_totals
    assert "Say why." in legacy_instructor.read_feedback("marked")
    assert "mirror image" in legacy_instructor.read_feedback("wrong")
    assert (
        "scratch = 1"
        in (legacy_instructor.course / "autograded/marked/logreg/02_sigmoid.ipynb").read_text()
    )
    metadata = json.loads((legacy_instructor.course / ".logreg/course.json").read_text())
    assert metadata == {"format": 2, "secret": secret}

    legacy_instructor.run_grade(legacy_instructor.download_directory / "class")
    assert get_grades(legacy_instructor) == EXPECTED_GRADES
    assert sorted(row["answer"] for row in legacy_instructor.read_pending_rows()) == [
        "It generalises badly.",
        "It memorises.",
    ]
    assert "attempts" not in legacy_instructor.get_notes("marked")


def test_changed_test_requires_export_and_changed_points_require_review(legacy_instructor):
    def modify_source(source):
        source.get_cell("test_sigmoid")["source"] = "assert sigmoid(0) == 0.5"
        source.get_cell(ESSAY_CELL_ID)["metadata"]["nbgrader"]["points"] = 3

    edit_source(legacy_instructor.course, modify_source)
    run_logreg_in_process("release", legacy_instructor.course)
    legacy_instructor.run_grade()
    assert legacy_instructor.get_status_and_total("wrong") == ("needs attention", "28")
    assert "kept no files: grade the download again" in legacy_instructor.get_notes("wrong")
    legacy_instructor.run_grade(legacy_instructor.download_directory / "class")
    assert legacy_instructor.get_status_and_total("wrong") == ("graded", "30")
    assert "2 of 2 by hand, but is now worth 3" in legacy_instructor.get_notes("just marked")


@pytest.mark.parametrize(
    ("target", "attribute", "call_count"),
    [
        (migrations, "read_autograded_notebooks", 3),
        (Database, "commit", 0),
        (Gradebook, "commit", 0),
        (migrations, "find_unused_path", 0),
        (Gradebook, "commit", 1),
        (Gradebook, "commit", 2),
    ],
)
def test_migration_resumes_after_interruption(
    legacy_instructor, monkeypatch, target, attribute, call_count
):
    """Simulate a kill with KeyboardInterrupt, since unwinding commits nothing."""
    original, remaining_calls = getattr(target, attribute), iter(range(call_count))

    def interrupt_after_calls(*arguments):
        if next(remaining_calls, None) is None:
            raise KeyboardInterrupt
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(target, attribute, interrupt_after_calls)
        legacy_instructor.run_grade(expect_failure=True)
    legacy_instructor.run_grade()
    assert get_grades(legacy_instructor) == EXPECTED_GRADES
    assert "Say why." in legacy_instructor.read_feedback("marked")


def test_missing_autograded_notebooks_invalidate_scores(legacy_instructor):
    shutil.rmtree(legacy_instructor.course / "autograded")
    legacy_instructor.run_grade()
    assert legacy_instructor.get_status_and_total("marked")[0] == "needs attention"
    legacy_instructor.run_grade(legacy_instructor.download_directory / "class")
    assert get_grades(legacy_instructor) == EXPECTED_GRADES


def test_forget_removes_every_migrated_attempt(legacy_instructor):
    legacy_instructor.run_grade("--forget", *EXPECTED_GRADES)
    path = legacy_instructor.course / ".logreg/store.db"
    with contextlib.closing(Database(path)) as database:
        assert database.list_attempts() == []
        assert database.format_1_results.read_all() == database.manual_grades.read_all() == {}
    assert legacy_instructor.export_scores() == {}
