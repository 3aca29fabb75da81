"""Moodle: its submission export, grading worksheet, submission times and feedback ZIP.

An export has `<name>_<participant id>_assignsubmission_file` as a directory or a filename prefix.
Participant ids are specific to one assignment.

An export has no submission times. A worksheet has the time of each student's last attempt, so every
time from every worksheet must be matched to the files that it refers to. Copying a file advances
its modification time, so that is only an upper bound on the times of its contents.
"""

import html
import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import override

from helpers.data import SpreadsheetRow
from helpers.errors import CourseError
from helpers.files import create_zip
from helpers.instructor.lms.base import Lms, StudentFeedback, StudentRecords
from helpers.instructor.lms.export import Attempt, FileClaim, LmsExport
from helpers.instructor.lms.roster import MoodleStatus, RosterEntry, Student, split_name
from helpers.instructor.lms.sheet import GradeSheet, GradeSheetRow
from helpers.instructor.lms.times import DATE_AND_TIME, find_localized_time, parse_localized_time
from helpers.instructor.settings import Settings
from helpers.instructor.spreadsheet import Spreadsheet, parse_number
from helpers.instructor.submissions import DirectoryNode, Node, find_equivalent_name

FILENAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", flags=re.DOTALL
)
ANONYMOUS_NAME = "Participant"  # every student's name under anonymous marking

IDENTIFIER = re.compile(r"(?P<word>\D+?)\s*(?P<id>\d+)")  # "Participant 123"
LOCALIZED_NO = re.compile(
    "no|nein|non|nee|não|nej|nei|ei|nie|ne|nem|nu|hayır|нет|ні|όχι|لا|לא|いいえ|否|아니오",
    flags=re.IGNORECASE,
)
STATUS_SEPARATOR = re.compile(r"\s[-–—](?:\s|$)")  # a spreadsheet may autocorrect the hyphen
DUE_COLUMN_OFFSET = 2  # from the status column
# Of the states that start a status, only a draft's has parentheses in Moodle's language packs.
DRAFT_STATE = re.compile(r"[(（].+[)）]")
YEAR = re.compile(r"\d{4}")

# The time by which an export may follow its worksheet, as a large export downloads slowly.
MAX_DOWNLOAD_DELAY_SECONDS = 3600
STALE_EXPORT_REASON = (
    "the worksheet shows a late attempt that is newer than the download: download again"
)
STALE_WORKSHEET_REASON = (
    "this work may be later than the worksheet shows: download the worksheet again"
)
DRAFT_REASON = (
    "Moodle lists this work as a draft: have it submitted there, or enter the grade there"
)
EXPORTED_DRAFT_REASON = (
    "the download holds a draft, and the work was submitted later: download again"
)


