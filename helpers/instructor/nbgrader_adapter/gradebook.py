"""Read and write nbgrader's gradebook in bulk. Its API is slow, and commits cell by cell.

The gradebook is a view that graders can edit. The `logreg_shown` table stores a snapshot of what
was last written, so any difference from it is a manual entry for the answers in that snapshot.

A Formgrader page saves to the row ids that it loaded. So when a cell's answers change, its rows are
detached from the submission and new ones replace them. A page that is still open then writes to the
detached rows, and the `logreg_detached` table records which answers those rows belong to.
"""

import itertools
import json
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from helpers.errors import CourseError
from helpers.files import compute_digest
from helpers.instructor.course_directory import ASSIGNMENT

MAX_DIRECTORY_NAME_BYTES = 255  # bytes

SELECT_CELLS = """
    SELECT notebook.name || '/' || base_cell.name, base_cell.type, base_cell.id, notebook.id
    FROM base_cell JOIN notebook ON notebook.id = base_cell.notebook_id
    WHERE notebook.assignment_id = ?"""
SELECT_NOTEBOOKS = """
    SELECT submitted.id, student_id, notebook.name, late_submission_penalty
    FROM submitted_notebook AS submitted
    JOIN submitted_assignment ON submitted_assignment.id = submitted.assignment_id
    JOIN notebook ON notebook.id = submitted.notebook_id
    WHERE notebook.assignment_id = ?"""
SELECT_GRADES = """
    SELECT notebook_id, cell_id, auto_score, manual_score, extra_credit, needs_manual_grade
    FROM grade"""
SELECT_COMMENTS = (
    "SELECT notebook_id, cell_id, manual_comment FROM comment WHERE manual_comment > ''"
)
UPSERT_GRADE = """
    INSERT INTO grade
        (id, notebook_id, cell_id, auto_score, manual_score, extra_credit, needs_manual_grade)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
    ON CONFLICT (cell_id, notebook_id) DO UPDATE
    SET auto_score = ?4, manual_score = ?5, extra_credit = ?6, needs_manual_grade = ?7"""
UPSERT_COMMENT = """
    INSERT INTO comment (id, notebook_id, cell_id, manual_comment) VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (cell_id, notebook_id) DO UPDATE SET manual_comment = ?4"""
UPDATE_PENALTY = "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?"
UPDATE_STUDENT_NAME = (
    "UPDATE student SET last_name = ?, first_name = ? WHERE id = ? AND last_name IS NULL"
)
CREATE_SNAPSHOT_TABLE = (
    "CREATE TABLE IF NOT EXISTS logreg_shown (student TEXT PRIMARY KEY, shown TEXT)"
)
CREATE_DETACHED_TABLE = """
    CREATE TABLE IF NOT EXISTS logreg_detached (
        id INTEGER PRIMARY KEY, student TEXT, key TEXT, grade_id TEXT, comment_id TEXT, shown TEXT
    )"""
SELECT_DETACHED_CELLS = """
    SELECT detached.id, student, key, shown,
        manual_comment, auto_score, manual_score, extra_credit, needs_manual_grade
    FROM logreg_detached AS detached
    LEFT JOIN grade ON grade.id = grade_id
    LEFT JOIN comment ON comment.id = comment_id
    ORDER BY detached.id"""
RENAME_STUDENT = """
    UPDATE OR IGNORE student SET id = :new WHERE id = :old AND NOT EXISTS (
        SELECT 1 FROM submitted_assignment WHERE student_id = :old AND assignment_id != :assignment
    )"""
MOVE_SUBMISSION = """
    UPDATE OR IGNORE submitted_assignment SET student_id = :new
    WHERE student_id = :old AND assignment_id = :assignment"""


class GradeRow(NamedTuple):
    """The columns of nbgrader's `grade` table for one cell."""

    auto_score: float | None
    manual_score: float | None = None
    extra_credit: float | None = None
    needs_manual_grade: bool = False

    @property
    def has_manual_grade(self) -> bool:
        """Whether the row has a manual score or extra credit."""
        return self.manual_score is not None or bool(self.extra_credit)


@dataclass
class GradebookEntry:
    """One student's grades, comments and late penalties in the gradebook."""

    grades: dict[str, GradeRow] = field(default_factory=dict)  # by "lesson/grade_id"
    comments: dict[str, str] = field(default_factory=dict)  # by "lesson/grade_id"
    penalties: dict[str, float] = field(default_factory=dict)  # by lesson


