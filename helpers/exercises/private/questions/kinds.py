"""The kinds of question. Each function makes one attempt, and returns None if it is unsuitable.

A choice's `rank` is the number of choices below it, by value or by length. The caller draws the
correct choice's rank uniformly, so that neither order gives it away.
"""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private.mutants import Mutant
from helpers.exercises.private.questions.subject import LineEdit, Subject
from helpers.exercises.private.questions.values import (
    are_distinct,
    format_argument,
    format_array,
    format_curves,
    format_table,
    is_integral,
    sample_value,
)
from helpers.questions import Choice, Question

CHOICE_COUNT = 4
MAX_LINE_COUNT, MAX_OUTPUT_SIZE, MAX_PROGRAM_LENGTH = 25, 16, 600
AXIS_SIZES = range(2, 10)
# Mistakes that any function with an array result admits: id, message, and the effect on the result.
SHAPE_MISTAKES: list[tuple[str, str, Callable[[np.ndarray], np.ndarray]]] = [
    ("transposed", "Rows and columns are swapped: a transpose is missing, or extra.", np.transpose),
    ("first axis summed", "The first axis is summed away.", lambda a: a.sum(0, keepdims=True)),
    ("last axis summed", "The last axis is summed away.", lambda a: a.sum(-1, keepdims=True)),
    ("summed too far", "Every axis is summed away.", lambda a: a.sum(keepdims=True)),
]


@dataclass(frozen=True)
class Attempt:
    """One attempt at a question about `expression`, whose correct choice has `rank`."""

    subject: Subject
    expression: str
    rng: Generator
    rank: int
    is_practice: bool

    def owns(self, code: str) -> bool:
        """Return whether `code` is for this use. A hash splits it between practice and exams."""
        return zlib.crc32(code.encode()).bit_count() % 2 == self.is_practice

    def shuffle[T](self, items: Sequence[T]) -> list[T]:
        return [items[index] for index in self.rng.permutation(len(items)).tolist()]

    def evaluate(self, arguments: Arguments, mutant: Mutant | None = None) -> np.ndarray | None:
        """Return `expression` for `arguments`, with `mutant` or else with the solution."""
        source = (mutant or self.subject.exercise.solution).source
        return self.subject.evaluate(source, arguments, self.expression)

    def iter_distinct_results(
        self, arguments: Arguments, mutants: Sequence[Mutant], expected: np.ndarray
    ) -> Iterator[tuple[Mutant, np.ndarray]]:
        """Yield `mutants` in random order, with results unlike `expected` and each other."""
        seen = [expected]
        for mutant in self.shuffle(mutants):
            result = self.evaluate(arguments, mutant)
            if result is not None and all(are_distinct(result, other) for other in seen):
                seen.append(result)
                yield mutant, result

    def select_distractors[T](self, candidates: Iterable[tuple[bool, T]]) -> list[T]:
        """Return the first `candidates` that give the correct choice `rank`, or else none.

        Each candidate comes with whether it is below the correct choice.
        """
        quotas, selected = {True: self.rank, False: CHOICE_COUNT - 1 - self.rank}, []
        for is_below, candidate in candidates:
            if quotas[is_below]:
                quotas[is_below] -= 1
                selected.append(candidate)
            if len(selected) == CHOICE_COUNT - 1:
                return selected
        return []

    def create_question(
        self, introduction: str, code: str, data: str, prompt: str, choices: list[Choice]
    ) -> Question | None:
        """Return the question with its `choices` shuffled, or None if there are too few."""
        if len({choice.text for choice in choices}) < CHOICE_COUNT:
            return None
        return Question(introduction, code, data, prompt, tuple(self.shuffle(choices)))


def format_listing(lines: list[str]) -> str:
    return "\n".join(f"{number:>2}  {line}" for number, line in enumerate(lines, 1))


