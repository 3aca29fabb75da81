"""Rewrite a test so that it uses the source notebook's builtins, imports and locked functions.

A student may rebind `abs`, `np` or a locked cell's function, and their own code must go on seeing
that. So the test binds each of these names again, under an alias that only it uses.
"""

import ast
import builtins
import copy
from collections.abc import Iterable, Iterator

from helpers.parsing.names import ANY_NAME, find_bound_names

ALIAS_PREFIX = "_source_"
# The compiler recognises `super` by its name, and IPython adds the others.
BUILTIN_NAMES = {name for name in vars(builtins) if not name.startswith("_")}
BUILTIN_NAMES -= {"super", "display", "get_ipython", "exit", "quit"}

# By name: an import statement that binds its alias, or the definition of its function.
type Bindings = dict[str, str | ast.FunctionDef]


def find_source_bindings(cells: Iterable[tuple[ast.Module, dict[str, object]]]) -> Bindings:
    """Return the names whose last binding in `cells` does not depend on any answer."""
    bindings: Bindings = {
        name: f"from builtins import {name} as {ALIAS_PREFIX}{name}" for name in BUILTIN_NAMES
    }
    for tree, metadata in cells:
        for statement in tree.body:
            match statement:
                case ast.ImportFrom(names=[ast.alias(name)]) if name == ANY_NAME:
                    bindings.clear()
                case ast.Import() | ast.ImportFrom():
                    if not metadata.get("solution"):
                        bindings.update(iter_aliased_imports(statement))
                case ast.FunctionDef(name, decorator_list=[]) if metadata.get("locked"):
                    bindings[name] = statement
                case _:
                    for name in find_bound_names(statement):
                        bindings.pop(name, None)
    return bindings


def iter_aliased_imports(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Yield each name that `statement` imports, with an import of it under its alias."""
    for alias in statement.names:
        (name,) = find_bound_names(alias)
        target = ALIAS_PREFIX + name
        if isinstance(statement, ast.ImportFrom):
            yield name, f"from {statement.module} import {alias.name} as {target}"
        elif alias.asname or alias.name == name:
            yield name, f"import {alias.name} as {target}"
        else:
            yield name, f"import {alias.name} as {target}, {name} as {target}"


def bind_to_source(statements: list[ast.stmt], bindings: Bindings) -> str:
    """Return the source of `statements` with aliases for `bindings`, after code that binds them."""
    used_names: list[str] = []
    body = rename_references(ast.Module(statements, []), bindings, used_names)
    imports, functions = [], []
    for name in used_names:  # a function appends the names that it uses
        binding = bindings[name]
        if isinstance(binding, str):
            imports.append(binding)
        else:
            function = rename_references(binding, bindings, used_names)
            function.name = ALIAS_PREFIX + name
            functions.append(function)
    return "\n".join([*imports, *map(ast.unparse, [*reversed(functions), body])])


def rename_references[T: ast.AST](tree: T, bindings: Bindings, used_names: list[str]) -> T:
    """Return a copy of `tree` that reads aliases, and add their names to `used_names`."""
    tree = copy.deepcopy(tree)
    local_names = set(find_local_names(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in bindings and node.id not in local_names:
            if node.id not in used_names:
                used_names.append(node.id)
            node.id = ALIAS_PREFIX + node.id
    return tree


def find_local_names(tree: ast.AST) -> Iterator[str]:
    """Yield each name that `tree` binds or deletes, in any scope."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                yield name
            case ast.alias():
                yield from find_bound_names(node)
            case _ if isinstance(bound := getattr(node, "name", None), str):
                yield bound  # of a function, a class, an exception or a pattern
