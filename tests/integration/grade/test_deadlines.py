"""Test submission times and late penalties.

The assignment is due on 30 September at 23:59 in Berlin, which is 21:59 UTC.
"""

import os
from datetime import UTC, datetime

import pytest

from helpers.instructor.lms import directories
from tests.support.instructor import create_essay_submission, read_csv
from tests.support.lms_samples import (
    SampleStudent,
    write_canvas_zip,
    write_moodle_sheet,
    write_moodle_zip,
)
from tests.support.lms_servers import FakeMoodle
from tests.support.students import MIRRORED_SIGMOID, NO_AVERAGE, NotebookSet, needs_sandbox

pytestmark = needs_sandbox

ON_TIME, TWO_DAYS_LATE = "2025-09-30 21:59:30 UTC", "2025-10-01 22:30:00 UTC"
MONDAY = "Monday, 29 September 2025, 9:00 AM"
ONE_DAY_LATE = "Wednesday, 1 October 2025, 9:00 AM"
THURSDAY, FRIDAY = "Thursday, 2 October 2025, 9:00 AM", "Friday, 3 October 2025, 9:00 AM"


def test_late_penalty_follows_settings_and_matches_nbgrader_export(instructor):
    instructor.run_grade(instructor.write_submissions("1", ON_TIME, punctual=NotebookSet()))
    instructor.run_grade(
        instructor.write_submissions("2", TWO_DAYS_LATE, late=NotebookSet(), extended=NotebookSet())
    )
    instructor.run_grade(instructor.write_submissions("3", untimed=NotebookSet()))
    assert set(instructor.get_totals().values()) == {"30"}

    instructor.set_deadline('"Extended" = 1\n"nobody" = 1')
    output = instructor.run_grade()
    expected = {"punctual": "30", "late": "24", "extended": "27", "untimed": "30"}
    assert instructor.get_totals() == instructor.export_scores() == expected
    assert "lower than at the last run: extended from 30 to 27, late from 30 to 24." in output
    assert "loses nothing: 1" in output and "nobody known so far: nobody" in output
    assert "handed in 2025-10-02 00:30, 2 days late" in instructor.read_feedback("late")
    assert "extension until 2025-10-01 23:59" in instructor.read_feedback("extended")

    instructor.set_deadline(percent=0)
    instructor.run_grade()
    assert (
        set(instructor.get_totals().values()) == set(instructor.export_scores().values()) == {"30"}
    )


def test_timestamp_with_iana_zone_is_late_even_if_stored_as_unreadable(instructor, monkeypatch):
    instructor.set_deadline()
    timestamp = "2025-10-01 00:30:00.000000 Europe/Vienna"
    with monkeypatch.context() as patch:
        patch.setattr(directories, "parse_timestamp", lambda text: "")
        instructor.run_grade(instructor.write_submissions("1", timestamp, stored=NotebookSet()))
    instructor.run_grade(instructor.write_submissions("2", timestamp, new=NotebookSet()))
    assert instructor.get_totals() == {"new": "27", "stored": "27"}
    assert instructor.get_notes("stored") == instructor.get_notes("new")


def test_late_attempt_does_not_lower_grade(instructor):
    instructor.set_deadline()
    incorrect = NotebookSet(sigmoid=MIRRORED_SIGMOID)
    instructor.run_grade(
        instructor.write_submissions(
            "1", ON_TIME, same=NotebookSet(), better=incorrect, raised=incorrect
        )
    )
    instructor.set_manual_grade("raised", 2, "test_sigmoid", "02_sigmoid")
    late_submissions = {
        "same": NotebookSet(),
        "better": NotebookSet(propagate=NO_AVERAGE),
        "raised": NotebookSet(),
    }
    instructor.run_grade(instructor.write_submissions("2", TWO_DAYS_LATE, **late_submissions))
    assert (
        instructor.get_totals()
        == instructor.export_scores()
        == {"same": "30", "better": "29.6", "raised": "30"}
    )


def test_late_written_answer_is_graded_separately(instructor):
    instructor.set_deadline()
    instructor.run_grade(
        instructor.write_submissions("1", ON_TIME, a=create_essay_submission("It memorises."))
    )
    instructor.run_grade(
        instructor.write_submissions(
            "2", TWO_DAYS_LATE, a=create_essay_submission("It generalises badly.")
        )
    )
    for score, expected in [(1, ("to mark", "31")), (2, ("graded", "31.6"))]:
        instructor.set_manual_grade("a", score)
        instructor.run_grade()
        assert instructor.get_status_and_total("a") == expected


def test_penalty_in_nbgrader_gradebook_is_applied(instructor):
    instructor.run_grade(instructor.write_submissions("1", a=NotebookSet()))
    with instructor.open_gradebook() as gradebook:
        gradebook.find_submission_notebook(
            "04_propagate", "logreg", "a"
        ).late_submission_penalty = 3
        gradebook.db.commit()
    for _ in range(2):
        instructor.run_grade()
        assert instructor.get_totals() == instructor.export_scores() == {"a": "27"}


