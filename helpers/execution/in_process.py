"""An executor for a Python that cannot start a subprocess, as in a browser."""

import tempfile
from pathlib import Path

from helpers.execution.channel import decode_request
from helpers.execution.kernel import Kernel, isolate_from_host
from helpers.execution.protocol import Position
from helpers.execution.resources import Resources
from helpers.execution.session import Executor
from helpers.runtime import serialize_unchecked


class InProcessConnection:
    """A `Connection` to a kernel in the grader's process.

    The notebook's environment is entered for each request, so that it cannot affect the grader.
    """

    position: Position | None = None
    has_wall_clock_timeout = False

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.temporary_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def exchange(self, request: bytes) -> bytes:
        """Handle `request` in this process, and return the serialized result."""
        method, *arguments = decode_request(request)
        if method == "start":
            self.kernel = Kernel(self.resources, *arguments)
            arguments = []
        with (
            isolate_from_host(Path(self.temporary_directory.name)),
            self.kernel.enter_environment(),
        ):
            return serialize_unchecked(getattr(self.kernel, method)(*arguments))

    def close(self) -> None:
        """Delete the kernel's working directory."""
        self.temporary_directory.cleanup()


class InProcessExecutor(Executor):
    """An executor that runs each notebook in a new namespace of the current process."""

    def __init__(self, resources: Path, timeout: int) -> None:
        self.resources, self.timeout = Resources(resources), timeout

    def connect(self) -> InProcessConnection:
        """Return a connection to a new kernel in this process."""
        return InProcessConnection(self.resources)

    def close(self) -> None:
        """Do nothing, because this executor has no child process."""
