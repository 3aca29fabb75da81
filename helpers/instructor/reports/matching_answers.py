"""Find the answers that equal another student's or the published one. No score depends on this."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from helpers.checker import UNEXPLAINED
from helpers.files import compute_digest
from helpers.instructor.reports.feedback import group_point_losses
from helpers.instructor.reports.normalization import (
    count_nodes,
    format_code,
    normalize_code,
    normalize_functions,
    normalize_text,
    parse_code,
    split_words,
)
from helpers.instructor.reports.question_text import SOLUTION_MARKER
from helpers.instructor.scoring import QuestionGrade, StudentGrade
from helpers.parsing import Assignment, Cell, replace_images

MAX_EXCERPT_LENGTH = 1000
# Students write a shorter solution or model answer independently, so a match means nothing.
MIN_SOLUTION_NODE_COUNT, MIN_MODEL_WORD_COUNT = 80, 10
MIN_MATCHED_FRACTION = 0.8  # of a model answer's words
PUNCTUATION_PATTERN = re.compile(r"[^\w\s]")


@dataclass(frozen=True)
class AnswerFingerprint:
    """A written answer or incorrect code, reduced to what the class page compares and displays."""

    question_name: str
    is_written: bool
    digest: str  # of the normalized text
    excerpt: str
    diagnostic_ids: list[str]  # of the code's named mistakes


@dataclass
class AnswerGroup:
    """The students who gave the same answer to one question."""

    answer: AnswerFingerprint  # the first student's
    student_names: list[str] = field(default_factory=list)

    def get_sort_key(self) -> tuple[bool, int, int]:
        """Return a key that sorts last what many students reach independently.

        That is a named mistake, then a large group, then a short answer.
        """
        return bool(self.answer.diagnostic_ids), len(self.student_names), -len(self.answer.excerpt)


def iter_fingerprints(question_grades: list[QuestionGrade]) -> Iterator[AnswerFingerprint]:
    """Yield a fingerprint for each written answer and each failing code in `question_grades`."""
    for grade in question_grades:
        question, text = grade.question, grade.answer.text
        diagnostic_ids = {loss.check_result.diagnostic_id for loss in group_point_losses(grade)}
        if not text or not (question.is_written or diagnostic_ids):
            continue
        if question.is_prose:
            normalized = "".join(normalize_text(text).split())
            excerpt = replace_images(text, lambda _: "[picture]")
        else:
            normalized, excerpt = normalize_code(text), format_code(parse_code(text)) or text
        yield AnswerFingerprint(
            question.name,
            question.is_written,
            compute_digest(question.key, normalized),
            excerpt if len(excerpt) <= MAX_EXCERPT_LENGTH else f"{excerpt[:MAX_EXCERPT_LENGTH]}…",
            sorted(diagnostic_ids - {UNEXPLAINED}),
        )


def group_answers(answers: Iterable[tuple[str, AnswerFingerprint]]) -> list[AnswerGroup]:
    """Return the sorted groups of two or more in `answers`, each paired with a student's name."""
    entries_by_digest = defaultdict(list)
    for student_name, answer in answers:
        entries_by_digest[answer.digest].append((student_name, answer))
    groups = [
        AnswerGroup(entries[0][1], [student_name for student_name, _ in entries])
        for entries in entries_by_digest.values()
        if len(entries) > 1
    ]
    return sorted(groups, key=AnswerGroup.get_sort_key)


def list_published_answers(student_grade: StudentGrade, assignment: Assignment) -> list[str]:
    """Return the questions of `assignment` for which `student_grade` has the published answer."""
    results = [attempt.result for attempt in student_grade.attempts]
    names = {name for result in results for name in result.copied_questions}
    for lesson in assignment.lessons:
        cells = {cell.id: cell for cell in lesson.cells}
        for question in lesson.questions:
            is_published = contains_model_answer if question.is_prose else contains_solution
            texts = {result.answers.get(question.cells[0].key) for result in results}
            if any(is_published(text, cells[question.name]) for text in texts if text):
                names.add(question.name)
    return sorted(names)


def contains_solution(code: str, source_cell: Cell) -> bool:
    """Return whether `code` has the functions of `source_cell`, up to `normalize_code`."""
    functions = get_distinctive_functions(source_cell)
    return bool(functions) and functions <= normalize_functions(code)


@functools.cache
def get_distinctive_functions(source_cell: Cell) -> set[str]:
    """Return the normalized functions of `source_cell`, or none if students write too little."""
    node_count = count_nodes(source_cell.source) - count_nodes(source_cell.released.source)
    is_distinctive = node_count >= MIN_SOLUTION_NODE_COUNT
    return normalize_functions(source_cell.source) if is_distinctive else set()


def contains_model_answer(text: str, source_cell: Cell) -> bool:
    """Return whether `text` has most of the words of `source_cell`, in phrases and in order."""
    model_words = list_bare_words(SOLUTION_MARKER.sub("", source_cell.source))
    if len(model_words) < MIN_MODEL_WORD_COUNT:
        return False
    blocks = SequenceMatcher(None, list_bare_words(text), model_words, False).get_matching_blocks()
    matched_count = sum(block.size for block in blocks if block.size > 1)
    return matched_count >= MIN_MATCHED_FRACTION * len(model_words)


def list_bare_words(text: str) -> list[str]:
    """Return the words of `text` in lower case, without punctuation or images."""
    text = normalize_text(replace_images(text, lambda _: " "))
    return split_words(PUNCTUATION_PATTERN.sub(" ", text))
