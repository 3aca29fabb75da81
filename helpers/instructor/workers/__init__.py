"""Autograde submissions in worker processes, on this machine or on a Dask cluster."""

from helpers.instructor.workers.case_cache import update_case_cache
from helpers.instructor.workers.job import (
    GradingJob,
    compute_grader_version,
    list_installed_versions,
)
from helpers.instructor.workers.pools import WorkerPool, open_dask_pool, open_local_pool
from helpers.instructor.workers.worker import Worker, verify_solutions

__all__ = [
    "GradingJob",
    "Worker",
    "WorkerPool",
    "compute_grader_version",
    "list_installed_versions",
    "open_dask_pool",
    "open_local_pool",
    "update_case_cache",
    "verify_solutions",
]
