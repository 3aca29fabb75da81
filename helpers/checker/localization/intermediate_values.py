"""Match a student's values against the intermediate values of the reference solution."""

import math
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import Any

import numpy as np

from helpers.checker.cases import IntermediateValue
from helpers.runtime import is_array, is_number

MAX_RECORDED_ITERATIONS = 6  # of a loop; later values are neither stored nor looked up
MAX_ELEMENT_COUNT = 600  # a larger value matches nothing
MAX_NESTING_DEPTH = 3
ITERATION_COUNT_NAME = (
    "the turns"  # the name under which a reference loop's iteration count is stored
)

type Fingerprint = tuple[tuple[int, ...], bool, bytes]


class MatchLevel(IntEnum):
    """How well a value matches the reference's intermediate values, from worst to best."""

    MISNAMED = auto()  # the reference has this value under another name, and uses this name too
    NONE = auto()
    NEGATED = auto()  # elements of the reference's values, with the opposite sign
    INTEGER = auto()  # a whole number, which may match by chance
    AXIS_LENGTH = auto()  # a whole number that is the length of an axis of a reference value
    ELEMENTS = auto()  # elements of the reference's values, in another shape or only a subset
    SUBEXPRESSION = auto()  # an unnamed value in one of the reference's formulas
    VARIABLE = auto()  # a value that the reference assigns to a variable


def format_argument_name(function: str, parameter: str) -> str:
    """Return the name of the value that is passed as `parameter` to the dependency `function`."""
    return f"{function}({parameter})"


def iter_leaves(name: str, value: Any, depth: int = 0) -> Iterator[IntermediateValue]:
    """Yield a copy of each number and array in `value`, with `name` or else with its key.

    `depth` is the number of containers that enclose `value`.
    """
    is_small_sequence = isinstance(value, list | range) and len(value) <= MAX_ELEMENT_COUNT
    if is_small_sequence and all(map(is_number, value)):
        value = np.array(value)
    if is_number(value) or is_array(value):
        value = np.asarray(value)
        if value.dtype.kind in "biuf":
            yield name, np.array(value if value.size <= MAX_ELEMENT_COUNT else np.nan)
    elif (
        isinstance(value, dict | list | tuple)
        and len(value) <= MAX_ELEMENT_COUNT
        and depth < MAX_NESTING_DEPTH
    ):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in items:
            yield from iter_leaves(key if isinstance(key, str) else "", item, depth + 1)


def get_first_leaf(value: Any) -> Any:
    """Return the first number or array in `value` as an array, or None if it has none."""
    return next((leaf for _, leaf in iter_leaves("", value)), None)


def compute_fingerprint(array: Any) -> Fingerprint:
    """Return a hashable key that is equal for copies of `array`."""
    return array.shape, array.dtype.kind == "f", array.astype(float).tobytes()


def has_fractions(array: Any) -> bool:
    """Return whether `array` has a non-integer element. Whole numbers may match by chance."""
    return array.dtype.kind == "f" and not all(map(float.is_integer, array.ravel().tolist()))


def is_close(expected: Any, actual: Any) -> Any:
    """Return whether `actual` is within the tolerance of `expected`, element by element."""
    return abs(expected - actual) <= 1e-12 + 1e-5 * abs(expected)


def iter_partial_sums(matrix: Any) -> Iterator[Any]:
    """Yield the accumulator values of a loop that sums or averages `matrix` along an axis."""
    for axis, length in enumerate(matrix.shape):
        if length > 1:
            sums = matrix.cumsum(axis)
            yield from (sums, sums / length)


class ValueIndex:
    """The reference's `intermediate_values` on one case, indexed for lookup by value."""

    def __init__(self, intermediate_values: list[IntermediateValue]) -> None:
        self.names = {name for name, _ in intermediate_values if name}
        self.by_shape: dict[tuple[int, ...], list[IntermediateValue]] = {}
        for name, value in intermediate_values:
            self.by_shape.setdefault(value.shape, []).append((name, value))
        self.axis_lengths = {length for shape in self.by_shape for length in shape}
        arrays = [value for _, value in intermediate_values]
        matrices = [array for array in arrays if array.ndim == 2 and array.dtype.kind == "f"]
        arrays += [sums for matrix in matrices for sums in iter_partial_sums(matrix)]
        elements = np.concatenate([[], *(array.ravel() for array in arrays)])
        self.fractional_elements = elements[elements != elements.round()]
        self.name_cache: dict[Fingerprint, set[str]] = {}

    def find_names(self, value: Any) -> set[str]:
        """Return the reference's names for `value`. An unnamed value has the empty name."""
        value = np.asarray(value)
        if (key := compute_fingerprint(value)) not in self.name_cache:
            candidates = self.by_shape.get(value.shape, [])
            if value.ndim and value.dtype.kind != "f":  # an integer array truncates fractions
                candidates = [
                    (name, array) for name, array in candidates if array.dtype.kind != "f"
                ]
            arrays = [array for _, array in candidates]
            rows = np.array(arrays, float).reshape(len(arrays), value.size)
            indexes = np.flatnonzero(is_close(rows, value.ravel()).all(axis=1))
            self.name_cache[key] = {candidates[index][0] for index in indexes}
        return self.name_cache[key]

    def match_value(self, name: str, value: Any) -> MatchLevel:
        """Return how well the array `value`, which the student calls `name`, matches."""
        names = self.find_names(value)
        if name and name in names:
            return MatchLevel.VARIABLE
        if value.ndim == 0 and not has_fractions(value):
            if name in self.names and value:
                return MatchLevel.MISNAMED
            is_axis_length = value > 1 and float(value) in self.axis_lengths
            return MatchLevel.AXIS_LENGTH if is_axis_length else MatchLevel.INTEGER
        if any(names):
            return MatchLevel.MISNAMED if name in self.names else MatchLevel.VARIABLE
        if names:
            return MatchLevel.SUBEXPRESSION
        if not np.isfinite(value).all():
            return MatchLevel.NONE
        if not has_fractions(value):
            return MatchLevel.ELEMENTS if self.has_in_any_shape(value) else MatchLevel.NONE
        elements = value[value != value.round()].reshape(-1, 1)  # a loop may yet fill the zeros
        for sign, level in [(1, MatchLevel.ELEMENTS), (-1, MatchLevel.NEGATED)]:
            if is_close(self.fractional_elements, sign * elements).any(axis=1).all():
                return level
        return MatchLevel.NONE

    def has_in_any_shape(self, value: Any) -> bool:
        """Return whether `value` or its transpose is a reference value after a reshape."""
        shapes = [shape for shape in self.by_shape if math.prod(shape) == value.size]
        return any(
            self.find_names(array.reshape(shape)) for shape in shapes for array in (value, value.T)
        )
