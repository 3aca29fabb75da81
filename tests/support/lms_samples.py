"""Write sample submission exports and grade sheets in the format of each LMS.

`SampleStudent.id` is the id that the grader should report. Except in Blackboard's and nbgrader's
formats, it must consist of digits and not start with 0.
"""

import csv
import io
import itertools
import json
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta

SUBMISSION_TIME = datetime(2025, 9, 30, 13, 5)
ASSIGNMENT_TITLE = "Logistic regression (7002)"


@dataclass
class SampleStudent:
    """A fictional student, with their submitted files and their state on the grade sheet."""

    id: str
    name: str
    files: dict[str, bytes] = field(default_factory=dict)  # if empty, only on the sheet
    is_late: bool = False  # only in Canvas
    # Only Blackboard and Brightspace export these.
    earlier_attempts: list[dict[str, bytes]] = field(default_factory=list)
    grade: str = ""  # already on the sheet; "EX" excuses a student in Canvas
    is_locked: bool = False  # in Moodle's gradebook


def create_zip(entries, compression=zipfile.ZIP_DEFLATED):
    """Return a ZIP of `entries`, which maps paths to contents, compressed with `compression`."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_zip(path, entries):
    """Write `entries`, which maps paths to contents, as a ZIP at `path`, and return `path`."""
    path.write_bytes(create_zip(entries))
    return path


def write_legacy_zip(path, entries, encoding):
    """Write a ZIP of `entries` at `path` with names in an unrecorded `encoding`."""

    class LegacyZipInfo(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits & ~0x800

    return write_zip(path, {LegacyZipInfo(name): data for name, data in entries.items()})


def write_directory(path, entries):
    """Write `entries`, which maps paths to contents, under `path`, and return `path`."""
    for name, data in entries.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def write_canvas_zip(path, students):
    """Write a Canvas assignment export of `students` at `path`, and return `path`."""
    attachment_ids = itertools.count(880_001)
    entries = {}
    for student in students:
        prefix = re.sub(r"\W", "", student.name.lower()) + ("_LATE" if student.is_late else "")
        for name, data in student.files.items():
            entries[f"{prefix}_{student.id}_{next(attachment_ids)}_{_sanitize_filename(name)}"] = (
                data
            )
    return write_zip(path, entries)


def write_canvas_quiz_zip(path, students):
    """Write a Canvas quiz export of `students` at `path`, and return `path`."""
    attachment_ids = itertools.count(880_001)
    entries = {}
    for student in students:
        prefix = re.sub(r"[^-\w]", "", student.name.replace(" ", "_"), flags=re.ASCII).lower()
        for name, data in student.files.items():
            entries[f"{prefix}{student.id}_question_5150_{next(attachment_ids)}_{name}"] = data
    return write_zip(path, entries)


def write_moodle_zip(path, students, separator="/"):
    """Write a Moodle export of `students` at `path`, and return `path`.

    `separator` is "/" since Moodle 4.1, "_/" before it, and "_" for a flat export.
    """
    entries = {}
    for student in students:
        full_name = _sanitize_filename(student.name).replace("_", " ")
        prefix = f"{full_name}_{student.id}_assignsubmission_file"
        for name, data in student.files.items():
            entries[
                prefix + separator + (name if "/" in separator else _sanitize_filename(name))
            ] = data
    return write_zip(path, entries)


def write_blackboard_zip(path, students, assignment="Week_3 logreg", attempt_word="attempt"):
    """Write a Blackboard export of `students` for `assignment` at `path`, and return `path`.

    `attempt_word` is the localized word "attempt" in the filenames.
    """
    entries = {}
    for student in students:
        for time, files in _list_attempts(student):
            prefix = f"{assignment}_{student.id}_{attempt_word}_{time:%Y-%m-%d-%H-%M-%S}"
            receipt = f"Name: {student.name} ({student.id})\nAssignment: {assignment}\n\nFiles:\n"
            for name, data in files.items():
                export_filename = f"{prefix}_{_sanitize_filename(name)}"
                entries[export_filename] = data
                receipt += f"\tOriginal filename: {name}\n\tFilename: {export_filename}\n\n"
            entries[f"{prefix}.txt"] = receipt.encode()
    return write_zip(path, entries)


def write_brightspace_zip(path, students, separator="/"):
    """Write a Brightspace export of `students` at `path`, and return `path`.

    `separator` is "/" for a directory per attempt, and " - " for a flat export.
    """
    entries = {"index.html": b"<html></html>"}
    for student in students:
        for time, files in _list_attempts(student):
            time_text = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
            prefix = f"{student.id}-29393 - {_sanitize_filename(student.name)} - {time_text}"
            for name, data in files.items():
                entries[prefix + separator + _sanitize_filename(name)] = data
    return write_zip(path, entries)


def write_gradescope_zip(path, students, teams=()):
    """Write a Gradescope export of `students` and `teams` at `path`, and return `path`.

    Each team is a list of students, and submits the files of its first member.
    """
    root = "assignment_5151_export"
    entries, metadata = {}, "---\n"
    for submission_id, team in enumerate(
        [*([student] for student in students if student.files), *teams], start=7001
    ):
        metadata += f"submission_{submission_id}:\n  :submitters:\n"
        for student in team:
            metadata += f"  - :name: {json.dumps(student.name, ensure_ascii=False)}\n"
            metadata += f"    :sid: {student.id}\n    :email: user{student.id}@example.org\n"
        metadata += f"  :created_at: {SUBMISSION_TIME}.861687000 Z\n  :score: 0.0\n"
        for name, data in team[0].files.items():
            entries[f"{root}/submission_{submission_id}/{name}"] = data
    return write_zip(path, entries | {f"{root}/submission_metadata.yml": metadata.encode()})


def write_nbgrader_collection(path, students, timestamp=f"{SUBMISSION_TIME}.250000 UTC"):
    """Write `students` under `path` as `nbgrader collect` does at `timestamp`; return `path`."""
    for student in students:
        receipt = {"timestamp.txt": timestamp, "submission_secret.txt": f"secret-of-{student.id}"}
        files = student.files | {name: text.encode() for name, text in receipt.items()}
        write_directory(path / student.id / "logreg", files)
    return path


EXPORT_WRITERS = {
    "Canvas": write_canvas_zip,
    "Moodle": write_moodle_zip,
    "Blackboard": write_blackboard_zip,
    "Brightspace": write_brightspace_zip,
}


def write_canvas_sheet(path, students, maximum=20, assignment=ASSIGNMENT_TITLE):
    """Write a Canvas gradebook of `students` at `path`, and return `path`.

    The column `assignment` is worth `maximum` points.
    """
    identity_cells = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Notes"]
    rows = [
        [*identity_cells, "Quiz 1 (7001)", assignment, "Current Score", "Final Score (2025)"],
        [*[""] * 7, "Manual Posting", "", ""],
        ["    Points Possible", *[""] * 5, "5.00", f"{maximum:.2f}", *["(read only)"] * 2],
    ]
    for student in students:
        identity_cells = [
            student.name,
            student.id,
            f"00{student.id}",
            f"user{student.id}",
            "Section A",
            "",
        ]
        rows.append([*identity_cells, "4.50", student.grade, "90.00", "18.00"])
    return write_csv(path, rows)


_MOODLE_LOCALES = {
    "en": (
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments",
        ("Participant ", "Submitted for grading", "Yes", "No", "."),
        "Tuesday, 30 September 2025, 1:05 PM",
    ),
    "de": (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
        "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),"
        "Feedback als Kommentar",
        ("Teilnehmer/in", "Zur Bewertung abgegeben", "Ja", "Nein", ","),
        "Dienstag, 30. September 2025, 13:05",
    ),
}


def write_moodle_sheet(path, students, maximum=100, language="en"):
    """Write a Moodle worksheet of `students` at `path`, and return `path`.

    It is in `language`, "en" or "de", and the assignment is worth `maximum` points.
    """
    header, (participant, status, yes, no, decimal_mark), time = _MOODLE_LOCALES[language]
    max_points_cell = f"{maximum:.2f}".replace(".", decimal_mark)
    rows = [header.split(",")]
    for student in students:
        identity_cells = [
            participant + student.id,
            student.name,
            f"user{student.id}@example.org",
            status,
        ]
        rows.append(
            [
                *identity_cells,
                student.grade,
                max_points_cell,
                no if student.is_locked else yes,
                time,
                "-",
                "",
            ]
        )
    return write_csv(path, rows, encoding="utf-8-sig")


def write_csv(path, rows, encoding="utf-8", delimiter=","):
    """Write `rows` as CSV at `path`, with `encoding` and `delimiter`, and return `path`."""
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return path


def parse_rows(content):
    """Return the rows of the CSV bytes `content`."""
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def parse_grades(content, assignment=ASSIGNMENT_TITLE):
    """Return the grade cells of `assignment` in the CSV bytes `content`, by student id."""
    header, *rows = parse_rows(content)
    if header[0] == "Student":
        return {row[1]: row[header.index(assignment)] for row in rows if row[1]}
    return {re.sub(r"\D", "", row[0]): row[4] for row in rows}


def _list_attempts(student):
    attempts = (
        [*student.earlier_attempts, student.files]
        if student.files or student.earlier_attempts
        else []
    )
    return [
        (SUBMISSION_TIME - timedelta(hours=3 * age), files)
        for age, files in enumerate(attempts[::-1])
    ]


def _sanitize_filename(name):
    return re.sub(r'[/\\:*?"<>|]+', "_", name)
