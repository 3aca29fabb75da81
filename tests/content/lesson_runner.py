"""Helpers that run solution notebooks in the test process, and return their variables."""

import contextlib
import functools
import io
import os
import re
import tempfile
import warnings
from types import SimpleNamespace
from unittest import mock

import nbformat
import numpy as np
from threadpoolctl import threadpool_limits

import helpers
from helpers import descend, reference
from helpers.installation import SOLUTIONS
from helpers.plots import canvas
from helpers.widgets.interactive_figure import InteractiveFigure


def optimize_with_descend(w, b, X, Y, num_iterations, learning_rate, print_cost=False):
    """Return the reference's result without gradients. test_descent.py shows that they agree."""
    assert not w.any() and not b
    result = descend(X, Y, learning_rate, num_iterations)
    return {"w": result.w, "b": result.b}, None, list(result.costs[::100])


@functools.cache
def run_core_lesson(lesson_number, source, draw_plots=False):
    """Run the solution of core lesson `lesson_number` in this process, on the dataset `source`.

    Return its variables, with its stdout as `stdout` and its interactive figures as `sliders`.
    Plots are mocked unless `draw_plots` is true.
    """
    cells = read_cells(SOLUTIONS, lesson_number)
    namespace, stdout = {}, io.StringIO()
    with (
        tempfile.TemporaryDirectory() as directory,
        contextlib.chdir(directory),
        contextlib.redirect_stdout(stdout),
        threadpool_limits(1),
        warnings.catch_warnings(action="error"),
        mock.patch.dict(os.environ, LOGREG_DATA=source),
        mock.patch.object(canvas, "display"),
        mock.patch.object(helpers, "plots", helpers.plots if draw_plots else mock.Mock()),
        mock.patch.object(helpers, "earlier", functools.partial(getattr, reference)),
        mock.patch.object(reference, "optimize", optimize_with_descend),
        mock.patch.object(
            InteractiveFigure, "__init__", autospec=True, side_effect=InteractiveFigure.__init__
        ) as constructor,
    ):
        for cell in cells:
            if cell.cell_type == "code" and not cell.id.startswith("test_"):
                exec(cell.source, namespace)
    sliders = [call.args[0] for call in constructor.call_args_list]
    return SimpleNamespace(**namespace, stdout=stdout.getvalue(), sliders=sliders)


def read_cells(directory, lesson_number):
    """Return the cells of the notebook for `lesson_number` in `directory`."""
    return nbformat.read(next(directory.glob(f"{lesson_number:02}_*.ipynb")), 4).cells


@functools.cache
def run_optional_lesson(lesson_number):
    """Run the solution of `lesson_number` with mock plots and widgets, and return its variables.

    Skip the checks, the pyplot cells and the long runs, which nbval covers.
    """
    namespace = {"plots": mock.Mock(), "widgets": mock.Mock(), "helpers": helpers, "np": np}
    with mock.patch.object(helpers, "earlier", functools.partial(getattr, reference)):
        for cell in read_cells(SOLUTIONS, lesson_number):
            is_skipped = re.search(r"helpers\.check|pyplot|X_compact", cell.source)
            if cell.cell_type == "code" and not is_skipped:
                exec(cell.source.replace("from helpers import plots, widgets", ""), namespace)
    return mock.Mock(**{name: value for name, value in namespace.items() if name[0] != "_"})


def read_saved_output(lesson_number):
    """Return the saved stdout of the solution of `lesson_number`. Assert that it has no stderr."""
    outputs = [
        output
        for cell in read_cells(SOLUTIONS, lesson_number)
        for output in cell.get("outputs", [])
    ]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    return "".join(output.get("text", "") for output in outputs)
