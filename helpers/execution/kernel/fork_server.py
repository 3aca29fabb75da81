"""The entry point of a fork server: it loads the libraries once, then forks a kernel for each run.

It never reads a student's code or results itself, so nothing passes from one kernel to the next.
"""

import contextlib
import ctypes
import gc
import json
import math
import os
import resource
import shutil
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from helpers.execution.channel import MessageChannel
from helpers.execution.kernel.server import serve
from helpers.execution.kernel.warm_up import warm_up_kernel
from helpers.execution.protocol import KILL_GRACE_SECONDS, MAX_MEMORY_BYTES
from helpers.runtime import restrict_io

MAX_FILE_BYTES, MAX_OPEN_FILE_COUNT = 16 * 2**20, 64
PR_SET_DUMPABLE, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, INSTRUCTION_BYTES = 4, 22, 2, 8  # prctl(2)
# Slow to import. The lessons' plots and widgets load most of them in a student's kernel too.
GRADING_MODULES = ["matplotlib.pyplot", "ipywidgets", "tqdm.auto", "unittest.mock"]


class FilterProgram(ctypes.Structure):
    """The `struct sock_fprog` of seccomp(2)."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def main(
    resources: str,
    control_descriptor: int,
    timeout: int,
    is_grading: bool = False,
    seccomp_filter: bytes = b"",
) -> None:
    """Fork a kernel for each socket received on `control_descriptor`, until that is closed.

    `resources` is the directory of a `Resources`, and `timeout` limits the CPU time of each step.
    If `is_grading`, preload more modules and limit each kernel's resources. Each kernel installs
    `seccomp_filter`, unless it is empty.
    """
    libc = ctypes.CDLL(None)
    if seccomp_filter:
        libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # denies access to this process's memory
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tempfile.tempdir = str(Path.cwd())
    warm_up_kernel(Path(resources), GRADING_MODULES if is_grading else [])
    clear_working_directory()
    gc.freeze()  # or the collector touches, and so copies, every page
    control_socket = socket.socket(fileno=control_descriptor)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)

    def run_kernel() -> None:
        control_socket.close()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if is_grading:
            limit_resources()
        filter_program = FilterProgram(len(seccomp_filter) // INSTRUCTION_BYTES, seccomp_filter)
        if seccomp_filter and libc.prctl(
            PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(filter_program)
        ):
            return  # never run a student's code without the filter
        reader, writer = os.fdopen(descriptor, "rb"), os.fdopen(descriptor, "wb", closefd=False)
        with contextlib.nullcontext() if is_grading else restrict_io(Path.cwd()):
            serve(MessageChannel(reader, writer), Path(resources), lambda: limit_cpu(timeout))

    control_socket.send(b"ready")
    while descriptors := socket.recv_fds(control_socket, 16, 1)[1]:
        (descriptor,) = descriptors
        child_pid = fork_process(run_kernel)
        os.close(descriptor)
        exit_code = os.waitstatus_to_exitcode(os.waitpid(child_pid, 0)[1])
        control_socket.send(json.dumps([exit_code, clear_working_directory()]).encode())


def fork_process(task: Callable[[], None]) -> int:
    """Run `task` in a forked child process, and return the child's process id."""
    if child_pid := os.fork():
        return child_pid
    try:
        task()
    finally:
        os._exit(0)


def clear_working_directory() -> bool:
    """Delete the contents of the working directory, and return whether it is now empty.

    A child process deletes them, because a student's files may crash the process that does.
    """

    def remove_entries() -> None:
        for path in Path().iterdir():
            if path.is_dir(follow_symlinks=False):
                shutil.rmtree(path)
            else:
                path.unlink()

    if os.listdir():  # noqa: PTH208
        os.waitpid(fork_process(remove_entries), 0)
    return not os.listdir()  # noqa: PTH208


def limit_resources() -> None:
    limits = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_NOFILE: MAX_OPEN_FILE_COUNT}
    if sys.platform == "linux":  # macOS rejects RLIMIT_AS
        limits[resource.RLIMIT_AS] = MAX_MEMORY_BYTES
    for resource_id, limit in limits.items():
        resource.setrlimit(resource_id, (limit, limit))


def limit_cpu(timeout: int) -> None:
    """Set the CPU time limit to `timeout` seconds from now, plus the grace period."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_CPU)
    soft_limit = math.ceil(time.process_time()) + timeout + KILL_GRACE_SECONDS
    resource.setrlimit(resource.RLIMIT_CPU, (soft_limit, hard_limit))
