"""The tasks that the host can run. Each starts from the same snapshot."""

import gc
from pathlib import Path

from helpers.execution import MessageChannel, compile_solution, decode_request
from helpers.execution.kernel import serve, warm_up_kernel

from . import stubs

GRADER_DEVICE, RESOURCE_DIRECTORY = Path("/dev/grader"), Path("/resources")
# Extension modules can be loaded only during warm-up. The others are common, and slow to import.
PRELOADED_MODULES = [
    "numpy.fft",
    "numpy.linalg.lapack_lite",
    "numpy.polynomial",
    "numpy.rec",
    "numpy.char",
]
PRELOADED_MODULES += [
    "ipywidgets",
    "tqdm.auto",
    "unittest.mock",
    "fractions",
    "statistics",
    "timeit",
]


def warm_up_guest() -> None:
    """Install the stubs and preload modules, so that no run has to repeat that work."""
    stubs.install_stubs()
    if b"error " in (replies := warm_up_kernel(RESOURCE_DIRECTORY, PRELOADED_MODULES)):
        raise RuntimeError(replies)
    gc.collect()
    gc.freeze()


def open_channel() -> MessageChannel:
    return MessageChannel(GRADER_DEVICE.open("rb"), GRADER_DEVICE.open("wb"))


def run_notebook() -> None:
    """Serve the grader's requests for one run."""
    serve(open_channel(), RESOURCE_DIRECTORY)


def compile_source() -> None:
    """Receive one source from the grader, and reply with its bytecode."""
    channel = open_channel()
    _, source = decode_request(channel.receive())
    channel.send(b"done " + compile_solution(source))
