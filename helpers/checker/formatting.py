"""Format serializable values for a student's message."""

from typing import Any

import numpy as np

from helpers.runtime import is_array, is_number


def describe_value(value: Any) -> str:
    """Return the type and size of `value` in words, to complete the sentence "x is ..."."""
    if is_array(value):
        return f"an array of shape {value.shape}"
    if is_number(value):
        return "a number"
    if isinstance(value, dict):
        keys = format_value(list(value))[1:-1]
        if len(value) == 1:
            return f"a dict with the key {keys}"
        return f"a dict with the keys {keys}" if value else "an empty dict"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value)}"
    return "text" if isinstance(value, str) else repr(value)


def format_value(value: Any, max_length: int = 110) -> str:
    """Return `value` on one line of at most `max_length` characters."""
    if is_number(value) and isinstance(value, np.ndarray | np.generic):
        value = float(value) if value.dtype.kind == "f" else value.item()
    if isinstance(value, np.ndarray):
        if value.size > 12 and value.ndim == 2:  # a mix-up of rows and columns shows here
            return (
                f"{value.dtype} array {value.shape} with column 0 = {format_value(value[:, 0], 45)}"
            )
        if value.size > 12 and value.ndim > 2:
            return (
                f"{value.dtype} array {value.shape} starting {format_value(value.flat[:4])[1:-1]}"
            )
        return format_value(value[:max_length].tolist(), max_length)
    if isinstance(value, list | tuple):
        items = ", ".join(format_value(item) for item in value[:max_length])
        text = f"[{items}]" if isinstance(value, list) else f"({items})"
    elif isinstance(value, dict):
        text = (
            "{"
            + ", ".join(f"{format_value(k)}: {format_value(v)}" for k, v in list(value.items())[:9])
            + "}"
        )
    else:
        text = f"{value:.5g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
