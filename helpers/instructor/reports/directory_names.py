"""Assign student directory names that are valid and distinct on Linux, Windows and macOS."""

import ntpath
import re
import unicodedata
from collections.abc import Iterable

from helpers.files import compute_digest

MAX_NAME_BYTES = 255
RESERVED_CHARACTERS = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


def assign_directory_names(student_ids: Iterable[str]) -> dict[str, str]:
    """Return a directory name for each of `student_ids`: the id itself where that is valid.

    If ids collide, the first keeps its name and the others get a hash suffix.
    """
    names, used_names = {}, set()
    for student_id in student_ids:
        name = student_id
        while not is_valid_name(name) or fold_name(name) in used_names:
            stem = re.sub(r"[^\w-]", "_", student_id)[:40]
            name = f"{stem}~{compute_digest(name)[:8]}"
        names[student_id] = name
        used_names.add(fold_name(name))
    return names


def is_valid_name(name: str) -> bool:
    return (
        bool(name.strip("."))
        and len(name.encode(errors="replace")) <= MAX_NAME_BYTES
        and not RESERVED_CHARACTERS.search(name)
        and not ntpath.isreserved(name)
    )


def fold_name(name: str) -> str:
    """Return the comparison key of `name` on case-insensitive file systems.

    NTFS compares names in upper case; APFS ignores case and Unicode normalization.
    """
    return unicodedata.normalize("NFD", name.upper().casefold())


def replace_reserved_characters(name: str) -> str:
    """Return `name` with a hyphen for each character that Windows forbids in file names."""
    return RESERVED_CHARACTERS.sub("-", name)
