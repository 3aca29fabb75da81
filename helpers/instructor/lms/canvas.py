"""Canvas: its submission export, gradebook CSV, group assignments and feedback ZIP.

An export is flat, and has no submission times. Its filenames have two formats:

    assignment  <name>[_LATE]_<user id>_<attachment id>_<file>
    quiz        <name><user id>_question_<question id>_<attachment id>_<file>
"""

import html
import json
import re
from pathlib import PurePosixPath
from typing import override

from helpers.data import SpreadsheetRow
from helpers.errors import CourseError
from helpers.files import create_zip
from helpers.instructor.lms.base import Lms, StudentFeedback
from helpers.instructor.lms.export import Attempt, FileClaim
from helpers.instructor.lms.roster import RosterEntry, Student, split_name
from helpers.instructor.lms.sheet import GradeSheet, GradeSheetRow
from helpers.instructor.settings import Settings
from helpers.instructor.spreadsheet import Spreadsheet, parse_number
from helpers.instructor.submissions import DirectoryNode, Node

FILENAME_TAIL = (
    r"(?P<late>LATE_|(?<=_)late_)?(?P<student>anon_(?!\d+_)[A-Za-z0-9]{5}|[1-9]\d*)_"
    r"(?:(?P<text_entry>(?:text|link)\.html)|(?P<attachment>[1-9]\d*)_(?P<file>.+))"
)
ASSIGNMENT_FILENAME = re.compile(r"(?:(?P<name>[^ .]*?)_)??" + FILENAME_TAIL, flags=re.DOTALL)
QUIZ_FILENAME = re.compile(
    # The name cannot contain two ids: after them, `_question_` is part of a student's filename.
    r"(?P<name>(?:(?!(?<![^_])\d+_\d+_)[-\w])*?)(?P<student>[1-9]\d*)"
    r"_question_\d+_(?P<attachment>[1-9]\d*)_(?P<file>.+)",
    flags=re.DOTALL,
)

ASSIGNMENT_ID = re.compile(r"\s*\((\d+)\)$")
COURSE_TITLE = re.compile(r"log[\W_]?reg|log[ií]sti(?!cs)", flags=re.IGNORECASE)
UNGRADED_CELLS = ("", "-", "EX", "N/A")
USER_ID = re.compile(r"0*(\d+)(?:[.,]00?)?")  # a spreadsheet program may write 1234.0

FEEDBACK_SUFFIXES = (".zip", ".ipynb")
SVG_ELEMENT = re.compile(r"<svg.*?</svg>", re.DOTALL)
MATH_ELEMENT = re.compile(r'<math alttext="([^"]*)".*?</math>', re.DOTALL)

GROUP_ASSIGNMENT_WARNING = (
    "This is a Canvas group assignment, whose download holds one member of each group. Their "
    "teammates are `missing` here, and are left out of the upload: Canvas gives them the same "
    "grade, unless it is set to grade each member individually."
)
LATE_POLICY_WARNING = (
    "Canvas's download has no times, so nothing is deducted here. Use its late policy."
)
TEAMMATE_NOTE = "group assignment: a teammate may have handed in for them"


class Canvas(Lms):
    """The formats and rules of Canvas."""

    name = "Canvas"
    feedback_filename = "canvas-feedback.zip"

    @override
    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        """Return a claim for each file in `nodes`, resolving an ambiguous id by its length."""
        files = [node for node in nodes if not isinstance(node, DirectoryNode)]
        parsed_files = [(node, matches) for node in files if (matches := parse_filename(node.name))]
        certain_ids = [matches[0]["student"] for _, matches in parsed_files if len(matches) == 1]
        id_lengths = {len(user_id) for user_id in certain_ids if user_id.isdigit()} or range(4, 20)
        claims = []
        for node, matches in parsed_files:
            candidates = (match for match in matches if len(match["student"]) in id_lengths)
            claims.append(create_claim(node, next(candidates, matches[0])))
        return claims

    @override
    def resolve_student_id(
        self, attempt: Attempt, roster: dict[str, RosterEntry], ids_by_login: dict[str, str]
    ) -> str:
        if attempt.student in roster:
            return attempt.student
        return resolve_quiz_id(attempt.student, roster)

    @override
    def get_missing_student_note(self, students: list[Student]) -> str:
        return TEAMMATE_NOTE if is_group_assignment(students) else ""

    @override
    def list_class_warnings(self, students: list[Student], settings: Settings) -> list[str]:
        warnings = [GROUP_ASSIGNMENT_WARNING] if is_group_assignment(students) else []
        attempts = (attempt for student in students for attempt in student.attempts)
        if settings.deduction_per_day and any(attempt.attachments for attempt in attempts):
            warnings.append(LATE_POLICY_WARNING)
        return warnings

    @override
    def is_sheet(self, spreadsheet: Spreadsheet) -> bool:
        return any(spreadsheet.find_column(title) is not None for title in ("Student", "LastName"))

    @override
    def parse_sheet(
        self, spreadsheet: Spreadsheet, column_name: str | None, previous_title: str | None
    ) -> GradeSheet:
        return parse_gradebook(spreadsheet, column_name, previous_title)

    @override
    def get_history_key(self, sheet: GradeSheet) -> str:
        return parse_assignment_id(sheet.title)

    @override
    def create_feedback_zip(self, class_feedback: list[StudentFeedback]) -> bytes | None:
        """Return a ZIP of the final feedback only, as an upload adds comments and replaces none."""
        files = dict(
            feedback_file
            for feedback in class_feedback
            if feedback.is_final and (feedback_file := create_feedback_file(feedback))
        )
        return create_zip(files) if files else None


