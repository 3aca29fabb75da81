"""The entry point that setup.sh and run_autograder run in the directory /autograder/source."""

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

from helpers.autograder import Grader, QuestionResult, fail_all_tests, grade_submission
from helpers.checker import STOPPED
from helpers.execution import Executor
from helpers.files import write_atomically
from helpers.instructor.gradescope.package import deserialize_job
from helpers.instructor.gradescope.results import convert_submission_result, create_ungraded_results
from helpers.instructor.sandbox import WASM_SANDBOX, open_sandbox
from helpers.instructor.submissions import (
    MB,
    filter_ignored_nodes,
    list_directory,
    read_submission_files,
)
from helpers.instructor.workers import GradingJob, Worker
from helpers.parsing import Assignment, Lesson, Question

# Gradescope allows 768 MB and ten minutes in total.
MAX_STUDENT_MEMORY_BYTES = 256 * MB
MAX_SUBMISSION_BYTES = 64 * MB
GRADING_TIMEOUT = 7 * 60  # seconds after which no further question is started


class TimeLimitedGrader(Grader):
    """A grader that starts no question after `deadline`.

    This keeps non-terminating answers from costing the points of those already graded.
    """

    deadline: float  # on the monotonic clock

    def grade_question(self, lesson: Lesson, question: Question) -> QuestionResult:
        """Grade `question` of `lesson`, or flag it for review if the deadline has passed."""
        if question in self.results or time.monotonic() < self.deadline:
            return super().grade_question(lesson, question)
        result = fail_all_tests(question, STOPPED, "It was not reached.")
        result.review_reason = "the answers before this one used up all the time"
        return result


def create_executor(job: GradingJob, resource_directory: Path) -> Executor:
    """Return a WebAssembly executor for `job` that fits Gradescope's memory limit."""
    return open_sandbox(
        WASM_SANDBOX,
        resource_directory,
        job.cpu_timeout,
        job.private_paths,
        MAX_STUDENT_MEMORY_BYTES,
    )


def grade_directory(job: GradingJob, submission_directory: Path) -> dict[str, Any]:
    """Grade the files in `submission_directory` with `job`, and return results.json's content."""
    submission = read_submission_files(
        [(node, node.name) for node in filter_ignored_nodes(list_directory(submission_directory))]
    )
    if submission.is_empty:
        return create_ungraded_results("the submission is empty")
    if sum(map(len, submission.files.values())) > MAX_SUBMISSION_BYTES:
        limit = f"{MAX_SUBMISSION_BYTES // MB} MB"
        return create_ungraded_results(
            f"even without their outputs, the notebooks are larger than {limit}"
        )
    with contextlib.closing(Worker(job, create_executor)) as worker, worker.activate():
        grader = TimeLimitedGrader(worker.config, submission.files)
        grader.deadline = time.monotonic() + GRADING_TIMEOUT
        return convert_submission_result(
            grade_submission(submission, grader, job.released_files),
            Assignment(worker.config.matcher.lessons),
        )


def main(command: str) -> None:
    """Verify the solutions if `command` is "prepare"; otherwise grade and write results.json."""
    root = Path.cwd().parent
    job = deserialize_job(Path("course.json").read_text("utf-8"), private_paths=[root])
    if command == "prepare":
        with contextlib.closing(Worker(job, create_executor)) as worker:
            worker.verify_solutions()
    else:
        results = grade_directory(job, root / "submission")
        write_atomically(root / "results" / "results.json", json.dumps(results, indent=1).encode())


if __name__ == "__main__":
    main(sys.argv[1])
