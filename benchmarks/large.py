"""Benchmark `logreg grade` on a very large class and on very large notebooks. Linux only."""

import contextlib
import json
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.grading import generate_class, time_uncached_grading
from benchmarks.submissions import write_submission
from benchmarks.timing import LOGREG_EXECUTABLE, Measurement, time_command

STUDENT_COUNT = 3000
MEGABYTE = 2**20


@contextlib.contextmanager
def monitor_memory() -> Iterator[list[int]]:
    """Yield a list to which all child processes' total RSS, in MB, is appended every 0.1 s."""
    samples, stop_event = [0], threading.Event()

    def sample_memory() -> None:
        while not stop_event.wait(0.1):
            with contextlib.suppress(psutil.NoSuchProcess):
                children = psutil.Process().children(recursive=True)
                samples.append(sum(child.memory_info().rss for child in children) // MEGABYTE)

    threading.Thread(target=sample_memory, daemon=True).start()
    yield samples
    stop_event.set()


def generate_large_submission(megabytes: int, root: Path) -> Path:
    """Return a directory under `root` with one submission that has `megabytes` MB of output."""
    directory = root / f"{megabytes} MB"
    write_submission(directory / "student", 0, correct_fraction=1)
    path = directory / "student/02_sigmoid.ipynb"
    notebook = json.loads(path.read_bytes())
    answer_cell = next(cell for cell in notebook["cells"] if cell["id"] == "sigmoid")
    text = "x" * megabytes * MEGABYTE
    answer_cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}]
    path.write_text(json.dumps(notebook), "utf-8")
    return directory


def run_benchmarks() -> Iterator[Measurement]:
    """Yield the time and peak memory of each grading run."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        released_course = root / "released"
        time_command(LOGREG_EXECUTABLE, "release", released_course)
        for megabytes in [1, 100]:
            submissions = generate_large_submission(megabytes, root)
            with monitor_memory() as samples:
                seconds = time_uncached_grading(submissions, released_course)
            label = f"grade a notebook of {megabytes} MB, in {max(samples)} MB of memory"
            yield Measurement(label, seconds)
        submissions = generate_class(STUDENT_COUNT, root, 0.75)
        with monitor_memory() as samples:
            seconds = time_uncached_grading(submissions, released_course)
        yield Measurement(
            f"grade {STUDENT_COUNT} students on all cores, in {max(samples)} MB", seconds
        )
        options = ["--course", root / "course", "--sandbox", "bubblewrap"]
        yield Measurement(
            "the same again, nothing changed",
            time_command(LOGREG_EXECUTABLE, "grade", submissions, *options),
        )
        yield Measurement(
            "the same with no download", time_command(LOGREG_EXECUTABLE, "grade", *options)
        )
