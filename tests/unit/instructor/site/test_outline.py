"""The outline from which the site's scripts compute progress, and name a download."""

import json

import pytest

from helpers.instructor.site.content import load_public_content
from helpers.instructor.site.outline import create_outline, format_archive_name
from helpers.parsing import Assignment, Lesson
from helpers.student.course import get_matcher, is_optional


def test_outline_lists_same_exercises_as_status():
    outline = create_outline(load_public_content())
    assert [
        (lesson["path"], lesson["isOptional"], exercise["title"])
        for lesson in outline["lessons"]
        for exercise in lesson["exercises"]
    ] == [
        (f"{lesson.name}.ipynb", is_optional(lesson.name), question.title)
        for lesson in get_matcher().lessons
        for question in lesson.autograded_questions
    ]
    assert outline["unassignedNames"] == []


def test_match_keys_occur_in_exactly_one_lesson():
    content = load_public_content()
    keys_by_path = {
        path: {
            key
            for cell in json.loads(data)["cells"]
            for key in (cell["id"], "".join(cell["source"]))
        }
        for path, data in content.files.items()
        if path.endswith(".ipynb")
    }
    for lesson in create_outline(content)["lessons"]:
        assert lesson["matchKeys"]
        for key in lesson["matchKeys"]:
            assert [path for path, keys in keys_by_path.items() if key in keys] == [lesson["path"]]


@pytest.mark.parametrize(
    ("lesson_names", "expected"),
    [
        (["04_propagate"], "logreg-lesson-4.zip"),
        (["05_optimize", "06_predict", "07_model"], "logreg-lessons-5-to-7.zip"),
        (["02_sigmoid", "06_predict"], "logreg-lessons-2-6.zip"),
        (["02_sigmoid", 'Übung_1: "why?"'], "logreg-lessons-2-Übung-1-why.zip"),
        (["x" * 200], f"logreg-lesson-{'x' * 86}.zip"),
    ],
)
def test_archive_name_lists_assigned_lessons(lesson_names, expected):
    assignment = Assignment([Lesson(name, {}) for name in lesson_names])
    assert format_archive_name(assignment) == expected
