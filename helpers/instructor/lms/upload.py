"""Build upload.csv from the cells that should change, preserving those edited in the LMS.

The LMS leaves an omitted row unchanged, however old the sheet is.
"""

import html
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from helpers.files import compute_digest
from helpers.instructor.lms.registry import get_lms
from helpers.instructor.lms.sheet import GradeSheet, GradeSheetRow
from helpers.instructor.spreadsheet import encode_csv, escape_formula, parse_number

NEW, CHANGED, KEPT = "new", "changed", "kept"
FORMATTING_TAG = re.compile(r"</?[a-z](?![^>]*\b(?:src|href)=)[^>]*>", flags=re.IGNORECASE)
TEXT_CATEGORIES = ("L", "M", "N", "So")  # Unicode's letters, marks, numbers and pictographs

# By student id: the last uploaded value that was seen in the LMS, then those uploaded since.
UploadHistory = dict[str, list[str]]


class UploadGrade(NamedTuple):
    """A student's grade and plain-text comment, before scaling to the sheet's maximum."""

    fraction: float  # of the maximum points
    comment: str = ""


class GradeChange(NamedTuple):
    """A difference between the grade in `row` and `new_grade`, and the action taken."""

    row: GradeSheetRow
    new_grade: str
    action: str


@dataclass
class Upload:
    """The rows to upload for `sheet`. With `overwrite`, they replace edits made in the LMS."""

    sheet: GradeSheet
    grade_history: UploadHistory = field(default_factory=dict)
    comment_history: UploadHistory = field(default_factory=dict)
    overwrite: bool = False
    rows: list[list[str]] = field(default_factory=list)
    changes: list[GradeChange] = field(default_factory=list)

    def add_grades(self, upload_grades: Mapping[str, UploadGrade]) -> None:
        """Add the rows that `upload_grades`, by student id, change. Skip excused or locked rows."""
        for row in self.sheet.rows:
            if row.student_id in upload_grades and not (row.is_excused or row.is_locked):
                self.add_row(row, upload_grades[row.student_id])

    def add_row(self, row: GradeSheetRow, upload_grade: UploadGrade) -> None:
        """Add `row` to the upload if `upload_grade` changes its grade or comment."""
        cells = row.spreadsheet_row.cells.copy()
        grade = scale_grade(upload_grade.fraction, row.max_points)
        old_value, new_value = normalize_grade(row.grade), normalize_grade(grade)
        if not self.claim_cell(self.grade_history, row.student_id, old_value, new_value):
            self.changes.append(GradeChange(row, grade, KEPT))
            return
        cells[self.sheet.grade_column] = grade
        is_changed = old_value != new_value
        if is_changed:
            self.changes.append(GradeChange(row, grade, CHANGED if old_value else NEW))
        if (column := self.sheet.comment_column) is not None and upload_grade.comment:
            comment = get_lms(self.sheet.lms_name).escape_comment(upload_grade.comment)
            old_digest, new_digest = map(compute_comment_digest, (cells[column], comment))
            is_allowed = self.claim_cell(
                self.comment_history, row.student_id, old_digest, new_digest
            )
            if is_allowed and old_digest != new_digest:
                cells[column], is_changed = comment, True
        if is_changed:
            self.rows.append(cells)

    def claim_cell(
        self, history: UploadHistory, student_id: str, old_value: str, new_value: str
    ) -> bool:
        """Return whether `new_value` may replace `old_value`, and update `history[student_id]`.

        A cell may be written if it is empty or has a previously uploaded value.
        """
        uploaded_values = history.get(student_id, [])
        if old_value in uploaded_values:
            # Drop older values: if one reappears, it was entered manually.
            uploaded_values = uploaded_values[uploaded_values.index(old_value) :]
        is_allowed = self.overwrite or old_value in ("", new_value, *uploaded_values)
        history[student_id] = (
            list(dict.fromkeys([*uploaded_values, new_value])) if is_allowed else uploaded_values
        )
        return is_allowed

    def filter_changes(self, action: str) -> list[GradeChange]:
        """Return the changes with `action`: `NEW`, `CHANGED` or `KEPT`."""
        return [change for change in self.changes if change.action == action]

    def render_csv(self) -> bytes:
        """Return the content of upload.csv, in the encoding that the LMS requires."""
        sheet = self.sheet
        rows = [sheet.spreadsheet.header, *(row.cells for row in sheet.preamble), *self.rows]
        upload_rows = [[cells[column] for column in sheet.upload_columns] for cells in rows]
        return encode_csv(upload_rows, get_lms(sheet.lms_name).upload_encoding)

    def render_changes_csv(self) -> bytes:
        """Return the content of upload-changes.csv, with a row for each change."""
        rows = [
            [row.student_id, escape_formula(row.name), escape_formula(row.grade), new_grade, action]
            for row, new_grade, action in self.changes
        ]
        return encode_csv([["student", "name", "old", "new", "action"], *rows])


def scale_grade(fraction: float, max_points: float) -> str:
    # An importer may skip a grade above the maximum, even if only by rounding.
    points = min(round(fraction * max_points, 2), max_points)
    return f"{points:.2f}" if points == round(points, 2) else str(points)


def normalize_grade(cell: str) -> str:
    """Return the grade in `cell` in a canonical format, so that 7,5 equals 7.50."""
    value = parse_number(cell)
    return cell.strip("-") if value is None else f"{value:.2f}"


def compute_comment_digest(cell: str) -> str:
    """Return a digest of `cell` without formatting, spacing and punctuation, which editors change.

    Text in any script counts, and so do links and embedded media.
    """
    if not cell.strip():
        return ""
    text = unicodedata.normalize("NFC", html.unescape(FORMATTING_TAG.sub("", cell)))
    characters = (
        character
        for character in text
        if unicodedata.category(character).startswith(TEXT_CATEGORIES)
    )
    return compute_digest("".join(characters))[:16]