@dataclass
class GradebookSnapshot:
    """An entry as it was last written, with the answer ids and maximum points that it refers to."""

    entry: GradebookEntry = field(default_factory=GradebookEntry)
    answer_ids: dict[str, list[str]] = field(default_factory=dict)  # by "lesson/grade_id"
    max_points: dict[str, float] = field(default_factory=dict)  # by "lesson/grade_id"
    fingerprint: str = ""  # a digest of the inputs from which the grade was computed
    directory_name: str = ""  # empty if it is the student's id

    def find_changed_keys(self, newer: GradebookSnapshot) -> list[str]:
        """Return the keys of the cells whose answers or maximum points differ in `newer`."""
        return [
            key
            for key, answer_ids in self.answer_ids.items()
            if set(answer_ids) != set(newer.answer_ids.get(key, []))
            or self.max_points.get(key) != newer.max_points.get(key)
        ]

    def select_cell(self, key: str) -> GradebookSnapshot:
        """Return a snapshot that contains only the cell `key`."""

        def filter_by_key[T](values: dict[str, T]) -> dict[str, T]:
            return {key: values[key]} if key in values else {}

        entry = GradebookEntry(filter_by_key(self.entry.grades), filter_by_key(self.entry.comments))
        return GradebookSnapshot(
            entry, filter_by_key(self.answer_ids), filter_by_key(self.max_points)
        )


class DetachedCell(NamedTuple):
    """One cell's detached rows: their current `entry`, and their `snapshot` from the last run."""

    id: int
    student_id: str
    entry: GradebookEntry
    snapshot: GradebookSnapshot


def decode_grade_row(
    auto_score: float | None,
    manual_score: float | None,
    extra_credit: float | None,
    needs_manual_grade: int | None,
) -> GradeRow:
    """Convert the columns of a `grade` row to a `GradeRow`. An `extra_credit` of 0 becomes None."""
    return GradeRow(auto_score, manual_score, extra_credit or None, bool(needs_manual_grade))


def encode_gradebook_id(directory_name: str) -> str:
    """Return the gradebook's student id for `directory_name`, with markup percent-encoded.

    Formgrader inserts ids unescaped into its paths, pages and scripts.
    """
    encoded = "".join(
        quote(character) if character in '<>"&\\%' else character for character in directory_name
    )
    is_within_limit = len(encoded.encode(errors="replace")) <= MAX_DIRECTORY_NAME_BYTES
    return encoded if is_within_limit else f"{encoded[:40]}-{compute_digest(directory_name)[:16]}"


