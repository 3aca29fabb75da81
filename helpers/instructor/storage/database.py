"""A course's persistent data, in one SQLite file, so that a crash cannot leave a partial write."""

import json
import sqlite3
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.files import compute_digest
from helpers.instructor.lms import Attempt
from helpers.instructor.reports import GradingRequest
from helpers.instructor.storage import records
from helpers.parsing import SubmissionFiles


class RecordTable[T]:
    """A key-value table `name`, whose values `codec` converts to and from JSON."""

    def __init__(self, connection: sqlite3.Connection, name: str, codec: records.Codec[T]) -> None:
        self.connection, self.name, self.codec = connection, name, codec
        connection.execute(f"CREATE TABLE IF NOT EXISTS {name} (name TEXT PRIMARY KEY, value TEXT)")

    def __getitem__(self, key: str) -> T:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def get(self, key: str) -> T | None:
        """Return the value under `key`, or None if there is none."""
        query = f"SELECT value FROM {self.name} WHERE name = ?"
        row = self.connection.execute(query, [key]).fetchone()
        return self.codec.decode(json.loads(row[0])) if row else None

    def put(self, key: str, value: T) -> None:
        """Store `value` under `key`, replacing any previous value."""
        text = json.dumps(self.codec.encode(value))
        self.connection.execute(f"INSERT OR REPLACE INTO {self.name} VALUES (?, ?)", [key, text])

    def remove(self, key: str) -> None:
        """Delete the value under `key`, if there is one."""
        self.connection.execute(f"DELETE FROM {self.name} WHERE name = ?", [key])

    def read_all(self) -> dict[str, T]:
        """Return all values by key, in key order."""
        rows = self.connection.execute(f"SELECT name, value FROM {self.name} ORDER BY name")
        return {key: self.codec.decode(json.loads(text)) for key, text in rows}


@dataclass(frozen=True)
class StoredValue[T]:
    """A typed accessor for the value under `key` in `table`."""

    table: RecordTable[Any]
    key: str

    def get(self) -> T | None:
        """Return the value, or None if it was never stored."""
        return self.table.get(self.key)

    def put(self, value: T) -> None:
        """Store `value`, replacing any previous value."""
        self.table.put(self.key, value)


