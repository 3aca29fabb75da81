"""The paths, the secret and the lock of an instructor's course directory."""

import contextlib
import json
import re
import secrets
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from helpers.errors import CourseError
from helpers.exercises.private import EXERCISES_DIRECTORY
from helpers.files import compute_digest, list_files, write_atomically, write_if_absent

ASSIGNMENT = "logreg"
FORMAT_VERSION = 2
# nbgrader uses a path both as a glob pattern and as a URL.
GLOB_OR_URL_ESCAPE = re.compile(r"[\[*?]|%[0-9a-fA-F]{2}")


class CourseDirectory:
    """The layout of the course directory at `root`, which need not exist yet."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.source = self.root / "source" / ASSIGNMENT
        self.exercises = self.root / EXERCISES_DIRECTORY
        self.gradebook = self.root / "gradebook.db"
        self.handout = self.root / "handout.zip"
        self.gradescope_archive = self.root / "gradescope.zip"
        self.private_directory = self.root / ".logreg"
        # The format version and the secret.
        self.metadata_file = self.private_directory / "course.json"
        self.database = self.private_directory / "store.db"
        self.format_1_results = self.private_directory / "results"
        # A copy of release/, which the instructor may edit.
        self.pristine_release = self.private_directory / "release" / ASSIGNMENT
        # The source's fingerprint at the last release.
        self.release_fingerprint = self.private_directory / "released"

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Create the directory if necessary, and hold its exclusive lock.

        Raise CourseError if the path is unusable or another process holds the lock.
        """
        if match := GLOB_OR_URL_ESCAPE.search(str(self.root)):
            raise CourseError(f"nbgrader cannot use {self.root}: the path contains {match[0]!r}.")
        if not self.exists():
            self.validate_not_nested()
        self.private_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.private_directory / "lock").acquire(timeout=0)
        except Timeout:
            message = f"Another logreg command is running in {self.root}. Wait for it to finish."
            raise CourseError(message) from None
        with lock:
            # Rejects a newer format before any write, and makes older versions reject this one.
            write_atomically(self.metadata_file, encode_metadata(self.load_secret()))
            yield

    def exists(self) -> bool:
        """Return whether `root` contains a course."""
        return self.metadata_file.exists() or self.source.is_dir()

    def validate_not_nested(self) -> None:
        """Raise CourseError if an ancestor of `root` is a course directory."""
        for parent in self.root.parents:
            if CourseDirectory(parent).metadata_file.exists():
                raise CourseError(
                    f"{self.root} would be a new course inside the course {parent}. "
                    "Pass that course, or a directory outside it."
                )

    def load_secret(self) -> str:
        """Return the course's secret, generating it on first use.

        Raise CourseError if `metadata_file` is corrupt or has a newer format version.
        """
        path = self.metadata_file
        write_if_absent(path, encode_metadata(secrets.token_hex(16)))
        try:
            metadata = json.loads(path.read_bytes())
            is_newer, secret = metadata["format"] > FORMAT_VERSION, str(metadata["secret"])
        except ValueError, KeyError, TypeError:
            raise CourseError(f"{path} is corrupt. Delete it to generate a new secret.") from None
        if is_newer:
            raise CourseError(
                f"{self.root} has format {metadata['format']}, from a newer logreg-course. "
                "Upgrade this installation."
            )
        return secret

    def compute_source_fingerprint(self) -> bytes:
        """Return a digest of the source files, the exercises and autotests.yml."""
        files = list_files(self.source)
        files |= {path.name: path for path in self.root.glob("autotests.yml")}
        files |= {f"../{name}": path for name, path in list_files(self.exercises).items()}
        return compute_digest(*files, *(path.read_bytes() for path in files.values())).encode()

    def is_released(self) -> bool:
        """Return whether the gradebook exists and matches the current source notebooks."""
        if not (self.release_fingerprint.exists() and self.gradebook.exists()):
            return False
        return self.release_fingerprint.read_bytes() == self.compute_source_fingerprint()


def encode_metadata(secret: str) -> bytes:
    """Return the content of course.json for `secret`."""
    return json.dumps({"format": FORMAT_VERSION, "secret": secret}).encode()
