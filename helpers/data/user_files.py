"""Read a user's CSV file, in whichever encoding it was saved."""

from pathlib import Path

import chardet

from helpers.data.table import Table, parse_table
from helpers.errors import CourseError

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_file_bytes(path: Path) -> bytes:
    """Return the contents of `path`. Raise `CourseError` if it is unreadable."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise CourseError(f"{path} cannot be read ({error.strerror}).") from error


def decode_text(path: Path, data: bytes) -> tuple[str, str]:
    """Return `data` as text, and its encoding in lower case. `path` is for error messages."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    if not encoding:
        raise CourseError(f'{path} is not plain text. Save it as "CSV UTF-8".')
    return data.decode(encoding, errors="replace"), encoding.lower()


def read_table(path: str | Path, decimal: str | None = None) -> Table:
    """Return the table in the CSV file at `path`.

    `decimal` is the decimal separator, "." or ",". By default it is inferred from the numbers.
    """
    path = Path(path).expanduser()
    data = read_file_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        raise CourseError(f'{path} is a workbook or an archive. Save the table as "CSV UTF-8".')
    text, _ = decode_text(path, data)
    return parse_table(path, text, decimal)
