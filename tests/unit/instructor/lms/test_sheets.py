"""Test reading and filling a Canvas gradebook export or a Moodle grading worksheet."""

import re
from functools import partial

import pytest

from helpers.errors import CourseError
from helpers.instructor.lms.roster import MoodleStatus
from helpers.instructor.lms.sheet_reader import read_sheet
from helpers.instructor.lms.times import parse_localized_time
from helpers.instructor.lms.upload import Upload, UploadGrade
from helpers.instructor.spreadsheet import parse_number
from tests.support.lms_samples import (
    ASSIGNMENT_TITLE,
    SampleStudent,
    parse_grades,
    parse_rows,
    write_canvas_sheet,
    write_csv,
    write_moodle_sheet,
)

STUDENTS = [
    SampleStudent("41", "Müller, Zoë"),
    SampleStudent("42", 'Sample; "José"'),
    SampleStudent("43", "=1+1", grade="7.50"),
    SampleStudent("44", "Françoise Example"),
    SampleStudent("45", "Zero"),
]
FRACTIONS = {"41": 0.875, "42": 1 / 3, "43": 1.0, "45": 0.0, "not listed": 1.0}
EXPECTED_GRADES = {"41": "17.50", "42": "6.67", "45": "0.00"}
SHEET_WRITERS = [write_canvas_sheet, write_moodle_sheet, partial(write_moodle_sheet, language="de")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sheet.csv"


def read_known_sheet(path):
    """Return the sheet at `path`, as read when a previous run has selected the grade column."""
    return read_sheet(path, previous_title=ASSIGNMENT_TITLE)


def render_upload(sheet, fractions):
    upload = Upload(sheet)
    upload.add_grades({student: UploadGrade(fraction) for student, fraction in fractions.items()})
    return upload.render_csv()


def replace_in_file(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    return path


@pytest.mark.parametrize("write_sheet", SHEET_WRITERS)
def test_only_changed_cells_are_uploaded(path, write_sheet):
    header = parse_rows(write_sheet(path, STUDENTS, maximum=20).read_bytes())[0]
    sheet = read_known_sheet(path)
    upload = render_upload(sheet, FRACTIONS)

    assert [(row.student_id, row.name) for row in sheet.rows] == [
        (student.id, student.name) for student in STUDENTS
    ]
    assert (parse_grades(upload), sheet.warnings) == (EXPECTED_GRADES, [])
    if sheet.lms_name == "Canvas":
        assert parse_rows(upload)[:3] == [
            [*header[:5], ASSIGNMENT_TITLE],
            ["    Points Possible", "", "", "", "", "20.00"],
            ["Müller, Zoë", "41", "0041", "user41", "Section A", "17.50"],
        ]
    else:
        first_cells = sheet.rows[0].spreadsheet_row.cells
        assert parse_rows(upload)[:2] == [header, [*first_cells[:4], "17.50", *first_cells[5:]]]


@pytest.mark.parametrize("write_sheet", SHEET_WRITERS)
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_resaved_sheet_produces_same_upload(path, write_sheet, delimiter, encoding):
    rows = parse_rows(write_sheet(path, STUDENTS, maximum=20).read_bytes())
    expected = render_upload(read_known_sheet(path), FRACTIONS)
    padded_rows = [[f"sep={delimiter}"], ["Week 3"], *([*row, ""] for row in rows), [], [""] * 10]
    padded_rows.insert(4, [""] * 10)

    sheet = read_known_sheet(write_csv(path, padded_rows, encoding, delimiter))

    assert render_upload(sheet, FRACTIONS) == expected
    assert len(sheet.warnings) == (encoding == "cp1252")


@pytest.mark.parametrize("write_sheet", SHEET_WRITERS)
def test_decimal_commas_are_parsed(path, write_sheet):
    rows = parse_rows(write_sheet(path, STUDENTS, maximum=20).read_bytes())
    rows = [[re.sub(r"^(\d+)\.(\d)0$", r"\1,\2", cell) for cell in row] for row in rows]
    sheet = read_known_sheet(write_csv(path, rows, delimiter=";"))
    assert parse_grades(render_upload(sheet, FRACTIONS)) == EXPECTED_GRADES


def test_moodle_comment_in_guessed_encoding_is_rejected(path):
    rows = parse_rows(write_moodle_sheet(path, STUDENTS).read_bytes())
    rows[2][-1] = "Très bien"
    with pytest.raises(CourseError, match="line 3: the file is not in UTF-8"):
        read_known_sheet(write_csv(path, rows, "cp1252"))


def test_mixed_scripts_are_detected_as_utf8(path):
    names = ["Müller, Zoë", "O'Test, José", "Sample, Françoise", "嘎钡犊邦"]
    write_canvas_sheet(
        path, [SampleStudent(str(41 + index), name) for index, name in enumerate(names)]
    )
    assert [row.name for row in read_known_sheet(path).rows] == names


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("7", 7),
        ("7,5", 7.5),
        (".5", 0.5),
        ("１．５", 1.5),
        ("100.000", 100),
        ("1,000.50", 1000.5),
        ("1 000,5", 1000.5),
    ],
)
def test_parse_number_accepts_localized_formats(cell, value):
    assert parse_number(cell) == value


