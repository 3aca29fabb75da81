"""Test that a lesson runs with any answer that passes its check.

Each lesson runs once with the solutions on a small dataset, and its calls are replayed on every
correct answer. The lesson then runs again for each distinct type signature of the results.
"""

import ast
import copy
import functools
import itertools
import json
import re
from collections import defaultdict

import numpy as np
import pytest

import helpers
from helpers import reference
from helpers.exercises import EXERCISES
from helpers.installation import SOLUTIONS
from helpers.runtime.output import silence_output
from scripts.localization_corpus import define_function
from tests.content.test_mutants import CORE_EXERCISES
from tests.support.localization import BATCHES, load_styles
from tests.support.students import ANSWERS

CORRECT_ANSWERS = [
    *(answer for answer in ANSWERS if answer["right"]),
    *(style for batch in BATCHES for style in load_styles(batch)),
]
MAX_CALL_COUNT, MAX_ITERATION_COUNT = 8, 120
LARGE_ITERATION_COUNT = re.compile(r"\b(1500|2000)\b")


def read_ungraded_cells(lesson):
    cells = json.loads((SOLUTIONS / f"{lesson}.ipynb").read_bytes())["cells"]
    code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
    return ["".join(cell["source"]) for cell in code_cells if "nbgrader" not in cell["metadata"]]


def is_standalone(cell):
    """Return whether `cell` is a plot or widget that uses no notebook variable."""
    names = {node.id for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}
    return names <= {"plots", "widgets"}


def run_lesson(lesson, functions, skipped_prefixes=("widgets.",)):
    namespace = {name: getattr(reference, name) for name in EXERCISES} | functions
    namespace |= {"np": np, "helpers": helpers, "plots": helpers.plots, "widgets": helpers.widgets}
    with silence_output():
        for cell in itertools.filterfalse(is_standalone, read_ungraded_cells(lesson)):
            if not cell.startswith(skipped_prefixes) or any(name in cell for name in functions):
                exec(LARGE_ITERATION_COUNT.sub(str(MAX_ITERATION_COUNT), cell), namespace)


def get_type_signature(value):
    if isinstance(value, dict):
        return tuple(
            (type(key), get_type_signature(item)) for key, item in sorted(value.items(), key=str)
        )
    if isinstance(value, list | tuple):
        return type(value), *dict.fromkeys(map(get_type_signature, value))
    return type(value), np.asarray(value).dtype.kind, np.ndim(value)


@pytest.fixture(autouse=True)
def small_dataset(monkeypatch):
    dataset = helpers.load_dataset()
    dataset = dataset._replace(
        train_x=dataset.train_x[:24, ::7, ::7], train_y=dataset.train_y[:, :24]
    )
    dataset = dataset._replace(test_x=dataset.test_x[:20, ::7, ::7], test_y=dataset.test_y[:, :20])
    monkeypatch.setattr(helpers, "load_dataset", lambda *name: dataset)


@pytest.mark.parametrize("name", CORE_EXERCISES)
def test_lesson_runs_with_every_correct_answer(name):
    solution, lesson, calls = getattr(reference, name), EXERCISES[name].lesson, []

    @functools.wraps(solution)
    def record_call(*arguments, **options):
        calls.append(copy.deepcopy((arguments, options)))
        return solution(*arguments, **options)

    run_lesson(lesson, {name: record_call}, skipped_prefixes=("widgets.", "plots."))
    calls = list({get_type_signature(call): call for call in calls}.values())[:MAX_CALL_COUNT]
    assert calls

    def iter_result_signatures(function):
        for arguments, options in copy.deepcopy(calls):
            capped_arguments = [
                min(value, MAX_ITERATION_COUNT) if isinstance(value, int) else value
                for value in arguments
            ]
            with silence_output():
                yield get_type_signature(function(*capped_arguments, **options))

    functions_by_signature = defaultdict(list)
    for answer in [answer for answer in CORRECT_ANSWERS if answer["exercise"] == name]:
        function = define_function(name, answer["source"])
        try:
            functions_by_signature[tuple(iter_result_signatures(function))].append(function)
        except Exception as error:
            pytest.fail(f"{error!r} from\n{answer['source']}")
    functions_by_signature.pop(tuple(iter_result_signatures(solution)), None)
    for functions in functions_by_signature.values():
        run_lesson(lesson, {name: functions[0]})
