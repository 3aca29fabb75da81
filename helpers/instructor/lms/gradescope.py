"""Gradescope: its submission export.

Each submission is a directory `submission_<id>/`, and a YAML file lists its submitters.
"""

import re
from typing import Any, override

import yaml

from helpers.errors import CourseError
from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.export import Attempt, FileClaim
from helpers.instructor.lms.roster import RosterEntry, resolve_login
from helpers.instructor.lms.times import parse_timestamp, replace_attempt_time
from helpers.instructor.submissions import FileNode, Node

METADATA_FILENAME = "submission_metadata.yml"
# Some exports have these markers between entries.
YAML_DOCUMENT_MARKER = re.compile(rb"^(---|\.\.\.)\s*$", flags=re.MULTILINE)


class Gradescope(Lms):
    """The export format of Gradescope, whose ids are student numbers or email addresses."""

    name = "Gradescope"
    metadata_filenames = (METADATA_FILENAME,)
    has_internal_ids = False

    @override
    def claim_files(self, nodes: list[Node]) -> list[FileClaim]:
        metadata = next((node for node in nodes if node.name == METADATA_FILENAME), None)
        if not isinstance(metadata, FileNode):
            return []
        with metadata.open() as stream:
            text = YAML_DOCUMENT_MARKER.sub(b"", stream.read())
        try:
            # The base loader keeps every value as a string, so the id 007 stays 007.
            entries = yaml.load(text, yaml.CBaseLoader)
            return [
                FileClaim(node, "", attempt, attempt_key=node.name)
                for node in nodes
                if node.name in entries
                for attempt in parse_attempts(node.name, entries[node.name])
            ]
        except yaml.YAMLError, TypeError, AttributeError:
            raise CourseError(
                f"Gradescope's {METADATA_FILENAME} is damaged. Export it again."
            ) from None

    @override
    def resolve_student_id(
        self, attempt: Attempt, roster: dict[str, RosterEntry], ids_by_login: dict[str, str]
    ) -> str:
        return resolve_login(attempt, roster, ids_by_login)


def parse_attempts(directory_name: str, entry: dict[str, Any]) -> list[Attempt]:
    """Return an attempt for each submitter in `entry`, with `directory_name` as the fallback id."""
    submitters = entry.get(":submitters") or []
    created_at = str(entry.get(":created_at", ""))
    attempts = [
        Attempt(
            submitter.get(":sid") or submitter.get(":email") or directory_name,
            name=submitter.get(":name", ""),
            email=submitter.get(":email", ""),
            is_group=len(submitters) > 1,
        )
        for submitter in submitters
    ]
    return [
        replace_attempt_time(attempt, created_at, parse_timestamp(created_at))
        for attempt in attempts
    ]
