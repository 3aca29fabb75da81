"""Check every sample answer and known mistake against a handout's serialized cases."""

import functools
import gzip
import json

import numpy as np
import pytest

import helpers
from helpers.checker.cases import deserialize_cases
from helpers.checker.evaluation import evaluate_calls
from helpers.checker.recording import record_calls
from helpers.exercises import EXERCISES
from helpers.exercises.private import get_solved_exercise
from helpers.installation import NOTEBOOKS
from helpers.instructor.workers import update_case_cache
from helpers.runtime import serialization
from scripts.localization_corpus import define_function
from tests.support.localization import BATCHES, load_styles, passes_check
from tests.support.solutions import split_solution
from tests.support.students import ANSWERS

CELL_SOURCES = [
    "".join(cell["source"])
    for path in sorted(NOTEBOOKS.glob("*.ipynb"))
    for cell in json.loads(path.read_bytes())["cells"]
]
STYLE_VARIANTS = [style | {"right": True} for batch in BATCHES for style in load_styles(batch)]


@functools.cache
def load_stored_cases(name):
    return deserialize_cases(get_serialized_cases(name))


def get_serialized_cases(name):
    if not get_solved_exercise(name).serialized_cases:
        update_case_cache()
    return get_solved_exercise(name).serialized_cases


def check_answer(name, function):
    """Return the result of checking `function` as exercise `name`.

    Also run the lessons' examples for the passing parts, which must be no stricter than the check.
    """
    spec, cases = EXERCISES[name], load_stored_cases(name)
    serialized_log = serialization.serialize(record_calls(function, spec, cases.inputs))
    result = evaluate_calls(spec, cases, serialization.deserialize(serialized_log))
    passed_parts = [f'part="{part}"' for part, passed in result.parts.items() if passed]
    for cell in [cell for cell in CELL_SOURCES if f'helpers.example("{name}"' in cell]:
        example = cell.split("\nhelpers.check")[0]
        if result.passed or any(part in example for part in passed_parts):
            exec(example, {"np": np, "helpers": helpers, name: function})
    return result


def list_answers(name, is_correct):
    return [
        answer
        for answer in ANSWERS + STYLE_VARIANTS
        if (answer["exercise"], answer["right"]) == (name, is_correct)
    ]


@pytest.mark.parametrize("name", EXERCISES)
def test_stored_cases_are_under_size_limit(name):
    assert len(gzip.decompress(get_serialized_cases(name))) < 2 * 2**20


@pytest.mark.parametrize("name", EXERCISES)
def test_correct_answer_passes_visible_and_hidden_cases(name):
    for index, answer in enumerate(list_answers(name, is_correct=True)):
        function = define_function(name, answer["source"])
        assert check_answer(name, function).passed, answer["source"]
        assert passes_check(name, function, secret=str(index % 4)), answer["source"]


@pytest.mark.parametrize("name", EXERCISES)
def test_incorrect_answer_gets_expected_short_diagnostic(name):
    for answer in list_answers(name, is_correct=False):
        result = check_answer(name, define_function(name, answer["source"]))
        assert result.diagnostic_id == answer["mistake"], f"{answer['source']}\n{result}"
        assert len(str(result).splitlines()) <= 8
        assert split_solution(name)[1].strip() not in str(result)


@pytest.mark.parametrize("name", EXERCISES)
def test_known_mistake_gets_matching_diagnostic_id(name):
    exercise = get_solved_exercise(name)
    for mistake in exercise.known_mistakes:
        for change in mistake["changes"]:
            function = define_function(name, exercise.solution.apply_change(change).source)
            assert check_answer(name, function).diagnostic_id == mistake["id"], change
