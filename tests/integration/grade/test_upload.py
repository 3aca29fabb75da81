"""Test the grades and comments that the LMS has after repeated uploads."""

import pytest

from helpers.instructor.lms.moodle import is_same_name
from helpers.instructor.lms.upload import compute_comment_digest
from tests.support.instructor import create_essay_submission, read_csv
from tests.support.lms_samples import (
    ASSIGNMENT_TITLE,
    SampleStudent,
    parse_grades,
    write_canvas_quiz_zip,
    write_canvas_sheet,
    write_canvas_zip,
    write_moodle_sheet,
)
from tests.support.lms_servers import FakeCanvas, FakeMoodle
from tests.support.students import MIRRORED_SIGMOID, NO_AVERAGE, NotebookSet, needs_sandbox

pytestmark = needs_sandbox

NAMES = {"4001": "Lee, Ann", "4002": "Müller, Zoë", "4003": "Roe, Bo"}


def grade_and_upload(instructor, lms, *options):
    output = instructor.run_grade(
        lms.download_submissions(), "--sheet", lms.export_sheet(), *options
    )
    lms.import_grades(instructor.course / "upload.csv")
    return output


@pytest.mark.parametrize("lms_class", [FakeCanvas, FakeMoodle])
def test_grade_edited_in_lms_is_kept_and_listed(instructor, lms_class):
    lms = lms_class(instructor.download_directory, NAMES)
    for student in ["4001", "4002"]:
        lms.submit(student, NotebookSet(sigmoid=MIRRORED_SIGMOID))
    grade_and_upload(instructor, lms)
    assert lms.grades == {"4001": 28, "4002": 28}

    lms.grades["4001"] = 27.2
    for student in NAMES:
        lms.submit(student, NotebookSet())
    output = grade_and_upload(instructor, lms)
    assert lms.grades == {"4001": 27.2, "4002": 30, "4003": 30}
    assert (
        "27.20 stays, though this course gives 30.00" in output and "28.00 becomes 30.00" in output
    )
    changes = read_csv(instructor.course / "upload-changes.csv")
    assert [(row["old"], row["new"], row["action"]) for row in changes] == [
        ("27.20", "30.00", "kept"),
        ("28.00", "30.00", "changed"),
        ("", "30.00", "new"),
    ]

    grade_and_upload(instructor, lms)
    lms.grades["4002"] = 28  # a previously uploaded grade, restored manually
    grade_and_upload(instructor, lms)
    assert lms.grades == {"4001": 27.2, "4002": 28, "4003": 30}
    grade_and_upload(instructor, lms, "--overwrite")
    assert set(lms.grades.values()) == {30}


def test_upload_waits_for_manual_grade_and_caps_extra_credit(instructor):
    lms = FakeCanvas(instructor.download_directory, NAMES)
    lms.submit("4001", create_essay_submission("It memorises."))
    grade_and_upload(instructor, lms)
    assert lms.grades == {} and not (instructor.course / "canvas-feedback.zip").exists()
    instructor.set_manual_grade("4001", 2, extra=3)
    grade_and_upload(instructor, lms)
    assert (lms.grades, instructor.get_totals()["4001"]) == ({"4001": 34}, "35")
    assert "the upload caps them at 34" in instructor.read_class_page()


def test_graded_column_must_be_selected_and_selection_is_stored(instructor):
    students = [
        SampleStudent("4001", "Lee, Ann", NotebookSet().to_bytes()),
        SampleStudent("4002", "B", grade="7"),
    ]
    export = write_canvas_zip(instructor.download_directory / "d.zip", students)
    sheet = write_canvas_sheet(instructor.download_directory / "s.csv", students)
    assert f'has grades in "{ASSIGNMENT_TITLE}"' in instructor.run_grade(
        export, "--sheet", sheet, expect_failure=True
    )
    instructor.run_grade(export, "--sheet", sheet, "--column", "7002")
    write_canvas_sheet(sheet, students, assignment="Renamed (7002)")
    assert 'fills "Renamed (7002)"' in instructor.run_grade("--sheet", sheet)
    write_canvas_sheet(sheet, students[:1], assignment="Logistic regression 2 (7009)")
    assert "which this course filled before" in instructor.run_grade(
        "--sheet", sheet, expect_failure=True
    )


def test_canvas_group_assignment_is_reported_and_upload_omits_teammates(instructor):
    export = write_canvas_zip(
        instructor.download_directory / "d.zip",
        [SampleStudent("4001", "Team 7", NotebookSet().to_bytes())],
    )
    lms = FakeCanvas(instructor.download_directory, NAMES)
    lms.grades["4002"] = 3
    output = instructor.run_grade(export, "--sheet", lms.export_sheet(), "--column", "7002")
    assert (
        "Canvas group assignment" in output
        and "Canvas group assignment" in instructor.read_class_page()
    )
    assert "a teammate may have handed in" in instructor.get_notes("4002")
    assert [row["ID"] for row in read_csv(instructor.course / "upload.csv")] == ["", "4001"]
    lms.teams = [["4001", "4002"]]
    lms.import_grades(instructor.course / "upload.csv")
    assert lms.grades == {"4001": 30, "4002": 30}

    lms.submit("4002", NotebookSet())
    lms.submit("4003", NotebookSet())
    assert "group assignment" not in instructor.run_grade(
        lms.download_submissions(), "--sheet", lms.export_sheet()
    )