# Export filenames


def parse_filename(filename: str) -> list[re.Match[str]]:
    """Return every possible parse of `filename`.

    In `team_7_4821_9033_a.ipynb`, for example, the user id is either 7 or 4821.
    """
    if quiz_match := QUIZ_FILENAME.fullmatch(filename):
        return [quiz_match]
    matches = []
    match = ASSIGNMENT_FILENAME.fullmatch(filename)
    while match:
        matches.append(match)
        if not match["name"] or len(match["student"]) > 3:
            break
        name_pattern = f"(?P<name>.{{{match.end('student')}}})_"
        match = re.fullmatch(name_pattern + FILENAME_TAIL, filename, flags=re.DOTALL)
    return matches


def create_claim(node: Node, match: re.Match[str]) -> FileClaim:
    is_quiz, name = match.re is QUIZ_FILENAME, match["name"] or ""
    # A quiz drops non-ASCII letters from the name, which may leave only its separators.
    attempt = Attempt(match["student"], name=name.strip("_-") if is_quiz else name)
    if not is_quiz and match["late"]:
        attempt.notes.append("late")
    if match["attachment"]:
        attempt.attachments[match["attachment"]] = match["file"]
    return FileClaim(node, match["file"] or match["text_entry"], attempt)


# Student identity


def resolve_quiz_id(digits: str, roster: dict[str, RosterEntry]) -> str:
    """Return the id in `roster` with which `digits` ends, or else `digits`.

    A quiz appends the user id to a name, which may also end in digits.
    """
    for index in range(1, len(digits)):
        entry = roster.get(digits[index:])
        if entry and re.sub(r"\D", "", entry.name).endswith(digits[:index]):
            return entry.student
    return digits


def is_group_assignment(students: list[Student]) -> bool:
    """Return whether most attempts of `students` are not named after their author.

    Canvas names a group's files after the group, and gives them one member's id.
    """
    name_matches = [
        is_named_after(attempt.name, student.roster_entry.name)
        for student in students
        for attempt in student.attempts
        if attempt.lms_name == Canvas.name and attempt.name and student.roster_entry
    ]
    return name_matches.count(False) > name_matches.count(True)


def is_named_after(filename_prefix: str, student_name: str) -> bool:
    """Return whether `filename_prefix` contains a word of `student_name`.

    Canvas concatenates the words of a name, and some versions drop its accented letters.
    """
    normalized_prefix = "".join(split_name(filename_prefix))
    ascii_name = student_name.encode("ascii", "ignore").decode()
    words = split_name(student_name) + split_name(ascii_name)
    return any(word in normalized_prefix for word in words)


# The gradebook CSV


def parse_gradebook(
    spreadsheet: Spreadsheet, column_name: str | None, previous_title: str | None
) -> GradeSheet:
    id_column, section_column = spreadsheet.find_column("ID"), spreadsheet.find_column("Section")
    points_row = next(
        (row for row in spreadsheet.rows if row[0].casefold() == "points possible"), None
    )
    if id_column not in (1, 2) or section_column is None or points_row is None:
        raise CourseError(
            f'{spreadsheet.path} needs the columns "Student", "ID" and "Section", in that order, '
            'and the row "Points Possible". Export the gradebook from Canvas again.'
        )
    assignment_titles = {
        column: title
        for column, title in enumerate(spreadsheet.header)
        if column > section_column and is_assignment_column(title, points_row[column])
    }
    # A "Manual Posting" row, whose identity cells are empty, may precede the students.
    student_rows = [
        row
        for row in spreadsheet.rows
        if row is not points_row and any(map(str.strip, row.cells[:section_column]))
    ]
    grade_column = select_grade_column(
        spreadsheet, student_rows, assignment_titles, column_name, previous_title
    )
    max_points = spreadsheet.parse_max_points(points_row, grade_column)
    rows = [
        GradeSheetRow(
            parse_user_id(spreadsheet, row, id_column),
            name=", ".join(row[column] for column in range(id_column)),
            spreadsheet_row=row,
            max_points=max_points,
            grade=row[grade_column],
            is_excused=row[grade_column].upper() == "EX",
            is_locked=row[grade_column].upper() == "N/A",
            logins=[row[column] for column in range(id_column + 1, section_column) if row[column]],
        )
        for row in student_rows
    ]
    if rows and all(row.is_locked for row in rows):
        raise CourseError(
            f'{spreadsheet.path}: "{assignment_titles[grade_column]}" is N/A for everyone, so '
            "Canvas takes no grades for it. It is either assigned to nobody or still graded "
            "anonymously."
        )
    # Omitting the other assignments keeps an upload from restoring their old grades.
    upload_columns = [*range(section_column + 1), grade_column]
    return GradeSheet(Canvas.name, spreadsheet, grade_column, rows, upload_columns, [points_row])


