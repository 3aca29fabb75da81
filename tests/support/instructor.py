"""Drive `logreg grade` and Formgrader on one course directory, as an instructor does."""

import base64
import contextlib
import csv
import io
import multiprocessing
import pickle
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nbgrader.api import Gradebook
from PIL import Image

from helpers.cli import main
from helpers.instructor.workers.pools import WorkerPool
from helpers.instructor.workers.worker import grade_with_cached_worker
from tests.support.lms_samples import write_csv, write_directory
from tests.support.students import NotebookSet

ESSAY_CELL_ID = "written_overfitting"  # the grade_id of a 2-point written question in 07_model


class CachingGrader:
    """The real grader, with results cached by job and submission for the test session."""

    def __init__(self):
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.results = {}

    def submit(self, job, submission):
        """Return a completed future with the result of `submission` under `job`."""
        key = job.digest, pickle.dumps(submission)
        future = Future()
        try:
            if key not in self.results:
                self.results[key] = self.pool.submit(
                    grade_with_cached_worker, job, submission
                ).result()
            future.set_result(self.results[key])
        except Exception as error:
            future.set_exception(error)
        return future

    def open_pool(self, job, _requested_count):
        """Return a context manager for a pool that runs `job`, replacing `open_local_pool`."""
        return contextlib.nullcontext(WorkerPool(partial(self.submit, job), 1))


def run_logreg_in_process(*arguments, expect_failure=False):
    """Run `logreg` with `arguments`, assert its exit code, and return its output."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        exit_code = main([str(argument) for argument in arguments])
    assert bool(exit_code) == expect_failure, output.getvalue()
    return output.getvalue()


def create_essay_submission(text, **answers):
    """Return solved notebooks with the written answer `text` and the code `answers`."""
    notebooks = NotebookSet(**answers)
    notebooks.get_cell(ESSAY_CELL_ID)["source"] = text
    return notebooks


def create_image(color, image_format="png", size=(120, 40)):
    """Return the Markdown for an embedded `image_format` image of `size`, filled with `color`."""
    content = io.BytesIO()
    Image.new("RGB", size, color).save(content, image_format)
    data = base64.b64encode(content.getvalue()).decode()
    return f"![sketch](data:image/{image_format};base64,{data})"


def select_lesson_files(lesson, notebooks):
    """Return the files of `notebooks` whose names start with `lesson`."""
    return {name: data for name, data in notebooks.to_bytes().items() if name.startswith(lesson)}


def read_csv(path):
    """Return the rows of the CSV file at `path` as dicts."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv_rows(path, rows, **options):
    """Write the dicts `rows` to `path` as CSV with a header, and return `path`."""
    return write_csv(path, [list(rows[0]), *(row.values() for row in rows)], **options)


@dataclass
class Instructor:
    """An instructor's commands and Formgrader actions on the directory `course`."""

    course: Path
    download_directory: Path  # for LMS exports and grade sheets

    def run_grade(self, *arguments, expect_failure=False):
        """Run `logreg grade` with `arguments`, and return its output."""
        return run_logreg_in_process(
            "grade", "--course", self.course, *arguments, expect_failure=expect_failure
        )

    def write_submissions(self, name, time=None, **students):
        """Write the export `name` with a directory for each of `students`, and return its path.

        With a `time`, use nbgrader's layout and its timestamp.txt.
        """
        for student, notebooks in students.items():
            files = notebooks.to_bytes() if isinstance(notebooks, NotebookSet) else notebooks
            directory = self.download_directory / name / student / ("logreg" if time else "")
            directory.mkdir(parents=True, exist_ok=True)
            write_directory(directory, files | ({"timestamp.txt": time.encode()} if time else {}))
        return self.download_directory / name

    def read_grade_rows(self):
        """Return the rows of grades.csv, by student id."""
        return {row["student"]: row for row in read_csv(self.course / "grades.csv")}

    def get_status_and_total(self, student):
        """Return the status and the total of `student` in grades.csv."""
        row = self.read_grade_rows()[student]
        return row["status"], row["total"]

    def get_notes(self, student):
        """Return the notes on `student` in grades.csv."""
        return self.read_grade_rows()[student]["notes"]

    def get_totals(self):
        """Return the totals in grades.csv, by student id."""
        return {student: row["total"] for student, row in self.read_grade_rows().items()}

    def read_feedback(self, student):
        """Return the HTML of the feedback page for `student`."""
        return (self.course / "feedback" / student / "feedback.html").read_text("utf-8")

    def read_class_page(self):
        """Return the HTML of class.html."""
        return (self.course / "class.html").read_text("utf-8")

    def open_gradebook(self):
        """Open gradebook.db with nbgrader's API."""
        return Gradebook(f"sqlite:///{self.course}/gradebook.db")

    def set_manual_grade(self, student, score, cell=ESSAY_CELL_ID, lesson="07_model", extra=None):
        """Save `score` and `extra` credit for `cell`, as Formgrader does on input or Resolve."""
        with self.open_gradebook() as gradebook:
            grade = gradebook.find_grade(cell, lesson, "logreg", student)
            grade.manual_score, grade.extra_credit = score, extra
            grade.needs_manual_grade = score is None and grade.auto_score is None
            gradebook.db.commit()

    def set_comment(self, student, text, cell=ESSAY_CELL_ID, lesson="07_model"):
        """Save the comment `text` on `cell` for `student`, as Formgrader does."""
        with self.open_gradebook() as gradebook:
            gradebook.find_comment(cell, lesson, "logreg", student).manual_comment = text
            gradebook.db.commit()

    def set_penalty(self, student, lesson, penalty):
        """Set nbgrader's late `penalty` on the notebook `lesson` of `student`."""
        with self.open_gradebook() as gradebook:
            notebook = gradebook.find_submission_notebook(lesson, "logreg", student)
            notebook.late_submission_penalty = penalty
            gradebook.db.commit()

    def read_autograded_notebook(self, student, lesson="07_model"):
        """Return the JSON text of the notebook `lesson` that Formgrader shows for `student`."""
        return (self.course / "autograded" / student / f"logreg/{lesson}.ipynb").read_text("utf-8")

    def export_scores(self):
        """Return each student's score, computed as `nbgrader export` does."""
        with self.open_gradebook() as gradebook:
            submissions = gradebook.assignment_submissions("logreg")
            scores = {
                submission.student_id: submission.score - submission.late_submission_penalty
                for submission in submissions
            }
        return {student: f"{round(max(0, score), 4):g}" for student, score in scores.items()}

    def set_deadline(self, extensions="", percent=10):
        """Write settings.toml with a fixed due time, `percent` off per day, and `extensions`."""
        text = 'due = "2025-09-30 23:59"\ntime_zone = "Europe/Berlin"\n'
        text += f"percent_off_per_day = {percent}\n[extensions]\n{extensions}\n"
        (self.course / "settings.toml").write_text(text)

    def read_pending_rows(self):
        """Return the rows of marks.csv, or [] if it does not exist."""
        path = self.course / "marks.csv"
        return read_csv(path) if path.exists() else []