def test_canvas_quiz_export_uploads_grade_for_each_student(instructor):
    students = [
        SampleStudent("4001", "Lee, Ann", NotebookSet().to_bytes()),
        SampleStudent("4002", "学生2025007", NotebookSet(sigmoid=MIRRORED_SIGMOID).to_bytes()),
    ]
    export = write_canvas_quiz_zip(instructor.download_directory / "quiz.zip", students)
    output = instructor.run_grade(
        export, "--sheet", write_canvas_sheet(instructor.download_directory / "s.csv", students, 34)
    )
    assert parse_grades((instructor.course / "upload.csv").read_bytes()) == {
        "4001": "30.00",
        "4002": "28.00",
    }
    assert "2 graded" in output and "group assignment" not in output


def test_outdated_upload_is_deleted(instructor):
    lms = FakeCanvas(instructor.download_directory, NAMES)
    lms.submit("4001", NotebookSet(sigmoid=MIRRORED_SIGMOID))
    grade_and_upload(instructor, lms)
    assert "out of date" not in instructor.run_grade()
    assert "out of date" in instructor.run_grade(
        instructor.write_submissions("late", **{"4001": NotebookSet()})
    )
    assert not (instructor.course / "upload.csv").exists()


@pytest.mark.parametrize("lms_class", [FakeCanvas, FakeMoodle])
def test_directory_named_by_login_matches_student_on_sheet(instructor, lms_class):
    instructor.run_grade(
        instructor.write_submissions(
            "mailed", User4001=create_essay_submission("It memorises."), user4002=NotebookSet()
        )
    )
    instructor.set_manual_grade("User4001", 1.5)
    lms = lms_class(instructor.download_directory, NAMES)
    lms.submit("4001", NotebookSet(propagate=NO_AVERAGE))
    grade_and_upload(instructor, lms)
    assert lms.grades == {"4001": 31.5, "4002": 30}
    assert instructor.export_scores() == {"4001": "31.5", "user4002": "30"}
    assert list(instructor.read_grade_rows()) == ["4001", "4003", "user4002"]


def test_sheet_without_matching_student_is_rejected(instructor):
    sheet = write_moodle_sheet(instructor.download_directory / "s.csv", [SampleStudent("41", "A")])
    assert "such as bo" in instructor.run_grade(
        instructor.write_submissions("1", bo=NotebookSet()), "--sheet", sheet, expect_failure=True
    )


def test_moodle_upload_adds_comments_and_preserves_instructor_comment(instructor):
    lms = FakeMoodle(instructor.download_directory, NAMES)
    lms.comments["4002"] = "See me."
    for student in ["4001", "4002"]:
        lms.submit(student, NotebookSet(sigmoid=MIRRORED_SIGMOID))
    lms.submit("4003", NotebookSet.from_stubs())
    assert "pass over a grade of 0" in grade_and_upload(instructor, lms)
    assert lms.comments["4001"].startswith("28 of 34 points. sigmoid: 0 of 2. ")
    assert "mirror image" in lms.comments["4001"]
    assert "sigmoid: 0 of 2. Not attempted." in lms.comments["4003"]

    instructor.set_comment("4001", "Try <b>again</b>.", "sigmoid", "02_sigmoid")
    grade_and_upload(instructor, lms)
    assert "Try &lt;b&gt;again" in lms.comments["4001"] and lms.comments["4002"] == "See me."


@pytest.mark.parametrize(
    "appended_text", ["See me.", "Зайдите ко мне.", "请来找我。", "👍", '<img src="sketch.png">']
)
def test_text_appended_to_uploaded_moodle_comment_is_kept(instructor, appended_text):
    lms = FakeMoodle(instructor.download_directory, NAMES)
    for student in ["4001", "4002"]:
        lms.submit(student, NotebookSet(sigmoid=MIRRORED_SIGMOID))
    grade_and_upload(instructor, lms)
    edited_comment = lms.comments["4001"] = f"<p>{lms.comments['4001']}</p><p>{appended_text}</p>"
    lms.comments["4002"] = f'<p dir="ltr">{lms.comments["4002"]}&nbsp;<br></p>'

    for student in ["4001", "4002"]:
        lms.submit(student, NotebookSet())
    grade_and_upload(instructor, lms)

    assert lms.grades == {"4001": 30, "4002": 30}
    assert lms.comments["4001"] == edited_comment
    assert lms.comments["4002"].startswith("30 of 34 points.")


def test_comment_digest_distinguishes_letters_but_not_their_html_entities():
    assert compute_comment_digest("2 of 2. Хорошо") != compute_comment_digest("2 of 2. Плохо")
    assert compute_comment_digest("très Я") == compute_comment_digest("tr&egrave;s &#1071;")


@pytest.mark.parametrize(
    ("name", "known_name", "expected"),
    [("राम", "रमा", False), ("かき", "がき", False), ("Zoë O'Lee", "Zoe OLee (zl4)", True)],
)
def test_name_comparison_keeps_letters_of_every_script(name, known_name, expected):
    assert is_same_name(name, known_name) == expected