def test_late_canvas_submission_has_no_penalty(instructor):
    instructor.set_deadline()
    student = SampleStudent("4001", "A B", NotebookSet().to_bytes(), is_late=True)
    instructor.run_grade(write_canvas_zip(instructor.download_directory / "d.zip", [student]))
    assert (instructor.get_totals(), instructor.get_notes("4001")) == ({"4001": "30"}, "late")


def test_moodle_worksheet_sets_submission_time_of_matching_export(instructor):
    instructor.set_deadline()
    student = SampleStudent("41", "A B", NotebookSet(sigmoid=MIRRORED_SIGMOID).to_bytes())
    sheet = write_moodle_sheet(instructor.download_directory / "s.csv", [student], language="de")
    late_sheet_text = sheet.read_text("utf-8").replace(
        "Dienstag, 30. September", "Mittwoch, 1. Oktober"
    )
    sheet.write_text(late_sheet_text, "utf-8")
    old_export = write_moodle_zip(instructor.download_directory / "old.zip", [student])
    download_time = datetime(2025, 9, 30, 23, tzinfo=UTC).timestamp()
    os.utime(old_export, (download_time, download_time))

    assert "the worksheet shows a late attempt" in instructor.run_grade(
        old_export, "--sheet", sheet
    )
    assert instructor.get_status_and_total("41") == ("needs attention", "28")
    student.files = NotebookSet().to_bytes()
    instructor.run_grade(
        write_moodle_zip(instructor.download_directory / "new.zip", [student]), "--sheet", sheet
    )
    assert instructor.get_status_and_total("41") == ("graded", "29.8")


@pytest.mark.parametrize("copied_indices", [[0, 1], [2, 3], [0, 1, 2, 3]])
def test_copying_moodle_files_does_not_change_grades(instructor, copied_indices):
    instructor.set_deadline()
    moodle, files = FakeMoodle(instructor.download_directory, {"41": "Ann Lee", "42": "Bo Roe"}), []
    correct, incorrect = NotebookSet(), NotebookSet(sigmoid=MIRRORED_SIGMOID)
    for time, submissions in [(MONDAY, [correct, incorrect]), (ONE_DAY_LATE, [incorrect, correct])]:
        for student, submission in zip(moodle.names, submissions, strict=True):
            moodle.submit(student, submission, time)
        for path in [moodle.download_submissions(), moodle.export_sheet()]:
            files.append(path.rename(path.with_stem(str(len(files)))))
    for index in copied_indices:
        files[index].touch()
    instructor.run_grade(files[0], "--sheet", files[1])
    instructor.run_grade(files[2], "--sheet", files[1])
    # That worksheet has the time of the first attempt.
    assert instructor.get_status_and_total("42")[0] == "needs attention"
    instructor.run_grade(files[2], "--sheet", files[3])
    assert [instructor.get_status_and_total(student) for student in moodle.names] == [
        ("graded", "30"),
        ("graded", "29.8"),
    ]


@pytest.mark.parametrize("first_time", [None, MONDAY, ONE_DAY_LATE])
def test_stale_worksheet_blocks_upload_until_replaced(instructor, first_time):
    instructor.set_deadline()
    moodle = FakeMoodle(instructor.download_directory, {"41": "Ann Lee", "42": "Bo Roe"})
    moodle.submit("42", NotebookSet())
    if first_time:
        moodle.submit("41", NotebookSet(sigmoid=MIRRORED_SIGMOID), first_time)
    instructor.run_grade(
        moodle.download_submissions().rename(instructor.download_directory / "first.zip"),
        "--sheet",
        moodle.export_sheet(),
    )
    stale_worksheet = instructor.download_directory / "gradebook.csv"

    moodle.submit("41", NotebookSet(), FRIDAY)
    assert "download the worksheet again" in instructor.run_grade(
        moodle.download_submissions(), "--sheet", stale_worksheet
    )
    assert [row["Identifier"] for row in read_csv(instructor.course / "upload.csv")] == [
        "Participant 42"
    ]

    instructor.run_grade("--sheet", moodle.export_sheet())
    total = {None: "21", ONE_DAY_LATE: "26.6"}.get(first_time, "29.4")
    assert [instructor.get_status_and_total(student) for student in moodle.names] == [
        ("graded", total),
        ("graded", "30"),
    ]


@pytest.fixture
def moodle(instructor):
    instructor.set_deadline()
    return FakeMoodle(
        instructor.download_directory,
        {"41": "Ann Lee", "42": "Bo Roe", "43": "Cy Doe", "44": "Di Poe"},
    )


def grade_with_worksheet(instructor, moodle):
    return instructor.run_grade(moodle.download_submissions(), "--sheet", moodle.export_sheet())


