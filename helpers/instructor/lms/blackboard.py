"""Blackboard: its submission export.

Files are named `<assignment>_<username>_attempt_<time>_<file>`, and each attempt has a text
receipt.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from typing import override

from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.export import Attempt, FileClaim
from helpers.instructor.submissions import READ_ERRORS, FileNode, Node

FILENAME = re.compile(
    r"(?P<attempt>(?P<prefix>.+?_.+?)_[^\d_]+_"  # "attempt", in the course's language
    r"(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))",
    flags=re.DOTALL,
)
RECEIPT_FIRST_LINE = re.compile(
    r"[^:：]*[:：]\s*(?P<name>.*?)\s*[(（](?P<username>[^()（）]+)[)）]\s*"
)


class Blackboard(Lms):
    """The export format of Blackboard."""

    name = "Blackboard"

    @override
    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        matches = [(node, match) for node in nodes if (match := FILENAME.fullmatch(node.name))]
        users = {
            match["prefix"]: user
            for node, match in matches
            if not match["file"] and (user := read_receipt_user(node, match["prefix"]))
        }
        assignment_prefix = find_assignment_prefix({match["prefix"] for _, match in matches}, users)
        attempts_with_files = {match["attempt"] for _, match in matches if match["file"]}

        claims = []
        for node, match in matches:
            prefix = match["prefix"]
            username, name = users.get(prefix, (prefix.removeprefix(assignment_prefix), ""))
            filename: str | None = match["file"]
            if match["attempt"] not in attempts_with_files:  # the receipt is the whole submission
                filename = "typed text or comment.txt"
            with suppress(ValueError):  # an invalid date leaves the file unmatched
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
                attempt = Attempt(username, name=name, login=username, time=time.isoformat())
                claims.append(FileClaim(node, filename, attempt, attempt_key=match["time"]))
        return claims


def read_receipt_user(receipt: Node, prefix: str) -> tuple[str, str] | None:
    """Return the username and name in the first line of `receipt`: `Name: First Last (username)`.

    Return None unless the filename's `prefix` ends with that username.
    """
    if isinstance(receipt, FileNode):
        with suppress(*READ_ERRORS), receipt.open() as stream:
            match = RECEIPT_FIRST_LINE.fullmatch(stream.readline(500).decode(errors="replace"))
            if match and prefix.endswith(f"_{match['username']}"):
                return match["username"], match["name"]
    return None


def find_assignment_prefix(prefixes: set[str], users: dict[str, tuple[str, str]]) -> str:
    """Return the assignment name, with its underscore, that precedes the usernames in `prefixes`.

    Both parts may contain underscores, so the `users` from the receipts take precedence.
    """
    prefix_counts = Counter(
        prefix.removesuffix(username) for prefix, (username, _) in users.items()
    )
    if prefix_counts:
        return prefix_counts.most_common(1)[0][0]
    common_prefix = commonprefix(list(prefixes))
    return common_prefix[: common_prefix.rfind("_") + 1]
