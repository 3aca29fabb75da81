"""Build the notebooks that Formgrader shows: lessons with a student's answers and test results."""

import json
import re
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

from markupsafe import Markup

from helpers.instructor.course_directory import ASSIGNMENT
from helpers.instructor.nbgrader_adapter.gradebook import encode_gradebook_id
from helpers.instructor.reports import get_rubric_and_model_answer, render_code, render_markdown
from helpers.instructor.scoring import CellGrade, QuestionGrade, StudentGrade, applies_to_any
from helpers.parsing import Assignment, Image, Lesson, find_images, replace_images, split_images

MAX_CELL_LENGTH = 50_000  # characters
GUIDE_SECTION_TEMPLATE = Markup("<p><b>{}</b></p>{}")
FORMGRADER_SCRIPT_CELL = {
    "cell_type": "markdown",
    "id": "formgrader-additions",
    "metadata": {},
    "source": Path(__file__).with_name("formgrader.html").read_text("utf-8"),
}


def get_autograded_directory(root: Path, directory_name: str) -> Path:
    """Return nbgrader's autograded directory under `root` for the student `directory_name`."""
    return root / "autograded" / encode_gradebook_id(directory_name) / ASSIGNMENT


def was_autograded_by_nbgrader(root: Path, directory_name: str, lesson: str) -> bool:
    """Return whether `nbgrader autograde` wrote `lesson` for the student `directory_name`.

    It executes the notebook that it writes under `root`, and `logreg grade` does not.
    """
    path = get_autograded_directory(root, directory_name) / f"{lesson}.ipynb"
    try:
        notebook = json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:
        return False
    return any(cell.get("execution_count") for cell in notebook["cells"])


def render_marking_guides(assignment: Assignment) -> dict[str, str]:
    """Return each written question's rubric and model answer in `assignment`, as HTML by key."""
    guides = {}
    for question in assignment.questions:
        if question.is_written:
            rubric, model_answer = get_rubric_and_model_answer(question, assignment)
            render = render_markdown if question.is_prose else render_code
            sections = {"Rubric": render_markdown(rubric), "Model answer": render(model_answer)}
            guides[question.key] = "".join(
                GUIDE_SECTION_TEMPLATE.format(heading, html)
                for heading, html in sections.items()
                if html
            )
    return guides


def create_autograded_notebook(
    lesson: Lesson, student_grade: StudentGrade, marking_guides: dict[str, str]
) -> bytes:
    """Return the notebook JSON of `lesson` with the answers and results in `student_grade`.

    `marking_guides` is the result of `render_marking_guides`, and is stored in cell metadata.
    """
    question_grades = {
        grade.question.name: grade
        for grade in student_grade.question_grades
        if grade.question.lesson == lesson.name
    }
    cell_grades = {
        cell_grade.cell.key: cell_grade
        for question_grade in question_grades.values()
        for cell_grade in question_grade.cell_grades
    }
    added_cells_by_id = collect_added_cells(lesson, list(question_grades.values()))
    cells = added_cells_by_id.pop("", [])
    for index, cell in enumerate(lesson.cells):
        cell_json, metadata = dict(lesson.notebook["cells"][index]), lesson.roles[index]
        question_grade = question_grades.get(cell.id)
        if metadata.get("solution"):  # always overwrite the reference solution
            text = join_answers_under_review(question_grade) if question_grade else ""
            cell_json.pop("attachments", None)
            cell_json |= sanitize_source(cell.cell_type, text)
            if guide := marking_guides.get(f"{lesson.name}/{cell.id}"):
                cell_json["metadata"] = cell_json["metadata"] | {"marking_guide": guide}
            if cell.cell_type == "code" and (images := find_images(text)):
                markdown = "\n\n".join(image.markdown for image in images)
                added_cells_by_id[cell.id].insert(
                    0, create_cell("markdown", markdown, f"images-{index}")
                )
        elif metadata.get("grade") and cell.cell_type == "code":
            cell_json["outputs"] = [create_test_output(cell_grades[f"{lesson.name}/{cell.id}"])]
        if question_grade and (grader_notes := format_grader_notes(question_grade)):
            cells.append(create_cell("markdown", grader_notes, f"remarks-{index}"))
        cells += [cell_json, *added_cells_by_id.pop(cell.id, [])]
    cells.append(FORMGRADER_SCRIPT_CELL)
    return json.dumps(lesson.notebook | {"cells": cells, "nbformat_minor": 5}).encode()


