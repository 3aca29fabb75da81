"""Describe a site's lessons and questions for its scripts, which run without Python."""

import json
import re
from typing import Any

from helpers.installation import NOTEBOOKS
from helpers.instructor.site.content import SiteContent
from helpers.parsing import Assignment, Lesson, read_lesson

MAX_ARCHIVE_STEM_LENGTH = 100  # file systems limit a name to 255 bytes, and an LMS adds a prefix


def render_outline_module(content: SiteContent) -> bytes:
    """Return a JavaScript module whose default export is the outline of `content`."""
    return f"export default {json.dumps(create_outline(content))};\n".encode()


def create_outline(content: SiteContent) -> dict[str, Any]:
    """Return the lessons of `content`, the name of its download, and the unassigned lessons."""
    notebooks = select_lesson_files(content)
    lessons = [
        read_lesson(path.removesuffix(".ipynb"), source) for path, source in notebooks.items()
    ]
    assignment = Assignment(lessons)
    return {
        "archiveName": format_archive_name(assignment),
        "isClassSite": content.is_class_site,
        "lessons": [
            describe_lesson(lesson, content.is_optional(lesson.name)) for lesson in lessons
        ],
        "unassignedNames": sorted(
            path.name for path in NOTEBOOKS.glob("*.ipynb") if path.name not in notebooks
        ),
    }


def select_lesson_files(content: SiteContent) -> dict[str, str]:
    """Return the JSON of each lesson in `content` by its file name, in order."""
    return {
        name: data.decode()
        for name, data in sorted(content.files.items())
        if name.endswith(".ipynb") and "/" not in name
    }


def format_archive_name(assignment: Assignment) -> str:
    """Return the download's file name for `assignment`, such as "logreg-lessons-5-to-8.zip"."""
    # No underscores: an LMS separates the fields of a submission's file name with them.
    stem = "-".join(["logreg", *re.findall(r"[^\W_]+", assignment.lesson_range)])
    return f"{stem[:MAX_ARCHIVE_STEM_LENGTH]}.zip"


def describe_lesson(lesson: Lesson, is_optional: bool) -> dict[str, Any]:
    """Return the fields of `lesson` that static/lessons.js and static/progress.js read."""
    answer_indexes = [index for index in range(len(lesson.cells)) if lesson.is_answer(index)]
    cell_ids = [cell.id for cell in lesson.cells]
    return {
        "path": f"{lesson.name}.ipynb",
        "isOptional": is_optional,
        # These identify a renamed copy. Other assignments may reuse a grade_id, such as "q1".
        "matchKeys": [
            *filter(None, (lesson.notebook["cells"][index].get("id") for index in answer_indexes)),
            *(test.cell.source for test in lesson.tests),
        ],
        "exercises": [
            {
                "title": question.title,
                "answerId": question.name,
                "testIds": [test.cell.id for test in question.tests],
            }
            for question in lesson.autograded_questions
        ],
        "writtenQuestions": [
            {"answerId": cell_id, "nextCellId": next_cell_id}
            for cell_id, next_cell_id in zip(cell_ids, [*cell_ids[1:], None], strict=True)
            if any(cell.id == cell_id for cell in lesson.written_cells)
        ],
    }
