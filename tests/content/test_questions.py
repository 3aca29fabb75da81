"""Test every built-in template's key against an independent solver, and that nothing betrays it."""

import ast
import functools
import os
import re
from collections import Counter

import numpy as np
import pytest

from helpers.exercises.private import load_built_in_exercises
from helpers.exercises.private.questions import build_practice_pool, list_templates
from tests.support.exam_solver import mark_choices

SEED_COUNT = int(os.environ.get("LOGREG_TEST_QUESTION_SEEDS", "24"))  # for each template
EXERCISES = load_built_in_exercises()
LESSONS = sorted({exercise.spec.lesson for exercise in EXERCISES.values()})


@functools.cache
def draw_questions(name):
    """Return the exam questions of each usable template of exercise `name`, one for each seed."""
    return {
        template: [
            template.draw_exam_question(np.random.default_rng([seed, *template.name.encode()]))
            for seed in range(SEED_COUNT)
        ]
        for template in list_templates(EXERCISES[name])
        if template.suits_exams()
    }


def list_questions(*kinds):
    return [
        question
        for name in EXERCISES
        for template, questions in draw_questions(name).items()
        if template.kind in kinds
        for question in questions
    ]


def assert_key_is_correct(exercise, question):
    texts = [choice.text for choice in question.choices]
    actual = mark_choices(exercise, question.code, question.data, question.prompt, texts)
    assert actual == [choice.is_correct for choice in question.choices], question
    assert (sum(actual), len(set(texts))) == (1, 4), question
    assert all(c.mistake and c.explanation for c in question.choices if not c.is_correct)


def assert_is_chance(fraction, count):
    assert abs(fraction - 0.25) < 4 * (0.25 * 0.75 / count) ** 0.5


@pytest.mark.parametrize("name", EXERCISES)
def test_exactly_one_choice_is_correct(name):
    assert draw_questions(name)
    for questions in draw_questions(name).values():
        for question in questions:
            assert_key_is_correct(EXERCISES[name], question)


@pytest.mark.parametrize("lesson", LESSONS)
def test_lesson_has_three_templates(lesson):
    names = [name for name, exercise in EXERCISES.items() if exercise.spec.lesson == lesson]
    assert sum(len(draw_questions(name)) for name in names) >= 3


@pytest.mark.parametrize("kind", ["by hand", "shape", "faulty line", "which bug", "cost curve"])
def test_position_and_length_do_not_reveal_key(kind):
    questions, rng = list_questions(kind), np.random.default_rng(0)
    positions, length_ranks = Counter(), Counter()
    for question in questions:
        by_length = sorted(question.choices, key=lambda choice: len(choice.text) + rng.random())
        positions[[choice.is_correct for choice in question.choices].index(True)] += 1
        length_ranks[[choice.is_correct for choice in by_length].index(True)] += 1
    for index in range(4):
        assert_is_chance(positions[index] / len(questions), len(questions))
        assert_is_chance(length_ranks[index] / len(questions), len(questions))


def test_numbers_are_far_apart_and_their_order_does_not_reveal_key():
    questions, ranks = list_questions("by hand"), Counter()
    for question in questions:
        values = [np.ravel(ast.literal_eval(choice.text)) for choice in question.choices]
        assert all(abs(values[i] - values[j]).max() > 0.019 for i in range(4) for j in range(i))
        order = sorted(range(4), key=lambda index: list(values[index]))
        ranks[[question.choices[index].is_correct for index in order].index(True)] += 1
    for rank in range(4):
        assert_is_chance(ranks[rank] / len(questions), len(questions))


def test_distractor_is_result_of_named_mistake():
    for name, exercise in EXERCISES.items():
        for template, (question, *_) in draw_questions(name).items():
            if template.kind == "by hand":
                for choice in (choice for choice in question.choices if not choice.is_correct):
                    assert any(
                        produces(exercise, mutant, question, choice)
                        for mutant in template.subject.mutants
                        if mutant.id == choice.mistake
                    ), choice


def produces(exercise, mutant, question, choice):
    oracles = {exercise.name: exercise.compile_variant(mutant.source)}
    try:
        return mark_choices(exercise, question.code, "", question.prompt, [choice.text], oracles)[0]
    except ValueError, TypeError, IndexError:  # another change of this mistake fits the shapes
        return False


def test_practice_pool_is_correct_and_has_no_solution_or_exam_question():
    exam_stems = {(q.code, q.prompt) for q in list_questions("by hand", "shape")}
    pool = build_practice_pool(EXERCISES.values())
    assert sorted(pool) == LESSONS
    for questions in pool.values():
        assert questions
        for question in questions[::10]:
            exercise = EXERCISES[re.match(r"`(\w+)`", question.introduction)[1]]
            assert_key_is_correct(exercise, question)
        for question in questions:
            assert "def " not in question.code
            assert (question.code, question.prompt) not in exam_stems
