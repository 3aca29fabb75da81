"""Migrate a format 1 course directory, which has each student's last result but no files.

Each result becomes an attempt. Its scores stay valid until the tests that produced them change.
"""

import contextlib
import json
from dataclasses import replace
from typing import Any

from helpers.autograder import SubmissionResult
from helpers.files import compute_digest, find_unused_path
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.lms import UNRECORDED, Attempt
from helpers.instructor.nbgrader_adapter import (
    Gradebook,
    GradebookSnapshot,
    GradeRow,
    encode_gradebook_id,
    get_autograded_directory,
)
from helpers.instructor.scoring import FORMAT_1_PREFIX, compute_answer_id
from helpers.instructor.storage.database import Database
from helpers.instructor.storage.records import SUBMISSION_RESULT, Format1Result
from helpers.parsing import Assignment, Question, get_lesson_name, read_cell

NO_FILES_REASON = (
    "the tests or points have changed, and the version that graded this kept no files: "
    "grade the download again"
)
LOST_ANSWER_ID = "lost"  # an answer that was manually graded and then replaced


def migrate_format_1(
    course_directory: CourseDirectory,
    database: Database,
    gradebook: Gradebook,
    assignment: Assignment,
) -> int:
    """Move the format 1 results of `course_directory` into `database`, and return their count.

    Also save a snapshot of each student's entry for `assignment` in `gradebook`. The migration is
    idempotent until its last step, so an interrupted one can be repeated.
    """
    entries, result_count = gradebook.read_entries(), 0
    for path in sorted(course_directory.format_1_results.glob("*.json")):
        try:
            record = json.loads(path.read_bytes())
        except ValueError:  # format 1 also ignored a file that a power failure left empty
            continue
        result_count += 1
        student_id, moodle_directory = record["student"], record["moodle_folder"]
        files_id = FORMAT_1_PREFIX + compute_digest(student_id) if record["handed_in"] else ""
        lms_name = "Moodle" if moodle_directory else UNRECORDED
        database.put_attempt(
            Attempt(
                student_id, files_id, lms_name, record["name"], moodle_directory=moodle_directory
            )
        )
        notebooks = read_autograded_notebooks(course_directory, student_id, assignment)
        added_cells = {lesson: list_added_cells(notebook) for lesson, notebook in notebooks.items()}
        # Format 1's result keys are a subset of format 2's.
        result = replace(SUBMISSION_RESULT.decode(record), added_cells=added_cells)
        tests = fingerprint_tests(notebooks)
        if files_id:
            database.format_1_results.put(files_id, Format1Result(result, tests))
        if entry := entries.get(encode_gradebook_id(student_id)):
            flagged_keys = {
                key
                for key, grade in entry.grades.items()
                if grade.needs_manual_grade and grade.has_manual_grade
            }
            snapshot = create_initial_snapshot(result, tests, flagged_keys, assignment)
            gradebook.save_snapshot(student_id, snapshot)
    database.commit()
    gradebook.commit()
    backup_path = find_unused_path(course_directory.private_directory / "format-1-results")
    course_directory.format_1_results.rename(backup_path)
    return result_count


def read_autograded_notebooks(
    course_directory: CourseDirectory, student_id: str, assignment: Assignment
) -> dict[str, Any]:
    """Return the readable autograded notebooks of `student_id`, by lesson name.

    They contain the tests and points at the time of grading, and the student's added cells.
    """
    directory = get_autograded_directory(course_directory.root, student_id)
    notebooks = {}
    for lesson in assignment.lessons:
        # Without its notebook, all of a lesson's tests count as changed.
        with contextlib.suppress(FileNotFoundError, ValueError):
            notebooks[lesson.name] = json.loads((directory / f"{lesson.name}.ipynb").read_bytes())
    return notebooks


def list_added_cells(notebook: dict[str, Any]) -> list[list[str]]:
    """Return [preceding cell id, cell type, source] for each student-added cell of `notebook`."""
    added_cells, preceding_id = [], ""
    for cell in map(read_cell, notebook["cells"]):
        if cell.id.startswith("added-"):
            added_cells.append([preceding_id, cell.cell_type, cell.source])
        else:
            preceding_id = cell.id
    return added_cells


def fingerprint_tests(notebooks: dict[str, Any]) -> dict[str, Any]:
    """Return [points, source digest] for each scored cell in `notebooks`, by cell key.

    The digest of a solution cell is empty.
    """
    tests = {}
    for lesson, notebook in notebooks.items():
        for raw_cell in notebook["cells"]:
            cell, metadata = read_cell(raw_cell), raw_cell["metadata"].get("nbgrader", {})
            if metadata.get("grade") or metadata.get("task"):
                digest = "" if metadata.get("solution") else compute_digest(cell.source)
                tests[f"{lesson}/{cell.id}"] = [metadata["points"], digest]
    return tests


def create_initial_snapshot(
    result: SubmissionResult, tests: dict[str, Any], flagged_keys: set[str], assignment: Assignment
) -> GradebookSnapshot:
    """Return the snapshot of `result` before manual grading, so that every entry gets imported.

    The manual grades on `flagged_keys` were entered for answers that have since been replaced.
    """
    snapshot = GradebookSnapshot()
    for question in assignment.questions:
        answer_id = compute_answer_id(result.answers.get(question.cells[0].key, ""))
        snapshot.answer_ids[question.key] = [answer_id]
        for cell in question.cells:
            snapshot.answer_ids[cell.key] = [
                LOST_ANSWER_ID if cell.key in flagged_keys else answer_id
            ]
            snapshot.max_points[cell.key], _ = tests.get(cell.key, [cell.points, ""])
            snapshot.entry.grades[cell.key] = GradeRow(result.scores.get(cell.key))
    return snapshot


def read_result(database: Database, assignment: Assignment, files_id: str) -> SubmissionResult:
    """Return the result of `assignment` that `database` has for `files_id`, in either format."""
    if files_id.startswith(FORMAT_1_PREFIX):
        return convert_format_1_result(database.format_1_results[files_id], assignment)
    return database.results[files_id]


def convert_format_1_result(record: Format1Result, assignment: Assignment) -> SubmissionResult:
    """Return the result in `record`, without the scores of tests that `assignment` has changed."""
    result = record.result
    current_tests = fingerprint_tests(
        {lesson.name: lesson.notebook for lesson in assignment.lessons}
    )

    def get_answer(question: Question) -> str:
        keys = (cell.key for cell in question.cells)
        return next((result.answers[key] for key in keys if key in result.answers), "")

    answered_questions = [
        question
        for question in assignment.questions
        if get_answer(question) and not question.is_written
    ]
    changed_keys = [
        cell.key
        for question in answered_questions
        for cell in question.cells
        if record.tests.get(cell.key) != current_tests[cell.key]
    ]
    code_answers = {
        cell.key: get_answer(question) for question in answered_questions for cell in question.cells
    }
    new_reasons = {NO_FILES_REASON: changed_keys} if changed_keys else {}
    return replace(
        result,
        lessons=sorted({get_lesson_name(key) for key, text in result.answers.items() if text}),
        answers=result.answers | code_answers,
        scores=result.scores | dict.fromkeys(changed_keys),
        failures={
            key: failure for key, failure in result.failures.items() if key not in changed_keys
        },
        review_reasons=result.review_reasons | new_reasons,
    )
