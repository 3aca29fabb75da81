"""Parse a student's function and its helpers, and create copies of them to run."""

import copy
import inspect
from collections.abc import Collection
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from helpers.checker.localization.limits import MAX_VARIABLE_BYTES
from helpers.checker.localization.statements import iter_statements
from helpers.checker.recording import prepare_arguments
from helpers.checker.spec import Arguments, ExerciseSpec
from helpers.runtime import (
    Function,
    find_global_reads,
    get_signature,
    list_reachable_functions,
    parse_definition,
)


class StudentProgram:
    """A student's `function` for the exercise `spec`, with the helper functions that it calls.

    The helpers in `passing_functions` are run, but not analyzed.
    """

    def __init__(
        self,
        function: Function,
        spec: ExerciseSpec,
        passing_functions: Collection[FunctionType] = (),
    ) -> None:
        self.spec = spec
        self.functions = list_reachable_functions(function)  # `function` comes first
        self.parameters = list(get_signature(function).parameters)
        self.namespace = self.functions[0].__globals__ if self.functions else {}
        self.definitions = {
            reachable: definition
            for index, reachable in enumerate(self.functions)
            if (not index or reachable not in passing_functions)
            and (definition := parse_definition(reachable))
        }
        self.statements = [
            statement
            for reachable, definition in self.definitions.items()
            for statement in iter_statements(definition, reachable)
        ]
        self.used_globals = {
            name: self.namespace[name]
            for reachable in self.functions
            for name in find_global_reads(reachable.__code__)
            if name in self.namespace
        }

    @property
    def has_source(self) -> bool:
        return bool(self.functions) and self.functions[0] in self.definitions

    def prepare_call(self, arguments: Arguments) -> tuple[list[Any], Arguments]:
        """Return a case's `arguments` as the positional and keyword arguments of a call."""
        return prepare_arguments(self.spec, arguments, self.parameters)

    def create_copy(
        self, code_objects: dict[FunctionType, CodeType], extra_globals: dict[str, Any]
    ) -> Function:
        """Return a copy of the function, in which it and its helpers run their `code_objects`.

        The copy has its own namespace, with `extra_globals` and copies of the globals that it uses.
        """
        namespace = self.namespace | extra_globals
        copies = {
            function: FunctionType(
                code_objects.get(function, function.__code__),
                namespace,
                argdefs=isolate_value(function.__defaults__),
                closure=function.__closure__,
            )
            for function in self.functions
        }
        for original, duplicate in copies.items():
            duplicate.__kwdefaults__ = isolate_value(original.__kwdefaults__)
        for name, value in self.used_globals.items():
            is_copied = isinstance(value, FunctionType) and value in copies
            namespace[name] = copies[value] if is_copied else isolate_value(value)
        return copies[self.functions[0]]

    @cached_property
    def all_functions(self) -> list[FunctionType]:
        """`functions`, and those of other notebooks and modules that they call."""
        imported = [
            reachable
            for value in self.used_globals.values()
            if isinstance(value, FunctionType)
            for reachable in list_reachable_functions(value)
        ]
        return list(dict.fromkeys([*self.functions, *imported]))

    def list_code_objects(self, code_objects: dict[FunctionType, CodeType]) -> list[CodeType]:
        """Return the code that a copy with `code_objects` runs."""
        return [code_objects.get(function, function.__code__) for function in self.all_functions]


def isolate_value(value: Any) -> Any:
    """Return a copy or a read-only view of `value`, or None if it cannot be copied."""
    if isinstance(value, np.ndarray) and value.nbytes > MAX_VARIABLE_BYTES:
        return np.broadcast_to(value, value.shape)  # a read-only view
    if inspect.ismodule(value) or callable(value):
        return value
    try:
        return copy.deepcopy(value)
    except Exception:  # such as for an open file
        return None
