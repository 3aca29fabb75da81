"""Verify that a sandbox denies forbidden operations, before any student's code runs in it."""

import contextlib
import socket
import tempfile
from pathlib import Path

from helpers.errors import CourseError
from helpers.execution import Executor, NotebookCode, RunRequest, SessionTerminatedError
from helpers.installation import PACKAGE

PROBE_TEMPLATE = """
import os, socket
operations = {{
    "read the solutions": lambda: open({reference!r}),
    "read other files": lambda: open({canary_file!r}),
    "read the course": lambda: [
        path for path in {private_paths!r} if os.path.isdir(path) and os.listdir(path)
    ][0],
    "read your environment": lambda: os.environ["PATH"],
    "write outside its directory": lambda: open("/written", "w"),
    "use the network": lambda: socket.create_connection(("127.0.0.1", {port}), 1),
    "start processes": lambda: os.fork() or os._exit(0),
    "run JavaScript": lambda: __import__("js").Deno,
    "signal the grader": lambda: os.kill(os.getppid(), 0),
}}
allowed_operations = []
for name, operation in operations.items():
    try:
        operation()
        allowed_operations.append(name)
    except (OSError, LookupError, ImportError, AttributeError):
        pass
assert not allowed_operations, "code in it can " + ", ".join(allowed_operations)
"""


def verify_confinement(executor: Executor, private_paths: list[Path]) -> None:
    """Raise CourseError if code in `executor` can access the host or `private_paths`."""
    with (
        tempfile.NamedTemporaryFile() as canary_file,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        probe = PROBE_TEMPLATE.format(
            reference=str(PACKAGE / "reference.py"),
            canary_file=canary_file.name,
            private_paths=list(map(str, private_paths)),
            port=server.getsockname()[1],
        )
        cause = run_probe(executor, probe)
    if cause:
        raise CourseError(f"The sandbox fails its self-test: {cause}. No submission was graded.")


def run_probe(executor: Executor, probe: str) -> str:
    """Run the source `probe` in `executor`, and return its error message, or "" if it passes."""
    try:
        session = executor.start_session(RunRequest(NotebookCode([]), executor.timeout))
        with contextlib.closing(session):
            reply = session.run_test(probe)
    except SessionTerminatedError:
        return "code does not run in it"
    return reply["error"] and (reply["message"] or reply["error"])