def ask_value(attempt: Attempt) -> Question | None:
    """Ask for a value, to be worked by hand. The distractors are the mutants' values."""
    subject = attempt.subject
    arguments = subject.sample_arguments(attempt.rng)
    code = subject.format_program(arguments)
    if not attempt.owns(code) or (expected := attempt.evaluate(arguments)) is None:
        return None
    is_integer = expected.dtype.kind != "f"
    length = len(format_array(expected, is_integer, "+"))
    distractors = attempt.select_distractors(
        (list(result.flat) < list(expected.flat), (mutant, result))
        for mutant, result in attempt.iter_distinct_results(arguments, subject.mutants, expected)
        if result.shape == expected.shape and (is_integral(result) or not is_integer)
        if len(format_array(result, is_integer, "+")) == length
    )
    arrays = [expected, *(result for _, result in distractors)]
    sign = "+" if any(np.any(array < 0) for array in arrays) else ""  # keeps the lengths equal
    choices = [Choice(format_array(expected, is_integer, sign), True, "")]
    for mutant, result in distractors:
        text = format_array(result, is_integer, sign)
        choices.append(Choice(text, False, mutant.message, mutant.id))
    prompt = f"What is `{attempt.expression}`{'' if is_integer else ', to two decimals'}?"
    table = format_table(subject.settings["table"])
    return attempt.create_question(subject.introduction, code, table, prompt, choices)


def resize_arguments(subject: Subject, arguments: Arguments, sizes: dict[str, int]) -> Arguments:
    """Return `arguments` with each named axis resized. `sizes` supplies and records the sizes."""
    resized = dict(arguments)
    shapes = subject.exercise.spec.shapes
    for name, value in arguments.items():
        if isinstance(value, dict):
            resized[name] = resize_arguments(subject, value, sizes)
        elif isinstance(value, np.ndarray):
            axes = shapes.get(name)
            if not isinstance(axes, tuple) or len(axes) != value.ndim:
                axes = tuple(f"{name} {index}" for index in range(value.ndim))
            shape = [sizes[axis] if isinstance(axis, str) else axis for axis in axes]
            resized[name] = np.resize(value, shape)
        elif any(isinstance(axes, tuple) and name in axes for axes in shapes.values()):
            resized[name] = sizes[name]
    return resized


def iter_leaves(arguments: Arguments, pattern: str = "{}") -> Iterator[tuple[str, Any]]:
    """Yield an expression and the value for each of `arguments`, and for each item of a dict."""
    for name, value in arguments.items():
        if isinstance(value, dict):
            yield from iter_leaves(value, f'{pattern.format(name)}["{{}}"]')
        else:
            yield pattern.format(name), value


def ask_shape(attempt: Attempt) -> Question | None:
    """Ask for a result's shape, given the arguments' shapes."""
    subject = attempt.subject
    sizes = defaultdict[str, int](itertools.cycle(attempt.shuffle(AXIS_SIZES)).__next__)
    arguments = resize_arguments(subject, subject.sample_arguments(attempt.rng), sizes)
    leaves = dict(iter_leaves(arguments))
    arrays = {name: value for name, value in leaves.items() if isinstance(value, np.ndarray)}
    facts = [
        f"# {name} has shape {value.shape}"
        if name in arrays
        else f"{name} = {format_argument(value)}"
        for name, value in leaves.items()
    ]
    code = "\n".join([*facts, subject.format_call(arguments)])
    if not attempt.owns(code) or (expected := attempt.evaluate(arguments)) is None:
        return None
    # The page gives no entries, so the shape must not depend on them.
    for entry in (0, 1):
        constants = {name: np.full_like(arrays[name], entry) for name in arrays.keys() & arguments}
        other = attempt.evaluate(arguments | constants)
        if not expected.ndim or (other is not None and other.shape != expected.shape):
            return None

    def iter_mistakes() -> Iterator[tuple[str, str, np.ndarray | None]]:
        for mutant in attempt.shuffle(subject.mutants):
            yield mutant.id, mutant.message, attempt.evaluate(arguments, mutant)
        general = [(name, message, change(expected)) for name, message, change in SHAPE_MISTAKES]
        for name, array in arrays.items():
            message = f"That is the shape of `{name}`, as if it were returned unchanged."
            general.append(("input returned", message, array))
        yield from attempt.shuffle(general)

    text = str(expected.shape)
    choices = {text: Choice(text, True, "")}
    for mistake, message, result in iter_mistakes():
        if result is not None and len(shape := str(result.shape)) == len(text):
            choices.setdefault(shape, Choice(shape, False, message, mistake))
        if len(choices) == CHOICE_COUNT:
            break
    introduction = f"`{subject.exercise.name}` is the function from this course's exercise."
    prompt = f"What is the shape of `{attempt.expression}`?"
    return attempt.create_question(introduction, code, "", prompt, list(choices.values()))


