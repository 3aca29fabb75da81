"""Read submitted files from directories and ZIP archives, within size limits."""

from helpers.instructor.submissions.archives import READ_ERRORS, describe_read_error, list_zip
from helpers.instructor.submissions.limits import MAX_DIRECTORY_DEPTH, MAX_EXPORT_ENTRY_COUNT, MB
from helpers.instructor.submissions.name_encoding import UTF8, find_equivalent_name
from helpers.instructor.submissions.names import (
    is_archive,
    is_notebook,
    is_zip,
    replace_unprintable,
    sanitize_id,
)
from helpers.instructor.submissions.reader import (
    filter_ignored_nodes,
    fingerprint_listing,
    read_submission_files,
)
from helpers.instructor.submissions.tree import (
    DirectoryNode,
    FileNode,
    Node,
    NodePaths,
    UnreadableError,
    is_system_node,
    list_directory,
)

__all__ = [
    "MAX_DIRECTORY_DEPTH",
    "MAX_EXPORT_ENTRY_COUNT",
    "MB",
    "READ_ERRORS",
    "UTF8",
    "DirectoryNode",
    "FileNode",
    "Node",
    "NodePaths",
    "UnreadableError",
    "describe_read_error",
    "filter_ignored_nodes",
    "find_equivalent_name",
    "fingerprint_listing",
    "is_archive",
    "is_notebook",
    "is_system_node",
    "is_zip",
    "list_directory",
    "list_zip",
    "read_submission_files",
    "replace_unprintable",
    "sanitize_id",
]
