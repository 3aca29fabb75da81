"""Open a submission export, and detect which LMS it is from."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from helpers.errors import CourseError
from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.directories import is_class_directory, is_submission_node
from helpers.instructor.lms.export import FileClaim, LmsExport, group_claims
from helpers.instructor.lms.registry import DIRECTORIES, EXPORT_FORMATS
from helpers.instructor.submissions import (
    MAX_EXPORT_ENTRY_COUNT,
    READ_ERRORS,
    UTF8,
    DirectoryNode,
    FileNode,
    Node,
    UnreadableError,
    describe_read_error,
    is_system_node,
    list_directory,
    list_zip,
    replace_unprintable,
)

MAX_WRAPPER_DEPTH = 3


@dataclass
class ExportListing:
    """The nodes of one directory, and the claims that one LMS's filename format makes on them."""

    lms: Lms
    nodes: list[Node]
    claims: list[FileClaim]

    def list_unclaimed_nodes(self) -> list[Node]:
        claimed_names = {claim.node.name for claim in self.claims}
        return [node for node in self.nodes if node.name not in claimed_names]


@contextmanager
def open_export(path: Path) -> Iterator[LmsExport]:
    """Yield the export in the ZIP or directory `path`. Its files are readable until exit.

    Raise `CourseError` if `path` is unreadable or contains no submissions.
    """
    with ExitStack() as exit_stack:
        try:
            export = create_export(list_export(path, exit_stack), path)
        except READ_ERRORS as error:
            raise CourseError(
                f"{path} {describe_read_error(error)}. Pass the ZIP from your LMS, or a directory "
                "with a subdirectory for each student."
            ) from error
        yield export


def list_export(path: Path, exit_stack: ExitStack) -> ExportListing:
    """Return the top-level listing of `path`, and register any open file with `exit_stack`."""
    if path.is_file():
        stream = exit_stack.enter_context(path.open("rb"))
        return detect_format(list_zip(stream, MAX_EXPORT_ENTRY_COUNT))
    if not path.is_dir():
        raise UnreadableError(
            "is neither a file nor a directory" if path.exists() else "does not exist"
        )
    listing = detect_format(list_directory(path))
    # A directory with only an LMS's ZIP would otherwise be read as one student's submission.
    if isinstance(single_node := get_single_student_node(listing), FileNode):
        with suppress(*READ_ERRORS):
            zip_path = path / single_node.name
            if (lms := list_export(zip_path, exit_stack).lms) is not DIRECTORIES:
                raise CourseError(f"Give {zip_path} itself, the ZIP from {lms.name}.")
    return listing


def create_export(listing: ExportListing, path: Path) -> LmsExport:
    listing, unmatched_nodes = unwrap_listing(listing, MAX_WRAPPER_DEPTH)
    unmatched_names = [
        replace_unprintable(node.name) + ("/" if isinstance(node, DirectoryNode) else "")
        for node in unmatched_nodes
        if node.name not in listing.lms.metadata_filenames
    ]
    if not listing.claims:
        example = f", only files such as {unmatched_names[0]}" if unmatched_names else ""
        raise UnreadableError(f"holds no student's submission{example}")
    submissions = group_claims(listing.claims, listing.lms.name)
    warnings = list_encoding_warnings(listing.nodes)
    export = LmsExport(path, listing.lms.name, submissions, unmatched_names, warnings)
    listing.lms.record_export_time(export)
    return export


def list_encoding_warnings(nodes: list[Node]) -> list[str]:
    """Return a warning for each guessed encoding in the names of `nodes`."""
    examples = {
        node.name_encoding: replace_unprintable(node.name)
        for node in nodes
        if node.name_encoding != UTF8 and not node.name.isascii()
    }
    return [
        f'The download\'s file names are not in UTF-8, and were read as {encoding}: "{name}". If '
        "that is wrong, unpack the ZIP on the computer that made it, and grade that directory."
        for encoding, name in examples.items()
    ]


def detect_format(nodes: list[Node]) -> ExportListing:
    """Return the listing of the LMS that claims the most `nodes`.

    Fall back to plain directories if the unclaimed directories and archives outnumber those nodes.
    """
    nodes = [node for node in nodes if not is_system_node(node)]
    contained_nodes = [node for node in nodes if not has_parent_reference(node)]
    listings = (
        ExportListing(lms, nodes, lms.claim_files(contained_nodes)) for lms in EXPORT_FORMATS
    )
    best_listing = min(listings, key=lambda listing: len(listing.list_unclaimed_nodes()))
    unclaimed_nodes = [
        node for node in best_listing.list_unclaimed_nodes() if not has_parent_reference(node)
    ]
    claimed_count = len(contained_nodes) - len(unclaimed_nodes)
    if best_listing.claims and claimed_count >= sum(map(is_submission_node, unclaimed_nodes)):
        return best_listing
    return ExportListing(DIRECTORIES, nodes, DIRECTORIES.claim_files(contained_nodes))


def has_parent_reference(node: Node) -> bool:
    return ".." in node.name.split("/")


def get_single_student_node(listing: ExportListing) -> Node | None:
    """Return the node of the only student if `listing` is of plain directories, or else None.

    If a ZIP and its extracted directory are both present, the directory is returned.
    """
    student_ids = {claim.attempt.student for claim in listing.claims}
    if listing.lms is DIRECTORIES and len(student_ids) == 1:
        return listing.claims[0].node
    return None


def unwrap_listing(listing: ExportListing, max_depth: int) -> tuple[ExportListing, list[Node]]:
    """Descend from `listing` through at most `max_depth` wrapper directories.

    Return the listing of the class, and the unmatched nodes of all levels.
    """
    if max_depth and isinstance(single_node := get_single_student_node(listing), DirectoryNode):
        with suppress(*READ_ERRORS):
            child_listing = detect_format(single_node.list_children())
            inner_listing, unmatched_nodes = unwrap_listing(child_listing, max_depth - 1)
            has_lms_format = inner_listing.lms is not DIRECTORIES
            if has_lms_format or is_class_directory(single_node, child_listing.nodes):
                sibling_nodes = [node for node in listing.nodes if node is not single_node]
                return inner_listing, sibling_nodes + unmatched_nodes
    return listing, listing.list_unclaimed_nodes()