class Moodle(Lms):
    """The formats and rules of Moodle."""

    name = "Moodle"
    upload_encoding = "utf-8-sig"
    zero_grade_warning = "Moodle's importer may pass over a grade of 0, so check these there:"
    feedback_filename = "moodle-feedback.zip"

    @override
    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        matches = [(node, match) for node in nodes if (match := FILENAME.fullmatch(node.name))]
        # Groups are named like students, except for the default group, which has no id.
        is_group = any(not match["id"] for _, match in matches)
        return [create_claim(node, match, is_group) for node, match in matches]

    @override
    def record_export_time(self, export: LmsExport) -> None:
        for submission in export.submissions:
            submission.attempt.download_time = export.path.stat().st_mtime

    @override
    def validate_names(
        self, new: StudentRecords, known: StudentRecords, source: str, renamed_ids: list[str]
    ) -> None:
        known_names_by_id = collect_names(known)
        for student_id, (name, *_) in collect_names(new).items():
            known_names = known_names_by_id.get(student_id)
            if not known_names or student_id in renamed_ids:
                continue
            if not any(is_same_name(name, known_name) for known_name in known_names):
                raise CourseError(
                    f'{source} has "{name}" under the id {student_id}, which in this class is '
                    f'"{known_names[0]}". Moodle numbers each assignment\'s participants and '
                    "groups afresh. Use a separate course directory for each assignment, and grade "
                    "group submissions without the worksheet. If this is one person, add "
                    f"--renamed {student_id}."
                )

    @override
    def is_sheet(self, spreadsheet: Spreadsheet) -> bool:
        return any(IDENTIFIER.fullmatch(row[0]) for row in spreadsheet.rows)

    @override
    def parse_sheet(
        self, spreadsheet: Spreadsheet, column_name: str | None, previous_title: str | None
    ) -> GradeSheet:
        return parse_worksheet(spreadsheet, column_name)

    @override
    def validate_sheet_attempts(self, attempts: list[Attempt]) -> None:
        if any(attempt.is_group and attempt.lms_name == self.name for attempt in attempts):
            raise CourseError(
                "These are group submissions, which Moodle numbers by group, so its worksheet "
                "cannot be filled from them. Leave --sheet out, and copy the grades from "
                "grades.csv."
            )

    @override
    def merge_roster_entry(
        self, entry: RosterEntry, stored_entry: RosterEntry, row: GradeSheetRow, sheet: GradeSheet
    ) -> RosterEntry:
        """Return `entry` with the times of both `row` and `stored_entry`, and the newer status."""
        download_time = sheet.path.stat().st_mtime
        times, draft_times = set(stored_entry.times), set(stored_entry.draft_times)
        # Copying changes a file's modification time, so the submission time is compared first.
        last_time = max(times | draft_times, default="")
        row_version = (row.submission_time or last_time, download_time)
        is_newest = row_version >= (last_time, stored_entry.download_time)
        if row.submission_time:
            (draft_times if row.status.is_draft else times).add(row.submission_time)
        return replace(
            entry,
            times=sorted(times),
            draft_times=sorted(draft_times - times),  # reverting to a draft keeps the time
            download_time=max(stored_entry.download_time, download_time),
            status=row.status if is_newest else stored_entry.status,
        )

    @override
    def record_sheet_times(self, export: LmsExport, sheet: GradeSheet) -> None:
        """Copy the times in `sheet` to the attempts of `export`, unless `sheet` is much older."""
        times = {row.student_id: row.submission_time for row in sheet.rows}
        max_download_time = sheet.path.stat().st_mtime + MAX_DOWNLOAD_DELAY_SECONDS
        for submission in export.submissions:
            if 0 < submission.attempt.download_time <= max_download_time:
                submission.attempt.listed_time = times.get(submission.attempt.student, "")

    @override
    def infer_submission_times(self, student: Student, settings: Settings) -> dict[str, datetime]:
        """Return the times of the attempts of `student`, in the zone of `settings`, by `files_id`.

        A draft has the time of the submission that followed it.
        """
        times = match_worksheet_times(student, settings)
        submission_times, draft_times = parse_worksheet_times(student, settings)
        for files_id, time in times.items():
            if time in draft_times:
                later_times = (other for other in submission_times if other > time)
                times[files_id] = min(later_times, default=time)
        return times

    @override
    def apply_due_time(self, student: Student, settings: Settings) -> Settings:
        """Return `settings` with the due time that Moodle's worksheet gives `student`, if any.

        The class's date in Moodle never shortens `settings.due`, which may include a grace period.
        If both Moodle and `settings` have an extension, the later one applies.
        """
        status = get_status(student)
        if settings.due is None or not (status.due or status.class_due):
            return settings
        due = settings.to_local_time(datetime.fromisoformat(status.due or status.class_due))
        if not status.due:
            due = max(due, settings.due)
        key = student.id.lower()
        return replace(
            settings,
            extensions=settings.extensions | {key: max(due, settings.extensions.get(key, due))},
        )

    @override
    def list_timing_review_reasons(self, student: Student, settings: Settings) -> list[str]:
        """Return a reason if `student` has a draft or, under `settings`, uncertain lateness."""
        download_times, status = get_first_download_times(student), get_status(student)
        if not (download_times and student.roster_entry):
            return []
        if status.is_draft:
            return [DRAFT_REASON]
        newest_files_id, first_download_time = list(download_times.items())[-1]
        submission_times, draft_times = parse_worksheet_times(student, settings)
        last_time = max(submission_times, default=None)
        last_download_time = max(attempt.download_time for attempt in student.attempts)
        is_export_stale = last_time and last_time.timestamp() > last_download_time
        if (
            is_export_stale
            and match_worksheet_times(student, settings).get(newest_files_id) in draft_times
        ):
            return [EXPORTED_DRAFT_REASON]
        if not settings.deduction_per_day:
            return []
        if is_export_stale and self.count_days_late(last_time, student, settings):
            return [STALE_EXPORT_REASON]

        time = self.infer_submission_times(student, settings).get(newest_files_id)
        days_late = self.count_days_late(time, student, settings)
        latest_possible_time = datetime.fromtimestamp(first_download_time, UTC)
        max_days_late = self.count_days_late(latest_possible_time, student, settings)
        download_delay = first_download_time - student.roster_entry.download_time
        is_time_confirmed = time and download_delay <= MAX_DOWNLOAD_DELAY_SECONDS
        if max_days_late > days_late and not is_time_confirmed:
            return [STALE_WORKSHEET_REASON]
        has_extension = any(alias.lower() in settings.extensions for alias in student.aliases)
        if days_late and status.unreadable_due and not has_extension:
            return [f"cannot read the date in {status.unreadable_due!r}: add it to settings.toml"]
        return []

    def count_days_late(self, time: datetime | None, student: Student, settings: Settings) -> int:
        """Return the days by which `time` is late for `student`, under Moodle and `settings`."""
        return self.apply_due_time(student, settings).count_days_late(time, *student.aliases)

    @override
    def escape_comment(self, comment: str) -> str:
        return html.escape(comment, quote=False)  # Moodle renders a comment as HTML

    @override
    def create_feedback_zip(self, class_feedback: list[StudentFeedback]) -> bytes | None:
        """Return a ZIP of `class_feedback` under fixed names, so an upload replaces the last."""
        files = {
            f"{feedback.moodle_directory}/feedback.html": feedback.page_path.read_bytes()
            for feedback in class_feedback
            if feedback.moodle_directory and not feedback.is_missing
        }
        return create_zip(files) if files else None


