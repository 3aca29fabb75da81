"""Read the files of one attempt into memory, without cell outputs and within the limits."""

import shutil
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

from helpers.files import compute_digest
from helpers.instructor.submissions import limits, names
from helpers.instructor.submissions.archives import READ_ERRORS, describe_read_error, list_zip
from helpers.instructor.submissions.tree import (
    DirectoryNode,
    FileNode,
    Node,
    NodePaths,
    RejectedNode,
    UnreadableError,
    is_system_node,
)
from helpers.parsing import (
    SNIFF_BYTES,
    FileType,
    SubmissionFiles,
    classify_file,
    find_ignored_names,
    strip_outputs,
)

MAX_ERROR_COUNT = 20
LARGE_OUTPUT_BYTES = 20 * limits.MB
MAX_IN_MEMORY_ZIP_BYTES = 4 * limits.MB  # a larger ZIP is copied to a temporary file


def read_submission_files(files: NodePaths) -> SubmissionFiles:
    """Read each node in `files` under its paired path, and return the notebooks and scripts.

    An unreadable file or an exceeded limit is recorded in the result's `errors`, and not raised.
    """
    reader = SubmissionReader()
    try:
        for node, path in files:
            reader.visit_node(node, path)
    except CountLimitError as error:
        reader.submission.errors.insert(0, f"over the limit of {error}; the rest was not read")
    errors = reader.submission.errors
    if len(errors) > MAX_ERROR_COUNT + 1:
        errors[MAX_ERROR_COUNT:] = [f"and {len(errors) - MAX_ERROR_COUNT:,} more files"]
    return reader.submission


def fingerprint_listing(files: NodePaths) -> str:
    """Return a digest of the paths, sizes and versions in `files`, or "" if listing them fails."""
    try:
        return compute_digest(
            ascii([entry for node, path in files for entry in iter_listing(node, path)])
        )
    except READ_ERRORS:
        return ""


def iter_listing(node: Node, path: str) -> Iterator[tuple[object, ...]]:
    if isinstance(node, FileNode):
        yield path, node.size, node.version
    elif isinstance(node, DirectoryNode) and path.count("/") <= limits.MAX_DIRECTORY_DEPTH:
        for child in filter_ignored_nodes(node.list_children()):
            yield from iter_listing(child, f"{path}/{child.name}")
    else:
        raise UnreadableError("cannot be listed")


def filter_ignored_nodes(nodes: list[Node]) -> list[Node]:
    """Return `nodes` without system files, installed packages and the course's `helpers`."""
    ignored_names = find_ignored_names([node.name for node in nodes])
    return [node for node in nodes if node.name not in ignored_names and not is_system_node(node)]


class CountLimitError(Exception):
    """A submission has too many files or notebooks, so reading it stops."""


class SubmissionReader:
    """A visitor that collects the files of one attempt in `submission`, and enforces the limits."""

    def __init__(self) -> None:
        self.submission = SubmissionFiles()
        self.entry_count = self.script_count = self.notebook_bytes = self.zip_bytes = 0

    def visit_node(self, node: Node, path: str, depth: int = 0, zip_depth: int = 0) -> None:
        self.entry_count += 1
        if self.entry_count > limits.MAX_ENTRY_COUNT:
            raise CountLimitError(f"{limits.MAX_ENTRY_COUNT:,} files")
        path = names.replace_unprintable(path)
        try:
            if isinstance(node, RejectedNode):
                raise UnreadableError(node.reason)
            if isinstance(node, DirectoryNode):
                self.visit_children(node.list_children(), path, depth + 1, zip_depth)
            else:
                self.visit_file(node, path, depth, zip_depth)
        except READ_ERRORS as error:
            self.submission.errors.append(f"{path or 'the folder'} {describe_read_error(error)}")

    def visit_children(self, nodes: list[Node], path: str, depth: int, zip_depth: int) -> None:
        if depth > limits.MAX_DIRECTORY_DEPTH:
            raise UnreadableError(
                f"is over the limit of {limits.MAX_DIRECTORY_DEPTH} nested folders"
            )
        for node in filter_ignored_nodes(nodes):
            parts = [part for part in (path, *node.name.split("/")) if part not in ("", "..")]
            self.visit_node(node, "/".join(parts), depth, zip_depth)

    def visit_zip(self, file: FileNode, path: str, depth: int, zip_depth: int) -> None:
        if zip_depth >= limits.MAX_ZIP_DEPTH:
            raise UnreadableError(
                f"is over the limit of {limits.MAX_ZIP_DEPTH} ZIPs inside each other"
            )
        if self.zip_bytes + file.size > limits.MAX_TOTAL_ZIP_BYTES:
            raise create_size_error(limits.MAX_TOTAL_ZIP_BYTES, "of ZIPs a student")
        self.zip_bytes += file.size
        # zipfile seeks often, which is very slow in a stream that is itself compressed.
        with (
            file.open() as compressed_stream,
            SpooledTemporaryFile(MAX_IN_MEMORY_ZIP_BYTES) as temporary_file,
        ):
            shutil.copyfileobj(compressed_stream, temporary_file)
            temporary_file.seek(0)
            self.visit_children(
                list_zip(temporary_file, limits.MAX_ENTRY_COUNT), path, depth + 1, zip_depth + 1
            )

    def visit_file(self, file: FileNode, path: str, depth: int, zip_depth: int) -> None:
        name = path.rpartition("/")[2]
        match classify_file(name, file.size, lambda: read_prefix(file, SNIFF_BYTES)):
            case FileType.UNSUPPORTED_ARCHIVE:
                raise UnreadableError(
                    "is an archive of another kind than ZIP, and only ZIP is read"
                )
            case FileType.ZIP:
                self.visit_zip(file, path, depth, zip_depth)
            case FileType.NOTEBOOK:
                self.add_notebook(file, path)
            case FileType.SCRIPT if self.script_count < limits.MAX_SCRIPT_COUNT:
                self.script_count += 1
                self.add_file(path, read_prefix(file, file.size))
            case _:
                self.submission.other_paths.append(path)

    def add_notebook(self, file: FileNode, path: str) -> None:
        if len(self.submission.files) - self.script_count >= limits.MAX_NOTEBOOK_COUNT:
            raise CountLimitError(f"{limits.MAX_NOTEBOOK_COUNT:,} notebooks")
        if file.size > limits.MAX_FILE_BYTES:
            raise create_size_error(limits.MAX_FILE_BYTES, "a file")
        if self.notebook_bytes + file.size > limits.MAX_TOTAL_NOTEBOOK_BYTES:
            raise create_size_error(limits.MAX_TOTAL_NOTEBOOK_BYTES, "of notebooks a student")
        self.notebook_bytes += file.size
        with file.open() as stream:
            content = strip_outputs(stream).encode()
        if file.size - len(content) > LARGE_OUTPUT_BYTES:
            size = f"{file.size // limits.MB} MB"
            self.submission.notes.append(f"{path} holds {size} of output, which was cut")
        self.add_file(path, content)

    def add_file(self, path: str, content: bytes) -> None:
        while path in self.submission.files:  # a ZIP may contain duplicate names
            path = f"again/{path}"
        self.submission.files[path] = content


def create_size_error(max_bytes: int, scope: str) -> UnreadableError:
    return UnreadableError(f"is over the limit of {max_bytes // limits.MB} MB {scope}")


def read_prefix(file: FileNode, size: int) -> bytes:
    with file.open() as stream:
        return stream.read(size)
