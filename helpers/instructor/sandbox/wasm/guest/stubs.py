"""Stubs for features that an answer may use and WebAssembly lacks: plots, threads and sleep."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import tqdm

from helpers.execution import EventType
from helpers.execution.kernel import Stub, StubModule, record_event
from helpers.runtime import ExecutionTimeout

PLOTTING_PACKAGES = ("matplotlib", "matplotlib_inline", "mpl_toolkits", "pylab")
PYLAB_SOURCE = """
from numpy import *
from numpy.fft import *
from numpy.linalg import *
from numpy.random import *
from builtins import abs, bool, max, min, pow, round
import numpy as np
"""


class PlottingImporter:
    """An import hook that provides a `StubModule` for each plotting module."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
        loader: Any = self
        is_plotting = name.partition(".")[0] in PLOTTING_PACKAGES
        return ModuleSpec(name, loader, is_package=True) if is_plotting else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StubModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """Define the names that `import *` needs in `module`."""
        if module.__name__.endswith(("pyplot", "pylab")):
            names = Path(__file__).with_name("pyplot.txt").read_text().split()
            vars(module).update(dict.fromkeys([*names, "plt"], Stub("matplotlib")))
            vars(module)["subplots"] = create_subplots
        if module.__name__.endswith("pylab"):
            exec(PYLAB_SOURCE, vars(module))


def create_subplots(
    nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: Any
) -> tuple[Stub, Any]:
    """Return a stub figure and an `nrows` by `ncols` array of axes, which code often loops over."""
    stub, axes = Stub("matplotlib"), np.empty((nrows, ncols), object)
    axes.fill(stub)
    return stub, axes.squeeze()[()] if squeeze else axes


def sleep(seconds: float) -> None:
    """Wait for `seconds`, and record an event if that causes a timeout."""
    try:
        wait_until(time.monotonic() + seconds)
    except ExecutionTimeout:
        record_event(EventType.INTERRUPTED, "time.sleep counts as CPU time")
        raise


def wait_until(deadline: float) -> None:
    """Busy-wait until `deadline` in a Python loop, which the timeout can interrupt."""
    while time.monotonic() < deadline:
        pass


class SocketlessEventLoop(asyncio.BaseEventLoop):
    """An event loop that supports `await` in a cell. The default loop needs a socket pair."""

    _selector = SimpleNamespace(select=lambda timeout: sleep(timeout or 0))

    def _process_events(self, events: None) -> None:
        pass


def run_thread_synchronously(thread: threading.Thread) -> None:
    record_event(EventType.DENIED_OPERATION, "threads do not run concurrently")
    if not thread.daemon:  # a daemon thread may never return
        thread.run()


def submit_synchronously(_: Any, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    future: Future[Any] = Future()
    try:
        future.set_result(task(*args, **kwargs))
    except Exception as error:
        future.set_exception(error)
    return future


def install_stubs() -> None:
    """Replace the plotting modules, `time.sleep`, the event loop and threads with stubs."""
    tqdm.tqdm.monitor_interval = 0  # or each progress bar would start a thread
    sys.meta_path.insert(0, PlottingImporter())
    for owner, name, stub in [
        (time, "sleep", sleep),
        (asyncio, "new_event_loop", SocketlessEventLoop),
        (asyncio.events, "new_event_loop", SocketlessEventLoop),
        (threading.Thread, "start", run_thread_synchronously),
        (ThreadPoolExecutor, "submit", submit_synchronously),
        (threading.Thread, "join", lambda *_, **__: None),
    ]:
        setattr(owner, name, stub)