class Gradebook:
    """A connection to the nbgrader gradebook at `path`. Changes take effect at `commit`.

    `encode_snapshot` and `decode_snapshot` convert a `GradebookSnapshot` to and from JSON data.
    """

    def __init__(
        self,
        path: Path,
        encode_snapshot: Callable[[GradebookSnapshot], Any],
        decode_snapshot: Callable[[Any], GradebookSnapshot],
    ) -> None:
        self.encode_snapshot = encode_snapshot
        self.decode_snapshot = decode_snapshot
        self.connection = sqlite3.connect(path, timeout=60)  # Formgrader may hold the write lock
        self.assignment_id = self.find_row_id("assignment", name=ASSIGNMENT)
        if not self.assignment_id:
            raise CourseError(f"{path} has no assignment {ASSIGNMENT}. Run `logreg release`.")
        self.cells = self.connection.execute(SELECT_CELLS, [self.assignment_id]).fetchall()
        self.is_new = not self.connection.execute("PRAGMA table_info(logreg_shown)").fetchall()
        self.connection.execute(CREATE_SNAPSHOT_TABLE)
        self.connection.execute(CREATE_DETACHED_TABLE)

    def commit(self) -> None:
        """Commit the current transaction."""
        self.connection.commit()

    def close(self) -> None:
        """Close the connection, discarding uncommitted changes."""
        self.connection.close()

    def begin_write(self) -> None:
        """Acquire the write lock, which blocks Formgrader's writes until the next commit."""
        self.connection.execute("BEGIN IMMEDIATE")

    def read_entries(self) -> dict[str, GradebookEntry]:
        """Return every student's current entry, by gradebook id."""
        entries: dict[str, GradebookEntry] = defaultdict(GradebookEntry)
        entries_by_notebook = {}
        for notebook_id, gradebook_id, lesson, penalty in self.connection.execute(
            SELECT_NOTEBOOKS, [self.assignment_id]
        ):
            entries_by_notebook[notebook_id] = entries[gradebook_id]
            if penalty is not None:
                entries[gradebook_id].penalties[lesson] = penalty
        keys_by_cell = {cell_id: key for key, _, cell_id, _ in self.cells}
        for notebook_id, cell_id, *columns in self.connection.execute(SELECT_GRADES):
            if cell_id in keys_by_cell and notebook_id in entries_by_notebook:
                entry = entries_by_notebook[notebook_id]
                entry.grades[keys_by_cell[cell_id]] = decode_grade_row(*columns)
        for notebook_id, cell_id, text in self.connection.execute(SELECT_COMMENTS):
            if cell_id in keys_by_cell and notebook_id in entries_by_notebook:
                entries_by_notebook[notebook_id].comments[keys_by_cell[cell_id]] = text
        return dict(entries)

    def read_snapshot(self, student_id: str) -> GradebookSnapshot | None:
        """Return the snapshot last saved for `student_id`, or None if there is none."""
        query = "SELECT shown FROM logreg_shown WHERE student = ?"
        row = self.connection.execute(query, [student_id]).fetchone()
        return self.decode_snapshot(json.loads(row[0])) if row else None

    def save_snapshot(self, student_id: str, snapshot: GradebookSnapshot) -> None:
        """Store `snapshot` as what was last written for `student_id`."""
        row = [student_id, json.dumps(self.encode_snapshot(snapshot))]
        self.connection.execute("INSERT OR REPLACE INTO logreg_shown VALUES (?, ?)", row)

    def get_directory_name(self, student_id: str) -> str:
        """Return the directory name under which `student_id` was last written."""
        snapshot = self.read_snapshot(student_id)
        return (snapshot and snapshot.directory_name) or student_id

    def get_gradebook_id(self, student_id: str) -> str:
        """Return the id that `student_id` has in nbgrader's tables."""
        return encode_gradebook_id(self.get_directory_name(student_id))

    def read_detached_cells(self) -> list[DetachedCell]:
        """Return all detached cells, in the order in which they were detached."""
        cells = []
        for row_id, student_id, key, snapshot_json, comment, *columns in self.connection.execute(
            SELECT_DETACHED_CELLS
        ):
            snapshot = self.decode_snapshot(json.loads(snapshot_json))
            grades = {key: decode_grade_row(*columns)} if key in snapshot.entry.grades else {}
            entry = GradebookEntry(grades, {key: comment} if comment else {})
            cells.append(DetachedCell(row_id, student_id, entry, snapshot))
        return cells

    def mark_as_imported(self, detached_cell: DetachedCell) -> None:
        """Store the entry of `detached_cell` as its snapshot, so that it is imported only once."""
        snapshot = replace(detached_cell.snapshot, entry=detached_cell.entry)
        row = [json.dumps(self.encode_snapshot(snapshot)), detached_cell.id]
        self.connection.execute("UPDATE logreg_detached SET shown = ? WHERE id = ?", row)

    def detach_cell(
        self,
        student_id: str,
        key: str,
        snapshot: GradebookSnapshot,
        submitted_notebook_ids: dict[str, str],
    ) -> None:
        """Detach the grade and comment rows of the cell `key`, and record `snapshot` for them.

        `submitted_notebook_ids` is the result of `ensure_submitted_notebooks` for `student_id`.
        """
        row_ids: dict[str, str | None] = {"grade": None, "comment": None}
        cells = [
            (cell_id, notebook_id)
            for cell_key, _, cell_id, notebook_id in self.cells
            if cell_key == key
        ]
        for table, (cell_id, notebook_id) in itertools.product(row_ids, cells):
            if row_id := self.find_row_id(
                table, notebook_id=submitted_notebook_ids[notebook_id], cell_id=cell_id
            ):
                row_ids[table] = row_id
                query = f"UPDATE {table} SET notebook_id = NULL, cell_id = NULL WHERE id = ?"
                self.connection.execute(query, [row_id])
        snapshot_json = json.dumps(self.encode_snapshot(snapshot.select_cell(key)))
        record = [student_id, key, *row_ids.values(), snapshot_json]
        self.connection.execute("INSERT INTO logreg_detached VALUES (NULL, ?, ?, ?, ?, ?)", record)

    def write_student(self, student_id: str, name: str, snapshot: GradebookSnapshot) -> None:
        """Write `snapshot` to the rows of `student_id`, whose display name is `name`.

        Rows of cells whose answers changed are detached first.
        """
        previous_id = self.get_gradebook_id(student_id)
        current_id = encode_gradebook_id(snapshot.directory_name)
        if previous_id != current_id:
            for query in (RENAME_STUDENT, MOVE_SUBMISSION):
                self.connection.execute(
                    query, {"old": previous_id, "new": current_id, "assignment": self.assignment_id}
                )
        submitted_notebook_ids = self.ensure_submitted_notebooks(current_id, name)
        entry = snapshot.entry
        previous_snapshot = self.read_snapshot(student_id) or GradebookSnapshot()
        for key in previous_snapshot.find_changed_keys(snapshot):
            self.detach_cell(student_id, key, previous_snapshot, submitted_notebook_ids)
        for key, cell_type, cell_id, notebook_id in self.cells:
            foreign_keys = [submitted_notebook_ids[notebook_id], cell_id]
            if cell_type != "SolutionCell":
                self.connection.execute(
                    UPSERT_GRADE,
                    [generate_row_id(), *foreign_keys, *entry.grades.get(key, GradeRow(0))],
                )
            if cell_type != "GradeCell":
                self.connection.execute(
                    UPSERT_COMMENT, [generate_row_id(), *foreign_keys, entry.comments.get(key)]
                )
        lessons = {notebook_id: key.partition("/")[0] for key, *_, notebook_id in self.cells}
        for notebook_id, lesson in lessons.items():
            self.connection.execute(
                UPDATE_PENALTY, [entry.penalties.get(lesson), submitted_notebook_ids[notebook_id]]
            )
        self.save_snapshot(student_id, snapshot)

    def delete_student(self, student_id: str) -> None:
        """Delete the submission, snapshot and detached rows of `student_id`."""
        submission_columns = {
            "assignment_id": self.assignment_id,
            "student_id": self.get_gradebook_id(student_id),
        }
        parameters = [self.find_row_id("submitted_assignment", **submission_columns)]
        notebooks_query = "SELECT id FROM submitted_notebook WHERE assignment_id = ?"
        for table in ("grade", "comment"):
            query = f"DELETE FROM {table} WHERE notebook_id IN ({notebooks_query})"
            self.connection.execute(query, parameters)
        self.connection.execute(
            "DELETE FROM submitted_notebook WHERE assignment_id = ?", parameters
        )
        self.connection.execute("DELETE FROM submitted_assignment WHERE id = ?", parameters)
        for table in ("grade", "comment"):
            detached_query = f"SELECT {table}_id FROM logreg_detached WHERE student = ?"
            self.connection.execute(
                f"DELETE FROM {table} WHERE id IN ({detached_query})", [student_id]
            )
        for table in ("logreg_shown", "logreg_detached"):
            self.connection.execute(f"DELETE FROM {table} WHERE student = ?", [student_id])

    def ensure_submitted_notebooks(self, gradebook_id: str, name: str) -> dict[str, str]:
        """Create any missing submission rows for `gradebook_id`, and set `name` if none is set.

        Return the submitted notebooks' ids, by notebook id.
        """
        self.find_or_insert_row("student", id=gradebook_id)
        if name:
            # Formgrader shows a name only if it has both parts.
            self.connection.execute(
                UPDATE_STUDENT_NAME, [name.replace("<", "‹"), gradebook_id, gradebook_id]
            )
        submission_columns = {"assignment_id": self.assignment_id, "student_id": gradebook_id}
        submission_id = self.find_or_insert_row("submitted_assignment", **submission_columns)
        return {
            notebook_id: self.find_or_insert_row(
                "submitted_notebook", notebook_id=notebook_id, assignment_id=submission_id
            )
            for notebook_id in {notebook_id for *_, notebook_id in self.cells}
        }

    def find_row_id(self, table: str, **columns: Any) -> str | None:
        """Return the id of the row of `table` that matches `columns`, or None."""
        condition = " AND ".join(f"{column} = :{column}" for column in columns)
        row = self.connection.execute(
            f"SELECT id FROM {table} WHERE {condition}", columns
        ).fetchone()
        return row[0] if row else None

    def find_or_insert_row(self, table: str, **columns: Any) -> str:
        """Return the id of the row of `table` that matches `columns`, inserting it if necessary."""
        if row_id := self.find_row_id(table, **columns):
            return row_id
        columns = {"id": generate_row_id()} | columns
        placeholders = ", ".join(f":{column}" for column in columns)
        self.connection.execute(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders})", columns
        )
        return str(columns["id"])


def generate_row_id() -> str:
    return uuid.uuid4().hex
