"""Files and folders, looking the same on disk as in a ZIP, and listed only when asked."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from helpers.instructor.submissions.name_encoding import UTF8, decode_name, detect_encoding
from helpers.parsing import is_system_file

LINK = "is a symbolic link, which is not followed"
SURROGATE = re.compile(r"[\ud800-\udfff]")
BUFFER = 2**16  # bytes; most of a notebook is pictures, which are only passed over


class UnreadableError(Exception):
    """Why a file cannot be read, worded to follow its name."""


@dataclass(frozen=True, slots=True)
class FileNode:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    version: tuple[int, ...]  # changes whenever the content does
    name_encoding: str = UTF8


@dataclass(frozen=True, slots=True)
class DirectoryNode:
    name: str
    children: Callable[[], list[Node]]
    name_encoding: str = UTF8


@dataclass(frozen=True, slots=True)
class RejectedNode:
    """A link, a device or the like, which is never opened."""

    name: str
    reason: str
    name_encoding: str = UTF8


Node = FileNode | DirectoryNode | RejectedNode


def is_litter(node: Node) -> bool:
    """Left behind by an operating system or a tool, and never anybody's work."""
    return is_system_file(node.name, isinstance(node, FileNode))


def list_directory(path: Path | str) -> list[Node]:
    with os.scandir(path) as iterator:
        entries = list(iterator)
    # The operating system has decoded the names, and left surrogates in those that it could not.
    raw_names = {
        entry.name: os.fsencode(entry.name) for entry in entries if SURROGATE.search(entry.name)
    }
    encoding = detect_encoding(raw_names.values())
    nodes = []
    for node in map(node_of, entries):
        if raw_name := raw_names.get(node.name):
            node = replace(node, name=decode_name(raw_name, encoding), name_encoding=encoding)
        nodes.append(node)
    return sorted(nodes, key=lambda node: node.name)


def node_of(entry: os.DirEntry[str]) -> Node:
    path, name = entry.path, entry.name
    try:
        if entry.is_symlink():
            return RejectedNode(name, LINK)
        if entry.is_dir():
            return DirectoryNode(name, partial(list_directory, path))
        if entry.is_file():
            about = entry.stat()
            version = (about.st_ino, about.st_mtime_ns, about.st_ctime_ns)
            return FileNode(name, about.st_size, lambda: Path(path).open("rb", BUFFER), version)
    except OSError as error:
        return RejectedNode(name, f"cannot be read ({error.strerror})")
    return RejectedNode(name, "is a pipe, socket or device, not a file")


NodePaths = list[tuple[Node, str]]  # files and folders, each with the path that the student gave it
