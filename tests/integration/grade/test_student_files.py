"""Each student's files: portable paths, and what `--forget` removes."""

import contextlib
import ntpath
import sqlite3
import unicodedata
import zipfile

import pytest

from helpers.instructor.pipeline import class_state
from helpers.instructor.reports.directory_names import assign_directory_names
from tests.support.instructor import create_essay_submission
from tests.support.lms_samples import (
    SampleStudent,
    write_directory,
    write_nbgrader_collection,
    write_zip,
)
from tests.support.students import MIRRORED_SIGMOID, NotebookSet, needs_sandbox

NONPORTABLE_IDS = ["a:b", "a?b", "CON", "nul.txt", "dot.", "Ann", "ann", "Zo\u00eb", "Zoe\u0308"]


def assert_portable(paths):
    """Assert that Windows accepts each relative path, and that no file system merges any two."""
    assert not [path for path in paths if ntpath.isreserved(f"root/{path}")]
    assert len({unicodedata.normalize("NFC", path).lower() for path in paths}) == len(paths)


def test_portable_ids_are_used_as_directory_names():
    ids = ["4001", "Ann", "ann.lee@example.org", "Zoë O'Lee", "李雷", "R&D 100%", "=1+1", "console"]
    assert list(assign_directory_names(ids).values()) == ids


def test_generated_directory_names_are_unique():
    generated_name = assign_directory_names(["a:b"])["a:b"]
    assert_portable(list(assign_directory_names([generated_name, "a:b", "..", "é" * 200]).values()))


@needs_sandbox
def test_nonportable_ids_get_distinct_portable_paths(instructor):
    instructor.run_grade(
        instructor.write_submissions(
            "1", "2025-09-01 12:00:00", **dict.fromkeys(NONPORTABLE_IDS, NotebookSet())
        )
    )
    assert instructor.get_totals() == dict.fromkeys(NONPORTABLE_IDS, "30")
    for name in ["feedback", "autograded"]:
        directory_names = [path.name for path in (instructor.course / name).iterdir()]
        assert len(directory_names) == len(NONPORTABLE_IDS)
        assert_portable(directory_names)
    pages = [path.read_text("utf-8") for path in instructor.course.glob("feedback/*/feedback.html")]
    assert {page.split("<h1>")[1].split("</h1>")[0] for page in pages} == set(NONPORTABLE_IDS)
    assert set(instructor.export_scores()) == set(
        directory_names
    )  # Formgrader finds notebooks by id


@needs_sandbox
def test_moodle_zip_entries_are_portable(instructor):
    files = {
        f"A: B?_41_assignsubmission_file/{name}": data
        for name, data in NotebookSet().to_bytes().items()
    }
    instructor.run_grade(write_zip(instructor.download_directory / "d.zip", files))
    with zipfile.ZipFile(instructor.course / "moodle-feedback.zip") as archive:
        assert archive.namelist() == ["A- B-_41_assignsubmission_file/feedback.html"]


@needs_sandbox
@pytest.mark.parametrize("student", ["a:b", "ann"])
def test_manual_grades_survive_directory_rename(instructor, monkeypatch, student):
    with monkeypatch.context() as patch:  # as version 0.2.0 named them
        patch.setattr(class_state, "assign_directory_names", lambda ids: {id_: id_ for id_ in ids})
        instructor.run_grade(
            instructor.write_submissions("1", **{student: create_essay_submission("It memorises.")})
        )
    instructor.set_manual_grade(student, 1)
    instructor.run_grade(
        instructor.write_submissions("2", Ann=NotebookSet(sigmoid=MIRRORED_SIGMOID))
    )
    assert instructor.get_totals() == {"Ann": "28", student: "31"}
    (new_name,) = instructor.export_scores().keys() - {"Ann"}
    for name in ["feedback", "autograded"]:
        assert {path.name for path in (instructor.course / name).iterdir()} == {"Ann", new_name}
    with instructor.open_gradebook() as gradebook:
        assert {row.id for row in gradebook.students} == {"Ann", new_name}

    instructor.set_manual_grade(new_name, 2)
    instructor.run_grade("--forget", "Ann")
    assert instructor.get_totals() == {student: "32"}
    assert list(instructor.export_scores().values()) == ["32"]
    (page,) = instructor.course.glob("feedback/*/feedback.html")
    assert "32 of 34" in page.read_text("utf-8")


@needs_sandbox
def test_forget_keeps_files_of_other_assignments(instructor):
    students = [SampleStudent(login, "", NotebookSet().to_bytes()) for login in ["ann", "bo"]]
    instructor.run_grade(write_nbgrader_collection(instructor.course / "submitted", students))
    other_paths = [
        "feedback/ann/ps1/p.html",
        "feedback/ann/notes.html",
        "autograded/ann/ps1/p.html",
    ]
    write_directory(instructor.course, dict.fromkeys(other_paths, b"other assignment"))
    instructor.run_grade("--forget", "ann", "bo")
    remaining_paths = [
        path
        for name in ["feedback", "autograded"]
        for path in instructor.course.glob(f"{name}/**/*")
    ]
    files = {
        path.relative_to(instructor.course).as_posix() for path in remaining_paths if path.is_file()
    }
    assert files == set(other_paths)
    assert not (instructor.course / "feedback/bo").exists()


@needs_sandbox
def test_forget_removes_detached_gradebook_rows(instructor):
    for text in ["It memorises.", "It generalises badly."]:
        instructor.run_grade(
            instructor.write_submissions(text[3:8], a=create_essay_submission(text))
        )
    instructor.run_grade("--forget", "a")
    with contextlib.closing(sqlite3.connect(instructor.course / "gradebook.db")) as connection:
        for table in ["grade", "comment", "logreg_detached"]:
            assert connection.execute(f"SELECT * FROM {table}").fetchall() == []
