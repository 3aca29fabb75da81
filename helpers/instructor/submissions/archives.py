"""List and read the entries of a ZIP archive without extracting it."""

import io
import os
import stat
import zipfile
import zlib
from collections import defaultdict
from functools import partial
from typing import IO, Any

from helpers.instructor.submissions.name_encoding import decode_name, detect_encoding
from helpers.instructor.submissions.tree import (
    SYMLINK_REASON,
    DirectoryNode,
    FileNode,
    Node,
    RejectedNode,
    UnreadableError,
)

# The exceptions that reading a file can raise. zipfile uses the last four for corrupt archives.
READ_ERRORS = (
    UnreadableError,
    OSError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    OverflowError,
    NotImplementedError,
)

UNSUPPORTED_FORMATS = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x1f\x8b": "gzip"}
ENCRYPTED_FLAG, UTF8_NAME_FLAG = 0x1, 0x800  # bits of ZipInfo.flag_bits
CENTRAL_DIRECTORY_SIGNATURE = b"PK\x01\x02"
MAX_AVERAGE_RECORD_BYTES = 400
MAX_TAIL_BYTES = 2**17  # zipfile may read 64 KB at the end, to find the central directory


def describe_read_error(error: Exception) -> str:
    """Return a description of `error`, one of `READ_ERRORS`, to append to a filename."""
    if isinstance(error, UnreadableError):
        return str(error)
    if isinstance(error, OSError):
        return f"cannot be read ({error.strerror or error})"
    return "is damaged or cut short"


def list_zip(stream: IO[bytes], max_entry_count: int) -> list[Node]:
    """Return the top-level nodes of the ZIP in `stream`, which are readable while it is open.

    Raise one of `READ_ERRORS` if the archive is invalid or has more than `max_entry_count` entries.
    """
    magic_bytes = stream.read(4)
    size = stream.seek(0, io.SEEK_END)
    for signature, format_name in UNSUPPORTED_FORMATS.items():
        if magic_bytes.startswith(signature):
            raise UnreadableError(f"is a {format_name} archive, and only ZIP is read")
    limited_stream = EntryLimitStream(stream, max_entry_count)
    try:
        archive = zipfile.ZipFile(limited_stream)
    except zipfile.BadZipFile:
        if magic_bytes.startswith(b"PK"):
            raise
        raise UnreadableError("is not a ZIP" if size else "is empty") from None
    limited_stream.max_entry_count = None
    if sum(entry.compress_size for entry in archive.infolist()) > size:
        raise UnreadableError("is damaged: its entries overlap")

    encoding = detect_encoding(map(get_raw_path, archive.infolist()))
    contained_entries, escaping_nodes = [], []
    for entry in archive.infolist():
        path = decode_entry_path(entry, encoding)
        if "/../" not in f"/{path}/":
            contained_entries.append((path, entry))
        elif not path.endswith("/"):
            # The full path is its name, so that it is in no student's directory.
            escaping_nodes.append(create_zip_node(archive, path, entry, encoding))
    return create_child_nodes(archive, contained_entries, encoding) + escaping_nodes


class EntryLimitStream:
    """A stream wrapper that rejects an oversized central directory before zipfile parses it."""

    def __init__(self, stream: IO[bytes], max_entry_count: int) -> None:
        self.stream = stream
        self.max_entry_count: int | None = max_entry_count

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def read(self, size: int = -1) -> bytes:
        """Read `size` bytes, or raise `UnreadableError` if they contain too many records."""
        if self.max_entry_count is None:
            return self.stream.read(size)
        if size <= max(self.max_entry_count * MAX_AVERAGE_RECORD_BYTES, MAX_TAIL_BYTES):
            data = self.stream.read(size)
            if data.count(CENTRAL_DIRECTORY_SIGNATURE) <= self.max_entry_count:
                return data
        raise UnreadableError(f"is over the limit of {self.max_entry_count:,} files")


def get_raw_path(entry: zipfile.ZipInfo) -> bytes:
    """Return the undecoded path of `entry`, or b"" if the ZIP records its encoding."""
    if entry.flag_bits & UTF8_NAME_FLAG or entry.filename != entry.orig_filename.replace(
        os.sep, "/"
    ):
        return b""
    return entry.orig_filename.encode("cp437")  # reverses zipfile's default decoding


def decode_entry_path(entry: zipfile.ZipInfo, encoding: str) -> str:
    name = decode_name(get_raw_path(entry), encoding) or entry.filename
    *directories, basename = name.replace("\\", "/").split("/")
    return "/".join(
        [*(directory for directory in directories if directory not in ("", ".")), basename]
    )


def create_child_nodes(
    archive: zipfile.ZipFile, entries: list[tuple[str, zipfile.ZipInfo]], encoding: str
) -> list[Node]:
    """Return a node for each distinct first path component in `entries`, sorted by name."""
    nodes: list[Node] = []
    entries_by_directory = defaultdict(list)
    for path, entry in entries:
        name, separator, relative_path = path.partition("/")
        if separator:
            entries_by_directory[name].append((relative_path, entry))
        elif name:
            nodes.append(create_zip_node(archive, name, entry, encoding))
    nodes += (
        DirectoryNode(name, partial(create_child_nodes, archive, child_entries, encoding), encoding)
        for name, child_entries in entries_by_directory.items()
    )
    return sorted(nodes, key=lambda node: node.name)


def create_zip_node(
    archive: zipfile.ZipFile, name: str, entry: zipfile.ZipInfo, encoding: str
) -> Node:
    if stat.S_ISLNK(entry.external_attr >> 16):
        return RejectedNode(name, SYMLINK_REASON, encoding)
    return FileNode(
        name, entry.file_size, partial(open_entry, archive, entry), (entry.CRC,), encoding
    )


def open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & ENCRYPTED_FLAG:
        raise UnreadableError("is encrypted with a password")
    # zipfile also supports bzip2 and LZMA, but decompresses them with no memory limit.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("is compressed by another method than ZIP's usual one, Deflate")
    return archive.open(entry)
