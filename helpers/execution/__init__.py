"""Run a notebook's cells in a fresh process.

Only `kernel/` runs in that process. This package does not assign points.
"""

from helpers.execution.channel import MessageChannel, decode_request, encode_request
from helpers.execution.connection import ProcessConnection
from helpers.execution.fork_server import ForkServerExecutor, LaunchConfig
from helpers.execution.local import create_local_executor
from helpers.execution.process import EXIT_TIMEOUT, ChildProcess, ProcessSpec, ServerStartError
from helpers.execution.protocol import (
    DEFAULT_TIMEOUT,
    KILL_GRACE_SECONDS,
    MAX_MEMORY_BYTES,
    Definition,
    Event,
    EventType,
    NotebookCode,
    Position,
    RunReport,
    RunRequest,
    TestReply,
    create_empty_report,
)
from helpers.execution.resources import Resources, is_resource, select_mentioned_files
from helpers.execution.session import (
    Executor,
    Session,
    SessionTerminatedError,
    TerminationReason,
    compile_solution,
)

__all__ = [
    "DEFAULT_TIMEOUT",
    "EXIT_TIMEOUT",
    "KILL_GRACE_SECONDS",
    "MAX_MEMORY_BYTES",
    "ChildProcess",
    "Definition",
    "Event",
    "EventType",
    "Executor",
    "ForkServerExecutor",
    "LaunchConfig",
    "MessageChannel",
    "NotebookCode",
    "Position",
    "ProcessConnection",
    "ProcessSpec",
    "Resources",
    "RunReport",
    "RunRequest",
    "ServerStartError",
    "Session",
    "SessionTerminatedError",
    "TerminationReason",
    "TestReply",
    "compile_solution",
    "create_empty_report",
    "create_local_executor",
    "decode_request",
    "encode_request",
    "is_resource",
    "select_mentioned_files",
]