def test_full_score_is_not_rounded_above_maximum(path):
    replace_in_file(write_moodle_sheet(path, STUDENTS), "100.00", "6.66667")
    assert parse_grades(render_upload(read_known_sheet(path), {"41": 1.0}))["41"] == "6.66667"


@pytest.mark.parametrize("write_sheet", SHEET_WRITERS)
def test_excused_student_gets_no_grade(path, write_sheet):
    sheet = read_known_sheet(
        write_sheet(path, [SampleStudent("40", "Excused", grade="EX"), *STUDENTS])
    )
    assert [row.student_id for row in sheet.rows if row.is_excused] == ["40"]
    assert parse_grades(render_upload(sheet, {"40": 1.0})) == {}


@pytest.mark.parametrize("write_sheet", SHEET_WRITERS)
def test_locked_grade_is_unchanged_and_reported(path, write_sheet):
    grade_cell = "N/A" if write_sheet is write_canvas_sheet else "3.00"
    locked_student = SampleStudent("40", "Locked", grade=grade_cell, is_locked=True)
    sheet = read_known_sheet(write_sheet(path, [locked_student, *STUDENTS]))
    assert parse_grades(render_upload(sheet, {"40": 1.0})) == {}
    assert sheet.warnings[0].endswith(": Locked")
    with pytest.raises(CourseError, match="N/A for everyone|no grade can be changed"):
        read_known_sheet(write_sheet(path, [locked_student]))


@pytest.mark.parametrize("column", ["Quiz 1 (7001)", "quiz 1", "7001"])
def test_canvas_column_is_selected_by_title_or_id(path, column):
    assert read_sheet(write_canvas_sheet(path, STUDENTS), column).title == "Quiz 1 (7001)"


@pytest.mark.parametrize("column", [None, "Current Score"])
def test_ambiguous_canvas_column_error_lists_choices(path, column):
    with pytest.raises(CourseError) as error:
        read_sheet(write_canvas_sheet(path, STUDENTS, assignment="Week 3 (7002)"), column)
    assert re.findall('--column "(.*)"', str(error.value)) == ["Quiz 1 (7001)", "Week 3 (7002)"]


def test_canvas_sheet_with_split_names_selects_only_assignment(path):
    rows = [
        ["LastName", "FirstName", "ID", "Section", "Week 3 (7002)", "Final Score"],
        ["    Points Possible", "", "", "", "10", "(schreibgeschützt)"],
        ["Sample", "Zoë", "41", "A", "", "0"],
    ]
    sheet = read_sheet(write_csv(path, rows))
    assert sheet.rows[0].name == "Sample, Zoë"
    assert parse_rows(render_upload(sheet, {"41": 0.5}))[2] == ["Sample", "Zoë", "41", "A", "5.00"]


@pytest.mark.parametrize(
    ("profile", "workflow"),
    [([], []), (["Zoë", "", "2024"], []), (["Zoë"], ["Released"])],
    ids=["anonymous", "numbers in the profile", "marking workflow"],
)
def test_moodle_optional_columns_are_preserved(path, profile, workflow):
    row = [
        "参加者 41",
        *profile,
        "提出済み",
        "",
        "10.00",
        *workflow,
        "Yes",
        "-",
        "essay " * 30_000,
        "-",
    ]
    sheet = read_known_sheet(write_csv(path, [[f"列{index}" for index in range(len(row))], row]))
    row[len(profile) + 2] = "5.00"
    assert parse_rows(render_upload(sheet, {"41": 0.5}))[1] == row


