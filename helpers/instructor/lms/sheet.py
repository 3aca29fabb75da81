"""A grade sheet from an LMS, independent of its format."""

from dataclasses import dataclass, field
from pathlib import Path

from helpers.data import SpreadsheetRow
from helpers.instructor.lms.roster import MoodleStatus, RosterEntry
from helpers.instructor.spreadsheet import Spreadsheet


@dataclass(frozen=True)
class GradeSheetRow:
    """One student's row of a grade sheet."""

    student_id: str
    name: str
    spreadsheet_row: SpreadsheetRow
    max_points: float
    grade: str  # the current text of the grade cell
    is_excused: bool = False
    is_locked: bool = False  # the LMS accepts no grade for this student
    logins: list[str] = field(default_factory=list)  # includes student numbers and emails
    submission_time: str = ""  # of the last attempt, in ISO 8601
    status: MoodleStatus = MoodleStatus()


@dataclass
class GradeSheet:
    """A parsed grade sheet, with the index of the column that receives the grades."""

    lms_name: str
    spreadsheet: Spreadsheet
    grade_column: int
    rows: list[GradeSheetRow]
    upload_columns: list[int]
    # The rows that the LMS's importer requires between the header and the students.
    preamble: list[SpreadsheetRow] = field(default_factory=list)
    comment_column: int | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def path(self) -> Path:
        """The file from which the sheet was read."""
        return self.spreadsheet.path

    @property
    def title(self) -> str:
        """The header of the grade column."""
        return self.spreadsheet.header[self.grade_column]

    def create_roster(self) -> dict[str, RosterEntry]:
        """Return a roster entry for each row, by student id."""
        return {
            row.student_id: RosterEntry(
                row.student_id, self.lms_name, row.name, row.logins, row.is_excused
            )
            for row in self.rows
        }
