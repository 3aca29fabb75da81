"""Run a cell, or grade a submission, in either sandbox."""

import ast
import contextlib

import pytest

from helpers.execution import NotebookCode, RunRequest
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.workers.job import GradingJob
from helpers.instructor.workers.worker import Worker
from helpers.parsing.file_filter import SubmissionFiles
from tests.support.students import needs_sandbox

SANDBOXES = [
    pytest.param("bubblewrap", marks=needs_sandbox),
    pytest.param("wasm", marks=pytest.mark.slow),
]


def evaluate_cell(executor, cell):
    """Run `cell` in `executor`, and return its `value`, or the error that left it unset."""
    session = executor.start_session(RunRequest(NotebookCode([cell]), 100))
    with contextlib.closing(session):
        session.run_cells(1)
        report = session.get_report(["value"])
        if report["missing_names"]:
            return "{type}: {message}".format(**report["errors"][0])
        return ast.literal_eval(session.run_test("raise ValueError(repr(value))")["message"])


def open_worker(course_directory, sandbox, timeout=10):
    """Return a context manager for a worker that grades `course_directory` in `sandbox`."""
    job = GradingJob.from_directory(
        CourseDirectory(course_directory), timeout, True, [], sandbox=sandbox
    )
    return contextlib.closing(Worker(job))


def grade_notebooks(worker, notebooks):
    """Grade the `NotebookSet` `notebooks` with `worker`, and return the result."""
    return worker.grade_files(SubmissionFiles(notebooks.to_bytes()))
