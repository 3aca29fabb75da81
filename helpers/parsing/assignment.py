"""The assignment: its lessons, and their questions that earn points."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from helpers.parsing.lessons import Lesson, Question, read_lesson, read_sources

LESSON_NUMBER_PATTERN = re.compile(r"^0*(\d+)_.*")


@dataclass
class Assignment:
    """The source notebooks of a course, in order."""

    lessons: list[Lesson]

    @functools.cached_property
    def questions(self) -> list[Question]:
        return [question for lesson in self.lessons for question in lesson.questions]

    @property
    def max_points(self) -> float:
        return sum(question.max_points for question in self.questions)

    @property
    def lesson_range(self) -> str:
        """The assigned lessons, as in "lessons 5 to 8"."""
        labels = [LESSON_NUMBER_PATTERN.sub(r"\1", lesson.name) for lesson in self.lessons]
        if len(labels) == 1:
            return f"lesson {labels[0]}"
        first = int(labels[0]) if labels[0].isdecimal() else 0
        if labels == [str(first + offset) for offset in range(len(labels))]:
            return f"lessons {labels[0]} to {labels[-1]}"
        return f"lessons {', '.join(labels)}"


def read_assignment(source_directory: Path) -> Assignment:
    """Return the assignment that consists of the notebooks in `source_directory`."""
    sources = read_sources(source_directory)
    return Assignment([read_lesson(name, source) for name, source in sources.items()])


def get_lesson_name(key: str) -> str:
    """Return the lesson of `key`, which has the form "lesson/grade_id"."""
    return key.partition("/")[0]
