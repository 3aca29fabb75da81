"""An executor that starts a new Python for each run, for Windows, which cannot fork."""

import contextlib
from pathlib import Path

from helpers.execution.connection import ProcessConnection
from helpers.execution.fork_server import LaunchConfig
from helpers.execution.process import ChildProcess
from helpers.execution.session import Executor


class SubprocessExecutor(Executor):
    """An executor that starts the next run's process while the current run is in progress."""

    def __init__(self, resources: Path, timeout: int) -> None:
        self.resources, self.timeout = resources, timeout
        self.next_process: ChildProcess | None = None

    def start_process(self) -> ChildProcess:
        return ChildProcess(lambda _: LaunchConfig(self.resources).create_process_spec("stdio"))

    def connect(self) -> ProcessConnection:
        """Return a connection to a new process once it is ready, or raise ServerStartError.

        There is no timeout, because the first import of NumPy can be very slow.
        """
        process = self.next_process or self.start_process()
        self.next_process = self.start_process()
        channel = process.open_channel()
        try:
            channel.receive()
        except EOFError:
            with contextlib.closing(process):
                raise process.create_start_error() from None

        def end_run() -> bool:
            process.close()
            return False  # this process has no CPU time limit

        return ProcessConnection(channel, process.watchdog, self.timeout, end_run)

    def close(self) -> None:
        """Kill the process that was started for the next run."""
        if self.next_process:
            self.next_process.close()
            self.next_process = None