@pytest.mark.parametrize(
    ("status", "is_draft"),
    [
        ("Submitted for grading - Extension granted until: Friday, 3 October 2025, 1:05 PM", False),
        ("Entwurf (nicht abgegeben) - Verlängert bis: Freitag, 3. Oktober 2025, 13:05 -  - ", True),
        ("Submetido – 2 dias – Prazo até sexta-feira, 3 de outubro de 2025 às 13:05", False),
        ("草稿（未提交） - 延期到：2025年10月3日 星期五 13:05", True),
        ("제출 완료 - 채점됨 (재제출) - 금요일, 3 10월 2025, 1:05 PM 까지 연장", False),
    ],
)
@pytest.mark.parametrize("dates", [[], ["", "30 September 2025, 23:59", "9 October 2025, 23:59"]])
@pytest.mark.parametrize("profile", [[], ["Zoë (Zo)", "z2025.01@example.org"]])
@pytest.mark.parametrize("marker", [[], ["A. Marker (TA)"]])
def test_moodle_status_is_read_in_any_language_and_layout(
    path, status, is_draft, dates, profile, marker
):
    workflow = ["Released"] if marker else []
    row = ["P 41", *profile, status, *dates, *marker, "", "10.00", *workflow, "Yes", "-", "-"]
    (sheet_row,) = read_known_sheet(
        write_csv(path, [[f"c{index}" for index in range(len(row))], row])
    ).rows
    class_due = "2025-09-30T23:59:00" if dates else ""
    assert sheet_row.status == MoodleStatus(is_draft, "2025-10-03T13:05:00", class_due)
    assert [sheet_row.name, *sheet_row.logins] == (profile or [""])


def test_scale_is_detected_despite_numeric_profile_field(path):
    row = ["Participant 41", "Zoë", "", "2024", "Submitted", "", "Fail\nPass", "Yes", "-", "-"]
    with pytest.raises(CourseError, match="graded on a scale"):
        read_known_sheet(write_csv(path, [list("abcdefghij"), row]))


@pytest.mark.parametrize(
    ("write_sheet", "old", "new", "expected_error"),
    [
        (write_canvas_sheet, "Section,", "Class,", '"Section"'),
        (write_canvas_sheet, "Points Possible", "", '"Points Possible"'),
        (write_canvas_sheet, "20.00", "0.00", f"line 3: .*{re.escape(ASSIGNMENT_TITLE)}.* above 0"),
        (write_canvas_sheet, "20.00", '"1,000"', "line 3: .* two ways"),
        (write_canvas_sheet, ",41,", ",1.2E+14,", "line 4: .* not a Canvas user id"),
        (write_canvas_sheet, ",42,", ",41,", "lines 4 and 5 have the same id"),
        (write_canvas_sheet, "Zero", '"Zero', "line 8: a quotation mark"),
        (write_canvas_sheet, "Zero", "Zero,Comma", "line 8: .* more cells"),
        (write_canvas_sheet, "Student", "Pupil", "neither a Canvas"),
        (write_moodle_sheet, "100.00", '"Fail\nPass"', "graded on a scale"),
        (write_moodle_sheet, "100.00", "0.00", "above 0"),
        (write_moodle_sheet, "100.00", "", "no grade column"),
        (write_moodle_sheet, "7.50", "good", 'line 4: the grade "good"'),
        (write_moodle_sheet, "Participant 45", "Total", 'line 6: "Total"'),
    ],
)
def test_invalid_sheet_error_names_cause(path, write_sheet, old, new, expected_error):
    with pytest.raises(CourseError, match=expected_error):
        read_known_sheet(replace_in_file(write_sheet(path, STUDENTS), old, new))


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        (None, "cannot be read"),
        (b"", "no header"),
        (b"PK\x03\x04", "workbook"),
        (b"a\0b\0", "not plain text"),
        (b"Student,ID,Section,Week 3", "no students"),
    ],
)
def test_file_that_is_not_sheet_is_rejected(path, content, expected_error):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(CourseError, match=expected_error):
        read_known_sheet(path)


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Tuesday, 30 September 2025, 1:05 PM", "2025-09-30T13:05:00"),
        ("Dienstag, 30. September 2025, 13:05", "2025-09-30T13:05:00"),
        ("martes, 30 de septiembre de 2025, 13:05", "2025-09-30T13:05:00"),
        ("2025年 09月 30日(火曜日) 13:05", "2025-09-30T13:05:00"),
        ("2025-02-01 13:05", "2025-02-01T13:05:00"),
        ("01/02/2025 13:05", ""),
        ("30 September 2025", ""),
    ],
)
def test_localized_time_is_parsed_unless_ambiguous(text, time):
    assert parse_localized_time(text) == time
