"""List, hash and archive files, and write them atomically."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

READABLE_BY_ALL = 0o644 << 16  # a ZIP stores Unix permissions in the upper 16 bits


def list_files(directory: Path) -> dict[str, Path]:
    """Return the files under `directory` by relative path, except hidden files and caches."""
    paths = {
        path.relative_to(directory): path for path in sorted(directory.rglob("*")) if path.is_file()
    }
    return {
        name.as_posix(): path
        for name, path in paths.items()
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path` through a rename, so that an interruption leaves no partial file."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.partial")
    temporary_path.write_bytes(data)
    try:
        temporary_path.replace(path)
    except OSError as error:  # Windows refuses while the file is open
        temporary_path.unlink()
        cause = f"{error.strerror}. If it is open in another program, close it"
        raise OSError(error.errno, cause, str(path)) from None


def write_if_absent(path: Path, data: bytes) -> None:
    """Write `data` to `path` unless that exists, as its owner may have edited it."""
    if not path.exists():
        write_atomically(path, data)


def find_unused_path(path: Path) -> Path:
    """Return `path` with the first of the suffixes -1, -2, ... that does not exist."""
    suffix_number = 1
    while (candidate := path.with_stem(f"{path.stem}-{suffix_number}")).exists():
        suffix_number += 1
    return candidate


def create_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a ZIP of `files` with no timestamps, so that equal files give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = READABLE_BY_ALL
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def compute_digest(*pieces: str | bytes) -> str:
    """Return the SHA-256 hex digest of the sequence `pieces`."""
    hasher = hashlib.sha256()
    for piece in pieces:
        data = piece if isinstance(piece, bytes) else piece.encode(errors="replace")
        hasher.update(len(data).to_bytes(8) + data)
    return hasher.hexdigest()
