"""Compare serializable values within a tolerance."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from helpers.checker.spec import DEFAULT_TOLERANCE, EXACT, Tolerance
from helpers.runtime import is_array, is_number

ROUNDED_DIGITS = 4


def are_close(actual: Any, expected: Any, tolerance: Tolerance = DEFAULT_TOLERANCE) -> bool:
    """Return whether `actual` has the structure of `expected` and is within `tolerance`."""
    if isinstance(expected, float) and isinstance(actual, float):  # a fast path
        error = abs(actual - expected) - tolerance.relative * abs(expected)
        if math.isfinite(error) and not DEFAULT_TOLERANCE.absolute < error <= tolerance.absolute:
            return bool(error <= tolerance.absolute)
    if type(expected) is type(actual) is np.ndarray and is_exact_copy(actual, expected):
        return True
    if isinstance(expected, np.ndarray) or is_number(expected):
        return has_same_structure(actual, expected) and are_numbers_close(
            actual, expected, tolerance
        )
    if isinstance(expected, dict | list | tuple):
        return has_same_structure(actual, expected) and all(
            are_close(actual[key], expected[key], tolerance) for key in list_keys(expected)
        )
    return type(actual) is type(expected) and bool(actual == expected)


def is_exact_copy(actual: Any, expected: Any) -> bool:
    """Return whether the arrays `actual` and `expected` have the same shape, dtype and bytes."""
    has_same_layout = actual.shape == expected.shape and actual.dtype == expected.dtype
    return bool(has_same_layout and actual.tobytes() == expected.tobytes())


def are_equal(first: Any, second: Any) -> bool:
    """Return whether `first` and `second` have the same structure and exactly equal values."""
    return are_close(first, second, EXACT)


def has_same_structure(actual: Any, expected: Any) -> bool:
    """Return whether `actual` has the type and size of `expected`, ignoring their contents."""
    if is_number(expected):
        return is_number(actual)
    if is_array(expected):
        if not is_array(actual) or actual.shape != expected.shape:
            return False
        return bool(actual.dtype.kind == "f" or expected.dtype.kind != "f")
    if isinstance(expected, dict):
        return isinstance(actual, dict) and actual.keys() == expected.keys()
    if isinstance(expected, list | tuple):
        return is_sequence(actual) and len(actual) == len(expected)
    return type(actual) is type(expected)


def are_numbers_close(actual: Any, expected: Any, tolerance: Tolerance) -> bool:
    actual, expected = np.asarray(actual, float), np.asarray(expected, float)
    if actual.tobytes() == expected.tobytes():
        return True
    error = (abs(actual - expected) - tolerance.relative * abs(expected)).max()
    if not math.isfinite(error) and not is_finite(
        expected
    ):  # a known mistake's result may not be finite
        return bool(np.allclose(actual, expected, equal_nan=True))
    if (
        DEFAULT_TOLERANCE.absolute < error <= tolerance.absolute
    ):  # allows other formulas, not rounding
        return bool((actual != actual.round(ROUNDED_DIGITS)).any())
    return bool(error <= tolerance.absolute)


def is_sequence(value: Any) -> bool:
    """Return whether `value` is a list, a tuple or an array."""
    return isinstance(value, list | tuple) or is_array(value)


def list_keys(value: dict[Any, Any] | list[Any] | tuple[Any, ...]) -> list[Any]:
    """Return the keys of a dict `value`, or the indexes of a sequence."""
    return list(value if isinstance(value, dict) else range(len(value)))


def iter_numbers(value: Any) -> Iterator[Any]:
    """Yield every number and array in `value`, at any depth."""
    if isinstance(value, dict | list | tuple):
        for key in list_keys(value):
            yield from iter_numbers(value[key])
    elif is_number(value) or is_array(value):
        yield value


def is_finite(value: Any, limit: float = math.inf) -> bool:
    """Return whether every number in `value` is smaller in magnitude than `limit`."""
    return all(
        abs(item) < limit if isinstance(item, int | float) else (abs(item * 1.0) < limit).all()
        for item in iter_numbers(value)
    )


def has_only_integers(value: Any) -> bool:
    """Return whether `value` has only integer or boolean arrays, which often match by chance."""
    return all(is_array(item) and item.dtype.kind != "f" for item in iter_numbers(value))