# Export filenames


def create_claim(node: Node, match: re.Match[str], is_group: bool) -> FileClaim:
    # Moodle's feedback importer parses the text after the first underscore as the id.
    name = match["name"].replace("_", " ")
    suffix = "" if match["file"] is None else "_"  # Moodle before 4.1 needs it
    directory = f"{name}_{match['id']}_assignsubmission_file{suffix}" if match["id"] else ""
    return FileClaim(
        node,
        match["file"] or ("" if isinstance(node, DirectoryNode) else node.name),
        Attempt(match["id"] or name, name=name, is_group=is_group, moodle_directory=directory),
    )


# Student identity


def collect_names(records: StudentRecords) -> dict[str, list[str]]:
    """Return the names in those `records` that are from Moodle and not anonymous, by id."""
    names_by_id = defaultdict(list)
    for record in records:
        if record.lms_name == Moodle.name and record.name not in ("", ANONYMOUS_NAME):
            names_by_id[record.student].append(record.name)
    # A name that all students share is ANONYMOUS_NAME in another language.
    is_anonymous = len(names_by_id) > 2 and len({names[0] for names in names_by_id.values()}) == 1
    return {} if is_anonymous else names_by_id


def is_same_name(name: str, known_name: str) -> bool:
    """Return whether `name` and `known_name` can belong to one person.

    A filename may lack some characters or be decoded incorrectly, and a site may add the username.
    """
    if find_equivalent_name(name, [known_name]) == known_name:
        return True
    words, known_words = split_name(name), split_name(known_name)
    return (
        "".join(words) == "".join(known_words)
        or {*words} <= {*known_words}
        or {*known_words} <= {*words}
    )


# The grading worksheet. Its headers are localized, so columns are identified by their contents.


def parse_worksheet(spreadsheet: Spreadsheet, column_name: str | None) -> GradeSheet:
    student_ids = [parse_participant_id(spreadsheet, row) for row in spreadsheet.rows]
    grade_column = find_grade_column(spreadsheet)
    if column_name is not None and spreadsheet.find_column(column_name) != grade_column:
        raise CourseError(
            f"{spreadsheet.path} has only one grade column. Omit --column for Moodle."
        )
    last_column = len(spreadsheet.header) - 1
    time_columns = [
        column
        for column in range(grade_column + 2, last_column + 1)
        if is_time_column(spreadsheet, column)
    ]
    # The last time column is the time of grading.
    submission_time_column = time_columns[0] if len(time_columns) > 1 else None
    comment_column = (
        time_columns[-1] + 1 if time_columns and time_columns[-1] < last_column else None
    )
    spreadsheet.validate_comments(comment_column)
    has_workflow = bool(time_columns) and time_columns[0] > grade_column + 3
    status_column = find_status_column(spreadsheet, grade_column, has_workflow)
    statuses = parse_statuses(spreadsheet, status_column, grade_column)
    rows = [
        parse_worksheet_row(
            spreadsheet,
            row,
            student_id,
            status,
            status_column,
            grade_column,
            submission_time_column,
        )
        for row, student_id, status in zip(spreadsheet.rows, student_ids, statuses, strict=True)
    ]
    if all(row.is_locked for row in rows):
        raise CourseError(
            f"{spreadsheet.path} says that no grade can be changed. Unlock the assignment in "
            "Moodle's gradebook, remove any overrides, and download the worksheet again."
        )
    upload_columns = list(range(last_column + 1))
    return GradeSheet(
        Moodle.name, spreadsheet, grade_column, rows, upload_columns, comment_column=comment_column
    )


