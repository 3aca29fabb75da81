"""Behaviour specific to the WebAssembly sandbox. test_confinement.py covers both sandboxes."""

import os

import pytest

from helpers.execution import SessionTerminatedError, TerminationReason
from helpers.exercises.private import get_solution_source
from helpers.instructor.sandbox.wasm import image
from helpers.parsing.file_filter import SubmissionFiles
from tests.support.sandboxes import evaluate_cell, grade_notebooks, open_worker
from tests.support.students import MIRRORED_SIGMOID, NotebookSet, read_grades, run_logreg

pytestmark = pytest.mark.slow

FORMULA = "return 1 / (1 + np.exp(-z))"


@pytest.fixture(scope="module")
def worker(released):
    with open_worker(released, "wasm", 2) as worker:
        yield worker


def grade_sigmoid(worker, *lines):
    """Grade a sigmoid whose body is `lines`, and return its score and review reason."""
    notebooks = NotebookSet(pattern="02_*", sigmoid="\n    ".join(["def sigmoid(z):", *lines]))
    result = grade_notebooks(worker, notebooks)
    return result.scores["02_sigmoid/test_sigmoid"], "".join(result.review_reasons)


@pytest.mark.parametrize("module", ["js", "pyodide_js", "_pyodide_core"])
def test_javascript_modules_are_unavailable(worker, module):
    cell = f"import {module} as value"
    assert evaluate_cell(worker.config.executor, cell).startswith("ModuleNotFoundError")


def test_ctypes_call_terminates_run(worker):
    with pytest.raises(SessionTerminatedError) as exception_info:
        evaluate_cell(worker.config.executor, "import ctypes\nvalue = ctypes.string_at(8, 1)")
    assert exception_info.value.reason is TerminationReason.DENIED_OPERATION


def test_memory_retains_no_run_data_or_solution_source(worker):
    worker.config.executor.compile_solution(
        get_solution_source("propagate") + "\n# a telltale comment"
    )
    evaluate_cell(worker.config.executor, "value = len(b'left ' b'behind' * 2**22)")
    search_memory = """
import numpy as np
first = np.zeros(1, np.uint8)
before = np.lib.stride_tricks.as_strided(first, [first.ctypes.data], [-1])[::-1]
after = np.lib.stride_tricks.as_strided(first, [100 * 2**20 - first.ctypes.data], [1])
def contains_pattern(reversed_pattern):
    pattern = np.frombuffer(reversed_pattern, np.uint8)[::-1]
    for memory in before, after:
        indexes = np.flatnonzero(memory[: -len(pattern)] == pattern[0])
        for offset in range(len(pattern)):
            indexes = indexes[memory[indexes + offset] == pattern[offset]]
        if len(indexes):
            return True
    return False
value = tuple(map(contains_pattern, [b"elatllet a", b"dniheb tfel", b"skcirt_edirts"]))
"""
    assert evaluate_cell(worker.config.executor, search_memory) == (False, False, True)


def test_new_submission_gets_new_instance(worker):
    read_high_address = """
import numpy as np
first = np.zeros(1, np.uint8)
value = int(np.lib.stride_tricks.as_strided(first, [2], [200 * 2**20])[1])
"""
    evaluate_cell(worker.config.executor, "value = len(bytearray(300 * 2**20))")
    assert evaluate_cell(worker.config.executor, read_high_address) == 0
    worker.grade_files(SubmissionFiles())
    with pytest.raises(SessionTerminatedError):  # its memory is small again
        evaluate_cell(worker.config.executor, read_high_address)


@pytest.mark.parametrize(
    "lines",
    [
        ["import matplotlib.pyplot as plt", "figure, (a, b, c) = plt.subplots(1, 3)", "a.plot(z)"],
        ["from matplotlib import pyplot as plt", "(line,) = plt.plot(z)", "plt.rcParams['a'] = 1"],
        ["import pylab", "with pylab.xkcd(): [ax.grid() for ax in pylab.gcf().axes]"],
        ["exec('from matplotlib.pyplot import *; hexbin(); gca().grid()', {})"],
        ["exec('from pylab import *; plot(); assert exp(0) == max(0, 1)', {})"],
        ["import asyncio", "asyncio.run(asyncio.sleep(0.001))"],
        ["from tqdm.auto import tqdm", "for step in tqdm(range(3)): pass"],
        ["import threading", "t = threading.Thread(); t.start(); t.join()"],
        ["from concurrent.futures import ThreadPoolExecutor as Pool", "[*Pool().map(int, '12')]"],
        ["import time", "time.sleep(0.001)", "np.fft.fft([1, 2]), np.linalg.inv(np.eye(2))"],
    ],
)
def test_incidental_use_of_stubbed_feature_keeps_score(worker, lines):
    assert grade_sigmoid(worker, *lines, FORMULA) == (2, "")


@pytest.mark.parametrize(
    ("lines", "expected_reason"),
    [
        (["from scipy.special import expit", "return expit(z)"], "scipy"),
        (["one = (np.array([10**6]) * 10**6)[0] / 1e12", "return one / (1 + np.exp(-z))"], "64"),
        (["np.random.randint(2**40)", FORMULA], "64 bits"),
        (
            ["import matplotlib.colors as c", "return c.Normalize(0, 1)(1 / (1 + np.exp(-z)))"],
            "stub",
        ),
        (["import ctypes", "ctypes.string_at(8, 0)", FORMULA], "does not support"),
        (["import time", "time.sleep(9)", FORMULA], "time.sleep"),
        (["import pylab", "assert pylab.xlim()[1] == 1", FORMULA], "matplotlib"),
        (
            [
                "try:",
                "    with np.errstate(divide='raise'): return np.ones(1) / 0",
                "except FloatingPointError:",
                f"    {FORMULA}",
            ],
            "floating-point",
        ),
    ],
)
def test_correct_answer_using_missing_feature_needs_review(worker, lines, expected_reason):
    score, review_reason = grade_sigmoid(worker, *lines)
    assert score is None and expected_reason in review_reason


def test_incorrect_answer_that_plots_fails_without_review(worker):
    assert grade_sigmoid(worker, "import pylab", "pylab.plot(z)", "return z.astype(int)") == (0, "")


def test_corrupt_snapshot_is_recreated(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGREG_CACHE", str(tmp_path))
    monkeypatch.setattr(image, "list_host_scripts", dict)
    assert image.load_snapshot({}, lambda: b"first") == b"first"
    assert image.load_snapshot({}, lambda: b"second") == b"first"
    (path,) = tmp_path.rglob("*.zip")
    path.write_bytes(path.read_bytes().replace(b"first", b"worse"))
    assert image.load_snapshot({}, lambda: b"third") == b"third"


def test_wasm_is_default_without_bubblewrap(worker, course, tmp_path):
    NotebookSet().save(tmp_path / "class/correct")
    NotebookSet(sigmoid=MIRRORED_SIGMOID).save(tmp_path / "class/mirrored")
    empty_path_environment = os.environ | {"PATH": ""}
    run_logreg(
        "grade", tmp_path / "class", "--course", course, "--jobs", 1, env=empty_path_environment
    )
    totals = {student: row["total"] for student, row in read_grades(course).items()}
    assert totals == {"mirrored": "28", "correct": "30"}
