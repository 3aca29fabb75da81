"""Benchmark a student's latencies: imports, commands, checks and whole notebooks."""

import contextlib
import io
import linecache
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbclient
import nbformat
import numpy as np

import helpers
from benchmarks.submissions import ANSWERS
from benchmarks.timing import LOGREG_EXECUTABLE, Measurement, time_command
from helpers import reference
from helpers.exercises import EXERCISES, list_allowed_dependencies
from helpers.exercises.private import get_solution_source
from helpers.installation import PACKAGE, SOLUTIONS

FIRST_CHECK_SCRIPT = """
import time, numpy as np, helpers
{solutions}
start = time.perf_counter()
helpers.check({name})
print(time.perf_counter() - start)
"""


def time_fixture_checks() -> Iterator[float]:
    """Yield the seconds that `helpers.check` takes on each fixture answer."""
    for index, answer in enumerate(ANSWERS):
        name = answer["exercise"]
        namespace: dict[str, Any] = {
            dependency: getattr(reference, dependency)
            for dependency in list_allowed_dependencies(name)
        }
        namespace["np"] = np
        source, filename = answer["source"], f"<cell {index}>"
        linecache.cache[filename] = (0, None, source.splitlines(True), filename)  # as IPython does
        exec(compile(source, filename, "exec"), namespace)
        start = time.perf_counter()
        with contextlib.suppress(AssertionError), contextlib.redirect_stdout(io.StringIO()):
            helpers.check(namespace[name], name)
        yield time.perf_counter() - start


def time_first_check(name: str, directory: Path) -> float:
    """Return a new process's seconds to check exercise `name`, with `helpers` from `directory`."""
    solutions = "\n".join(map(get_solution_source, [*list_allowed_dependencies(name), name]))
    command = [sys.executable, "-c", FIRST_CHECK_SCRIPT.format(solutions=solutions, name=name)]
    return min(float(subprocess.check_output(command, cwd=directory).split()[-1]) for _ in range(3))


def measure_first_checks() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        time_command(LOGREG_EXECUTABLE, "release", directory)
        shutil.unpack_archive(Path(directory, "handout.zip"), directory)
        installations = {
            "a checkout": PACKAGE.parent,
            "a handout": Path(directory, "logreg-handout"),
        }
        for label, package_root in installations.items():
            max_seconds = max(time_first_check(name, package_root) for name in EXERCISES)
            yield Measurement(f"first check in {label}, worst exercise", max_seconds)


def run_benchmarks() -> Iterator[Measurement]:
    """Yield the times of imports, commands, checks and notebook execution."""
    helpers_seconds, numpy_seconds = (
        time_command(sys.executable, "-c", f"import {module}", repeat_count=5)
        for module in ["helpers", "numpy"]
    )
    yield Measurement("import helpers", helpers_seconds, "import numpy", numpy_seconds)
    yield Measurement("logreg --help", time_command(LOGREG_EXECUTABLE, "--help", repeat_count=5))
    yield from measure_first_checks()
    times = sorted(time_fixture_checks())
    yield Measurement(f"check, median of {len(times)} answers", statistics.median(times))
    yield Measurement("check, 99th percentile", times[len(times) * 99 // 100])
    yield Measurement("check, worst", times[-1])
    with tempfile.TemporaryDirectory() as directory:
        shutil.copytree(SOLUTIONS, directory, dirs_exist_ok=True)
        yield Measurement(
            "logreg status, all solved",
            time_command(LOGREG_EXECUTABLE, "status", directory, repeat_count=3),
        )
        for path in sorted(Path(directory).glob("*.ipynb")):
            start = time.perf_counter()
            nbclient.execute(nbformat.read(path, as_version=4), cwd=directory)
            yield Measurement(f"{path.stem}, with kernel start", time.perf_counter() - start)
