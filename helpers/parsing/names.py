"""Static analysis of the names that code binds and the modules that it imports."""

import ast
import re
from collections.abc import Iterable, Iterator

ANY_NAME = "*"  # what `%run` or `import *` may bind
ASSIGNMENT_PATTERN = re.compile(r"\bdef +(\w+)|^ *(\w+) *=", re.MULTILINE)
OUTPUT_OPTION = re.compile(r"(?:^-r|--out|--err) ([\w ]+)")  # of %store and %%bash
DEFINITION_PATTERN = r"^\s*(def {0} *\(|{0} *= *lambda|from .* import .*\b{0}\b)"


def find_bound_names(node: ast.AST) -> Iterator[str]:
    """Yield the names that `node` binds, and those whose items or attributes it assigns."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case ast.Subscript(owner, ctx=ast.Store()) | ast.Attribute(owner, ctx=ast.Store()):
            yield from (child.id for child in ast.walk(owner) if isinstance(child, ast.Name))
        case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run" | "pylab"), *_]):
            yield ANY_NAME
        case ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [_, *arguments]):
            for argument in arguments:
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    yield from guess_bound_names(argument.value)
                    yield from " ".join(OUTPUT_OPTION.findall(argument.value)).split()
        case _:
            for child in ast.iter_child_nodes(node):
                yield from find_bound_names(child)


def guess_bound_names(source: str) -> list[str]:
    """Return the names that `source` appears to bind, without parsing it."""
    return [function or variable for function, variable in ASSIGNMENT_PATTERN.findall(source)]


def has_definition(source: str, names: Iterable[str]) -> bool:
    """Return whether `source` appears to define or import a function with one of `names`."""
    return any(re.search(DEFINITION_PATTERN.format(name), source, re.MULTILINE) for name in names)


def find_imported_modules(tree: ast.AST) -> Iterator[str]:
    """Yield the dotted name of each module that `tree` imports."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module), level=0):
                yield module
