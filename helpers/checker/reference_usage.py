"""Detect an answer whose result depends on the course's own functions.

If an answer calls one, it is run again with that function's results perturbed.
"""

import contextlib
import dataclasses
import importlib
import pkgutil
import sys
from collections.abc import Collection, Iterator
from types import FunctionType, GeneratorType
from typing import Any, TypeGuard

import numpy as np

from helpers.checker.spec import ExerciseSpec
from helpers.runtime import Function, is_array, is_number, patch_code, preserve_state

REFERENCE_MODULE = "helpers.reference"  # absent from a handout, and replaced by stubs in the grader
# The modules that can compute an exercise's result. The others load data or run the check.
WATCHED_MODULES = (
    REFERENCE_MODULE,
    "helpers.descent",
    "helpers.plots",
    "helpers.widgets",
    "helpers.exercises",
)


@dataclasses.dataclass
class ReferenceUsage:
    """The calls that one answer makes to the course's functions."""

    function_name: str = ""  # the first one that the answer called
    fill_value: float | None = None  # replaces every number that a watched function returns
    depth: int = 0  # of watched calls; only the outermost is the answer's

    def iter_perturbations(self) -> Iterator[None]:
        """Yield once with unchanged results, then once for each fill value."""
        for self.fill_value in (None, np.nan, 1.0):  # noqa: B020
            with preserve_state({}):  # the same random numbers each time
                yield


_usages = [ReferenceUsage()]


def record_usage(function_name: str, result: Any = None) -> Any:
    """Record a call of `function_name`, and return `result`, perturbed if that is enabled."""
    usage = _usages[-1]
    if usage.depth:
        return result
    usage.function_name = usage.function_name or function_name
    return result if usage.fill_value is None else perturb_result(result, usage.fill_value)


def create_stub(spec: ExerciseSpec) -> Function:
    """Return a replacement for the solution of `spec` that returns NaN and records its calls."""

    def stub(*arguments: Any, **keywords: Any) -> Any:
        return record_usage(spec.name, spec.create_nan_result(*arguments, **keywords))

    stub.__name__ = spec.name
    return stub


def perturb_result(value: Any, fill_value: float) -> Any:
    """Return `value` with every number replaced by `fill_value`."""
    if is_number(value) or is_array(value):
        return np.full(np.shape(value), fill_value)[()]
    if isinstance(value, GeneratorType):
        return (perturb_result(item, fill_value) for item in value)
    if isinstance(value, dict):
        return {key: perturb_result(item, fill_value) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [perturb_result(item, fill_value) for item in value]
        return getattr(value, "_make", type(value))(items)  # a named tuple keeps its names
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value)]
        return type(value)(
            **{name: perturb_result(getattr(value, name), fill_value) for name in names}
        )
    return value


def get_solution(spec: ExerciseSpec) -> FunctionType | None:
    """Return the reference function of `spec`, or None if it is absent or a stub."""
    try:
        solution = pkgutil.resolve_name(f"{REFERENCE_MODULE}:{spec.name}")
    except ImportError, AttributeError:
        return None
    return solution if is_replaceable(solution) else None


def is_replaceable(function: object) -> TypeGuard[FunctionType]:
    """Return whether `function` has no closure. A stub has one, and records its own calls."""
    return isinstance(function, FunctionType) and not function.__closure__


def list_watched_modules() -> list[str]:
    """Return the names of the imported modules that can compute an exercise's result."""
    return [name for name in list(sys.modules) if name.startswith(WATCHED_MODULES)]


def iter_watched_functions(allowed: Collection[str]) -> Iterator[FunctionType]:
    """Yield the functions and methods of the watched modules, except the `allowed` solutions."""
    for name in list_watched_modules():
        for value in list(vars(sys.modules[name]).values()):
            if isinstance(value, FunctionType | type) and value.__module__ == name:
                members = vars(value).values() if isinstance(value, type) else [value]
                for function in filter(is_replaceable, members):
                    if name != REFERENCE_MODULE or function.__name__ not in allowed:
                        yield function


def copy_function(function: FunctionType) -> FunctionType:
    """Return a copy of `function` that is unaffected when the original's code is patched."""
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


@contextlib.contextmanager
def track_reference_usage(allowed: Collection[str]) -> Iterator[ReferenceUsage]:
    """Record, within the block, each call of a course function except the `allowed` solutions."""
    importlib.import_module("helpers.descent")
    with contextlib.suppress(ImportError):
        importlib.import_module(REFERENCE_MODULE)
    _usages.append(ReferenceUsage())
    with contextlib.ExitStack() as patches:
        patches.callback(_usages.pop)
        for function in set(iter_watched_functions(allowed)):
            patches.callback(setattr, function, "__kwdefaults__", function.__kwdefaults__)
            function.__kwdefaults__ = {
                "_function": copy_function(function),
                "_call": call_watched_function,
            }
            patches.enter_context(patch_code(function, forward_call.__code__))
        yield _usages[-1]


def forward_call(*arguments: Any, _function: Function, _call: Function, **keywords: Any) -> Any:
    """Replace a watched function's code. It runs in that function's globals, hence the defaults."""
    return _call(_function, arguments, keywords)


def call_watched_function(
    function: Function, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    usage = _usages[-1]
    record_usage(function.__qualname__)
    usage.depth += 1
    try:
        result = function(*arguments, **keywords)
    finally:
        usage.depth -= 1
    return record_usage(function.__qualname__, result)
