"""Keep cells that are run again on a student's own computer away from that student's files.

This guards against accidents, such as an absolute path in `np.save`. It is not a sandbox.
"""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR
# Python's audit events that change a file, and how many of their first arguments are paths.
FILE_EVENTS = {"os.remove": 1, "os.rmdir": 1, "os.mkdir": 1, "os.truncate": 1, "os.rename": 2}
FILE_EVENTS |= {"shutil.rmtree": 1, "open": 1}
DENIED_EVENTS = {"os.system", "os.exec", "os.startfile", "subprocess.Popen", "socket.connect"}
AUDITED_EVENTS = {*FILE_EVENTS, *DENIED_EVENTS}


class AuditHook:
    """Denies subprocesses, connections and writes outside `directory`, while that is set."""

    def __init__(self) -> None:
        self.directory: Path | None = None
        # A Jupyter kernel has other threads, which must go on as usual.
        self.exempt_threads = {thread.ident for thread in threading.enumerate()}
        self.exempt_threads.discard(threading.get_ident())
        sys.addaudithook(self.audit_event)

    def audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in AUDITED_EVENTS or self.directory is None:
            return
        if threading.get_ident() in self.exempt_threads:
            return
        if event in DENIED_EVENTS:
            raise PermissionError("programs and the network are out of reach when work is checked")
        if event == "open" and not arguments[2] & WRITE_FLAGS:
            return
        for path in arguments[: FILE_EVENTS[event]]:
            if not isinstance(path, int) and not is_within(self.directory, os.fsdecode(path)):
                raise PermissionError(f"only files beside the notebook can be written, not {path}")


@functools.cache
def get_audit_hook() -> AuditHook:
    return AuditHook()  # an audit hook cannot be removed, so there is just one


@contextlib.contextmanager
def restrict_io(directory: Path) -> Iterator[None]:
    """Deny programs, connections, and writing outside `directory`."""
    get_audit_hook().directory = directory.resolve()
    try:
        yield
    finally:
        get_audit_hook().directory = None


def is_within(directory: Path, path: str) -> bool:
    return path == os.devnull or Path(path).resolve().is_relative_to(directory)