def parse_participant_id(spreadsheet: Spreadsheet, row: SpreadsheetRow) -> str:
    if identifier := IDENTIFIER.fullmatch(row[0]):
        return identifier["id"]
    raise spreadsheet.create_row_error(
        row, f'"{row[0]}" is not an identifier like "Participant 123".'
    )


def parse_worksheet_row(
    spreadsheet: Spreadsheet,
    row: SpreadsheetRow,
    student_id: str,
    status: MoodleStatus,
    status_column: int,
    grade_column: int,
    submission_time_column: int | None,
) -> GradeSheetRow:
    # Moodle imports any word as 0 and, in English, 7,5 as 7. A decimal point works in any locale.
    is_excused = row[grade_column].upper() == "EX"
    grade = "" if is_excused or row[grade_column] == "-" else row[grade_column].replace(",", ".")
    if grade and parse_number(grade) is None:
        raise spreadsheet.create_row_error(
            row, f'the grade "{row[grade_column]}" is not a number. Correct or clear it.'
        )
    time_cell = "" if submission_time_column is None else row[submission_time_column]
    editable_cells = row.cells[grade_column + 2 : grade_column + 4]  # "Grade can be changed"
    return GradeSheetRow(
        student_id,
        name=row[1] if status_column > 1 else "",  # anonymous marking omits the names
        spreadsheet_row=row,
        max_points=spreadsheet.parse_max_points(row, grade_column + 1),
        grade=grade,
        is_excused=is_excused,
        is_locked=any(LOCALIZED_NO.fullmatch(cell.strip()) for cell in editable_cells),
        logins=[row[column] for column in range(2, status_column) if row[column]],
        submission_time=parse_localized_time(time_cell),
        status=status,
    )


def find_grade_column(spreadsheet: Spreadsheet) -> int:
    """Return the column of `spreadsheet` before the maximum grade, which is equal in all rows."""
    most_common_cells = [
        Counter(row[column] for row in spreadsheet.rows).most_common(1)[0]
        for column in range(len(spreadsheet.header))
    ]
    # Search from the right, because profile fields on the left may also be numeric. The maximum
    # and two more columns always follow the grade.
    for column in range(len(most_common_cells) - 4, 0, -1):
        grade, _ = most_common_cells[column]
        max_points, row_count = most_common_cells[column + 1]
        if row_count <= len(spreadsheet.rows) / 2:
            continue
        if parse_number(max_points) is not None and is_grade_cell(grade):
            return column
        # For a scale, the maximum lists its items, one per line.
        if "\n" in max_points and (not grade or grade in max_points):
            raise CourseError(
                f"{spreadsheet.path}: the assignment is graded on a scale, which a score cannot "
                'fill. Set its grade type to "Point" in Moodle and download the worksheet again.'
            )
    raise CourseError(
        f"{spreadsheet.path} has no grade column followed by the maximum grade and Moodle's other "
        'columns. Use "Download grading worksheet" in Moodle, and leave its columns as they are.'
    )


def is_grade_cell(cell: str) -> bool:
    return cell.upper() in ("", "-", "EX") or parse_number(cell) is not None


def is_time_column(spreadsheet: Spreadsheet, column: int) -> bool:
    cells = [row[column] for row in spreadsheet.rows]
    return any(cells) and all(cell in ("", "-") or DATE_AND_TIME.fullmatch(cell) for cell in cells)


