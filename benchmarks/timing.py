"""Time commands and function calls."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LOGREG_EXECUTABLE = Path(sys.executable).with_name("logreg")


class Measurement(NamedTuple):
    """One benchmark's time, and optionally the name and time of its baseline."""

    label: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float = 0


def time_command(
    *command: object,
    cwd: Path | None = None,
    repeat_count: int = 1,
    cache_directory: Path | None = None,
) -> float:
    """Run `command` in `cwd` `repeat_count` times, and return the minimum wall time in seconds.

    `cache_directory` overrides the LOGREG_CACHE environment variable.
    """
    environment = os.environ | {
        "PATH": f"{LOGREG_EXECUTABLE.parent}{os.pathsep}{os.environ['PATH']}"
    }
    if cache_directory:
        environment["LOGREG_CACHE"] = str(cache_directory)
    times = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        subprocess.run(
            list(map(str, command)), cwd=cwd, env=environment, check=True, capture_output=True
        )
        times.append(time.perf_counter() - start)
    return min(times)


def time_call(function: Callable[..., object], *args: object) -> float:
    """Call `function` with `args`, and return the wall time in seconds."""
    start = time.perf_counter()
    function(*args)
    return time.perf_counter() - start
