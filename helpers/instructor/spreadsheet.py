"""Read CSV files and workbooks, as an LMS exports them or a spreadsheet program saves them."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from helpers.data import (
    WORKBOOK_SIGNATURES,
    HeaderPredicate,
    SpreadsheetRow,
    create_line_error,
    decode_text,
    read_csv_rows,
    read_file_bytes,
    split_header,
)
from helpers.errors import CourseError

UNAMBIGUOUS_ENCODINGS = ("ascii", "utf-8", "utf-16", "utf-32")  # matched as prefixes
NUMBER = re.compile(r"(?P<whole>\d+|(?=[.,])|\d{1,3}(?:[.,\s']\d{3})+)(?:[.,](?P<fraction>\d+))?")
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d?[.,]\d{3}")


@dataclass
class Spreadsheet:
    """The header and data rows of a CSV file, or of one tab of a workbook."""

    path: Path
    encoding: str
    header: list[str]
    rows: list[SpreadsheetRow]  # none empty, and each as wide as the header

    @property
    def is_encoding_guessed(self) -> bool:
        """Whether the file is in a legacy code page, which cannot be detected reliably."""
        return not self.encoding.startswith(UNAMBIGUOUS_ENCODINGS)

    def validate_comments(self, column: int | None) -> None:
        """Raise `CourseError` if a cell in `column` is not ASCII and the encoding is guessed.

        Students receive these comments, so their text must not be decoded incorrectly.
        """
        if column is None or not self.is_encoding_guessed:
            return
        for row in self.rows:
            if not row[column].isascii():
                raise self.create_row_error(
                    row,
                    "the file is not in UTF-8, so the comment's non-ASCII characters are "
                    'ambiguous. Save it as "CSV UTF-8" or as a workbook.',
                )

    def find_column(self, name: str) -> int | None:
        """Return the index of the column titled `name`, ignoring case, or None."""
        titles = [title.casefold() for title in self.header]
        return titles.index(name.casefold()) if name.casefold() in titles else None

    def create_row_error(self, row: SpreadsheetRow, message: str) -> CourseError:
        """Return a `CourseError` with `message`, prefixed by the path and the line of `row`."""
        return create_line_error(self.path, row.line, message)

    def parse_max_points(self, row: SpreadsheetRow, column: int) -> float:
        """Return the positive number in `column` of `row`, or raise `CourseError`."""
        cell = row[column]
        if AMBIGUOUS_NUMBER.fullmatch(cell):
            raise self.create_row_error(
                row,
                f"the maximum {cell} can be read in two ways. Write it with no thousands "
                "separator and at most two decimals.",
            )
        if not (max_points := parse_number(cell)):
            raise self.create_row_error(
                row,
                f'the maximum in the column "{self.header[column]}" is "{cell}", not a number '
                "above 0. Give the assignment points in the LMS and download the sheet again.",
            )
        return max_points


def parse_number(cell: str) -> float | None:
    """Return the number in `cell`, such as 7.5, 7,5 or 1.000,00, or None if it is not one."""
    match = NUMBER.fullmatch(unicodedata.normalize("NFKC", cell))  # also full-width digits
    if not match:
        return None
    return float(re.sub(r"\D", "", match["whole"]) + "." + (match["fraction"] or "0"))


def format_number(value: float | None) -> str:
    """Return `value` rounded to at most four decimals, or "" for None."""
    return "" if value is None else f"{round(value, 4):g}"


def escape_formula(cell: str) -> str:
    """Return `cell`, escaped if a spreadsheet program would evaluate it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def encode_csv(rows: list[list[str]], encoding: str = "utf-8-sig") -> bytes:
    """Return `rows` as CSV in `encoding`. Excel needs the default's BOM to detect UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(encoding, errors="replace")


def read_spreadsheets(path: Path, is_header: HeaderPredicate) -> list[Spreadsheet]:
    """Return a `Spreadsheet` for the CSV file at `path`, or one for each tab of the workbook.

    The header is the first row that satisfies `is_header`, and a tab without one is omitted. Raise
    `CourseError` if the file is unreadable or malformed.
    """
    data = read_file_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        encoding, tabs = "utf-8", read_workbook_tabs(path, data)
    else:
        text, encoding = decode_text(path, data)
        tabs = [read_csv_rows(path, text, is_header)]
    tables = filter(None, (split_header(path, rows, is_header) for rows in tabs))
    spreadsheets = [Spreadsheet(path, encoding, header, rows) for header, rows in tables]
    for spreadsheet in spreadsheets:
        spreadsheet.validate_comments(spreadsheet.find_column("comment"))
    return spreadsheets


def read_workbook_tabs(path: Path, data: bytes) -> list[list[SpreadsheetRow]]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tab_names = workbook.sheet_names
        tabs = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in tab_names]
    except CalamineError:
        raise CourseError(f'{path} is not a readable workbook. Save it as "CSV UTF-8".') from None
    return [
        [
            SpreadsheetRow(line, [format_cell(value) for value in values])
            for line, values in enumerate(tab.to_python(skip_empty_area=False), start=1)
        ]
        for tab in tabs
    ]


def format_cell(value: object) -> str:
    is_integer = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if is_integer else str(value)
