"""Test marks.csv files and exports that are not in UTF-8."""

import contextlib

import pytest

from helpers.instructor.storage import Database
from tests.support.instructor import create_essay_submission, write_csv_rows
from tests.support.lms_samples import write_legacy_zip
from tests.support.lms_servers import FakeMoodle
from tests.support.students import NotebookSet, needs_sandbox

pytestmark = needs_sandbox


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("cp1252", "Good – but you don’t say why"),
        ("mac_roman", "Très bien"),
        ("cp1250", "Wyjaśnij"),
    ],
)
def test_comment_in_guessed_encoding_is_rejected_until_saved_as_utf8(instructor, encoding, comment):
    instructor.run_grade(
        instructor.write_submissions("1", ann=create_essay_submission("It memorises."))
    )
    rows = [{"id": instructor.read_pending_rows()[0]["id"], "points": "1", "comment": comment}]
    path = write_csv_rows(instructor.download_directory / "marks.csv", rows, encoding=encoding)
    assert "line 2: the file is not in UTF-8" in instructor.run_grade(
        "--marks", path, expect_failure=True
    )
    assert instructor.get_status_and_total("ann") == ("to mark", "30")

    instructor.run_grade("--marks", write_csv_rows(path, rows, encoding="utf-8-sig"))
    assert instructor.get_status_and_total("ann") == ("graded", "31")
    assert comment in instructor.read_feedback("ann")


def test_guessed_encoding_is_accepted_if_comments_are_ascii(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", ann=create_essay_submission("It memorises."))
    )
    rows = [
        {
            "id": instructor.read_pending_rows()[0]["id"],
            "points": "1",
            "comment": "Why?",
            "by": "Zoë",
        }
    ]
    instructor.run_grade(
        "--marks",
        write_csv_rows(instructor.download_directory / "marks.csv", rows, encoding="cp1252"),
    )
    assert instructor.get_status_and_total("ann") == ("graded", "31")
    assert "Why?" in instructor.read_feedback("ann")


@pytest.mark.parametrize(
    ("name", "encoding", "stored_encoding"),
    [("김철수", "cp949", "gbk"), ("Paweł Wójcik", "cp852", "cp437")],
)
def test_student_stored_under_other_decoding_keeps_id_and_manual_grades(
    instructor, name, encoding, stored_encoding
):
    stored_id = name.encode(encoding).decode(stored_encoding)
    files = create_essay_submission("Noise.").to_bytes()

    def create_entries(student):
        return {f"{student}/{student}/{path}": content for path, content in files.items()}

    path = instructor.download_directory / "class.zip"
    instructor.run_grade(write_legacy_zip(path, create_entries(stored_id), "utf-8"))
    instructor.set_manual_grade(stored_id, 2)
    for zip_encoding in [encoding, "utf-8"]:
        output = instructor.run_grade(write_legacy_zip(path, create_entries(name), zip_encoding))
        assert f"{name} keeps the id {stored_id}" in output
        assert ("not in UTF-8" in output) == (zip_encoding != "utf-8")
        assert instructor.get_totals() == {stored_id: "32"}
    with contextlib.closing(Database(instructor.course / ".logreg/store.db")) as database:
        assert len(database.list_attempts()) == 1


def test_moodle_name_in_other_decoding_is_same_student(instructor):
    for name in ["김철수".encode("cp949").decode("gbk"), "김철수"]:
        moodle = FakeMoodle(instructor.download_directory, {"41": name})
        moodle.submit("41", NotebookSet())
        instructor.run_grade(moodle.download_submissions())
        assert instructor.get_totals() == {"41": "30"}
