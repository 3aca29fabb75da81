"""The JSON keys under which each class is stored. They are format 2, so none may change.

To rename an attribute, change the keyword here and keep the key.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from helpers.autograder import SubmissionResult
from helpers.checker import CheckResult
from helpers.instructor.lms import Attempt, MoodleStatus, RosterEntry
from helpers.instructor.nbgrader_adapter import GradebookEntry, GradebookSnapshot, GradeRow
from helpers.instructor.reports import AnswerFingerprint, GradingRequest, PendingRow, StudentSummary
from helpers.instructor.scoring import Comment, ManualGrade, ManualGrades


@dataclass
class Format1Result:
    """A result migrated from format 1, which stored no submitted files."""

    result: SubmissionResult
    tests: dict[str, Any]  # by "lesson/grade_id": the points, and the digest of the test's code


class UploadHistory(NamedTuple):
    """The values that were uploaded to one LMS column, by student id."""

    grades: dict[str, list[str]]
    comments: dict[str, list[str]]


class CachedSubmission(NamedTuple):
    """The result of reading a submission's files, reused while their listing is unchanged."""

    files_id: str
    notes: list[str]


@dataclass(frozen=True)
class Codec[T]:
    """Converts a value to JSON data and back."""

    encode: Callable[[T], Any]
    decode: Callable[[Any], T]


JSON: Codec[Any] = Codec(lambda value: value, lambda data: data)


def define_list[T](item_codec: Codec[T]) -> Codec[list[T]]:
    """Return the codec for a list whose items `item_codec` converts."""
    return Codec(
        lambda values: list(map(item_codec.encode, values)),
        lambda data: list(map(item_codec.decode, data)),
    )


def define_dict[T](item_codec: Codec[T]) -> Codec[dict[str, T]]:
    """Return the codec for a dict whose values `item_codec` converts."""
    return Codec(
        lambda values: {key: item_codec.encode(value) for key, value in values.items()},
        lambda data: {key: item_codec.decode(value) for key, value in data.items()},
    )


def define_tuple[T: tuple[Any, ...]](cls: Callable[..., T]) -> Codec[T]:
    """Return the codec that stores the named tuple `cls` as a list, in field order."""
    return Codec(list, lambda data: cls(*data))


def define_record[T](cls: type[T], /, **keys: str | tuple[str, Codec[Any]]) -> Codec[T]:
    """Return the codec that stores each attribute named in `keys` under its key, in that order.

    A key is paired with a codec if its value is not JSON data. A key that an older record lacks
    leaves the attribute at its default.
    """
    if unmapped_fields := vars(cls)["__dataclass_fields__"].keys() - keys.keys():
        raise TypeError(
            f"{cls.__name__} has no stored key for {', '.join(sorted(unmapped_fields))}."
        )
    fields = {name: (key, JSON) if isinstance(key, str) else key for name, key in keys.items()}

    def encode(value: T) -> dict[str, Any]:
        return {key: codec.encode(getattr(value, name)) for name, (key, codec) in fields.items()}

    def decode(data: dict[str, Any]) -> T:
        return cls(
            **{
                name: codec.decode(data[key])
                for name, (key, codec) in fields.items()
                if key in data
            }
        )

    return Codec(encode, decode)


ATTEMPT = define_record(
    Attempt,
    student="student",
    files_id="work",
    lms_name="system",
    name="name",
    login="login",
    email="email",
    time="time",
    is_group="by_group",
    notes="notes",
    attachments="attachments",
    receipt="receipt",
    moodle_directory="moodle_folder",
    download_time="downloaded",
    listed_time="listed_time",
)
MOODLE_STATUS = define_record(
    MoodleStatus,
    is_draft="is_draft",
    due="due",
    class_due="class_due",
    unreadable_due="unreadable_due",
)
ROSTER_ENTRY = define_record(
    RosterEntry,
    student="student",
    lms_name="system",
    name="name",
    logins="logins",
    is_excused="excused",
    times="times",
    draft_times="draft_times",
    download_time="downloaded",
    status=("status", MOODLE_STATUS),
)
CHECK_RESULT = define_record(
    CheckResult,
    exercise="exercise",
    part="part",
    parts="parts",
    diagnostic_id="mistake",
    message="message",
    details="details",
    figure="picture",
    listing="code",
    correct_variables="right",
)
SUBMISSION_RESULT = define_record(
    SubmissionResult,
    is_submitted="handed_in",
    is_recognized="recognised",
    lessons="lessons",
    copied_questions="copied",
    scores="scores",
    failures=("verdicts", define_dict(CHECK_RESULT)),
    answers="work",
    added_cells="added",
    documents="documents",
    notes="notes",
    review_reasons="attention",
)
FORMAT_1_RESULT = define_record(Format1Result, result=("result", SUBMISSION_RESULT), tests="tests")
MANUAL_GRADE = define_record(
    ManualGrade,
    key="key",
    answer_ids="answers",
    score="score",
    max_score="out_of",
    extra_credit="extra",
    auto_score="automatic",
    source="source",
)
COMMENT = define_record(Comment, key="key", answer_ids="answers", text="text")
MANUAL_GRADES = define_record(
    ManualGrades,
    grades=("marks", define_list(MANUAL_GRADE)),
    comments=("comments", define_list(COMMENT)),
    penalties="penalties",
)
GRADING_REQUEST = define_record(
    GradingRequest,
    student_id="student",
    key="key",
    answer_id="answer",
    max_score="out_of",
    disputed_grade_ids="replaces",
    round_number="round",
    text="text",
    note="note",
    replies="replies",
)
PENDING_ROW = define_record(PendingRow, id="id", key="key", text="text", note="note")
ANSWER_FINGERPRINT = define_record(
    AnswerFingerprint,
    question_name="question_name",
    is_written="is_written",
    digest="digest",
    excerpt="excerpt",
    diagnostic_ids="diagnostic_ids",
)
STUDENT_SUMMARY = define_record(
    StudentSummary,
    student_id="student",
    name="name",
    status="status",
    total="total",
    points="points",
    blank_keys="blank",
    mistakes="mistakes",
    copied_questions="copied",
    review_reasons="reasons",
    notes="notes",
    comment="comment",
    sheet_id="listed_as",
    is_excused="is_excused",
    has_untimed_attempt="has_no_time",
    moodle_directory="moodle_folder",
    attachments="attachments",
    fingerprint="made_from",
    pending_rows=("to_mark", define_list(PENDING_ROW)),
    image_files="image_files",
    ungraded_keys="unmarked",
    extra_credit="extra_credit",
    directory_name="directory_name",
    answer_fingerprints=("answer_fingerprints", define_list(ANSWER_FINGERPRINT)),
)
UPLOAD_HISTORY = define_tuple(UploadHistory)
CACHED_SUBMISSION = define_tuple(CachedSubmission)
GRADEBOOK_ENTRY = define_record(
    GradebookEntry,
    grades=("grades", define_dict(define_tuple(GradeRow))),
    comments="comments",
    penalties="penalties",
)
GRADEBOOK_SNAPSHOT = define_record(
    GradebookSnapshot,
    entry=("entry", GRADEBOOK_ENTRY),
    answer_ids="answers",
    max_points="points",
    fingerprint="made_from",
    directory_name="directory_name",
)
