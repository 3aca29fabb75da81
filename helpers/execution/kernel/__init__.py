"""The only code that runs in a student's process."""

from helpers.execution.kernel.dependencies import is_muted, load_definition
from helpers.execution.kernel.environment import isolate_from_host
from helpers.execution.kernel.events import record_event
from helpers.execution.kernel.server import Kernel, serve
from helpers.execution.kernel.stubs import Stub, StubModule
from helpers.execution.kernel.warm_up import warm_up_kernel

__all__ = [
    "Kernel",
    "Stub",
    "StubModule",
    "is_muted",
    "isolate_from_host",
    "load_definition",
    "record_event",
    "serve",
    "warm_up_kernel",
]
