"""Find the executed statements that can have affected a name.

The result decides only whether a failure needs review, and how it is explained. It never gives
points.
"""

import ast
import functools
import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Number
from types import CodeType, NoneType
from typing import Any

from helpers.execution.protocol import Event, EventType
from helpers.parsing import ANY_NAME, find_bound_names, guess_bound_names
from helpers.runtime import find_global_reads, iter_code_objects, list_instructions

SIMULATED_EVENT_TYPES = {EventType.SIMULATED_REPLY.name, EventType.STUB_VALUE.name}
REFLECTION_BUILTINS = {"globals", "vars", "locals", "eval", "exec"}  # these can read any name


@dataclass(eq=False)
class ExecutedStatement:
    """A top-level statement that was run, or a cell that could not be parsed."""

    node: ast.stmt | str
    code: CodeType | None = None
    events: list[Event] = field(default_factory=list)
    has_failed: bool = False

    @functools.cached_property
    def line(self) -> str:
        """The first line of the statement's source, truncated for display."""
        source = self.node if isinstance(self.node, str) else ast.unparse(self.node)
        return source.strip().partition("\n")[0][:200]

    @functools.cached_property
    def bound_names(self) -> set[str]:
        """The global names that the statement binds."""
        if isinstance(self.node, str):
            return set(guess_bound_names(self.node))
        return set(find_bound_names(self.node))

    @functools.cached_property
    def used_names(self) -> set[str]:
        """The global names that the statement, or a function that it defines, uses."""
        if self.code is None:
            return set()
        names = find_global_names(self.code)
        if "get_ipython" in names:  # a magic's code is in a string
            constants = [value for code in iter_code_objects(self.code) for value in code.co_consts]
            text = " ".join(value for value in constants if isinstance(value, str))
            names.update(re.findall(r"\w+", text))
        return names

    @property
    def has_unreliable_value(self) -> bool:
        """Whether the statement failed or used a simulated value.

        This is False if it handled its event, as `os.environ.get` does with a default.
        """
        event_types = {event["type"] for event in self.events}
        return self.has_failed or bool(event_types & SIMULATED_EVENT_TYPES)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.ClassDef)


def find_global_names(code: CodeType) -> set[str]:
    """Return the global names that `code` loads, or stores through a `global` declaration."""
    opnames = ("LOAD_NAME", "LOAD_GLOBAL", "STORE_GLOBAL")
    return {
        instruction.argval
        for instruction in list_instructions(code)
        if instruction.opname in opnames
    }


def find_statements_with_events(
    statements: list[ExecutedStatement], names: Iterable[str], namespace: dict[str, Any]
) -> list[ExecutedStatement]:
    """Return the `statements` that have an event and can affect `names` in `namespace`."""
    if not any(statement.events for statement in statements):
        return []
    written_names = find_written_names(statements, namespace)
    dependencies = expand_names({*names, ANY_NAME}, written_names)
    return [
        statement
        for statement, targets in written_names.items()
        if statement.events
        and (targets & dependencies or (targets and dependencies & REFLECTION_BUILTINS))
    ]


def find_written_names(
    statements: list[ExecutedStatement], namespace: dict[str, Any]
) -> dict[ExecutedStatement, set[str]]:
    """Return the names in `namespace` that each of `statements` binds or can mutate."""
    definitions = {
        statement: statement.bound_names for statement in statements if statement.is_definition
    }
    mutable_names = {name for name, value in namespace.items() if is_mutable(value)}
    for statement in definitions:
        nodes = ast.walk(statement.node) if isinstance(statement.node, ast.stmt) else []
        mutable_names.update(
            name for node in nodes if isinstance(node, ast.Global) for name in node.names
        )
    return {
        statement: statement.bound_names
        if statement.is_definition
        else statement.bound_names
        | (mutable_names & expand_names(statement.used_names, definitions))
        for statement in statements
    }


def expand_names(names: set[str], written_names: dict[ExecutedStatement, set[str]]) -> set[str]:
    """Return `names` and, transitively, the names used by the statements that write them."""
    expanded_names, new_names = set(names), names
    while new_names:
        writers = [statement for statement, targets in written_names.items() if targets & new_names]
        new_names = {
            name for statement in writers for name in statement.used_names
        } - expanded_names
        expanded_names |= new_names
    return expanded_names


def is_mutable(value: Any) -> bool:
    is_constant = isinstance(value, Number | str | bytes | NoneType)
    return not (is_constant or inspect.isroutine(value) or inspect.ismodule(value))


def find_reachable_names(names: Iterable[str], namespace: dict[str, Any]) -> set[str]:
    """Return `names` and, transitively, the globals that their functions in `namespace` read."""
    reachable_names, pending_names = set(), list(names)
    while pending_names:
        name = pending_names.pop()
        if name not in reachable_names:
            reachable_names.add(name)
            for code in list_code_objects(namespace.get(name), namespace):
                pending_names += find_global_reads(code)
    return reachable_names


def list_code_objects(value: Any, namespace: dict[str, Any]) -> list[CodeType]:
    """Return the code objects of the function or class `value` that `namespace` defined."""
    members = vars(value).values() if inspect.isclass(value) else [value]
    functions = [inspect.unwrap(member) for member in members if inspect.isfunction(member)]
    return [
        function.__code__
        for function in functions
        if getattr(function, "__globals__", None) is namespace
    ]