def test_moodle_extensions_and_overrides_set_due_time(instructor, moodle):
    for student in moodle.names:
        moodle.submit(student, NotebookSet(), FRIDAY)
    moodle.extensions = {"41": FRIDAY}
    moodle.overrides = {"41": ONE_DAY_LATE, "42": THURSDAY, "43": MONDAY}
    moodle.names["45"] = "Ed Moe"
    grade_with_worksheet(instructor, moodle)
    assert instructor.export_scores() == {"41": "30", "42": "27", "43": "18", "44": "21"}
    assert instructor.get_notes("41") == "extension until 2025-10-03 09:00 CEST"
    assert "extension" not in instructor.get_notes("43") + instructor.get_notes("44")

    instructor.set_deadline('"41" = 1\n"user42@example.org" = 3')
    instructor.run_grade()
    assert instructor.export_scores() == {"41": "30", "42": "30", "43": "18", "44": "21"}


def test_moodle_class_due_date_keeps_grace_period_of_settings(instructor, moodle):
    settings = instructor.course / "settings.toml"
    settings.write_text(settings.read_text().replace("2025-09-30", "2025-10-01"))
    moodle.submit("41", NotebookSet(), ONE_DAY_LATE)
    moodle.overrides = {"42": FRIDAY}
    grade_with_worksheet(instructor, moodle)
    assert instructor.get_status_and_total("41") == ("graded", "30")


def test_newest_worksheet_determines_extension(instructor, moodle):
    moodle.submit("41", NotebookSet(), THURSDAY)
    grade_with_worksheet(instructor, moodle)
    assert instructor.get_status_and_total("41") == ("graded", "24")
    stale_worksheet = moodle.export_sheet().rename(instructor.download_directory / "stale.csv")

    moodle.extensions["41"] = FRIDAY
    moodle.submit("42", NotebookSet(), FRIDAY)
    for worksheet in [moodle.export_sheet(), stale_worksheet]:
        instructor.run_grade("--sheet", worksheet)
        assert instructor.get_status_and_total("41") == ("graded", "30")

    moodle.extensions.clear()
    instructor.run_grade("--sheet", moodle.export_sheet())
    assert instructor.get_status_and_total("41") == ("graded", "24")


def test_unreadable_extension_needs_attention_until_settings_have_it(instructor, moodle):
    moodle.submit("41", NotebookSet(), THURSDAY)
    moodle.extensions["41"] = "03/10/2025, 09:00"
    assert "cannot read the date in 'Extension granted" in grade_with_worksheet(instructor, moodle)
    assert instructor.get_status_and_total("41")[0] == "needs attention"
    instructor.set_deadline('"41" = 3')
    instructor.run_grade()
    assert instructor.get_status_and_total("41") == ("graded", "30")


@pytest.mark.parametrize(("percent", "expected_total"), [(0, "30"), (10, "24")])
@pytest.mark.parametrize(
    "submitted_answers", [{}, {"sigmoid": MIRRORED_SIGMOID}], ids=["same", "changed"]
)
def test_draft_needs_attention_and_is_timed_by_its_submission(
    instructor, moodle, percent, expected_total, submitted_answers
):
    instructor.set_deadline(percent=percent)
    moodle.submit("41", NotebookSet(), MONDAY)
    moodle.drafts.add("41")
    assert "lists this work as a draft" in grade_with_worksheet(instructor, moodle)
    assert instructor.get_status_and_total("41") == ("needs attention", "30")
    assert read_csv(instructor.course / "upload.csv") == []

    moodle.submit("41", NotebookSet(**submitted_answers), THURSDAY)
    moodle.drafts.clear()
    assert "the download holds a draft" in instructor.run_grade("--sheet", moodle.export_sheet())
    grade_with_worksheet(instructor, moodle)
    assert instructor.get_status_and_total("41") == ("graded", expected_total)


@pytest.mark.parametrize("repeats_download", [False, True])
def test_new_worksheet_corrects_time_from_stale_worksheet(instructor, moodle, repeats_download):
    moodle.submit("41", NotebookSet(sigmoid=MIRRORED_SIGMOID), MONDAY)
    stale_worksheet = moodle.export_sheet().rename(instructor.download_directory / "stale.csv")
    moodle.submit("41", NotebookSet(), THURSDAY)
    export = moodle.download_submissions()
    stale_worksheet.touch()  # simulates a copy, which resets the modification time
    instructor.run_grade(export, "--sheet", stale_worksheet)
    assert instructor.get_status_and_total("41") == ("graded", "30")

    for worksheet in [moodle.export_sheet(), stale_worksheet]:
        instructor.run_grade(*[export] * repeats_download, "--sheet", worksheet)
        assert instructor.get_status_and_total("41") == ("graded", "24")


def test_late_resubmission_of_same_files_keeps_first_time(instructor, moodle):
    for time in [MONDAY, THURSDAY]:
        moodle.submit("41", NotebookSet(), time)
        grade_with_worksheet(instructor, moodle)
        assert instructor.get_status_and_total("41") == ("graded", "30")
