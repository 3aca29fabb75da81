"""Write oral.html, with a page for each student who has a stored attempt."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from helpers.autograder import GraderConfig
from helpers.checker import COUNT
from helpers.errors import CourseError
from helpers.execution import DEFAULT_TIMEOUT
from helpers.exercises import EXERCISES
from helpers.files import compute_digest, write_atomically
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.lms import Student, list_students
from helpers.instructor.oral.program import parse_program
from helpers.instructor.oral.questions import OralQuestions, create_questions
from helpers.instructor.oral.runner import FunctionRunner
from helpers.instructor.oral.values import DECIMAL_COUNT, iter_arguments
from helpers.instructor.reports import render_page
from helpers.instructor.scoring import (
    MISSING,
    ManualGrades,
    QuestionGrade,
    StudentGrade,
    compute_student_grade,
)
from helpers.instructor.settings import read_settings
from helpers.instructor.storage import Database, read_result
from helpers.instructor.workers import GradingJob, Worker
from helpers.parsing import Assignment


@dataclass(frozen=True)
class OralPage:
    """One student's page. `questions` is None if none of their code is usable."""

    student: Student
    questions: OralQuestions | None = None
    has_failed_test: bool = False


def write_oral_exam(course_directory: Path) -> Path:
    """Write exam/oral.html in `course_directory`, and return its path.

    Raise CourseError if no student has been graded there.
    """
    course = CourseDirectory(course_directory)
    ungraded_error = CourseError(f"{course.root} has no graded students. Run `logreg grade` first.")
    if not course.database.exists():
        raise ungraded_error
    with course.lock():
        job = GradingJob.from_directory(
            course, DEFAULT_TIMEOUT, is_sandboxed=True, private_paths=[course.root]
        )
        with contextlib.closing(Worker(job)) as worker, worker.activate():
            assignment = Assignment(worker.config.matcher.lessons)
            pages = [
                create_page(student_grade, worker.config)
                for student_grade in iter_student_grades(course, assignment)
                if student_grade.status != MISSING
            ]
        if not pages:
            raise ungraded_error
        path = course.root / "exam" / "oral.html"
        write_atomically(path, render_page("oral.html", pages=pages, decimal_count=DECIMAL_COUNT))
    return path


def iter_student_grades(course: CourseDirectory, assignment: Assignment) -> Iterator[StudentGrade]:
    """Yield each student's grade for `assignment` from the data in `course`, and show progress."""
    settings = read_settings(course.root)
    try:
        with contextlib.closing(Database(course.database)) as database:
            students = list_students(database.list_attempts(), database.roster.read_all())
            get_result = partial(read_result, database, assignment)
            for student in tqdm(students, "Oral exam", unit=" students", delay=1, disable=None):
                grades = database.manual_grades.get(student.id) or ManualGrades()
                yield compute_student_grade(student, get_result, grades, assignment, settings)
    except sqlite3.Error as error:
        raise CourseError(f"Cannot use {course.database}: {error}.") from None


def create_page(student_grade: StudentGrade, config: GraderConfig) -> OralPage:
    """Return a page on the first usable answer in `student_grade`, run under `config`."""
    student = student_grade.student
    lessons = {lesson.name: lesson for lesson in config.matcher.lessons}
    config.executor.start_submission()
    for name, grade in rank_exercises(student_grade):
        seed = compute_digest(config.secret, "oral", student.id, name)
        rng = np.random.default_rng(list(seed.encode()))
        if not (program := parse_program(grade.answer.text, name)):
            continue
        for arguments in iter_arguments(EXERCISES[name], rng):
            runner = FunctionRunner(config, lessons[grade.question.lesson], name, arguments)
            if questions := create_questions(program, runner, rng):
                return OralPage(student, questions, any(cell.failure for cell in grade.cell_grades))
    return OralPage(student)


def rank_exercises(student_grade: StudentGrade) -> list[tuple[str, QuestionGrade]]:
    """Return the exercises of `student_grade` with their grades, in one order for the whole class.

    The most points come first, and then the latest. An exercise that takes a count comes last, as
    a loop is slow to work by hand.
    """

    def get_sort_key(item: tuple[str, QuestionGrade]) -> tuple[bool, float]:
        spec = EXERCISES[item[0]]
        takes_count = any(spec.shapes.get(name) is COUNT for name in spec.parameters)
        return takes_count, -item[1].question.max_points

    grades = reversed(student_grade.question_grades)
    exercises = [(name, grade) for grade in grades for name in grade.question.exercises]
    return sorted(exercises, key=get_sort_key)
