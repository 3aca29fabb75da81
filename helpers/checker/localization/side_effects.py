"""Keep repeated runs with altered values from having effects outside the student's function."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from types import FunctionType, ModuleType
from typing import Any

from helpers.runtime import find_global_reads, list_instructions

DENIED_EVENT_PREFIXES = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.system", "os.exec"),
    *("shutil.", "subprocess.", "socket."),
)
# Builtins and packages that draw or wait, which no audit event announces.
INTERACTIVE_PREFIXES = (
    *("display.", "input.", "time.", "tqdm.", "IPython.", "ipywidgets.", "matplotlib."),
    *("seaborn.", "helpers.plots.", "helpers.widgets."),
)
is_denying = ContextVar("is_denying", default=False)  # a kernel's other threads are unaffected


def is_interactive(function: FunctionType) -> bool:
    """Return whether `function` reads or imports anything in INTERACTIVE_PREFIXES."""
    code = function.__code__
    names = [item.argval for item in list_instructions(code) if item.opname == "IMPORT_NAME"]
    for name in find_global_reads(code):
        value = function.__globals__.get(name)
        is_module = isinstance(value, ModuleType)
        names.append(getattr(value, "__name__" if is_module else "__module__", None))
        names += [] if name in function.__globals__ else [name]
    return any(f"{name}.".startswith(INTERACTIVE_PREFIXES) for name in names)


def audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_denying.get() and (is_write or event.startswith(DENIED_EVENT_PREFIXES)):
        raise PermissionError(f"{event} is denied during fault localization")


@functools.cache
def install_audit_hook() -> None:
    sys.addaudithook(audit_event)  # it cannot be removed, so it is installed once


@contextlib.contextmanager
def deny_side_effects() -> Iterator[None]:
    """Raise PermissionError for a file write, a subprocess or a connection in the block."""
    install_audit_hook()
    with is_denying.set(True):
        yield
