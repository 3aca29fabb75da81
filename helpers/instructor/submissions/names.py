"""Classify filenames, and sanitize names for display and for use as paths."""

import hashlib
import re

from helpers.parsing import FileType, classify_file

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
MAX_ID_BYTES = 200


def classify_name(name: str) -> FileType:
    return classify_file(name, size=0, read_start=bytes)


def is_zip(name: str) -> bool:
    """Return whether the filename `name` has the suffix of a ZIP archive."""
    return classify_name(name) is FileType.ZIP


def is_archive(name: str) -> bool:
    """Return whether the filename `name` has the suffix of any archive format."""
    return classify_name(name) in (FileType.ZIP, FileType.UNSUPPORTED_ARCHIVE)


def is_notebook(name: str) -> bool:
    """Return whether the filename `name` has the suffix of a notebook."""
    return classify_name(name) is FileType.NOTEBOOK


def replace_unprintable(text: str) -> str:
    """Return `text` with control characters and surrogates replaced by U+FFFD."""
    return UNPRINTABLE.sub("\ufffd", text)


def sanitize_id(student_id: str) -> str:
    """Return `student_id` if it is a valid directory name, or else a valid prefix and a digest.

    The digest keeps different ids distinct.
    """
    sanitized_id = re.sub(r"[/\\]", "_", replace_unprintable(student_id))
    if (
        sanitized_id == student_id
        and student_id.strip(".")
        and len(student_id.encode()) <= MAX_ID_BYTES
    ):
        return student_id
    digest = hashlib.sha256(student_id.encode(errors="surrogatepass")).hexdigest()
    return f"{sanitized_id[:40].lstrip('.')}~{digest[:12]}"
