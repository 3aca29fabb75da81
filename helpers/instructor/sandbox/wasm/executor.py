"""An executor that restores a snapshot of a WebAssembly Python's memory for each run."""

import contextlib
import functools
import io
import json
import math
import time
from pathlib import Path
from typing import Any

from helpers.errors import CourseError
from helpers.execution import (
    EXIT_TIMEOUT,
    KILL_GRACE_SECONDS,
    MAX_MEMORY_BYTES,
    Executor,
    MessageChannel,
    ProcessConnection,
    SessionTerminatedError,
    encode_request,
)
from helpers.files import list_files
from helpers.instructor.sandbox.wasm import differences, image
from helpers.instructor.sandbox.wasm.channel import RunStream
from helpers.instructor.sandbox.wasm.process import DenoProcess

CPU_TIMEOUT_MESSAGE = "CPU time limit exceeded"  # printed by host/watchdog.js


class WasmExecutor(Executor):
    """An executor whose kernels run in one Deno process, each limited to `memory_bytes`."""

    def __init__(self, resources: Path, timeout: int, memory_bytes: int = MAX_MEMORY_BYTES) -> None:
        self.resources, self.timeout, self.memory_bytes = resources, timeout, memory_bytes
        self.host: DenoProcess | None = None
        self.is_new_submission = False
        self.bytecode_cache: dict[str, bytes] = {}

    def connect(self) -> ProcessConnection:
        """Return a connection to a kernel that is restored from the snapshot."""
        is_new_submission, self.is_new_submission = self.is_new_submission, False
        return self.start_task("run_notebook", is_new_submission)

    def start_submission(self) -> None:
        """Give the next run a new WebAssembly instance, in addition to restored memory."""
        self.is_new_submission = True

    def compile_solution(self, source: str) -> bytes:
        """Return `source` as bytecode, which only the sandbox's Python version can produce.

        It is compiled in a separate run, so the source is not in memory during a student's run.
        """
        if source not in self.bytecode_cache:
            with contextlib.closing(self.start_task("compile_source", False)) as connection:
                try:
                    self.bytecode_cache[source] = connection.exchange(
                        encode_request("compile", source)
                    )
                except SessionTerminatedError:  # must not be attributed to a student
                    raise CourseError(
                        "The WebAssembly sandbox terminated while compiling a solution. Try again."
                    ) from None
        return self.bytecode_cache[source]

    def find_platform_difference(self, source: str, messages: str = "") -> str:
        """Describe a feature that `source` or its error `messages` show WebAssembly to lack."""
        return differences.find_difference(source, messages)

    def start_task(self, task: str, is_new_submission: bool) -> ProcessConnection:
        """Return a connection to a run of the function named `task` in `guest/tasks.py`."""
        if self.host is None or not self.host.is_running:
            self.close()
            self.host = self.start_host()
        header = json.dumps({"code": f"guest.tasks.{task}()", "isNewSubmission": is_new_submission})
        stream: Any = RunStream(self.host.channel, header.encode())
        channel = MessageChannel(io.BufferedReader(stream), stream)
        return ProcessConnection(
            channel, self.host.watchdog, self.timeout, lambda: self.end_run(stream)
        )

    def start_host(self) -> DenoProcess:
        """Start Deno, and load the snapshot and the course's resources into it."""
        files = image.collect_guest_files()
        snapshot = image.load_snapshot(files, functools.partial(create_snapshot, files))
        for name, path in list_files(self.resources).items():
            files[f"/resources/{name}"] = path.read_bytes()
        host = DenoProcess(["serve", str(self.timeout + KILL_GRACE_SECONDS)], self.memory_bytes)
        host.load_python(files, snapshot)
        return host

    def end_run(self, stream: RunStream) -> bool:
        """End the run of `stream`, and return whether it exceeded the CPU time limit.

        Discard the host if the run does not end within `EXIT_TIMEOUT`.
        """
        assert self.host
        watchdog = self.host.watchdog
        watchdog.deadline = time.monotonic() + EXIT_TIMEOUT
        try:
            stream.end_run()
        except EOFError, OSError:
            has_timed_out = CPU_TIMEOUT_MESSAGE in self.host.read_stderr()
            self.close()
            return has_timed_out
        finally:
            watchdog.deadline = math.inf
        return False

    def close(self) -> None:
        """Kill the Deno process, if it is running."""
        if self.host:
            self.host.close()
            self.host = None


def create_snapshot(files: dict[str, bytes]) -> bytes:
    """Warm up a Python whose file system holds `files`, and return its memory."""
    with contextlib.closing(DenoProcess(["warmUp"], MAX_MEMORY_BYTES)) as host:
        return host.load_python(files)
