"""Read, validate and apply the rows of marks.csv that graders completed."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from helpers.errors import CourseError
from helpers.instructor.reports import GradingRequest, normalize_text, split_words
from helpers.instructor.scoring import Comment, ManualGrade, ManualGrades, replace_entries
from helpers.instructor.spreadsheet import parse_number, read_spreadsheets

MAX_COMPARED_WORD_COUNT = 100
MIN_SIMILARITY = 0.8


@dataclass
class GradingReply:
    """A row of marks.csv in which a grader entered points or a comment."""

    location: str
    id: str
    points: str
    comment: str
    text: str | None  # None if the column was removed


def read_grading_replies(path: Path) -> list[GradingReply]:
    """Return the rows with points or a comment in the spreadsheet at `path`.

    Raise `CourseError` if it lacks the "id" and "points" columns.
    """

    def is_header(cells: list[str]) -> bool:
        return {"id", "points"} <= {cell.strip().casefold() for cell in cells}

    spreadsheets = read_spreadsheets(path, is_header)
    if not spreadsheets:
        raise CourseError(f'{path} lacks the columns "id" and "points" that marks.csv has.')
    replies = []
    for spreadsheet in spreadsheets:
        column_indices = [
            spreadsheet.find_column(header) for header in ("id", "points", "comment", "answer")
        ]
        for row in spreadsheet.rows:
            request_id, points, comment, text = (
                None if index is None else row[index] for index in column_indices
            )
            if (points or comment) and not is_header(row.cells):  # concatenated files repeat it
                location = f"{path}, line {row.line}"
                replies.append(
                    GradingReply(
                        location, (request_id or "").lower(), points or "", comment or "", text
                    )
                )
    return replies


def find_reply_error(
    reply: GradingReply, requests: list[GradingRequest], known_texts: set[str]
) -> str:
    """Return the reason why `reply` is invalid for the `requests` of its row, or "" if it is valid.

    `requests` is empty for an unknown id. `known_texts` holds every request's normalized text.
    """
    if not requests:
        return f'the id "{reply.id}" is not from this course\'s marks.csv'
    if reply.text and not any(
        is_same_answer(reply.text, request.text, known_texts) for request in requests
    ):
        return "the answer is not the text that its id stands for; were the rows sorted apart?"
    score, max_score = parse_number(reply.points), requests[0].max_score
    if reply.points and (score is None or score > max_score):
        return f'"{reply.points}" is not a number from 0 to {max_score:g}'
    return ""


def is_same_answer(actual: str, expected: str, known_texts: set[str]) -> bool:
    """Return whether `actual` matches `expected`, apart from a small edit.

    A "?" matches a character that the file's encoding lacks.
    """
    actual, expected = normalize_text(actual), normalize_text(expected)
    if actual in known_texts:  # another row's text never matches, however similar
        return actual == expected
    actual_characters = set(actual)
    lossy_expected = "".join(
        char if char.isascii() or char in actual_characters else "?" for char in expected
    )
    actual_words, *expected_variants = (
        split_words(text)[:MAX_COMPARED_WORD_COUNT] for text in (actual, expected, lossy_expected)
    )
    return any(
        SequenceMatcher(None, actual_words, words).ratio() >= MIN_SIMILARITY
        for words in expected_variants
    )


def apply_grading_reply(
    reply: GradingReply, request: GradingRequest, manual_grades: ManualGrades
) -> None:
    """Add the points and comment of `reply` to `manual_grades`, for the answer in `request`.

    A grade that `request` does not list is kept, so that a conflict with it is reported.
    """
    answer_ids = [request.answer_id]
    if reply.points:
        disputed_grades = [
            manual_grade
            for manual_grade in manual_grades.get_grades(request.key)
            if manual_grade.id in request.disputed_grade_ids
        ]
        manual_grade = ManualGrade(
            request.key, answer_ids, parse_number(reply.points), request.max_score, source=reply.id
        )
        replace_entries(manual_grades.grades, disputed_grades, answer_ids, manual_grade)
    comment = Comment(request.key, answer_ids, reply.comment.replace("\r\n", "\n"))
    if comment.text and comment not in manual_grades.comments:
        manual_grades.comments.append(comment)
