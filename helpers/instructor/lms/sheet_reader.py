"""Read a grade sheet, and detect which LMS it is from."""

from pathlib import Path

from helpers.errors import CourseError
from helpers.instructor.lms.registry import SHEET_FORMATS
from helpers.instructor.lms.sheet import GradeSheet
from helpers.instructor.spreadsheet import Spreadsheet, read_spreadsheets

MIN_COLUMN_COUNT = 4  # a shorter row is a title or a "sep=;" line


def read_sheet(
    path: Path, column_name: str | None = None, previous_title: str | None = None
) -> GradeSheet:
    """Return the grade sheet in the CSV file or workbook at `path`, or raise `CourseError`.

    If the sheet has several assignments, `column_name` selects one by its title, its id, or both.
    It defaults to the assignment of `previous_title`, the column that the last run filled.
    """
    spreadsheets = read_spreadsheets(path, lambda cells: sum(map(bool, cells)) >= MIN_COLUMN_COUNT)
    if not spreadsheets:
        raise CourseError(
            f"{path} has no header of {MIN_COLUMN_COUNT} or more columns, so it is neither a "
            "Canvas gradebook export nor a Moodle grading worksheet."
        )
    spreadsheet = spreadsheets[0]
    sheet = parse_any_sheet(spreadsheet, column_name, previous_title) if spreadsheet.rows else None
    if sheet is None or not sheet.rows:
        raise CourseError(
            f"{path} lists no students. Clear the LMS's filters and download it again."
        )
    validate_unique_ids(sheet)
    if locked_names := [row.name or row.student_id for row in sheet.rows if row.is_locked]:
        sheet.warnings.append(
            f"{sheet.lms_name} takes no grade for these students (locked, overridden or not "
            f"assigned), so their cells stay as they are: {'; '.join(locked_names)}"
        )
    if spreadsheet.is_encoding_guessed:
        sheet.warnings.append(
            f"{path} is not in UTF-8 and was read as {spreadsheet.encoding}. Check its accented "
            'letters before you upload, or save it as "CSV UTF-8".'
        )
    return sheet


def parse_any_sheet(
    spreadsheet: Spreadsheet, column_name: str | None, previous_title: str | None
) -> GradeSheet:
    for lms in SHEET_FORMATS:
        if lms.is_sheet(spreadsheet):
            return lms.parse_sheet(spreadsheet, column_name, previous_title)
    raise CourseError(
        f"{spreadsheet.path} is neither a Canvas gradebook export nor a Moodle assignment's "
        f"grading worksheet: its columns start with {', '.join(spreadsheet.header[:3])}. "
        "Download it again, and leave its columns as they are."
    )


def validate_unique_ids(sheet: GradeSheet) -> None:
    """Raise `CourseError` if two rows of `sheet` have the same student id.

    No LMS lists a student twice, but a spreadsheet program may round long ids.
    """
    lines_by_id: dict[str, int] = {}
    for row in sheet.rows:
        line = row.spreadsheet_row.line
        if (first_line := lines_by_id.setdefault(row.student_id, line)) != line:
            raise CourseError(
                f"{sheet.path}: lines {first_line} and {line} have the same id, {row.student_id}. "
                "Remove one, or download the sheet again."
            )
