"""Send submissions without a current result to the workers, and store the results."""

import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from tqdm import tqdm

from helpers.autograder import SubmissionResult
from helpers.instructor.storage import Database
from helpers.instructor.workers import GradingJob, WorkerPool

MAX_PENDING_BYTES = 64 * 2**20  # of the files that wait for a worker
COMMIT_INTERVAL = 1.0  # seconds; bounds the results that a crash loses


class Scheduler:
    """The only writer of results to `database`, wherever the workers of `pool` run."""

    def __init__(self, database: Database, job: GradingJob, pool: WorkerPool) -> None:
        self.database, self.job, self.pool = database, job, pool
        job_digests = database.job_digests.read_all()
        self.scheduled_ids = {
            files_id for files_id, digest in job_digests.items() if digest == job.digest
        }
        self.newly_graded_ids: set[str] = set()  # the files ids that this run graded
        self.pending: dict[Future[SubmissionResult], tuple[str, int]] = {}  # files id, byte count
        self.last_commit_time = time.monotonic()

    def needs_grading(self, files_id: str) -> bool:
        """Return whether `files_id` is nonempty and has no current or pending result."""
        return bool(files_id) and files_id not in self.scheduled_ids

    def grade_submissions(self, files_ids: Iterable[str], total_count: int, title: str) -> None:
        """Grade those of `files_ids` that have no current result, and commit the results.

        `total_count` and `title` configure the progress bar.
        """
        with tqdm(
            files_ids, title, total_count, unit=" attempts", delay=1, disable=None
        ) as progress:
            for files_id in progress:
                if self.needs_grading(files_id):
                    self.submit_files(files_id)
                while self.is_queue_full():
                    self.collect_results()
        while self.pending:
            self.collect_results()
        self.database.commit()

    def submit_files(self, files_id: str) -> None:
        """Send the stored files `files_id` to the pool."""
        submission = self.database.get_files(files_id)
        future = self.pool.submit(submission)
        self.pending[future] = files_id, sum(map(len, submission.files.values()))
        self.scheduled_ids.add(files_id)

    def is_queue_full(self) -> bool:
        """Return whether the pending submissions exceed the count limit or the size limit."""
        if len(self.pending) > 2 * self.pool.worker_count:
            return True
        pending_bytes = sum(byte_count for _, byte_count in self.pending.values())
        return len(self.pending) > 1 and pending_bytes > MAX_PENDING_BYTES

    def collect_results(self) -> None:
        """Wait until at least one pending submission completes, and store the completed results."""
        completed: set[Future[SubmissionResult]] = set()
        while not completed:
            self.pool.check_connection()
            completed = wait(self.pending, timeout=1, return_when=FIRST_COMPLETED).done
        for future in completed:
            files_id, _ = self.pending.pop(future)
            self.database.results.put(files_id, future.result())
            self.database.job_digests.put(files_id, self.job.digest)
            self.newly_graded_ids.add(files_id)
        if time.monotonic() - self.last_commit_time > COMMIT_INTERVAL:
            self.database.commit()
            self.last_commit_time = time.monotonic()
