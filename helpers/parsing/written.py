"""Find a student's written answer, even if it is outside its cell."""

import re

from helpers.parsing.cells import Cell, compute_cell_id
from helpers.parsing.images import inline_attachments
from helpers.parsing.plans import CellMatcher

PLACEHOLDER = re.compile(r"YOUR ANSWER HERE|# YOUR CODE HERE\s*raise NotImplementedError\(\)")


def find_written_answer(
    matcher: CellMatcher, answer: Cell, cells: list[Cell], course_lines: set[str]
) -> str:
    """Return the student's text in and around the cell `answer`, or else any prose of theirs."""
    lesson = matcher.lesson
    answer_index = lesson.cells.index(answer)
    nearby_texts, other_texts = [], []
    previous_index = -1  # of the last of the lesson's cells that was seen
    for cell in cells:
        index = matcher.find_index(cell)
        if index is not None:
            previous_index = index
        elif cell.id == compute_cell_id(lesson.name, cell.source):
            previous_index += 1  # an unedited cell of an earlier release, since reworded
        if not matcher.is_student_cell(cell):
            continue
        text = inline_attachments(PLACEHOLDER.sub("", cell.source).strip(), cell.attachments)
        is_adjacent = index is None and previous_index in (answer_index - 1, answer_index)
        is_other_answer = (
            0 <= previous_index < len(lesson.cells)
            and lesson.cells[previous_index] in lesson.written_cells
        )
        if index == answer_index or is_adjacent:
            nearby_texts.append(text)
        elif cell.cell_type != "code" and not is_other_answer:
            lines = [line for line in text.splitlines() if line.strip() not in course_lines]
            other_texts.append("\n".join(lines))
    paragraphs = nearby_texts if any(nearby_texts) else other_texts
    return "\n\n".join(dict.fromkeys(filter(None, paragraphs)))
