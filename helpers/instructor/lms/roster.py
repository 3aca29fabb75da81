"""Students and roster entries, and the comparison of their logins and names."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

from helpers.errors import CourseError
from helpers.instructor.lms.export import Attempt

COMBINING_ACCENT = re.compile(r"[\u0300-\u036f]")


@dataclass(frozen=True)
class MoodleStatus:
    """A student's state on a Moodle worksheet. Times are in ISO 8601, without a zone."""

    is_draft: bool = False
    due: str = ""  # from an extension or an override
    class_due: str = ""  # the most common value of the "Due date" column, if there is one
    unreadable_due: str = ""  # the text of an extension or override that could not be parsed


@dataclass
class RosterEntry:
    """The stored data about a student from the grade sheets that listed them."""

    student: str
    lms_name: str
    name: str
    logins: list[str] = field(default_factory=list)  # includes student numbers and emails
    is_excused: bool = False
    # Only Moodle's worksheets provide the remaining fields.
    times: list[str] = field(default_factory=list)  # all submission times seen, in ISO 8601
    draft_times: list[str] = field(default_factory=list)  # all draft times seen
    download_time: float = 0  # the modification time of the newest worksheet
    status: MoodleStatus = MoodleStatus()  # from the newest worksheet


@dataclass
class Student:
    """One person, with their attempts under all of their ids, and their roster entry if any."""

    id: str
    attempts: list[Attempt]
    roster_entry: RosterEntry | None

    @property
    def name(self) -> str:
        """The name on the roster, or else the longest name in the attempts."""
        if self.roster_entry and self.roster_entry.name:
            return self.roster_entry.name
        return max((attempt.name for attempt in self.attempts), key=len, default="")

    @property
    def other_ids(self) -> set[str]:
        """The ids in the attempts and the roster entry, other than `id`."""
        ids = {attempt.student for attempt in self.attempts}
        if self.roster_entry:
            ids.add(self.roster_entry.student)
        return ids - {self.id}

    @property
    def aliases(self) -> list[str]:
        """All ids, logins and email addresses by which an instructor may identify the student."""
        aliases = {
            self.id,
            *self.other_ids,
            *(self.roster_entry.logins if self.roster_entry else []),
        }
        for attempt in self.attempts:
            aliases |= {attempt.login, attempt.email}
        return sorted(aliases - {""})


def index_logins(roster: dict[str, RosterEntry]) -> dict[str, str]:
    """Return the student ids in `roster` by case-folded login, omitting ambiguous logins.

    The local part of an email address also counts as a login.
    """
    ids_by_login, ids_by_local_part = defaultdict(set), defaultdict(set)
    for entry in roster.values():
        for login in entry.logins:
            ids_by_login[login.casefold()].add(entry.student)
            ids_by_local_part[login.casefold().partition("@")[0]].add(entry.student)
    return {
        login: min(student_ids)
        for login, student_ids in (ids_by_local_part | ids_by_login).items()
        if len(student_ids) == 1
    }


def resolve_login(
    attempt: Attempt,
    roster: dict[str, RosterEntry],
    ids_by_login: dict[str, str],
    *,
    accept_roster_id: bool = False,
) -> str:
    """Return the id that `ids_by_login` has for the author of `attempt`, or else the attempt's id.

    If `accept_roster_id`, the attempt's id may also be an id in `roster`. Raise `CourseError` if
    the author is ambiguous.
    """
    logins = [attempt.student.casefold(), attempt.login.casefold(), attempt.email.casefold()]
    student_ids = {ids_by_login[login] for login in logins if login in ids_by_login}
    if accept_roster_id and attempt.student in roster:
        student_ids.add(attempt.student)
    if len(student_ids) > 1:
        names = " and ".join(
            f"{roster[student_id].name} ({student_id})" for student_id in sorted(student_ids)
        )
        raise CourseError(f"On the sheet, {attempt.student} stands for both {names}. Rename it.")
    if not student_ids and attempt.student in roster:
        raise CourseError(
            f"{attempt.lms_name}'s student number {attempt.student} is also the id of "
            f"{roster[attempt.student].name} on the sheet, and nothing shows that they are one "
            "person. Export the sheet with student numbers or addresses."
        )
    return min(student_ids, default=attempt.student)


def split_name(name: str) -> list[str]:
    """Return the words of `name`, case-folded and without accents or punctuation."""
    text = COMBINING_ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold()))
    # `\w` would drop the vowels of Indic scripts and Thai, which are combining marks (M).
    words = (
        "".join(character for character in word if unicodedata.category(character)[0] in "LMN")
        for word in re.split(r"[\s,_]", text)
    )
    return [word for word in words if word]