class Database:
    """The SQLite database at `path`, created if absent. Changes persist only after `commit`."""

    def __init__(self, path: Path) -> None:
        self.connection = connection = sqlite3.connect(path)
        connection.execute("BEGIN")
        connection.execute("CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, packed BLOB)")

        # Primary data, which cannot be recomputed.
        self.attempts = RecordTable(connection, "attempts", records.ATTEMPT)
        self.file_listings = RecordTable(connection, "works", records.JSON)  # by files id
        self.format_1_results = RecordTable(connection, "inherited", records.FORMAT_1_RESULT)
        self.roster = RecordTable(connection, "roster", records.ROSTER_ENTRY)  # by student id
        self.manual_grades = RecordTable(connection, "marks", records.MANUAL_GRADES)
        self.grading_requests = RecordTable(connection, "mark_requests", records.GRADING_REQUEST)
        # The request ids behind each row of marks.csv that has several, by row id.
        self.merged_rows = RecordTable[list[str]](connection, "merged_rows", records.JSON)
        self.uploads = RecordTable(connection, "uploads", records.UPLOAD_HISTORY)  # by LMS column

        # The options of the last run, and the fingerprints of its outputs.
        self.last_run = RecordTable(connection, "last_run", records.JSON)
        self.cpu_timeout = StoredValue[int](self.last_run, "seconds")
        self.sheet_column = StoredValue[str](self.last_run, "column")
        self.upload_fingerprint = StoredValue[str](self.last_run, "upload")
        self.feedback_fingerprint = StoredValue[str](self.last_run, "packed")

        # Caches, which are derived from the primary data.
        self.submission_cache = RecordTable(connection, "stamps", records.CACHED_SUBMISSION)
        self.results = RecordTable(connection, "results", records.SUBMISSION_RESULT)  # by files id
        self.job_digests = RecordTable[str](connection, "graded_with", records.JSON)  # by files id
        self.summaries = RecordTable(connection, "summaries", records.STUDENT_SUMMARY)
        connection.commit()

    def commit(self) -> None:
        """Commit the current transaction."""
        self.connection.commit()

    def close(self) -> None:
        """Close the connection, discarding uncommitted changes."""
        self.connection.close()

    def list_attempts(self) -> list[Attempt]:
        """Return the attempts of all students."""
        return list(self.attempts.read_all().values())

    def put_attempt(self, attempt: Attempt) -> None:
        """Store `attempt`. Storing an equal attempt again has no effect."""
        self.attempts.put(compute_attempt_key(attempt), attempt)

    def has_attempt(self, attempt: Attempt) -> bool:
        """Return whether an attempt equal to `attempt` is stored."""
        return self.attempts.get(compute_attempt_key(attempt)) is not None

    def find_requests(self, row_id: str) -> dict[str, GradingRequest]:
        """Return the requests that the row `row_id` of marks.csv stands for, by request id."""
        return {
            request_id: request
            for request_id in self.merged_rows.get(row_id) or [row_id]
            if (request := self.grading_requests.get(request_id))
        }

    def remove_requests(self, request_ids: set[str]) -> None:
        """Delete the requests `request_ids`, also from merged rows, which keep their other ones.

        A request that is later created with the same id is then no part of an old merged row.
        """
        for request_id in request_ids:
            self.grading_requests.remove(request_id)
        for row_id, member_ids in self.merged_rows.read_all().items():
            if remaining_ids := sorted(set(member_ids) - request_ids):
                self.merged_rows.put(row_id, remaining_ids)
            else:
                self.merged_rows.remove(row_id)

    def put_files(self, submission: SubmissionFiles) -> str:
        """Store `submission`, and return its files id: a content digest, or "" if it is empty."""
        if submission.is_empty:
            return ""
        digests = {}
        for path, content in submission.files.items():
            digests[path] = compute_digest(content)
            row = [digests[path], zlib.compress(content, zlib.Z_BEST_SPEED)]
            self.connection.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", row)
        listing = {
            "files": digests,
            "others": submission.other_paths,
            "problems": submission.errors,
        }
        files_id = compute_digest(json.dumps(listing, sort_keys=True))
        self.file_listings.put(files_id, listing)
        return files_id

    def get_files(self, files_id: str) -> SubmissionFiles:
        """Return the submission stored as `files_id`. Raise KeyError if there is none."""
        listing = self.file_listings[files_id]
        files = {path: self.read_blob(digest) for path, digest in sorted(listing["files"].items())}
        return SubmissionFiles(files, listing["others"], listing["problems"])

    def list_paths(self, files_id: str) -> list[str]:
        """Return every path in the submission `files_id`, or [] if its files are not stored."""
        listing = self.file_listings.get(files_id)
        return [*listing["files"], *listing["others"]] if listing else []

    def read_blob(self, digest: str) -> bytes:
        """Return the decompressed content of the file with `digest`."""
        query = "SELECT packed FROM files WHERE name = ?"
        (compressed,) = self.connection.execute(query, [digest]).fetchone()
        return zlib.decompress(compressed)

    def delete_orphaned_files(self) -> None:
        """Delete the files and results that no attempt references, and clear the listing cache."""
        referenced_ids = {attempt.files_id for attempt in self.list_attempts()}
        referenced_digests: set[str] = set()
        for files_id, listing in self.file_listings.read_all().items():
            if files_id in referenced_ids:
                referenced_digests.update(listing["files"].values())
            else:
                for table in (self.file_listings, self.results, self.job_digests):
                    table.remove(files_id)
        digests = {digest for (digest,) in self.connection.execute("SELECT name FROM files")}
        orphaned_rows = [[digest] for digest in digests - referenced_digests]
        self.connection.executemany("DELETE FROM files WHERE name = ?", orphaned_rows)
        self.connection.execute("DELETE FROM stamps")


def compute_attempt_key(attempt: Attempt) -> str:
    """Return a digest of the record of `attempt`, so that ingesting it again adds no row."""
    return compute_digest(json.dumps(records.ATTEMPT.encode(attempt)))
