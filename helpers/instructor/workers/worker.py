"""A worker opens a sandbox, verifies the source solutions, and then grades submissions."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from helpers.autograder import (
    Grader,
    GraderConfig,
    QuestionResult,
    SubmissionResult,
    grade_submission,
)
from helpers.datasets import SETTING_VARIABLE, Dataset, load_dataset, read_data_setting
from helpers.errors import CourseError
from helpers.execution import (
    DEFAULT_TIMEOUT,
    Executor,
    Resources,
    create_local_executor,
    is_resource,
)
from helpers.exercises import use_exercises
from helpers.exercises.private import load_course_exercises
from helpers.files import write_atomically
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.sandbox import UnconfinedExecutor, open_sandbox
from helpers.instructor.workers.case_cache import restore_cached_cases
from helpers.instructor.workers.job import GradingJob, compute_grader_version
from helpers.parsing import NotebookMatcher, SubmissionFiles, read_lesson

SANDBOX_ADVICE = (
    "\nTests run in the sandbox. bubblewrap has the packages that are installed beside "
    "logreg-course; wasm has only NumPy. See docs/confinement.md."
)

type ExecutorFactory = Callable[[GradingJob, Path], Executor]  # takes the resource directory


def create_executor(job: GradingJob, resource_directory: Path) -> Executor:
    """Return the executor that `job` specifies, with the files in `resource_directory`."""
    if job.is_sandboxed:
        return open_sandbox(job.sandbox, resource_directory, job.cpu_timeout, job.private_paths)
    return UnconfinedExecutor(resource_directory, job.cpu_timeout)


class Worker:
    """Grades submissions for `job`, with an executor from `executor_factory`."""

    def __init__(
        self, job: GradingJob, executor_factory: ExecutorFactory = create_executor
    ) -> None:
        if job.version != compute_grader_version():
            raise CourseError(
                "A worker has a different version of logreg-course. "
                "Install the same version on every machine."
            )
        self.job = job
        restore_cached_cases()
        self.exercises = load_course_exercises(job.sources, job.exercise_files)
        self.temporary_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        resources = Resources(Path(self.temporary_directory.name))
        resources.save(
            load_course_dataset(job), {name: job.files[name] for name in job.released_files}
        )
        with self.activate():
            lessons = [read_lesson(name, text) for name, text in job.sources.items()]
            matcher = NotebookMatcher(lessons, job.markdown_sources)
        self.config = GraderConfig(
            matcher,
            executor_factory(job, resources.directory),
            {name: exercise.solution.source for name, exercise in self.exercises.items()},
            job.secret,
            private_files={
                name: content
                for name, content in job.files.items()
                if is_resource(name) and name not in job.released_files
            },
        )

    def activate(self) -> contextlib.AbstractContextManager[None]:
        """Return a context in which the course's exercises are active, as `config` requires."""
        return use_exercises(self.exercises.values())

    def verify_solutions(self) -> None:
        """Raise a CourseError that names the cell, unless the source solutions pass every test."""
        sources = {f"{name}.ipynb": text.encode() for name, text in self.job.sources.items()}
        with self.activate():
            grader = Grader(replace(self.config, is_trusted=True), sources)
            for lesson in self.config.matcher.lessons:
                for question in lesson.autograded_questions:
                    self.verify_result(grader.grade_question(lesson, question))

    def verify_result(self, result: QuestionResult) -> None:
        """Raise a CourseError for the first test in `result` that fails or cannot run here."""
        for test, test_result in result.tests.items():
            if difference := self.config.executor.find_platform_difference(test.cell.source):
                raise CourseError(f"The test {test.key} relies on {difference}.")
            if test_result.failure:
                cause = result.review_reason or test_result.failure.message or test_result.failure
                advice = SANDBOX_ADVICE if self.job.is_sandboxed and result.review_reason else ""
                raise CourseError(
                    f"The source notebook's own solution fails the test {test.key}: {cause}{advice}"
                )

    def grade_files(self, submission: SubmissionFiles) -> SubmissionResult:
        """Autograde `submission`, and return its result."""
        with self.activate():
            grader = Grader(self.config, submission.files)
            return grade_submission(submission, grader, self.job.released_files)

    def close(self) -> None:
        """Close the executor, and delete the temporary resource directory."""
        self.config.executor.close()
        self.temporary_directory.cleanup()


def load_course_dataset(job: GradingJob) -> Dataset:
    """Return the data set that `job` specifies, ignoring the instructor's LOGREG_DATA."""
    with tempfile.TemporaryDirectory() as directory, patch.dict(os.environ, {SETTING_VARIABLE: ""}):
        for name, content in job.files.items():
            write_atomically(Path(directory, name), content)
        return load_dataset(read_data_setting(Path(directory)))


def verify_solutions(
    course_directory: CourseDirectory, release_directory: Path | None = None
) -> GradingJob:
    """Verify the solutions in `course_directory` without a sandbox, and return the job used.

    `release_directory` contains the students' files if they are not in release/ yet. Raise
    CourseError if a solution fails a test.
    """
    job = GradingJob.from_directory(
        course_directory,
        DEFAULT_TIMEOUT,
        is_sandboxed=False,
        private_paths=[],
        release_directory=release_directory,
    )
    with contextlib.closing(Worker(job, create_trusted_executor)) as worker:
        worker.verify_solutions()
    return job


def create_trusted_executor(job: GradingJob, resource_directory: Path) -> Executor:
    """Return an unsandboxed executor for the instructor's code, with `job.cpu_timeout`."""
    return create_local_executor(resource_directory, job.cpu_timeout)


_worker_cache: dict[str, Worker] = {}
_worker_cache_lock = threading.Lock()  # a Dask worker may have several threads


def grade_with_cached_worker(job: GradingJob, submission: SubmissionFiles) -> SubmissionResult:
    """Grade `submission` with this process's worker for `job`, created and verified once."""
    with _worker_cache_lock:
        key = f"{job.digest} {job.private_paths}"
        if key not in _worker_cache:
            close_cached_workers()
            worker = Worker(job)
            try:
                worker.verify_solutions()
            except BaseException:
                worker.close()
                raise
            _worker_cache[key] = worker
        return _worker_cache[key].grade_files(submission)


def close_cached_workers() -> None:
    """Close this process's cached worker, if there is one."""
    while _worker_cache:
        _worker_cache.popitem()[1].close()
