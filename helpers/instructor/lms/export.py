"""The contents of a submission export, independent of its LMS."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from helpers.instructor.submissions import Node, NodePaths, replace_unprintable, sanitize_id


@dataclass
class Attempt:
    """The metadata of one submission by one student. Fields that its export lacks are empty."""

    student: str  # the student's id, which is also a valid directory name
    files_id: str = ""  # the database key of its files; empty until they are read, or if none
    lms_name: str = ""
    name: str = ""  # for display; never used as an identifier
    login: str = ""
    email: str = ""
    time: str = ""  # ISO 8601; Blackboard and Brightspace give no time zone
    is_group: bool = False
    notes: list[str] = field(default_factory=list)  # for example, that the time is unparsable
    # Filenames by attachment id. Canvas shows feedback under the name of an attachment.
    attachments: dict[str, str] = field(default_factory=dict)
    # The text files that `nbgrader collect` writes and `release_feedback` requires, by name.
    receipt: dict[str, str] = field(default_factory=dict)
    moodle_directory: str = ""  # the student's directory in Moodle's feedback ZIP
    # Moodle's export has no submission times, so they are inferred from these two fields.
    download_time: float = 0  # the export's modification time, as a POSIX timestamp
    listed_time: str = ""  # the last submission time in the worksheet graded with the export


@dataclass
class Submission:
    """An attempt and its file nodes, which are read lazily to bound the memory use."""

    attempt: Attempt
    files: NodePaths


@dataclass
class LmsExport:
    """The submissions in a ZIP or directory from an LMS."""

    path: Path
    lms_name: str
    submissions: list[Submission]  # sorted by student id, then by time
    unmatched_files: list[str]  # files that belong to no student
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class FileClaim:
    """A node of an export, and the attempt to which its name assigns it."""

    node: Node
    filename: str | None  # the original name; "" for an LMS's directory, None for its metadata
    attempt: Attempt
    attempt_key: str = ""  # distinguishes a student's attempts, if an export has several


def group_claims(claims: list[FileClaim], lms_name: str) -> list[Submission]:
    """Return a submission from `lms_name` for each attempt in `claims`, by student and time."""
    claims_by_attempt = defaultdict(list)
    for claim in claims:
        claims_by_attempt[claim.attempt.student, claim.attempt_key].append(claim)
    return sorted(
        (merge_claims(group, lms_name) for group in claims_by_attempt.values()),
        key=lambda submission: (submission.attempt.student, submission.attempt.time),
    )


def merge_claims(claims: list[FileClaim], lms_name: str) -> Submission:
    raw_attempt = claims[0].attempt
    attempt = replace(
        raw_attempt,
        student=sanitize_id(raw_attempt.student),
        lms_name=lms_name,
        name=replace_unprintable(raw_attempt.name),
        login=replace_unprintable(raw_attempt.login),
        email=replace_unprintable(raw_attempt.email),
        attachments={
            attachment_id: filename
            for claim in claims
            for attachment_id, filename in claim.attempt.attachments.items()
        },
        moodle_directory=replace_unprintable(raw_attempt.moodle_directory),
    )
    files = [(claim.node, claim.filename) for claim in claims if claim.filename is not None]
    return Submission(attempt, files)
