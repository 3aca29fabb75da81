"""Run an exercise's inputs.py, and infer the shapes of its arguments and results."""

import hashlib
import inspect
import random
from collections.abc import Mapping
from typing import Any

import numpy as np

from helpers.checker import Arguments
from helpers.exercises.description import COUNT_SHAPE
from helpers.runtime import Opaque, is_array, is_number, preserve_state, to_serializable

MAX_CASE_COUNT, MAX_ARRAY_SIZE = 200, 100_000


def generate_inputs(
    source: str, filename: str, name: str, secret: str | None
) -> tuple[list[Any], list[Any]]:
    """Run the inputs.py `source` of exercise `name`, seeded by `secret`.

    Return the results of `make_inputs` and, if `secret` is None, those of `make_visible_inputs`.
    """
    seed = hashlib.sha256(f"{name} {secret!r}".encode()).digest()
    rng, namespace = np.random.default_rng(list(seed)), {"__name__": "inputs"}
    functions: dict[str, Any] = namespace

    def call(function_name: str) -> list[Any]:
        cases = functions[function_name](rng)
        if isinstance(cases, Mapping) or not hasattr(cases, "__iter__"):
            raise ValueError(f"{function_name} must return a list, with one dict for each case")
        cases = [case for case, _ in zip(cases, range(MAX_CASE_COUNT + 1), strict=False)]
        if not 0 < len(cases) <= MAX_CASE_COUNT:
            raise ValueError(f"{function_name} must return 1 to {MAX_CASE_COUNT} cases")
        return cases

    with preserve_state({}):
        # Grades stay repeatable even if the file uses the global generators.
        random.seed(seed)
        np.random.seed(list(seed))
        exec(compile(source, filename, "exec"), namespace)
        if "make_inputs" not in namespace:
            raise ValueError("it defines no function make_inputs(rng)")
        inputs = call("make_inputs")
        has_visible_inputs = secret is None and "make_visible_inputs" in namespace
        return inputs, call("make_visible_inputs") if has_visible_inputs else []


def bind_arguments(signature: inspect.Signature, case: Any) -> Arguments:
    """Return `case`, a dict or a tuple of arguments, in the order of `signature`."""
    if not isinstance(case, Mapping | tuple):
        raise ValueError(f"a case must be a dict of arguments, not a {type(case).__name__}")
    try:
        bound = signature.bind(**case) if isinstance(case, Mapping) else signature.bind(*case)
    except TypeError as error:
        raise ValueError(f"a case does not fit the parameters {signature}: {error}") from None
    # Arguments are passed by position, so a default before the last argument must be explicit.
    names = list(signature.parameters)
    count = max((names.index(name) + 1 for name in bound.arguments), default=0)
    bound.apply_defaults()
    return {
        name: copy_value(bound.arguments[name], f"the argument {name}") for name in names[:count]
    }


def copy_value(value: Any, label: str) -> Any:
    """Return a serializable copy of `value`, or raise a ValueError that calls it `label`."""
    copy = to_serializable(value, MAX_ARRAY_SIZE)
    if opaque := find_opaque(copy):
        raise ValueError(
            f"{label} is or contains {opaque}. A check takes numbers, strings, numeric arrays of "
            f"up to {MAX_ARRAY_SIZE:,} entries, and lists, tuples and dicts of those"
        )
    return copy


def find_opaque(value: Any) -> Opaque | None:
    if isinstance(value, dict):
        return find_opaque(list(value.items()))
    if isinstance(value, list | tuple):
        return next(filter(None, map(find_opaque, value)), None)
    return value if isinstance(value, Opaque) else None


def infer_shapes(cases: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the `shapes` key for the named values in `cases`.

    Two axes share a name if their sizes are equal in every case.
    """
    shapes: dict[str, Any] = {}
    axis_names: dict[tuple[int, ...], str] = {}
    for name in cases[0]:
        values: list[Any] = [case.get(name) for case in cases]
        if all(type(value) is int and value > 0 for value in values):
            shapes[name] = COUNT_SHAPE
            axis_names.setdefault(tuple(values), name)
        elif all(map(is_number, values)):
            shapes[name] = []
        elif all(map(is_array, values)) and len({value.ndim for value in values}) == 1:
            axes = enumerate(zip(*(value.shape for value in values), strict=True))
            shapes[name] = [
                1 if set(sizes) == {1} else axis_names.setdefault(sizes, f"{name}.shape[{axis}]")
                for axis, sizes in axes
            ]
    return shapes
