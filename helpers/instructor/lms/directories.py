"""Plain directories: a directory or ZIP for each student, named by their login.

This includes the `submitted/` directory of `nbgrader collect`.
"""

import re
from contextlib import suppress
from typing import override

from helpers.instructor.course_directory import ASSIGNMENT
from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.export import Attempt, FileClaim
from helpers.instructor.lms.roster import RosterEntry, resolve_login
from helpers.instructor.lms.times import TIMESTAMP_FILENAME, parse_timestamp, replace_attempt_time
from helpers.instructor.submissions import (
    MAX_DIRECTORY_DEPTH,
    READ_ERRORS,
    DirectoryNode,
    FileNode,
    Node,
    filter_ignored_nodes,
    is_archive,
    is_notebook,
    is_zip,
)

CLASS_DIRECTORY_NAMES = {"submitted", "submissions"}
SUBMISSION_SUBDIRECTORY = re.compile(
    r"(logreg|handout|notebooks?|solutions?|lessons?|work|part|old|new|backup|copy|draft|final"
    r"|attempt|version|v)([ _(-]*(\d\d?\)?|copy))?|\d\d_[a-z_]+"
)
SECRET_FILENAME = "submission_secret.txt"
MAX_RECEIPT_BYTES = 200


class Directories(Lms):
    """The format of submissions that were collected without an LMS."""

    name = "folders"
    has_internal_ids = False

    @override
    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        return [create_claim(node) for node in nodes if is_submission_node(node)]

    @override
    def resolve_student_id(
        self, attempt: Attempt, roster: dict[str, RosterEntry], ids_by_login: dict[str, str]
    ) -> str:
        return resolve_login(attempt, roster, ids_by_login, accept_roster_id=True)


def is_submission_node(node: Node) -> bool:
    """Return whether `node` can be one student's submission: anything but a non-archive file."""
    return not isinstance(node, FileNode) or is_archive(node.name)


def is_class_directory(directory: DirectoryNode, nodes: list[Node]) -> bool:
    """Return whether `directory`, whose children are `nodes`, contains a whole class.

    Otherwise it is the submission of a single student.
    """
    if any(is_notebook(node.name) for node in nodes):
        return False
    if directory.name.lower() in CLASS_DIRECTORY_NAMES:
        return True
    student_nodes = (
        node for node in nodes if not SUBMISSION_SUBDIRECTORY.fullmatch(parse_login(node).lower())
    )
    submission_nodes = (node for node in student_nodes if has_notebook_or_zip(node))
    return all(next(submission_nodes, None) for _ in range(2))


def parse_login(node: Node) -> str:
    if isinstance(node, DirectoryNode) or not is_archive(node.name):
        return node.name
    return re.sub(r"(\.tar)?\.\w+$", "", node.name, flags=re.IGNORECASE)


def create_claim(node: Node) -> FileClaim:
    login = parse_login(node)
    if not isinstance(node, DirectoryNode):
        return FileClaim(node, node.name, Attempt(login, login=login))
    with suppress(*READ_ERRORS):  # the error is reported when the submission is read
        if claim := claim_nbgrader_submission(node):
            return claim
    return FileClaim(node, "", Attempt(login, login=login))


def claim_nbgrader_submission(student_directory: DirectoryNode) -> FileClaim | None:
    """Return a claim for `logreg/` in `student_directory` if it has a timestamp file, or None.

    Its sibling directories belong to other assignments.
    """
    assignment_node = next(
        (node for node in student_directory.list_children() if node.name == ASSIGNMENT), None
    )
    nodes_by_name = (
        {node.name: node for node in assignment_node.list_children()}
        if isinstance(assignment_node, DirectoryNode)
        else {}
    )
    if TIMESTAMP_FILENAME not in nodes_by_name:
        return None
    receipt = {
        name: read_receipt_text(nodes_by_name.pop(name, None))
        for name in (TIMESTAMP_FILENAME, SECRET_FILENAME)
    }
    attempt = Attempt(student_directory.name, login=student_directory.name, receipt=receipt)
    attempt = replace_attempt_time(
        attempt, receipt[TIMESTAMP_FILENAME], parse_timestamp(receipt[TIMESTAMP_FILENAME])
    )
    return FileClaim(
        DirectoryNode(student_directory.name, lambda: list(nodes_by_name.values())),
        ASSIGNMENT,
        attempt,
    )


def read_receipt_text(node: Node | None) -> str:
    if not isinstance(node, FileNode):
        return ""
    with node.open() as stream:
        return stream.read(MAX_RECEIPT_BYTES).decode("utf-8-sig", errors="replace")


def has_notebook_or_zip(node: Node, depth: int = 0) -> bool:
    if not isinstance(node, DirectoryNode):
        return is_notebook(node.name) or is_zip(node.name)
    try:
        children = filter_ignored_nodes(node.list_children()) if depth < MAX_DIRECTORY_DEPTH else []
    except READ_ERRORS:
        return False
    return any(has_notebook_or_zip(child, depth + 1) for child in children)
