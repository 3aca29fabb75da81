"""Attempts migrated from format 1, which stored student ids without the name of their LMS."""

from typing import override

from helpers.instructor.lms.base import Lms
from helpers.instructor.lms.export import Attempt
from helpers.instructor.lms.roster import RosterEntry, resolve_login

UNRECORDED = "unrecorded"


class Unrecorded(Lms):
    """An unknown LMS, whose ids may be either the roster's ids or logins."""

    name = UNRECORDED
    has_internal_ids = False

    @override
    def resolve_student_id(
        self, attempt: Attempt, roster: dict[str, RosterEntry], ids_by_login: dict[str, str]
    ) -> str:
        if attempt.student in roster:
            return attempt.student
        return resolve_login(attempt, roster, ids_by_login)
