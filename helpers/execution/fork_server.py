"""An executor whose server loads the libraries once, and forks a fresh kernel for each run."""

import contextlib
import json
import os
import signal
import socket
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers.execution.channel import MessageChannel
from helpers.execution.connection import ProcessConnection
from helpers.execution.process import EXIT_TIMEOUT, ChildProcess, ProcessSpec
from helpers.execution.session import Executor
from helpers.installation import PACKAGE

KERNEL_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "HDF5_USE_FILE_LOCKING": "FALSE",
}


@dataclass
class LaunchConfig:
    """The configuration of a kernel's process. The defaults are for unsandboxed local runs."""

    resources: Path
    python_command: list[str | Path] = field(default_factory=lambda: [sys.executable, "-P"])
    package_directory: Path = PACKAGE.parent
    prologue: str = ""  # code that runs before anything is imported
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    options: dict[str, Any] = field(default_factory=dict)  # keyword arguments of `main`

    def create_process_spec(self, module: str, *arguments: object) -> ProcessSpec:
        """Return the process that calls `main` of the kernel's `module` with `arguments`."""
        code = (
            f"import sys; {self.prologue}\n"
            f"sys.path.insert(0, {str(self.package_directory)!r}); import helpers\n"
            "sys.path.append(sys.path.pop(0))  # nothing else in that directory may come first\n"
            f"from helpers.execution.kernel.{module} import main\n"
            f"main({str(self.resources)!r}, *{arguments!r}, **{self.options!r})"
        )
        return ProcessSpec(
            [*self.python_command, "-c", code], self.environment | KERNEL_ENVIRONMENT
        )


class ForkServerExecutor(Executor):
    """An executor that forks each kernel from a server process, which it starts on demand."""

    def __init__(self, resources: Path, timeout: int) -> None:
        self.resources, self.timeout = resources, timeout
        self.server: ChildProcess | None = None

    def create_launch_config(self, working_directory: Path) -> LaunchConfig:
        """Return the configuration of a server that runs in `working_directory`."""
        return LaunchConfig(self.resources)

    def connect(self) -> ProcessConnection:
        """Fork a kernel, and return a connection to it. Restart the server if it has exited."""
        server = self.server if self.server and self.server.is_running else self.start_server()
        parent_socket, child_socket = socket.socketpair()
        with parent_socket, child_socket:  # the two files keep the parent's end open
            socket.send_fds(self.control_socket, [b"fork"], [child_socket.fileno()])
            channel = MessageChannel(parent_socket.makefile("rb"), parent_socket.makefile("wb"))
        return ProcessConnection(
            channel, server.watchdog, self.timeout, lambda: self.end_run(channel)
        )

    def start_server(self) -> ChildProcess:
        """Start the server and return it once it is ready, or raise ServerStartError.

        There is no timeout, because the first import of NumPy can be very slow.
        """
        self.close()
        self.control_socket, child_socket = socket.socketpair()

        def create_spec(working_directory: Path) -> ProcessSpec:
            config = self.create_launch_config(working_directory)
            return config.create_process_spec("fork_server", child_socket.fileno(), self.timeout)

        try:
            with child_socket:
                self.server = ChildProcess(create_spec, child_socket.fileno())
            if self.control_socket.recv(5) != b"ready":
                raise self.server.create_start_error()
        except BaseException:
            self.close()
            self.control_socket.close()
            raise
        self.control_socket.settimeout(EXIT_TIMEOUT)
        return self.server

    def end_run(self, channel: MessageChannel) -> bool:
        """Close `channel`, and return whether its kernel exceeded the CPU time limit.

        Discard the server if it could not empty its working directory.
        """
        with contextlib.suppress(OSError), channel.reader, channel.writer:
            pass
        try:
            exit_code, is_clean = json.loads(self.control_socket.recv(100))
        except OSError, ValueError:
            exit_code, is_clean = None, False
        if not is_clean:
            self.close()
        return bool(exit_code == -signal.SIGXCPU)

    def close(self) -> None:
        """Kill the server and its kernel, if they are running."""
        if self.server:
            self.server.close()
            self.control_socket.close()
            self.server = None
