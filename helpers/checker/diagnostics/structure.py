"""Rules for a value with the wrong type or shape."""

import math
from typing import Any

import numpy as np

from helpers.checker.comparison import has_same_structure, is_sequence, list_keys
from helpers.checker.diagnostics.context import WrongValue
from helpers.checker.diagnostics.diagnostic import Diagnostic
from helpers.checker.formatting import describe_value, format_value
from helpers.checker.spec import RESULT
from helpers.runtime import OPAQUE_FUNCTION, Opaque, is_array, is_number


def diagnose_structure(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose the first element of `wrong` whose type or shape is not the expected one."""
    path, actual, expected = (
        find_structure_mismatch(wrong.name, wrong.actual, wrong.expected) or (None,) * 3
    )
    if path is None:
        return None
    diagnostic = diagnose_non_value(actual) or diagnose_type(wrong, actual, expected)
    return diagnostic.with_parameters(
        name=path, actual=describe_value(actual), expected=describe_value(expected)
    )


def find_structure_mismatch(path: str, actual: Any, expected: Any) -> tuple[str, Any, Any] | None:
    """Return the path and both values of the first element whose structure differs, or None."""
    if not has_same_structure(actual, expected):
        return path, actual, expected
    prefix = "result" if path == RESULT else path
    for key in list_keys(expected) if isinstance(expected, dict | list | tuple) else []:
        if mismatch := find_structure_mismatch(
            f"{prefix}[{format_value(key)}]", actual[key], expected[key]
        ):
            return mismatch
    return None


def diagnose_non_value(actual: Any) -> Diagnostic | None:
    if actual is None:
        return Diagnostic("a value is None", "{name} is None. Was it never given its value?")
    if isinstance(actual, Opaque) and actual == OPAQUE_FUNCTION:
        template = "{name} is a function. Are the brackets that call it missing?"
        return Diagnostic("function not called", template)
    if isinstance(actual, tuple) and len(actual) == 1:
        template = "{name} is a tuple of 1. A comma at the end of a line makes one."
        return Diagnostic("stray comma", template)
    return None


def diagnose_type(wrong: WrongValue, actual: Any, expected: Any) -> Diagnostic:
    if is_number(expected):
        return diagnose_non_number(wrong, actual)
    if is_array(expected):
        return diagnose_array(wrong, actual, expected)
    if isinstance(expected, list | tuple) and is_sequence(actual):
        template = "{name} has {count} entries, but it should have {expected_count}."
        return Diagnostic("wrong length", template, count=len(actual), expected_count=len(expected))
    if isinstance(expected, list | tuple):
        return Diagnostic("not a list", "{name} is {actual}, but it should be {expected}.")
    return Diagnostic("wrong kind", "{name} is {actual}, but it should be {expected}.")


def diagnose_non_number(wrong: WrongValue, actual: Any) -> Diagnostic:
    if not is_array(actual):
        return Diagnostic("not a number", "{name} is {actual}, but it should be one number.")
    if actual.size == 1:
        return Diagnostic(
            "not a number",
            "{name} is {actual}, but it should be one number. "
            "`.item()` takes the number out of an array of one entry; `float(...)` does not.",
        )
    if "sum" in wrong.context.log["builtins"]:
        return Diagnostic(
            "Python's sum",
            "{name} is {actual}, but it should be one number. "
            "Python's own `sum` adds along the first axis only; `np.sum` adds up every entry.",
        )
    return Diagnostic(
        "not a number",
        "{name} is {actual}, but it should be one number. "
        "Is a sum missing, or is a whole array mixed into it?",
    )


def diagnose_array(wrong: WrongValue, actual: Any, expected: Any) -> Diagnostic:
    if is_number(actual):
        return Diagnostic(
            "not an array",
            "{name} is a number, but it should be {expected}. "
            "Is everything summed or cut down to one value?",
        )
    if not is_array(actual):
        return Diagnostic(
            "not an array", "{name} is {actual}, but it should be {expected}, of NumPy's."
        )
    if actual.shape == expected.shape:
        return Diagnostic(
            "whole numbers",
            "{name} holds {dtype} values, which lose every fraction. It should hold floats.",
            dtype=actual.dtype,
        )
    diagnostic = (
        diagnose_swapped_values(wrong)
        or diagnose_constant_shape(wrong)
        or diagnose_shape(actual.shape, expected.shape)
    )
    return diagnostic.with_parameters(
        shape=actual.shape, expected_shape=expected.shape, axes=expected.ndim
    )


def diagnose_constant_shape(wrong: WrongValue) -> Diagnostic | None:
    actual, expected = (
        {getattr(values[wrong.name], "shape", None) for values in results.values()}
        for results in (wrong.context.actual, wrong.context.expected)
    )
    if len(actual) > 1 or len(expected) == 1:
        return None
    return Diagnostic(
        "size typed in",
        "{name} has shape {shape}, not {expected_shape}. "
        "It has that shape for every input: is a size typed in?",
    )


def diagnose_shape(actual: tuple[int, ...], expected: tuple[int, ...]) -> Diagnostic:
    if actual == expected[::-1]:
        return Diagnostic(
            "transposed",
            "{name} has shape {shape}, not {expected_shape}. "
            "It is transposed: rows and columns have changed places.",
        )
    if actual == (math.prod(expected),):
        return Diagnostic(
            "one-dimensional",
            "{name} has shape {shape}, not {expected_shape}. "
            "It is one-dimensional, and should have {axes} axes.",
        )
    if len(actual) > len(expected):
        return Diagnostic(
            "too many axes", "{name} has shape {shape}, not {expected_shape}: too many axes."
        )
    is_matrix = len(actual) == len(expected) == 2 and min(actual) > 1
    if is_matrix and 1 in expected and max(expected) in actual:
        return Diagnostic(
            "broadcast to a table",
            "{name} has shape {shape}, not {expected_shape}. It is a whole table where one row or "
            "column belongs: look for a size given twice, or shapes that broadcast in place of a "
            "matrix product.",
        )
    if len(actual) == len(expected) and np.abs(np.subtract(actual, expected)).sum() == 1:
        template = "{name} has shape {shape}, not {expected_shape}. One size is off by one."
        return Diagnostic("size off by one", template)
    return Diagnostic("wrong shape", "{name} has shape {shape}, not {expected_shape}.")


def diagnose_swapped_values(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that always equals the expected one of another name."""
    context = wrong.context
    for other in context.spec.value_names:
        if other != wrong.name and all(
            context.are_close(other, context.actual[case_index][wrong.name], values[other])
            for case_index, values in context.expected.items()
        ):
            template = "{name} holds the value that belongs in {other}."
            return Diagnostic("results swapped", template, other=other)
    return None
