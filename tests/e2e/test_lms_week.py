"""Grade a class from each LMS's export, and check grades.csv and upload.csv."""

import functools
import zipfile

import pytest

from tests.integration.conftest import (
    grader,  # noqa: F401
    instructor,  # noqa: F401
)
from tests.support import lms_samples
from tests.support.lms_samples import EXPORT_WRITERS, SampleStudent, create_zip, parse_grades
from tests.support.students import (
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    needs_sandbox,
    read_grades,
)

pytestmark = needs_sandbox

NAMES = ["O'Made, Up", "Zoë Ünreal", "示例 学生", "=SUM(A1)", "Same Name", "Same Name", "<i>x_1_2"]
SHEET_WRITERS = {"Canvas": lms_samples.write_canvas_sheet, "Moodle": lms_samples.write_moodle_sheet}


@functools.cache
def create_submission_cases():
    """Return the files, expected status and expected total of each type of submission."""
    correct, incorrect = (
        NotebookSet().to_bytes(),
        NotebookSet(sigmoid=MIRRORED_SIGMOID, propagate=NO_AVERAGE).to_bytes(),
    )
    nested_files = {f"work/{name}": data for name, data in incorrect.items()}
    system_files = {
        "__MACOSX/._a.ipynb": b"\0",
        ".ipynb_checkpoints/a.ipynb": correct["02_sigmoid.ipynb"],
    }
    truncated = correct | {"04_propagate.ipynb": correct["04_propagate.ipynb"][:4000]}
    return [
        (correct, "graded", "30"),
        (incorrect, "graded", "26"),
        ({"submission.zip": create_zip(correct)}, "graded", "30"),
        ({"my work.zip": create_zip(nested_files | system_files)}, "graded", "26"),
        (NotebookSet.from_stubs().to_bytes(), "graded", "0"),
        ({"02_sigmoid (1).ipynb": correct["02_sigmoid.ipynb"]}, "graded", "2"),
        (truncated, "needs attention", "24"),
        ({"submission.zip": create_zip(correct)[:5000]}, "needs attention", ""),
        ({"notes.pdf": b"%PDF"}, "needs attention", ""),
        ({}, "missing", ""),
    ]


@pytest.mark.parametrize("lms_name", EXPORT_WRITERS)
def test_class_export_produces_expected_grades_and_upload(lms_name, instructor, course, tmp_path):  # noqa: F811
    students, expected = [], {}
    for index in range(300 if lms_name == "Canvas" else 70):
        files, status, total = create_submission_cases()[index % 10]
        student = SampleStudent(str(4000 + index), NAMES[index % 7], files, is_late=index == 1)
        # Canvas and Moodle export only the last attempt.
        if index % 10 == 3 and lms_name not in SHEET_WRITERS:
            student.earlier_attempts, total = [create_submission_cases()[0][0]], "30"
        students.append(student)
        if files or lms_name in SHEET_WRITERS:
            expected[student.id] = status, total
    students[0].grade = "EX" if lms_name == "Canvas" else ""
    export = EXPORT_WRITERS[lms_name](tmp_path / "download.zip", students)
    sheet = (
        SHEET_WRITERS[lms_name](tmp_path / "sheet.csv", students, 17)
        if lms_name in SHEET_WRITERS
        else None
    )

    output = instructor.run_grade(export, *(["--sheet", sheet] if sheet else []))
    rows = read_grades(course)
    assert f"({lms_name})" in output
    assert {student: (row["status"], row["total"]) for student, row in rows.items()} == expected
    assert not any(row["name"].startswith("=") for row in rows.values())
    assert ("late" in rows["4001"]["notes"]) == (lms_name == "Canvas")
    if sheet:
        uploaded_grades = parse_grades((course / "upload.csv").read_bytes())
        if lms_name == "Canvas":
            del expected["4000"]
        assert {student: float(cell) for student, cell in uploaded_grades.items()} == {
            student: float(total) / 2
            for student, (status, total) in expected.items()
            if status == "graded"
        }
    if lms_name == "Moodle":
        with zipfile.ZipFile(course / "moodle-feedback.zip") as archive:
            assert len(archive.namelist()) == 63
            page = archive.read("Zoë Ünreal_4001_assignsubmission_file/feedback.html")
        assert b"mirror image" in page