def find_status_column(spreadsheet: Spreadsheet, grade_column: int, has_workflow: bool) -> int:
    """Return the last column before `grade_column` that has no dates and is never empty.

    If `has_workflow`, a column of markers may follow it, and each status lists a second state.
    """
    for column in range(grade_column - 1, 0, -1):
        cells = [row[column] for row in spreadsheet.rows]
        if all(map(STATUS_SEPARATOR.search, cells)) or (
            all(cells) and not has_workflow and not all(map(DATE_AND_TIME.fullmatch, cells))
        ):
            return column
    return grade_column - 1


def parse_statuses(
    spreadsheet: Spreadsheet, status_column: int, grade_column: int
) -> list[MoodleStatus]:
    """Return the status of each row of `spreadsheet`."""
    due_column = status_column + DUE_COLUMN_OFFSET
    has_overrides = due_column + 1 < grade_column
    due_cells = [row[due_column] if has_overrides else "" for row in spreadsheet.rows]
    due_counts = Counter(filter(None, map(parse_localized_time, due_cells)))
    class_due = max(due_counts, key=lambda due: (due_counts[due], due), default="")
    return [
        parse_status(row[status_column], due_cell, class_due)
        for row, due_cell in zip(spreadsheet.rows, due_cells, strict=True)
    ]


def parse_status(status_cell: str, due_cell: str, class_due: str) -> MoodleStatus:
    state, *details = STATUS_SEPARATOR.split(status_cell)
    # The extension comes last, and is the only detail with a year. It replaces an override.
    extension_index = next(
        (index for index, text in enumerate(details) if YEAR.search(text)), len(details)
    )
    extension = " ".join(details[extension_index:]).strip()
    due = find_localized_time(extension) if extension else parse_localized_time(due_cell)
    return MoodleStatus(
        is_draft=bool(DRAFT_STATE.search(state)),
        due=due if extension or due != class_due else "",
        class_due=class_due,
        unreadable_due="" if due else extension or due_cell,
    )


# Submission times


def get_status(student: Student) -> MoodleStatus:
    return student.roster_entry.status if student.roster_entry else MoodleStatus()


def match_worksheet_times(student: Student, settings: Settings) -> dict[str, datetime]:
    """Match the worksheet times of `student` to their attempts, and return them by `files_id`.

    Each time is matched at most once, so a stale worksheet cannot give its time to a new export.
    """
    download_times = get_first_download_times(student)
    listed_times: dict[str, set[datetime]] = defaultdict(set)
    for attempt in student.attempts:
        if attempt.listed_time:
            time = settings.to_local_time(datetime.fromisoformat(attempt.listed_time))
            if time.timestamp() <= attempt.download_time:
                listed_times[attempt.files_id].add(time)

    submission_times, draft_times = parse_worksheet_times(student, settings)
    times, unmatched_times = {}, submission_times | draft_times
    # Match the attempts with the fewest candidate times first.
    for files_id in sorted(download_times, key=lambda files_id: len(listed_times[files_id])):
        if matching_times := listed_times[files_id] & unmatched_times:
            times[files_id] = min(matching_times)
            unmatched_times.remove(times[files_id])
    # An export contains the last attempt before its download time. Use this for attempts without
    # a worksheet, then to correct those with a stale worksheet, which releases their old time.
    while candidates := [
        (files_id not in times, index, time, files_id)
        for index, files_id in enumerate(download_times)
        for time in unmatched_times
        if time.timestamp() <= download_times[files_id]
        and (files_id not in times or time > times[files_id])
    ]:
        *_, time, files_id = max(candidates)
        unmatched_times.remove(time)
        if files_id in times:
            unmatched_times.add(times[files_id])
        times[files_id] = time
    return times


def get_first_download_times(student: Student) -> dict[str, float]:
    """Return the time of the first export of each `files_id` of `student`, oldest first."""
    download_times: dict[str, float] = {}
    for attempt in sorted(student.attempts, key=attrgetter("download_time", "files_id")):
        if attempt.download_time and attempt.files_id:
            download_times.setdefault(attempt.files_id, attempt.download_time)
    return download_times


def parse_worksheet_times(
    student: Student, settings: Settings
) -> tuple[set[datetime], set[datetime]]:
    """Return the submission times and the draft times of `student`, in the zone of `settings`."""
    if not student.roster_entry:
        return set(), set()
    submission_times, draft_times = (
        {settings.to_local_time(datetime.fromisoformat(time)) for time in times}
        for times in (student.roster_entry.times, student.roster_entry.draft_times)
    )
    return submission_times, draft_times
