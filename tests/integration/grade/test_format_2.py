"""A course directory from version 0.2.0 (see make_format_2.py) opens without data loss."""

import contextlib
import json
import shutil
import sqlite3
from dataclasses import dataclass

import pytest

from helpers.instructor.nbgrader_adapter import GradeRow
from helpers.instructor.storage import Database, records
from helpers.instructor.storage.database import RecordTable
from tests.support.instructor import Instructor, read_csv
from tests.support.paths import FIXTURES
from tests.support.students import needs_sandbox

EXPECTED_GRADES = {
    "501": ("graded", "32.5"),
    "502": ("graded", "24"),
    "503": ("graded", "30"),
    "504": ("missing", ""),
    "505": ("to mark", "30"),
    "absent": ("missing", ""),
    "damaged": ("needs attention", "28"),
    "just marked": ("graded", "32"),
    "marked": ("graded", "31.5"),
    "raised": ("graded", "29.5"),
    "rewrote": ("to mark", "31"),
    "waiting": ("graded", "30.5"),
    "wrong": ("graded", "28"),
}


@pytest.fixture
def legacy_instructor(instructor):
    shutil.unpack_archive(FIXTURES / "format_2.tar.xz", instructor.download_directory)
    return Instructor(instructor.download_directory / "course", instructor.download_directory)


def read_table(legacy_instructor, table):
    with contextlib.closing(
        sqlite3.connect(legacy_instructor.course / ".logreg/store.db")
    ) as connection:
        return dict(connection.execute(f"SELECT * FROM {table}"))


def get_grades(legacy_instructor):
    return {
        student: legacy_instructor.get_status_and_total(student)
        for student in legacy_instructor.read_grade_rows()
    }


def test_decoding_and_encoding_keeps_every_stored_value(legacy_instructor):
    with contextlib.closing(Database(legacy_instructor.course / ".logreg/store.db")) as database:
        tables = [value for value in vars(database).values() if isinstance(value, RecordTable)]
        fixture_tables = [table for table in tables if table.read_all()]
        assert len(fixture_tables) >= 12
        for table in fixture_tables:
            stored_rows = read_table(legacy_instructor, table.name)
            for name, value in table.read_all().items():
                assert_contains(table.codec.encode(value), json.loads(stored_rows[name]))
        assert all(map(database.has_attempt, database.list_attempts()))


def assert_contains(actual, expected):
    """Assert equality, except that a dict in `actual` may have additional keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if (key, value) != ("repair", ""):  # the grader never filled this key
                assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected


def test_snapshot_codec_preserves_stored_json(legacy_instructor):
    with contextlib.closing(
        sqlite3.connect(legacy_instructor.course / "gradebook.db")
    ) as connection:
        rows = connection.execute("SELECT shown FROM logreg_shown").fetchall()
    assert rows
    for (text,) in rows:
        record = json.loads(text)
        snapshot = records.GRADEBOOK_SNAPSHOT.decode(record)
        assert all(isinstance(row, GradeRow) for row in snapshot.entry.grades.values())
        expected = record | {"directory_name": record.get("directory_name", "")}
        assert json.dumps(records.GRADEBOOK_SNAPSHOT.encode(snapshot)) == json.dumps(expected)


def test_record_requires_a_key_for_every_field():
    @dataclass
    class Point:
        x: int
        y: int

    with pytest.raises(TypeError, match="Point has no stored key for y"):
        records.define_record(Point, x="x")


@needs_sandbox
def test_grades_and_comments_are_preserved(legacy_instructor):
    legacy_instructor.run_grade()
    assert get_grades(legacy_instructor) == EXPECTED_GRADES
    assert "très bien" in legacy_instructor.read_feedback("501")
    assert "Say more." in legacy_instructor.read_feedback("502")
    assert "Say why." in legacy_instructor.read_feedback("marked")
    assert "2 days late" in legacy_instructor.get_notes("502")
    assert read_table(legacy_instructor, "last_run")["seconds"] == "12"


@needs_sandbox
def test_upload_replaces_only_grades_that_the_course_uploaded(legacy_instructor):
    legacy_instructor.run_grade("--sheet", legacy_instructor.download_directory / "gradebook.csv")
    uploaded_grades = {
        row["Identifier"]: row["Grade"] for row in read_csv(legacy_instructor.course / "upload.csv")
    }
    assert uploaded_grades["Participant 503"] == "30.00"  # Moodle has the 28.00 of the first upload


@needs_sandbox
def test_reingesting_export_adds_no_attempt(legacy_instructor):
    keys = read_table(legacy_instructor, "attempts").keys()
    legacy_instructor.run_grade(
        legacy_instructor.download_directory / "submissions.zip",
        "--sheet",
        legacy_instructor.download_directory / "gradebook.csv",
    )
    assert read_table(legacy_instructor, "attempts").keys() == keys
    assert get_grades(legacy_instructor) == EXPECTED_GRADES


@needs_sandbox
def test_forget_removes_every_attempt(legacy_instructor):
    legacy_instructor.run_grade("--forget", *EXPECTED_GRADES)
    for table in ["attempts", "works", "files", "inherited", "marks", "mark_requests", "results"]:
        assert read_table(legacy_instructor, table) == {}
