"""Worker pools, on this machine's cores or on a Dask cluster."""

import contextlib
import copy
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from helpers.autograder import SubmissionResult
from helpers.errors import CourseError
from helpers.instructor.workers.job import GradingJob
from helpers.instructor.workers.worker import close_cached_workers, grade_with_cached_worker
from helpers.parsing import SubmissionFiles

MAX_WINDOWS_WORKER_COUNT = 61  # ProcessPoolExecutor rejects a higher count on Windows
RESUME_HINT = "Run this command again to resume."

_job: GradingJob  # set in each process of a local pool


@dataclass
class WorkerPool:
    """A pool of `worker_count` workers, to which `submit` sends a submission for grading."""

    submit: Callable[[SubmissionFiles], Future[SubmissionResult]]
    worker_count: int
    check_connection: Callable[[], None] = lambda: None  # raises if the workers are unreachable


def open_local_pool(
    job: GradingJob, requested_count: int | None
) -> contextlib.AbstractContextManager[WorkerPool]:
    """Return a context manager for a local pool that runs `job`.

    The pool has `requested_count` workers, or one per core if that is None.
    """
    worker_count = requested_count or os.process_cpu_count() or 1
    if sys.platform == "win32":
        worker_count = min(worker_count, MAX_WINDOWS_WORKER_COUNT)
    return open_in_process_pool(job) if worker_count == 1 else open_process_pool(worker_count, job)


@contextlib.contextmanager
def open_in_process_pool(job: GradingJob) -> Iterator[WorkerPool]:
    """Yield a pool that runs `job` synchronously in this process."""

    def submit(submission: SubmissionFiles) -> Future[SubmissionResult]:
        future: Future[SubmissionResult] = Future()
        future.set_result(grade_with_cached_worker(job, submission))
        return future

    try:
        with threadpool_limits(1):
            yield WorkerPool(submit, 1)
    finally:
        close_cached_workers()


@contextlib.contextmanager
def open_process_pool(worker_count: int, job: GradingJob) -> Iterator[WorkerPool]:
    """Yield a pool of `worker_count` processes that run `job`."""
    # Spawned, not forked: a forked process would inherit the course's lock.
    executor = ProcessPoolExecutor(
        worker_count, multiprocessing.get_context("spawn"), initialize_process, (job,)
    )
    try:
        yield WorkerPool(
            lambda submission: executor.submit(grade_in_process, submission), worker_count
        )
    except BrokenExecutor:
        raise CourseError(f"A worker process was killed. {RESUME_HINT}") from None
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def initialize_process(job: GradingJob) -> None:
    """Initialize a pool process. `job` contains the data set, so it is sent only once."""
    global _job
    _job = job
    threadpool_limits(1)  # each worker has one core, and the arrays are small
    bind_to_parent()


def grade_in_process(submission: SubmissionFiles) -> SubmissionResult:
    """Grade `submission` with the job that `initialize_process` received."""
    return grade_with_cached_worker(_job, submission)


def bind_to_parent() -> None:
    """Ignore SIGINT, which the parent process handles, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextlib.contextmanager
def open_dask_pool(job: GradingJob, address: str) -> Iterator[WorkerPool]:
    """Yield a pool that runs `job` on the Dask cluster whose scheduler is at `address`.

    Raise CourseError if Dask is not installed, or the cluster is unreachable or fails.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CourseError('--scheduler requires the dask extra: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise CourseError(
            f"Cannot reach a Dask scheduler with workers at {address}: {error}"
        ) from None
    connection_error = CourseError(f"The Dask scheduler at {address} was lost. {RESUME_HINT}")

    def check_connection() -> None:
        if client.status != "running":
            raise connection_error

    with suppress_logging(), client:
        try:
            # As a task result, the job is sent to each worker once and survives a worker's exit.
            job_future = client.submit(copy.copy, job, pure=False)
            submit = partial(
                client.get_executor(pure=False).submit, grade_with_cached_worker, job_future
            )
            yield WorkerPool(submit, len(client.nthreads()), check_connection)
        except KilledWorker:
            raise CourseError(f"Dask workers were killed repeatedly. {RESUME_HINT}") from None
        except CancelledError:
            raise connection_error from None
        except Exception:
            check_connection()  # Dask raises various exceptions for a lost scheduler
            raise


@contextlib.contextmanager
def suppress_logging() -> Iterator[None]:
    """Disable logging, because Dask logs tracebacks for errors that become a CourseError."""
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
