"""Decide which files belong to a submission, for `status`, `submit` and `grade`."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import Enum, auto

MAX_SCRIPT_BYTES = 2**20
SNIFF_BYTES = 4096
NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{.*"(cells|nbformat|kernelspec)"\s*:', re.DOTALL)
ZIP_START = b"PK\x03\x04"
UNSUPPORTED_ARCHIVE_SUFFIXES = (
    ".rar",
    ".7z",
    ".tar",
    ".tgz",
    ".tar.gz",
    ".tar.bz2",
    ".tar.xz",
    ".ipynb.gz",
)
# Never opened: there may be thousands, or they are exports such as "02_sigmoid.ipynb - Colab.pdf".
MEDIA_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic", ".bmp", ".pdf", ".html")
# Files that cannot hold a written answer: data, code, and the files that come with the course.
NON_DOCUMENT_SUFFIXES = (".py", ".h5", ".npy", ".npz", ".pkl", ".csv", ".json", ".toml", ".lock")
COURSE_FILES = {"dataset.txt", "readme.md", "license", "environment.yml", "requirements.txt"}

SYSTEM_FILES = {"__macosx", "__pycache__", ".ds_store", "thumbs.db", "desktop.ini"}
PACKAGE_DIRECTORIES = {"site-packages", "node_modules", "helpers"}
ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
ENVIRONMENT_ENTRIES = ENVIRONMENT_MARKERS | {
    "bin",
    "etc",
    "include",
    "lib",
    "lib64",
    "scripts",
    "share",
}
CHECKOUT_MARKERS = {"helpers", "pyproject.toml"}
CHECKOUT_DIRECTORIES = {"tests", "benchmarks", "scripts"}


class FileType(Enum):
    """The type of a submitted file, which decides how it is read."""

    NOTEBOOK = auto()
    SCRIPT = auto()
    ZIP = auto()
    UNSUPPORTED_ARCHIVE = auto()
    OTHER = auto()


def classify_file(name: str, size: int, read_start: Callable[[], bytes]) -> FileType:
    """Return the type of the file `name`, which has `size` bytes.

    `read_start` returns its first SNIFF_BYTES bytes.
    """
    name = name.lower()
    if name.endswith(UNSUPPORTED_ARCHIVE_SUFFIXES):
        return FileType.UNSUPPORTED_ARCHIVE
    if name.endswith(MEDIA_SUFFIXES):
        return FileType.OTHER
    start = read_start()
    if NOTEBOOK_START.match(start):
        return FileType.NOTEBOOK
    if name.endswith(".py"):
        return FileType.SCRIPT if size <= MAX_SCRIPT_BYTES else FileType.OTHER
    # Browsers and mail programs rename ZIPs, but a .docx or an .npz is not one to open.
    may_be_renamed = ".ipynb" in name or name.endswith((".json", ".txt")) or "." not in name
    if name.endswith(".zip") or (may_be_renamed and start.startswith(ZIP_START)):
        return FileType.ZIP
    return FileType.NOTEBOOK if ".ipynb" in name else FileType.OTHER


def is_document(path: str) -> bool:
    """Return whether the unread file at `path` may hold a written answer."""
    name = path.rpartition("/")[2].lower()
    return not (
        name.startswith(".") or name in COURSE_FILES or name.endswith(NON_DOCUMENT_SUFFIXES)
    )


def is_system_file(name: str, is_file: bool) -> bool:
    """Return whether an operating system or a tool created the entry `name`."""
    return (
        name.lower() in SYSTEM_FILES
        or name.startswith(("._", ".~"))
        or name.endswith("Zone.Identifier")
        or (name.startswith(".") and not is_file)
    )


def find_ignored_names(names: Collection[str]) -> set[str]:
    """Return the packages and the course's own code among the `names` in one directory."""
    ignored = set(PACKAGE_DIRECTORIES)
    # Ignore only the environment's entries: some students create one among their notebooks.
    if ENVIRONMENT_MARKERS.intersection(names):
        ignored |= ENVIRONMENT_ENTRIES
    if CHECKOUT_MARKERS.issubset(names):
        ignored |= CHECKOUT_DIRECTORIES
    return {name for name in names if name.lower() in ignored}


@dataclass
class SubmissionFiles:
    """The files of one attempt, in memory, with the errors and notes from reading them."""

    files: dict[str, bytes] = field(default_factory=dict)  # likely notebooks, and scripts, by path
    other_paths: list[str] = field(default_factory=list)  # of all other files, which are not read
    errors: list[str] = field(default_factory=list)  # a message for each file that failed to open
    notes: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.other_paths or self.errors)
