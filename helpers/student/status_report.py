"""The report of `logreg status` and `helpers.status()`: exercise states and the next step."""

import textwrap
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from helpers.api import PROVISIONAL_PASS_MESSAGE
from helpers.parsing import Lesson, Question
from helpers.student.course import is_optional
from helpers.student.progress import Progress, get_progress
from helpers.student.work_directory import find_notebook_work_directory


class ExerciseState(StrEnum):
    """The state of an exercise. Its value is the text in the status table."""

    PASSED = "passed"
    FAILING = "failing"
    WAITING = "waiting for {cause}"
    NOT_ATTEMPTED = "not attempted"


@dataclass
class StatusRow:
    """The state of one exercise, as a row of the status table."""

    lesson: str
    file_name: str
    exercise: str
    state: ExerciseState
    cause: str = ""  # the check's message, or the name of the blocking exercise
    note: str = ""


def status() -> None:
    """Print the state of every exercise in the saved notebooks, and the next step."""
    print(render_status(find_notebook_work_directory()))


def render_status(directory: Path) -> str:
    """Grade the notebooks in `directory`, and return the status report as text."""
    progress = get_progress(directory)
    rows = [
        build_status_row(progress, lesson, question)
        for lesson in progress.config.matcher.lessons
        for question in lesson.autograded_questions
    ]
    required_rows = [row for row in rows if not is_optional(row.lesson)]
    optional_rows = [row for row in rows if is_optional(row.lesson)]
    started_lessons = {
        row.lesson for row in optional_rows if row.state is not ExerciseState.NOT_ATTEMPTED
    }
    unstarted_lessons = ", ".join(
        dict.fromkeys(row.lesson for row in optional_rows if row.lesson not in started_lessons)
    )
    passed_count = sum(row.state is ExerciseState.PASSED for row in required_rows)
    unanswered_files = find_unanswered_files(progress)
    paragraphs = [
        format_table(required_rows, ""),
        format_table(
            [row for row in optional_rows if row.lesson in started_lessons], " (optional)"
        ),
        textwrap.wrap(f"Optional, and not begun: {unstarted_lessons}.")
        if unstarted_lessons
        else [],
        [f"{row.note}." for row in rows if row.note],
        [
            f"{row.exercise} passes. {row.cause}"
            for row in rows
            if row.state is ExerciseState.PASSED and row.cause
        ],
        [
            f"The written question in {file_name} has no answer yet."
            for file_name in unanswered_files
        ],
        [
            f"{passed_count} of {len(required_rows)} exercises pass.",
            *suggest_next_step(required_rows, unanswered_files, optional_rows),
        ],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def build_status_row(progress: Progress, lesson: Lesson, question: Question) -> StatusRow:
    result = progress.grade_question(lesson, question)
    notebooks = (
        [result.notebook]
        if result.notebook
        else progress.discovery.notebooks_by_lesson.get(lesson.name, [])
    )
    file_name = notebooks[0].path if notebooks else f"{lesson.name}.ipynb"
    row = StatusRow(
        lesson.name,
        file_name,
        question.title,
        ExerciseState.NOT_ATTEMPTED,
        note=result.selection_note,
    )
    unreadable_files = [
        unreadable
        for unreadable in progress.discovery.unreadable_files
        if lesson.name in unreadable.lessons
    ]
    if not result.failures:
        row.state = ExerciseState.PASSED
        if result.failing_dependency:
            row.cause = PROVISIONAL_PASS_MESSAGE.format(cause=result.failing_dependency)
    elif result.is_waiting:
        row.state, row.cause = ExerciseState.WAITING, result.failing_dependency
    elif result.notebook:
        causes = filter(None, [result.review_reason, str(result.own_failures[0])])
        row.state, row.cause = ExerciseState.FAILING, "\n".join(causes)
    elif unreadable_files:
        row.state, row.file_name = ExerciseState.FAILING, unreadable_files[0].path
        row.cause = f"The file {unreadable_files[0].path} {unreadable_files[0].reason}."
    return row


def format_table(rows: list[StatusRow], suffix: str) -> list[str]:
    def get_label(row: StatusRow) -> str:
        return row.lesson if row.file_name == f"{row.lesson}.ipynb" else row.file_name

    width = max((len(get_label(row)) for row in rows), default=0)
    return [
        f"{get_label(row):<{width}}  {row.exercise:<23} {row.state.format(cause=row.cause)}{suffix}"
        for row in rows
    ]


def find_unanswered_files(progress: Progress) -> list[str]:
    """Return the notebooks in `progress` with a required written question that is blank."""
    file_names = []
    matcher = progress.config.matcher
    for lesson in matcher.lessons:
        notebooks = progress.discovery.notebooks_by_lesson.get(lesson.name, [])
        for cell in lesson.written_cells if notebooks and not is_optional(lesson.name) else []:
            if not any(
                matcher.find_written_answer(lesson, cell, notebook) for notebook in notebooks
            ):
                file_names.append(notebooks[0].path)
    return list(dict.fromkeys(file_names))


def suggest_next_step(
    required_rows: list[StatusRow], unanswered_files: list[str], optional_rows: list[StatusRow]
) -> list[str]:
    """Return the first open task in `required_rows`, `unanswered_files` or `optional_rows`."""
    if lines := suggest_next_exercise(required_rows):
        return lines
    if unanswered_files:
        return [f"Next: answer the written question in {unanswered_files[0]}, and save."]
    started_rows = [row for row in optional_rows if row.state is not ExerciseState.NOT_ATTEMPTED]
    return suggest_next_exercise(started_rows) or ["All that is required is done."]


def suggest_next_exercise(rows: list[StatusRow]) -> list[str]:
    """Return instructions for the first failing or unattempted exercise in `rows`, if any."""
    for row in rows:
        if row.state is ExerciseState.FAILING:
            return [f"Next: open {row.file_name}, fix {row.exercise}, and save.", row.cause]
        if row.state is ExerciseState.NOT_ATTEMPTED:
            return [f"Next: open {row.file_name}, write {row.exercise}, and save."]
    return []
