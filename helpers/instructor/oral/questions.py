"""Create three questions about a program, with the answers that running it gives."""

import builtins
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from helpers.instructor.oral.program import PROBE_SOURCE, RETURNED, Mutation, Program
from helpers.instructor.oral.runner import FunctionRunner
from helpers.instructor.oral.values import format_argument, format_numbers, iter_result_parts

MAX_MUTATION_COUNT = 20  # that are run for one program
MAX_AXIS_COUNT = 6


@dataclass(frozen=True)
class ShapeQuestion:
    """Asks for the `shape` of the value that a line assigns to `variable`, or returns."""

    line_number: int | None  # None if `variable` is an expression for a part of the result
    variable: str
    shape: tuple[int, ...]


@dataclass(frozen=True)
class ValueQuestions:
    """Ask for the value of `expression`, a part of the result, before and after `mutation`."""

    expression: str
    value: str
    mutation: Mutation
    mutated_value: str = ""
    exception_type: str = ""  # set instead of `mutated_value` if the mutated program raises


@dataclass(frozen=True)
class OralQuestions:
    """A program, the statements that call it, and the questions about that call."""

    program: Program
    call_lines: list[str]
    shape: ShapeQuestion
    values: ValueQuestions


def create_questions(
    program: Program, runner: FunctionRunner, rng: Generator
) -> OralQuestions | None:
    """Return questions about `program`, chosen by `rng`, or None if `runner` yields no answers."""
    call = runner.call_function(program.source)
    if not call or not (parts := dict(iter_result_parts(call.result))):
        return None
    if not (values := create_value_questions(program, runner, parts, rng)):
        return None
    shape = create_shape_question(program, runner, parts, rng)
    return OralQuestions(program, format_call(program, runner), shape, values)


def format_call(program: Program, runner: FunctionRunner) -> list[str]:
    """Return the call that `runner` makes, with each argument on a line that names its parameter.

    The names are comments, as assignments could rebind a global variable that `program` reads.
    """
    comments = [f"  # {name}" for name in program.parameters] + [""] * len(runner.arguments)
    lines = [
        f"    {format_argument(value)},{comment}"
        for value, comment in zip(runner.arguments.values(), comments, strict=False)
    ]
    return [f"result = {runner.name}(", *lines, ")"]


def create_shape_question(
    program: Program, runner: FunctionRunner, parts: dict[str, Any], rng: Generator
) -> ShapeQuestion:
    """Return a question about a line of `program` whose value always has the same shape.

    If `runner` finds no such line, the question is about one of the result's `parts`.
    """
    source, keys = program.instrument()
    expression = f"lambda *arguments: ({runner.name}(*arguments), __shapes__)[1]"
    call = runner.call_function(PROBE_SOURCE, source, expression=expression)
    shapes = call.result if call and isinstance(call.result, dict) else {}
    questions = []
    for key in keys:
        match shapes.get(key):
            case [shape] if is_shape(shape):
                questions.append(ShapeQuestion(*key, shape))
    questions = questions or [
        ShapeQuestion(None, expression, np.shape(part)) for expression, part in parts.items()
    ]
    return max(
        shuffle_items(questions, rng),
        key=lambda question: (bool(question.shape), question.variable != RETURNED),
    )


def is_shape(value: Any) -> bool:
    """Return whether `value`, from a student's process, is a short tuple of integers."""
    is_short_tuple = type(value) is tuple and len(value) <= MAX_AXIS_COUNT
    return is_short_tuple and all(type(size) is int for size in value)


def create_value_questions(
    program: Program, runner: FunctionRunner, parts: dict[str, Any], rng: Generator
) -> ValueQuestions | None:
    """Return questions about one of the result's `parts`, and a mutation that changes it.

    A mutation of `program` that raises an exception is chosen only if no other changes a part.
    """
    fallback, expressions = None, shuffle_items(list(parts), rng)
    values = {expression: format_numbers(part) for expression, part in parts.items()}
    mutations = [
        mutation
        for replacements in program.list_replacement_tables()
        for mutation in shuffle_items(list(program.iter_mutations(replacements)), rng)
    ]
    for mutation in mutations[:MAX_MUTATION_COUNT]:
        if not (call := runner.call_function(mutation.source)):
            continue
        mutated_parts = dict(iter_result_parts(call.result))
        for expression in expressions:
            mutated_value = format_numbers(mutated_parts.get(expression, parts[expression]))
            if mutated_value != values[expression]:
                return ValueQuestions(expression, values[expression], mutation, mutated_value)
        if not fallback and call.exception_type in vars(builtins):
            first = expressions[0]
            fallback = ValueQuestions(first, values[first], mutation, "", call.exception_type)
    return fallback


def shuffle_items[T](items: list[T], rng: Generator) -> list[T]:
    """Return `items` in an order chosen by `rng`."""
    return [items[index] for index in rng.permutation(len(items))]
