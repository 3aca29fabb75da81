"""Benchmark `logreg grade` against stock nbgrader on the same course. Linux only."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.submissions import write_submission
from benchmarks.timing import LOGREG_EXECUTABLE, Measurement, time_command

NBGRADER_STUDENT_COUNT = 2


@contextlib.contextmanager
def pin_to_one_core() -> Iterator[None]:
    """Restrict this process and its new children to one CPU core within the context."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def generate_class(student_count: int, root: Path, correct_fraction: float) -> Path:
    """Return a directory under `root` with `student_count` submissions, creating it if needed.

    Each answer is correct with probability `correct_fraction`.
    """
    directory = root / f"{student_count} students, {correct_fraction}"
    for index in range(0 if directory.exists() else student_count):
        write_submission(directory / str(index), index, correct_fraction)
    return directory


def time_uncached_grading(
    submissions: Path, released_course: Path, sandbox: str = "bubblewrap"
) -> float:
    """Return the seconds taken to grade `submissions` in `sandbox`.

    Grading uses a new copy of `released_course`, so that no result is cached.
    """
    course = released_course.with_name("course")
    shutil.rmtree(course, ignore_errors=True)
    shutil.copytree(released_course, course)
    os.sync()  # otherwise a gigabyte of pending writes would distort the measurement
    return time_command(
        LOGREG_EXECUTABLE, "grade", submissions, "--course", course, "--sandbox", sandbox
    )


def time_stock_nbgrader(released_course: Path) -> float:
    """Return nbgrader's seconds per student to autograde `released_course` and write feedback."""
    course = shutil.copytree(released_course, released_course.with_name("stock"))
    for index in range(NBGRADER_STUDENT_COUNT):
        write_submission(course / f"submitted/{index}/logreg", index, 0.75)
    subcommands = ["autograde", "generate_feedback"]
    seconds = sum(time_command("nbgrader", name, "logreg", cwd=course) for name in subcommands)
    return seconds / NBGRADER_STUDENT_COUNT


def run_benchmarks() -> Iterator[Measurement]:
    """Yield the times of `logreg release`, and of `logreg grade` for several class sizes."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        released_course = root / "released"
        for run_label in ["the first time", "later"]:
            yield Measurement(
                f"logreg release, {run_label}",
                time_command(LOGREG_EXECUTABLE, "release", root / run_label, cache_directory=root),
            )
        # This release also caches the test cases that `grade` uses.
        time_command(LOGREG_EXECUTABLE, "release", released_course)
        with pin_to_one_core():
            baseline = "stock nbgrader", time_stock_nbgrader(released_course)
        single_submission = generate_class(1, root, 0.75)
        yield Measurement(
            "grade 1 student", time_uncached_grading(single_submission, released_course), *baseline
        )
        time_uncached_grading(single_submission, released_course, "wasm")  # warm the cache
        for sandbox, student_count, correct_fraction in [
            ("bubblewrap", 100, 0.75),
            ("bubblewrap", 300, 0.75),
            ("bubblewrap", 300, 0.95),
            ("wasm", 30, 0.75),
        ]:
            submissions = generate_class(student_count, root, correct_fraction)
            with pin_to_one_core():
                seconds = (
                    time_uncached_grading(submissions, released_course, sandbox) / student_count
                )
            label = f"{sandbox}: {student_count} students, {correct_fraction:.0%} right"
            label += ", one core; a student"
            yield Measurement(label, seconds, *baseline)
