"""Sample, compare and format the values in a question."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

DECIMAL_COUNT = 2
# Two choices differ by more than this, so that rounding along the way cannot select another.
MIN_DIFFERENCE = 0.025
TABLE_POINTS = range(-3, 4)
TABLE_FUNCTIONS: dict[str, Callable[[int], Any]] = {
    "exp(z)": np.exp,
    "σ(z)": lambda z: 1 / (1 + np.exp(-z)),
    "log σ(z)": lambda z: -np.logaddexp(0, -z),
    "log(1 - σ(z))": lambda z: -np.logaddexp(0, z),
    "tanh(z)": np.tanh,
}


def sample_value(table: dict[str, Any], rng: Generator) -> Any:
    """Return a random value for `table`, an entry of `arguments` in a questions.toml."""
    if "permute" in table:
        return np.resize(rng.permutation(table["permute"]), table["shape"])
    if "from" not in table:
        return {name: sample_value(item, rng) for name, item in table.items()}
    if "shape" in table:
        return rng.choice(table["from"], table["shape"])
    return table["from"][rng.integers(len(table["from"]))]


def round_argument(value: Any) -> Any:
    """Return `value` with two significant digits in each float, so that it prints exactly."""
    if isinstance(value, dict):
        return {name: round_argument(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(round_argument, value))
    if isinstance(value, np.ndarray):
        return np.array(round_argument(value.tolist()))
    value = value.item() if isinstance(value, np.generic) else value
    return float(f"{value:.2g}") if isinstance(value, float) else value


def format_argument(value: Any) -> str:
    """Return `value` as a Python expression."""
    if isinstance(value, dict):
        items = (f"    {name!r}: {format_argument(item)},\n" for name, item in value.items())
        return f"{{\n{''.join(items)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(format_argument, value))}]"
    if isinstance(value, tuple):
        return f"({''.join(f'{format_argument(item)}, ' for item in value).rstrip()})"
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)


def format_array(array: np.ndarray, is_integer: bool, sign: str = "") -> str:
    """Return `array` as nested lists of rounded numbers. A `sign` of "+" signs every number."""
    if array.ndim:
        return f"[{', '.join(format_array(item, is_integer, sign) for item in array)}]"
    return f"{float(array):{sign}z.{0 if is_integer else DECIMAL_COUNT}f}"


def is_integral(array: np.ndarray) -> bool:
    return bool(np.all(array == array.astype(float).round()))


def are_distinct(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether `first` and `second` differ in shape, or by more than MIN_DIFFERENCE."""
    return first.shape != second.shape or bool(
        np.any(np.abs(first.astype(float) - second) > MIN_DIFFERENCE)
    )


def format_table(function_names: list[str]) -> str:
    """Return the values of `function_names` at TABLE_POINTS, which a basic calculator lacks."""
    rows = {"z": [str(z) for z in TABLE_POINTS]} if function_names else {}
    for name in function_names:
        rows[name] = [f"{TABLE_FUNCTIONS[name](z):.3f}" for z in TABLE_POINTS]
    width = max(map(len, rows), default=0)
    return "\n".join(
        name.ljust(width) + "".join(cell.rjust(8) for cell in cells) for name, cells in rows.items()
    )


def format_curves(expected: np.ndarray, actual: np.ndarray) -> str:
    """Return the cost curves `expected` and `actual` as bar charts in text, which an LMS keeps."""
    scale = 20 / max(expected.max(), actual.max())
    rows = [f"step  {'cost, correct':<28}cost, after the change"]
    for step, costs in enumerate(zip(expected, actual, strict=True)):
        bars = (f"{cost:.2f} {'#' * round(cost * scale)}".ljust(28) for cost in costs)
        rows.append(f"{step:>4}  {''.join(bars)}".rstrip())
    return "\n".join(rows)
