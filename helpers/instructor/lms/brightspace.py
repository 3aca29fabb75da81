"""Brightspace: its submission export.

An attempt has `<user id>-<assignment id> - <name> - <time>` as a directory or a filename prefix.
"""

import re
from typing import override

from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.export import Attempt, FileClaim
from helpers.instructor.lms.times import parse_localized_time, replace_attempt_time
from helpers.instructor.submissions import Node

FILENAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) - (?P<name>.+?) - "
    r"(?P<time>(?:(?! - ).){0,30}?\d{4}\D{1,5}\d(?:(?! - ).)*)(?: - (?P<file>.+))?",
    flags=re.DOTALL,
)
HOURS_AND_MINUTES = re.compile(r"(?<=\s)(\d\d?)_?(\d\d)(?=\D*$)")  # filenames have no colons


class Brightspace(Lms):
    """The export format of Brightspace."""

    name = "Brightspace"
    metadata_filenames = ("index.html",)

    @override
    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        matches = [(node, match) for node in nodes if (match := FILENAME.fullmatch(node.name))]
        # The assignment id is equal in all names, so the id that varies is the user id.
        user_id_group = max(
            "first", "second", key=lambda group: len({match[group] for _, match in matches})
        )
        claims = []
        for node, match in matches:
            attempt = Attempt(match[user_id_group], name=match["name"])
            time = parse_localized_time(HOURS_AND_MINUTES.sub(r"\1:\2", match["time"]))
            attempt = replace_attempt_time(attempt, match["time"], time)
            claims.append(FileClaim(node, match["file"] or "", attempt, attempt_key=match["time"]))
        return claims
