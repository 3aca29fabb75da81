"""Select the executor for a user's local notebooks, which need no sandbox."""

import os
import sys
from pathlib import Path

from helpers.execution.fork_server import ForkServerExecutor
from helpers.execution.session import Executor
from helpers.execution.subprocesses import SubprocessExecutor


def create_local_executor(resources: Path, timeout: int) -> Executor:
    """Return the fastest executor that isolates runs as far as this platform allows.

    `resources` is the directory of a `Resources`, and `timeout` is in seconds of CPU time.
    """
    if sys.platform == "emscripten":
        from helpers.execution.in_process import InProcessExecutor  # loads IPython

        return InProcessExecutor(resources, timeout)
    return (ForkServerExecutor if hasattr(os, "fork") else SubprocessExecutor)(resources, timeout)
