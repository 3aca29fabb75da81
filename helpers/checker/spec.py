"""The specification of an exercise, which is all that the checker knows about it."""

import importlib
from dataclasses import dataclass, field
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import numpy as np

# What a function returns: one named value, a dict with these keys (list), or several (tuple).
type ResultLayout = str | list[str] | tuple[ResultLayout, ...]
# An array's axes, each a size or the name of one. A number has none, and COUNT is 1, 2, 3, ...
Shape = tuple[int | str, ...] | type[int]
NUMBER, COUNT = (), int
Arguments = dict[str, Any]

RESULT = "the result"  # the name of the value, if a function returns only one
KEYS = "the keys"  # of a dict that holds one result for each item of a list


@dataclass(frozen=True)
class Tolerance:
    """The allowed error, as in `np.isclose`."""

    absolute: float = 2e-6  # loose enough for float32
    relative: float = 2e-5


DEFAULT_TOLERANCE, EXACT = Tolerance(), Tolerance(0, 0)


@dataclass(frozen=True, eq=False)
class ExerciseSpec:
    """An exercise's signature, result structure, parts, tolerances and hints."""

    name: str  # of its function
    lesson: str
    parameters: list[str]
    hints: list[str]
    returns: ResultLayout = RESULT
    shapes: dict[str, Shape] = field(default_factory=dict)  # of arguments and returned values
    tolerances: dict[str, Tolerance] = field(default_factory=dict)  # of values without the default
    part_values: dict[str, list[str]] = field(default_factory=dict)  # the value names of each part
    bookkeeping_parts: tuple[str, ...] = ()  # these pass only if another part is attempted
    defaults: tuple[str, ...] = ()  # parameters that have a default in the stub
    optional: tuple[str, ...] = ()  # parameters that an answer may leave out
    may_ignore: tuple[str, ...] = ()  # parameters that do not affect the result
    keyed_by: str = ""  # set if it returns a dict of such results, keyed by this list's items
    may_call: tuple[ExerciseSpec, ...] = ()  # and, transitively, their dependencies
    local_names: tuple[str, ...] = ()  # common names of local variables in answers
    rules_package: str = ""  # may hold rules.py and figure.py

    @cached_property
    def value_names(self) -> list[str]:
        """The name of each value that the function returns."""
        return ([KEYS] if self.keyed_by else []) + list_layout_names(self.returns)

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """The value names of each part. Parts earn credit separately."""
        return self.part_values or {"result": self.value_names}

    @cached_property
    def dependencies(self) -> dict[str, ExerciseSpec]:
        """Every exercise that an answer may call, directly or indirectly, by name."""
        specs = {spec.name: spec for spec in self.may_call}
        for spec in self.may_call:
            specs = spec.dependencies | specs
        return specs

    def get_tolerance(self, name: str) -> Tolerance:
        """Return the tolerance of the value `name`."""
        return self.tolerances.get(name, DEFAULT_TOLERANCE)

    def load_optional(self, module_name: str, name: str, default: Any) -> Any:
        """Return the attribute `name` of `rules_package`.`module_name`, or else `default`."""
        module = (
            import_optional(f"{self.rules_package}.{module_name}") if self.rules_package else None
        )
        return getattr(module, name, default)

    def get_axis_sizes(self, arguments: Arguments) -> dict[str, int]:
        """Return the size of each named axis in `arguments`."""
        sizes: dict[str, int] = {}
        for name, value in arguments.items():
            shape = self.shapes.get(name)
            if isinstance(value, dict):
                sizes = self.get_axis_sizes(value) | sizes
            elif isinstance(value, int):
                sizes.setdefault(name, value)
            elif isinstance(value, np.ndarray) and isinstance(shape, tuple):
                axes = zip(shape, value.shape, strict=False)
                sizes = {axis: size for axis, size in axes if isinstance(axis, str)} | sizes
        return sizes

    def create_nan_result(self, *arguments: Any, **keywords: Any) -> Any:
        """Return what a call with `arguments` and `keywords` returns, with NaN for every number."""
        named_arguments = dict(zip(self.parameters, arguments, strict=False)) | keywords
        sizes = self.get_axis_sizes(named_arguments)

        def create_value(layout: ResultLayout) -> Any:
            if isinstance(layout, tuple):
                return tuple(map(create_value, layout))
            if isinstance(layout, list):
                return {key: create_value(key) for key in layout}
            axes = self.shapes.get(layout, (1,))
            if not isinstance(axes, tuple) or axes == NUMBER:
                return np.float64(np.nan)
            return np.full([sizes.get(a, 1) if isinstance(a, str) else a for a in axes], np.nan)

        if self.keyed_by:
            return {
                item: create_value(self.returns) for item in named_arguments.get(self.keyed_by, [])
            }
        return create_value(self.returns)


@cache
def import_optional(module_name: str) -> ModuleType | None:
    """Import `module_name`, or return None if it or its package does not exist."""
    try:
        return importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        return None


def list_layout_names(layout: ResultLayout) -> list[str]:
    """Return the value names in `layout`, in order."""
    if isinstance(layout, str):
        return [layout]
    return [name for item in layout for name in list_layout_names(item)]
