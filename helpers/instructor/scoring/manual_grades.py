"""Manual grades and comments, each of which names the answers that it was entered for."""

from dataclasses import dataclass, field, replace

from helpers.files import compute_digest

FORMGRADER_SOURCE = "Formgrader"


def compute_answer_id(text: str) -> str:
    """Return a digest of `text` that ignores blank lines and spacing other than indentation."""
    lines = [line for line in text.splitlines() if line.strip()]
    normalized = [f"{len(line) - len(line.lstrip())} {' '.join(line.split())}" for line in lines]
    return compute_digest("\n".join(normalized))[:16]


@dataclass
class ManualGrade:
    """A score or extra credit that an instructor entered for one cell."""

    key: str  # "lesson/grade_id"
    answer_ids: list[str]
    score: float | None
    max_score: float
    extra_credit: float | None = None
    auto_score: float | None = None  # when the grade was entered
    source: str = FORMGRADER_SOURCE  # or the id of a row in marks.csv

    @property
    def id(self) -> str:
        """An identifier that distinguishes conflicting grades for the same answer."""
        return f"{self.source} {self.score} {self.max_score}"

    @property
    def is_empty(self) -> bool:
        """Whether this only records that other answers' grades do not apply to `answer_ids`."""
        return self.score is None and not self.extra_credit


@dataclass
class Comment:
    """An instructor's comment on one solution cell."""

    key: str  # "lesson/grade_id"
    answer_ids: list[str]
    text: str


@dataclass
class ManualGrades:
    """The manual grades, comments and late penalties that were entered for one student."""

    grades: list[ManualGrade] = field(default_factory=list)  # oldest first
    comments: list[Comment] = field(default_factory=list)
    penalties: dict[str, float] = field(default_factory=dict)  # set in nbgrader, by lesson

    @property
    def waived_lessons(self) -> list[str]:
        """The sorted names of the lessons whose late penalty was set to 0."""
        return sorted(lesson for lesson, penalty in self.penalties.items() if penalty == 0)

    def get_grades(self, key: str) -> list[ManualGrade]:
        """Return the manual grades for the cell `key`, oldest first."""
        return [grade for grade in self.grades if grade.key == key]

    def get_comments(self, key: str) -> list[Comment]:
        """Return the comments on the cell `key`."""
        return [comment for comment in self.comments if comment.key == key]

    def merge(self, other: ManualGrades) -> None:
        """Add the entries of `other` that are absent here. Existing penalties take precedence."""
        self.grades += [grade for grade in other.grades if grade not in self.grades]
        self.comments += [comment for comment in other.comments if comment not in self.comments]
        self.penalties = other.penalties | self.penalties


def applies_to_any(entry: ManualGrade | Comment, answer_ids: list[str]) -> bool:
    """Return whether `entry` applies to any of `answer_ids`.

    An entry on a cell without tests names no answer, and applies to all of them.
    """
    return not entry.answer_ids or not set(entry.answer_ids).isdisjoint(answer_ids)


def replace_entries[T: (ManualGrade, Comment)](
    entries: list[T], old_entries: list[T], answer_ids: list[str], new_entry: T | None
) -> None:
    """Remove `answer_ids` from `old_entries`, and insert `new_entry`, modifying `entries` in place.

    An old entry is kept if it names other answers. `new_entry` gets the first one's index.
    """
    affected_entries = [entry for entry in old_entries if applies_to_any(entry, answer_ids)]
    index = entries.index(affected_entries[0]) if affected_entries else len(entries)
    for entry in affected_entries:
        remaining_ids = [answer_id for answer_id in entry.answer_ids if answer_id not in answer_ids]
        if remaining_ids:
            entries[entries.index(entry)] = replace(entry, answer_ids=remaining_ids)
        else:
            entries.remove(entry)
    if new_entry and new_entry not in entries:
        entries.insert(index, new_entry)
