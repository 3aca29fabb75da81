"""Find exercises that an instructor added to a notebook after this package was built."""

import json

from helpers.parsing import Cell, Lesson, NotebookMatcher, read_lesson


def find_added_lessons(matcher: NotebookMatcher, files: dict[str, bytes]) -> list[Lesson]:
    """Return a lesson for every notebook in `files` with tests that `matcher` does not know.

    Only the student's notebook contains those tests, so it is parsed as the lesson's source.
    """
    known_ids = {cell.id for lesson in matcher.lessons for cell in lesson.cells}
    lessons = []
    for name, content in files.items():
        try:
            notebook = json.loads(content)
            roles = [cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"]]
            if all(role["grade_id"] in known_ids for role in roles if role.get("grade")):
                continue
            lesson = read_lesson(name, json.dumps(notebook))
        except ValueError, LookupError, TypeError, AttributeError:  # the matcher reports it
            continue
        lesson.questions = [
            question for question in lesson.autograded_questions if question.name not in known_ids
        ]
        if lesson.questions:
            known_ids |= {question.name for question in lesson.questions}
            lessons.append(remove_student_code(lesson))
    return lessons


def remove_student_code(lesson: Lesson) -> Lesson:
    """Return `lesson` with only its locked code, so that the rest counts as the student's."""
    cells = [
        cell if role.get("locked") or cell.cell_type != "code" else Cell("code", "", cell.id)
        for cell, role in zip(lesson.cells, lesson.roles, strict=True)
    ]
    return Lesson(lesson.name, {}, cells, lesson.roles, [], lesson.questions)
