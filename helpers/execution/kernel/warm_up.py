"""Run a sample notebook, so that kernels copied from this process start with warm caches."""

import contextlib
import importlib
import io
from pathlib import Path

import numpy as np

from helpers.checker import RESULT, UNEXPLAINED, ExerciseSpec
from helpers.checker.localization import LocalizationRequest
from helpers.execution.channel import MessageChannel, encode_request
from helpers.execution.kernel.server import serve
from helpers.execution.protocol import NotebookCode, RunRequest

REPEAT_COUNT = 10  # Python specialises a piece of code once it has run a few times
WARM_UP_TIMEOUT = 600
SAMPLE_CELLS = [
    "import numpy as np, helpers",
    "from helpers import plots, widgets\n%pwd",
    """
values = [2, 0.5, np.float64(0.5), np.zeros((2, 2)) + 0.5, np.ones((2, 2), int)]
for a in values:
    np.exp(-a), np.log(a), np.sum(a), np.mean(a), np.where(np.isfinite(a), 1, 0), np.squeeze(a)
    for b in values:
        a + b, a - b, a * b, a / b, a > b, a == b, np.dot(a, b)
""",
    """
def sigmoid(z):
    for step in range(2):
        powers = np.exp(z)
    print(powers)
    return np.sum(powers @ z.T) / np.log(powers).mean()
""",
]
SAMPLE_SPEC = ExerciseSpec("sigmoid", "sample", ["z"], [])
SAMPLE_TEST = (
    "with helpers.example('sigmoid'):\n    assert np.allclose(sigmoid(np.ones((1, 2))), 14.778)"
)
# Every kernel starts with these, regardless of the notebook or the course.
PRELOADED_MODULES = ["helpers.descent", "mmap", "numpy.ma", "numpy.random", "numpy.testing"]


def warm_up_kernel(resources: Path, modules: list[str]) -> bytes:
    """Import the installed `modules`, run the sample notebook, and return the last run's replies.

    `resources` is the directory of a `Resources`.
    """
    for name in [*PRELOADED_MODULES, *modules]:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    z = np.array([[0.5, 1.5]])
    localization_request = LocalizationRequest(
        diagnostic_id=UNEXPLAINED,
        value_name=RESULT,
        wrong_value_names=[],
        arguments={"z": z},
        expected=z,
        intermediate_values=[("z", z)],
        suspect_names=[],
    )
    requests = io.BytesIO()
    for request in [
        encode_request(
            "start",
            RunRequest(
                NotebookCode(SAMPLE_CELLS), WARM_UP_TIMEOUT, ["sigmoid"], specs=[SAMPLE_SPEC]
            ),
        ),
        encode_request("run_cells", len(SAMPLE_CELLS)),
        encode_request("record_calls", "sigmoid", "sigmoid", [{"z": z}, {"z": 0.5}], True),
        encode_request("run_test", SAMPLE_TEST, False, False, True),
        encode_request("get_report", ["sigmoid"]),
        encode_request("locate_fault", "sigmoid", "sigmoid", localization_request),
    ]:
        MessageChannel(io.BytesIO(), requests).send(request)
    for _ in range(REPEAT_COUNT):
        replies = io.BytesIO()
        serve(MessageChannel(io.BytesIO(requests.getvalue()), replies), resources)
    return replies.getvalue()
