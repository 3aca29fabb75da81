"""The life cycle of an executor's child process: start, timeout, error output and cleanup."""

import contextlib
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from helpers.errors import CourseError
from helpers.execution.channel import MessageChannel

POLL_SECONDS = 0.1
EXIT_TIMEOUT = 2  # seconds for a run to end after its channel is closed


class ServerStartError(CourseError):
    """The process that runs notebooks cannot be started on this machine."""


class ProcessSpec(NamedTuple):
    """The command line of a child process, and all of its environment variables."""

    command: list[str | Path]
    environment: dict[str, str]


class Watchdog:
    """A thread that calls `kill` once `deadline` has passed. It serves every run of a process."""

    def __init__(self, kill: Callable[[], None]) -> None:
        self.deadline = math.inf  # on the monotonic clock
        self.stop_event = threading.Event()
        threading.Thread(target=self.poll_deadline, args=[kill], daemon=True).start()

    def poll_deadline(self, kill: Callable[[], None]) -> None:
        while not self.stop_event.wait(POLL_SECONDS):
            if time.monotonic() > self.deadline:
                kill()

    def stop(self) -> None:
        """Stop the thread without calling `kill`."""
        self.stop_event.set()


class ChildProcess:
    """A child process with a temporary working directory, captured stderr and a watchdog."""

    def __init__(
        self, create_spec: Callable[[Path], ProcessSpec], control_descriptor: int | None = None
    ) -> None:
        """Start the process that `create_spec` returns for the new working directory.

        A fork server inherits the socket `control_descriptor`, and is killed together with its
        children. Any other process communicates through its standard input and output.
        """
        self.is_fork_server = control_descriptor is not None
        stream = subprocess.DEVNULL if self.is_fork_server else subprocess.PIPE
        with contextlib.ExitStack() as stack:
            directory = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            self.stderr = stack.enter_context(tempfile.TemporaryFile())
            spec = create_spec(Path(directory))
            self.popen = subprocess.Popen(
                spec.command,
                cwd=directory,
                env=spec.environment,
                pass_fds=[] if control_descriptor is None else [control_descriptor],
                stdin=stream,
                stdout=stream,
                stderr=self.stderr,
                start_new_session=True,  # interrupting a notebook must not signal the child
            )
            stack.enter_context(contextlib.suppress(OSError))  # from flushing to a dead process
            stack.enter_context(self.popen)
            stack.callback(self.kill)
            self.watchdog = Watchdog(self.kill)
            stack.callback(self.watchdog.stop)
            self.exit_stack = stack.pop_all()

    @property
    def is_running(self) -> bool:
        """Whether the process has not exited yet."""
        return self.popen.poll() is None

    def open_channel(self) -> MessageChannel:
        """Return a channel over the standard input and output of the process."""
        assert self.popen.stdin and self.popen.stdout
        return MessageChannel(self.popen.stdout, self.popen.stdin)

    def read_stderr(self) -> str:
        """Return all that the process has written to its standard error."""
        self.stderr.seek(0)
        return self.stderr.read().decode(errors="replace").strip()

    def create_start_error(self) -> ServerStartError:
        """Wait for a Python that failed to start, and return an error with its last message."""
        self.popen.wait()
        cause = self.read_stderr().rpartition("\n")[2]
        return ServerStartError(f"Cannot start the process that runs notebooks: {cause}")

    def kill(self) -> None:
        """Kill the process, or the whole process group of a fork server."""
        if self.is_fork_server:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        else:
            self.popen.kill()

    def close(self) -> None:
        """Kill the process, wait for it, and delete its working directory."""
        self.exit_stack.close()