def ask_faulty_line(attempt: Attempt) -> Question | None:
    """Ask which line is faulty, and what repairs it.

    A line number alone would be ambiguous, as a later line can often compensate for a fault.
    """
    subject = attempt.subject
    if not subject.edits or len(subject.lines) > MAX_LINE_COUNT:
        return None
    fault, *others = attempt.shuffle(subject.edits)
    code = format_listing(subject.apply_edits(fault))
    if not attempt.owns(code) or not subject.is_faulty(fault):
        return None
    repair = fault._replace(line=subject.lines[fault.line_index]).label
    distractors = attempt.select_distractors(
        (len(edit.label) + attempt.rng.uniform(-1, 1) < len(repair), edit)  # breaks ties
        for edit in others
        if subject.is_faulty(fault, edit)
    )
    choices = [Choice(repair, True, f"The fault: {fault.mutant.message}", fault.mutant.id)]
    for edit in distractors:
        explanation = f"That line would be a mistake too. {edit.mutant.message}"
        choices.append(Choice(edit.label, False, explanation, edit.mutant.id))
    prompt = "One line is faulty. Which replacement makes the function correct?"
    return attempt.create_question(subject.introduction, code, "", prompt, choices)


def ask_bug(attempt: Attempt) -> Question | None:
    """Ask which changed line gave an output."""
    subject = attempt.subject

    def describe(expected: np.ndarray, actual: np.ndarray) -> str:
        is_integer = is_integral(expected) and is_integral(actual)
        lines = [
            f"{attempt.expression}, {label} {format_array(array, is_integer)}"
            for label, array in [("correct:         ", expected), ("after the change:", actual)]
        ]
        return "\n\n".join(
            filter(None, [format_table(subject.settings["table"]), "\n".join(lines)])
        )

    arguments = subject.sample_arguments(attempt.rng)
    return ask_changed_line(attempt, arguments, subject.edits, describe, "output")


def ask_curve(attempt: Attempt) -> Question | None:
    """Ask which changed line gave a cost curve. The mistakes differ in how the curve runs."""
    settings = attempt.subject.settings
    arguments = sample_value(settings["curve_arguments"], attempt.rng)
    edits = {edit.mutant.id: edit for edit in reversed(attempt.subject.edits)}
    selected = [edits[mistake] for mistake in settings["curve_mistakes"] if mistake in edits]
    return ask_changed_line(attempt, arguments, selected, format_curves, "cost curve")


def ask_changed_line(
    attempt: Attempt,
    arguments: Arguments,
    edits: list[LineEdit],
    describe: Callable[[np.ndarray, np.ndarray], str],
    noun: str,
) -> Question | None:
    """Ask which of `edits` gave the result, a `noun`, that `describe` shows for `arguments`."""
    subject, program = attempt.subject, attempt.subject.format_program(arguments)
    if len(subject.lines) > MAX_LINE_COUNT or len(program) > MAX_PROGRAM_LENGTH:
        return None
    if (expected := attempt.evaluate(arguments)) is None:
        return None
    labels = {edit.mutant: edit.label for edit in edits}
    results = attempt.iter_distinct_results(arguments, list(labels), expected)
    short_results = (pair for pair in results if pair[1].size <= MAX_OUTPUT_SIZE)
    selected = list(itertools.islice(short_results, CHOICE_COUNT))
    if len(selected) < CHOICE_COUNT:
        return None
    selected.sort(key=lambda pair: len(labels[pair[0]]))
    data, choices = describe(expected, selected[attempt.rank][1]), []
    if not attempt.owns(program + data):
        return None
    for rank, (mutant, result) in enumerate(selected):
        explanation = f"It gives {format_array(result, is_integral(result))}. {mutant.message}"
        choices.append(Choice(labels[mutant], rank == attempt.rank, explanation, mutant.id))
    return attempt.create_question(
        "This function is correct. Then one of its lines is changed.",
        f"{format_listing(subject.lines)}\n\n{program}",
        data,
        f"Which changed line gave this {noun}?",
        choices,
    )
