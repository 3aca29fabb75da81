"""The interface that each LMS's module implements."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from helpers.instructor.lms.export import Attempt, FileClaim, LmsExport
from helpers.instructor.lms.roster import RosterEntry, Student
from helpers.instructor.lms.sheet import GradeSheet, GradeSheetRow
from helpers.instructor.settings import Settings
from helpers.instructor.spreadsheet import Spreadsheet
from helpers.instructor.submissions import Node

StudentRecords = Sequence[Attempt | RosterEntry]


@dataclass(frozen=True)
class StudentFeedback:
    """A student's feedback page, with the data that an LMS needs to deliver it."""

    student_id: str
    page_path: Path
    comment: str  # a plain-text summary of the page
    is_final: bool
    is_missing: bool
    attachments: dict[str, str]  # as in `Attempt`
    moodle_directory: str  # as in `Attempt`


class Lms:
    """The formats and rules of one LMS. A subclass overrides those that its LMS has."""

    name = ""  # stored with attempts and roster entries, so it must not change
    metadata_filenames: tuple[str, ...] = ()  # files of an export that belong to no student
    has_internal_ids = True  # if not, its ids are logins, which can match any LMS's roster
    upload_encoding = "utf-8"
    zero_grade_warning = ""  # printed above a list of the uploaded grades of 0
    feedback_filename = ""  # the ZIP that `create_feedback_zip` creates

    # Exports

    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        """Return a claim for each of `nodes` whose name has this LMS's export format."""
        return []

    def record_export_time(self, export: LmsExport) -> None:
        """Set `download_time` on the attempts of `export`, if this LMS needs it."""

    # Student identity

    def resolve_student_id(
        self, attempt: Attempt, roster: dict[str, RosterEntry], ids_by_login: dict[str, str]
    ) -> str:
        """Return the id in `roster` of the author of `attempt`, or else the attempt's id.

        `ids_by_login` is the result of `index_logins(roster)`.
        """
        return attempt.student

    def validate_names(
        self, new: StudentRecords, known: StudentRecords, source: str, renamed_ids: list[str]
    ) -> None:
        """Raise `CourseError` if an id has different names in the `new` and `known` records.

        `source` names the origin of `new` in the message. `renamed_ids` are exempt.
        """

    def get_missing_student_note(self, students: list[Student]) -> str:
        """Return a note for those of `students` who have no submission, or ""."""
        return ""

    def list_class_warnings(self, students: list[Student], settings: Settings) -> list[str]:
        """Return warnings about this LMS's effect on the grades of `students` under `settings`."""
        return []

    # Grade sheets

    def is_sheet(self, spreadsheet: Spreadsheet) -> bool:
        """Return whether `spreadsheet` has the format of this LMS's grade sheet."""
        return False

    def parse_sheet(
        self, spreadsheet: Spreadsheet, column_name: str | None, previous_title: str | None
    ) -> GradeSheet:
        """Parse a `spreadsheet` that satisfies `is_sheet`. See `read_sheet` for the parameters."""
        raise NotImplementedError(f"{self.name} has no grade sheet.")

    def validate_sheet_attempts(self, attempts: list[Attempt]) -> None:
        """Raise `CourseError` if this LMS's grade sheet cannot be filled from `attempts`."""

    def merge_roster_entry(
        self, entry: RosterEntry, stored_entry: RosterEntry, row: GradeSheetRow, sheet: GradeSheet
    ) -> RosterEntry:
        """Return the entry that replaces `stored_entry`. `entry` is from `row` of `sheet`."""
        return entry

    # Submission times

    def record_sheet_times(self, export: LmsExport, sheet: GradeSheet) -> None:
        """Set `listed_time` on the attempts of `export` to the times in `sheet`."""

    def infer_submission_times(self, student: Student, settings: Settings) -> dict[str, datetime]:
        """Return the times that sheets give the attempts of `student`, by `files_id`.

        They are in the time zone of `settings`.
        """
        return {}

    def apply_due_time(self, student: Student, settings: Settings) -> Settings:
        """Return `settings` with the due time that this LMS gives `student`, if any."""
        return settings

    def list_timing_review_reasons(self, student: Student, settings: Settings) -> list[str]:
        """Return the reasons why the lateness of `student` under `settings` is uncertain."""
        return []

    # Uploads

    def get_history_key(self, sheet: GradeSheet) -> str:
        """Return the key under which the uploads to the grade column of `sheet` are stored."""
        return self.name

    def escape_comment(self, comment: str) -> str:
        """Return the plain-text `comment` in the format of the sheet's comment column."""
        return comment

    def create_feedback_zip(self, class_feedback: list[StudentFeedback]) -> bytes | None:
        """Return a ZIP of `class_feedback` for this LMS to import, or None if it would be empty."""
        return None
