"""Choose small arguments for a function, and format its arguments and results for print."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments, ExerciseSpec
from helpers.exercises import get_cases
from helpers.runtime import is_array, is_number

MAX_ARGUMENT_SIZE = 50  # numbers, in all arguments together
MAX_ANSWER_SIZE = 4  # numbers
MAX_ITEM_COUNT = 8  # of one container or axis, that a question may be about
MAX_KEY_LENGTH = 30
MAX_MAGNITUDE = 1e6  # a larger answer is often a division by a rounding error
DECIMAL_COUNT = 3
# Halves suit mental arithmetic, but a function may be undefined there, as log(p) is at 0.
DENOMINATORS = (2, 1000)
SIMPLE_ARGUMENTS = {"num_iterations": 1}


def iter_arguments(spec: ExerciseSpec, rng: Generator) -> Iterator[Arguments]:
    """Yield small arguments for `spec`, rounded to each of `DENOMINATORS`, if a case is small.

    `rng` seeds the cases, so they are not the hidden ones.
    """
    cases = [
        {name: value for name, value in arguments.items() if name not in spec.optional}
        for arguments in get_cases(spec.name, rng.bytes(16).hex()).inputs
        if count_numbers(arguments) <= MAX_ARGUMENT_SIZE
    ]
    if not cases:
        return
    # The first case with an array, as only an array has an interesting shape.
    arguments = max(cases, key=lambda arguments: any(map(is_array, arguments.values())))
    for denominator in DENOMINATORS:
        simplified = simplify_value(arguments, denominator, rng)
        yield {name: SIMPLE_ARGUMENTS.get(name, value) for name, value in simplified.items()}


def count_numbers(value: Any) -> int:
    """Return the number of scalars in `value`, at any depth."""
    if isinstance(value, dict | list | tuple):
        return sum(map(count_numbers, value.values() if isinstance(value, dict) else value))
    return value.size if is_array(value) else 1


def simplify_value(value: Any, denominator: int, rng: Generator) -> Any:
    """Return `value` in multiples of 1/`denominator`, with array columns shuffled by `rng`."""
    if isinstance(value, dict):
        return {key: simplify_value(item, denominator, rng) for key, item in value.items()}
    if is_array(value):
        value = rng.permutation(value, axis=value.ndim - 1)
        if value.dtype.kind == "f":
            return np.round(denominator * value.astype(float)) / denominator + 0.0  # no -0.0
        return value if value.dtype == bool else value.astype(int)  # uint8 would wrap around
    if isinstance(value, float):
        return float(np.round(denominator * value) / denominator or value)  # a rate is never 0
    return value


def format_argument(value: Any) -> str:
    """Return `value` exactly, as a Python expression."""
    if isinstance(value, dict):
        items = (f"{key!r}: {format_argument(item)}" for key, item in value.items())
        return f"{{{', '.join(items)}}}"
    if isinstance(value, list | tuple):
        text = ", ".join(map(format_argument, value))
        return f"[{text}]" if isinstance(value, list) else f"tuple([{text}])"
    if is_array(value):
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.generic) else value)


def iter_result_parts(value: Any, expression: str = "result") -> Iterator[tuple[str, Any]]:
    """Yield an expression and the number or nested list for each short, bounded part of `value`.

    `value` comes from a student's process, and `expression` evaluates to it.
    """
    if is_number(value) or (is_array(value) and value.size <= MAX_ANSWER_SIZE):
        array = np.asarray(value)
        if array.dtype.kind in "biuf" and array.size and (abs(array) < MAX_MAGNITUDE).all():
            yield expression, array.tolist()
    elif isinstance(value, dict | list | tuple | np.ndarray):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in itertools.islice(items, MAX_ITEM_COUNT):
            if isinstance(key, str | int | float) and len(repr(key)) <= MAX_KEY_LENGTH:
                yield from iter_result_parts(item, f"{expression}[{key!r}]")


def format_numbers(value: Any) -> str:
    """Return the number or nested list `value`, rounded to `DECIMAL_COUNT` decimals."""
    if isinstance(value, list):
        return f"[{', '.join(map(format_numbers, value))}]"
    if isinstance(value, int):
        return str(int(value))  # True and 1 are the same answer
    return f"{round(float(value), DECIMAL_COUNT):z.15g}"