def collect_added_cells(
    lesson: Lesson, question_grades: list[QuestionGrade]
) -> dict[str, list[Any]]:
    """Return the cells that the student added to `lesson`, by the id of the preceding cell.

    They are taken from the attempt that counts for the first of `question_grades`.
    """
    attempts = [question_grade.answer.attempt for question_grade in question_grades]
    student_cells = attempts[0].result.added_cells.get(lesson.name, []) if attempts else []
    cells_by_id = defaultdict(list)
    for index, (previous_cell_id, cell_type, source) in enumerate(student_cells):
        cells_by_id[previous_cell_id].append(create_cell(cell_type, source, f"added-{index}"))
    return cells_by_id


def join_answers_under_review(question_grade: QuestionGrade) -> str:
    """Return the distinct answer texts under review in `question_grade`, with separators."""
    texts = dict.fromkeys(answer.text for answer in question_grade.displayed_answers if answer.text)
    separator = (
        "(In another attempt:)" if question_grade.question.is_prose else "# In another attempt:"
    )
    return f"\n\n{separator}\n\n".join(texts)


def format_grader_notes(question_grade: QuestionGrade) -> str:
    """Return the review reasons, notes and outdated comments of `question_grade` as Markdown."""
    notes = [
        f"**For the marker:** {note}."
        for note in question_grade.review_reasons + question_grade.notes
    ]
    answer_ids = [answer.id for answer in question_grade.displayed_answers]
    notes += [
        f"**Comment on another version:** {comment.text}"
        for comment in question_grade.comments
        if not applies_to_any(comment, answer_ids)
    ]
    return "\n\n".join(notes)


def create_cell(cell_type: str, source: str, cell_id: str) -> dict[str, Any]:
    """Return the JSON of a code or Markdown cell with the id `cell_id` and a sanitized `source`."""
    cell_type = "code" if cell_type == "code" else "markdown"
    cell = {"cell_type": cell_type, "id": cell_id, "metadata": {}} | sanitize_source(
        cell_type, source
    )
    return cell | {"outputs": [], "execution_count": None} if cell_type == "code" else cell


def sanitize_source(cell_type: str, source: str) -> dict[str, Any]:
    """Return the fields of a cell that shows `source`, with its pasted images as attachments."""
    if cell_type == "code":
        return {
            "source": replace_images(source, lambda _: "[picture: see below]")[:MAX_CELL_LENGTH]
        }
    text, attachments = "", {}
    for segment in split_images(source):
        if isinstance(segment, Image):
            text += f"![Pasted picture](attachment:{segment.filename})"
            attachments[segment.filename] = {segment.media_type: segment.base64_data}
        else:
            text += escape_markdown(segment[: max(0, MAX_CELL_LENGTH - len(text))])
    return {"source": text, "attachments": attachments}


def escape_markdown(text: str) -> str:
    """Disable the HTML, links and image references in `text`.

    Formgrader runs any HTML or `javascript:` link, and fails on a missing attachment.
    """
    text = text.replace("![", "(picture in the submitted notebook) [")
    return re.sub(r"<(?=[A-Za-z/!?]|\Z)|\](?=[(:])", r"\g<0> ", text)


def create_test_output(cell_grade: CellGrade) -> dict[str, Any]:
    """Return the cell output that reports the result in `cell_grade`."""
    if cell_grade.failure:
        lines = str(cell_grade.failure).splitlines()
        text = "\n".join(textwrap.fill(line, 100) for line in lines)
        return {"output_type": "error", "ename": "CheckFailed", "evalue": "", "traceback": [text]}
    if cell_grade.auto_score is None:
        text = "Not graded."
    else:
        text = "Passes." if cell_grade.auto_score >= cell_grade.cell.points else "Not attempted."
    return {"output_type": "stream", "name": "stdout", "text": text}