def parse_user_id(spreadsheet: Spreadsheet, row: SpreadsheetRow, id_column: int) -> str:
    if match := USER_ID.fullmatch(row[id_column]):
        return match[1]
    raise spreadsheet.create_row_error(
        row, f'"{row[0]}" has the ID "{row[id_column]}", not a Canvas user id. Export it again.'
    )


def is_assignment_column(title: str, points_cell: str) -> bool:
    """Return whether the column with `title` and `points_cell` is an assignment's.

    A total has a localized "(read only)" as its points, and a notes column has no id.
    """
    if points_cell:
        return parse_number(points_cell) is not None
    return bool(ASSIGNMENT_ID.search(title)) and not title.startswith("Override ")


def select_grade_column(
    spreadsheet: Spreadsheet,
    student_rows: list[SpreadsheetRow],
    titles: dict[int, str],
    column_name: str | None,
    previous_title: str | None,
) -> int:
    """Return the column of `titles` that matches `column_name`, or else `previous_title`.

    With neither, infer the column, unless it already has grades in `student_rows`.
    """
    if not titles:
        raise CourseError(
            f"{spreadsheet.path} has no assignment column. Publish the assignment in Canvas and "
            "export the gradebook again."
        )
    if column_name is not None:
        alias = column_name.strip().casefold()
        columns = [column for column in titles if alias in list_title_aliases(titles[column])]
        quantity = "several assignments" if columns else "no assignment"
        reason = f'has {quantity} called "{column_name}"'
    elif previous_title:
        previous_id = parse_assignment_id(previous_title)
        columns = [
            column for column in titles if parse_assignment_id(titles[column]) == previous_id
        ]
        reason = f'has no column "{previous_title}", which this course filled before'
    else:
        columns = [column for column in titles if COURSE_TITLE.search(titles[column])] or [*titles]
        reason = "holds several assignments"
        grade_cells = {row[columns[0]].upper() for row in student_rows}
        if len(columns) == 1 and not grade_cells.issubset(UNGRADED_CELLS):
            reason = f'has grades in "{titles[columns[0]]}", so that may be another assignment'
            columns = []
    if len(columns) != 1:
        choices = "".join(f'\n  --column "{title}"' for title in titles.values())
        raise CourseError(f"{spreadsheet.path} {reason}. Say which one to fill:{choices}")
    return columns[0]


def parse_assignment_id(title: str) -> str:
    """Return the id at the end of `title`, which renaming does not change, or else `title`."""
    match = ASSIGNMENT_ID.search(title)
    return match[1] if match else title


def list_title_aliases(title: str) -> list[str]:
    return [title.casefold(), ASSIGNMENT_ID.sub("", title).casefold(), parse_assignment_id(title)]


# Feedback


def create_feedback_file(feedback: StudentFeedback) -> tuple[str, bytes] | None:
    """Return the filename and content for `feedback`, or None if no attachment is suitable.

    Canvas shows the file under the name of an attachment, so it must have the same format.
    """
    suffixes = {
        int(attachment_id): suffix
        for attachment_id, filename in feedback.attachments.items()
        if (suffix := PurePosixPath(filename).suffix.lower()) in FEEDBACK_SUFFIXES
    }
    if not suffixes:
        return None
    newest_id, suffix = max(suffixes.items())
    page = feedback.page_path.read_bytes()
    if suffix == ".zip":
        content = create_zip({"feedback.html": page})
    else:
        content = create_feedback_notebook(page, feedback.comment)
    return f"feedback_{feedback.student_id}_{newest_id}_feedback{suffix}", content


def create_feedback_notebook(page: bytes, plain_text: str) -> bytes:
    """Return a notebook whose one output is the body of `page`, with `plain_text` as a fallback.

    The page's style sheet is omitted, as it would restyle the editor.
    """
    body = page.decode().partition("<body>")[2].rpartition("</body>")[0]
    # Jupyter strips SVG and MathML down to their text in an untrusted notebook.
    body = SVG_ELEMENT.sub("", body)
    body = MATH_ELEMENT.sub(lambda match: f"${html.escape(html.unescape(match[1]))}$", body)
    mime_bundle = {"text/html": body, "text/plain": plain_text}
    cell: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "source": "# Your feedback is below. There is nothing to run.",
        "execution_count": None,
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": mime_bundle}],
    }
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernelspec}}
    return json.dumps(notebook | {"cells": [cell]}).encode()
