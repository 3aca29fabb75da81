"""Fakes of one assignment in Canvas and in Moodle, which follow the rules of their importers."""

import itertools
import os
import re
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

from tests.support import lms_samples
from tests.support.instructor import read_csv, write_csv_rows
from tests.support.lms_samples import ASSIGNMENT_TITLE, SampleStudent, write_zip
from tests.support.students import NotebookSet


class FakeLms:
    """An assignment worth `maximum` points, whose students are `names`, by id.

    Exports and sheets are written to `download_directory`.
    """

    def __init__(self, download_directory, names, maximum=34):
        self.download_directory, self.names, self.maximum = download_directory, names, maximum
        self.files, self.grades = {}, {}

    def submit(self, student, submission):
        """Replace the files of `student` with `submission`, a `NotebookSet` or a dict of files."""
        self.files[student] = (
            submission.to_bytes() if isinstance(submission, NotebookSet) else submission
        )

    def list_students(self):
        """Return a `SampleStudent` with the current files and grade of each student."""
        grade_cells = {student: f"{grade:.2f}" for student, grade in self.grades.items()}
        return [
            SampleStudent(
                student, name, self.files.get(student, {}), grade=grade_cells.get(student, "")
            )
            for student, name in self.names.items()
        ]


class FakeCanvas(FakeLms):
    """A Canvas assignment, which gives each submitted file an attachment id."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.attachment_ids, self.attachments = itertools.count(880_001), {}
        self.teams = []  # a grade posted for one member applies to the whole team

    def submit(self, student, submission):
        """Replace the files of `student` with `submission`, under new attachment ids."""
        super().submit(student, submission)
        self.attachments[student] = {
            next(self.attachment_ids): name for name in self.files[student]
        }

    def download_submissions(self):
        """Write the export of the latest submissions, and return its path."""
        entries = {}
        for student, attachments in self.attachments.items():
            prefix = re.sub(r"\W", "", self.names[student].lower())
            for attachment_id, name in attachments.items():
                entries[f"{prefix}_{student}_{attachment_id}_{name}"] = self.files[student][name]
        return write_zip(self.download_directory / "submissions.zip", entries)

    def export_sheet(self):
        """Write the gradebook CSV, and return its path."""
        return lms_samples.write_canvas_sheet(
            self.download_directory / "gradebook.csv", self.list_students(), self.maximum
        )

    def import_grades(self, upload_path):
        """Validate the columns of the CSV at `upload_path`, and post the grade in each row."""
        points_row, *rows = read_csv(upload_path)
        assert list(points_row)[:2] == ["Student", "ID"] and list(points_row)[4:] == [
            "Section",
            ASSIGNMENT_TITLE,
        ]
        assert float(points_row[ASSIGNMENT_TITLE]) == self.maximum
        for row in rows:
            team = next((team for team in self.teams if row["ID"] in team), [row["ID"]])
            self.grades |= dict.fromkeys(team, float(row[ASSIGNMENT_TITLE]))

    def import_feedback(self, path):
        """Return the display name and content of each file in the ZIP at `path`, by student id."""
        comments = {}
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                student, attachment_id, *_ = [part for part in name.split("_") if part.isdigit()]
                comments[student] = (
                    self.attachments[student][int(attachment_id)],
                    archive.read(name),
                )
        return comments


class FakeMoodle(FakeLms):
    """A Moodle assignment, with submission times, drafts, extensions and overrides."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.comments, self.times = {}, {}
        self.drafts, self.extensions, self.overrides = set(), {}, {}

    def submit(self, student, submission, time="Tuesday, 30 September 2025, 1:05 PM"):
        """Replace the files of `student` with `submission`, submitted at `time`."""
        super().submit(student, submission)
        self.times[student] = time

    def download_submissions(self):
        """Write the export of the latest submissions, and return its path."""
        return self.set_download_time(
            lms_samples.write_moodle_zip(
                self.download_directory / "submissions.zip", self.list_students()
            )
        )

    def set_download_time(self, path):
        """Set the modification time of `path` to a minute after the last attempt; return `path`."""
        times = [datetime.strptime(time, "%A, %d %B %Y, %I:%M %p") for time in self.times.values()]
        download_time = max(times).replace(tzinfo=ZoneInfo("Europe/Berlin")).timestamp() + 60
        os.utime(path, (download_time, download_time))
        return path

    def export_sheet(self):
        """Write the grading worksheet, and return its path."""
        path = lms_samples.write_moodle_sheet(
            self.download_directory / "gradebook.csv", self.list_students(), self.maximum
        )
        rows = read_csv(path)
        for student, row in zip(self.names, rows, strict=True):
            row["Last modified (submission)"] = self.times.get(student, "-")
            row["Feedback comments"] = self.comments.get(student, "")
            row["Status"] = self.format_status(student)
        if self.overrides:
            rows = list(map(self.insert_date_columns, self.names, rows, strict=True))
        return self.set_download_time(write_csv_rows(path, rows, encoding="utf-8-sig"))

    def format_status(self, student):
        parts = ["Submitted for grading" if student in self.times else "No submission"]
        if student in self.drafts:
            parts = ["Draft (not submitted)"]
        if student in self.extensions:
            parts.append(f"Extension granted until: {self.extensions[student]}")
        return " - ".join(parts) + " -  - "

    def insert_date_columns(self, student, row):
        due = self.overrides.get(student, "Tuesday, 30 September 2025, 11:59 PM")
        dates = {"Allow submissions from": "", "Due date": due, "Cut-off date": ""}
        cells = list(row.items())
        return dict(cells[:4]) | dates | dict(cells[4:])

    def import_grades(self, upload_path):
        """Post the comments and the valid, nonzero grades in the CSV at `upload_path`."""
        for row in read_csv(upload_path):
            student = row["Identifier"].removeprefix("Participant ")
            assert "Last modified (grade)" in row
            if 0 < float(row["Grade"] or 0) <= self.maximum:
                self.grades[student] = float(row["Grade"])
            self.comments[student] = row["Feedback comments"]
