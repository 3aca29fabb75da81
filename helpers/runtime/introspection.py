"""Inspect a student's function, and temporarily replace its code."""

import ast
import contextlib
import dis
import functools
import inspect
import linecache
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

Function = Callable[..., Any]


def get_signature(function: Function) -> inspect.Signature:
    """Return the signature of `function`, or one that accepts anything if it has none."""
    try:
        return inspect.signature(function, annotation_format=Format.STRING)
    except TypeError, ValueError:  # some built-ins have none
        return inspect.signature(lambda *arguments: None)


def get_globals(function: Function) -> dict[str, Any]:
    """Return the global namespace of `function`, which for an answer is its notebook's."""
    return getattr(inspect.unwrap(function), "__globals__", {})


def list_instructions(code: CodeType) -> list[dis.Instruction]:
    """Return the instructions of `code` and of the code objects nested in it."""
    return [
        instruction
        for nested in iter_code_objects(code)
        for instruction in dis.get_instructions(nested)
    ]


def iter_code_objects(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and every code object nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iter_code_objects(constant)


@functools.lru_cache(maxsize=4096)  # `dis` is slow, and each test of a notebook asks again
def find_global_reads(code: CodeType) -> tuple[str, ...]:
    """Return the global names that `code` or its nested code reads, in order of first use."""
    instructions = list_instructions(code)
    names = (item.argval for item in instructions if item.opname == "LOAD_GLOBAL")
    return tuple(dict.fromkeys(names))


def find_local_reads(instructions: Iterable[dis.Instruction]) -> list[str]:
    """Return the local names that `instructions` read."""
    names: list[str] = []
    for instruction in instructions:
        if any(
            opname in instruction.opname for opname in ("LOAD_FAST", "LOAD_DEREF", "LOAD_CLOSURE")
        ):
            names += (
                instruction.argval
                if isinstance(instruction.argval, tuple)
                else [instruction.argval]
            )
    return [name for name in names if name.isidentifier()]  # a comprehension has a hidden `.0`


def list_reachable_functions(function: Function) -> list[FunctionType]:
    """Return `function` and every function of its notebook that it can call, transitively."""
    function = inspect.unwrap(function)
    functions = [function] if isinstance(function, FunctionType) else []
    for caller in functions:
        for name in find_global_reads(caller.__code__):
            callee = caller.__globals__.get(name)
            if not isinstance(callee, FunctionType) or callee in functions:
                continue
            if callee.__globals__ is caller.__globals__:
                functions.append(callee)
    return functions


def parse_definition(function: FunctionType) -> ast.FunctionDef | None:
    """Return a new AST of the `def` of `function`, or None if its source is unavailable."""
    code = function.__code__
    try:
        cell = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError, ValueError:
        return None
    for node in ast.walk(cell):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first_line = (node.decorator_list[0] if node.decorator_list else node).lineno
            if first_line == code.co_firstlineno and not code.co_freevars:
                return node
    return None


def compile_definition(definition: ast.FunctionDef, filename: str) -> CodeType:
    """Compile `definition` as part of `filename`, and return the function's code object."""
    module = ast.Module([definition], [])
    code = compile(module, filename, "exec")
    return next(nested for nested in iter_code_objects(code) if nested.co_name == definition.name)


@contextlib.contextmanager
def patch_code(function: FunctionType, code: CodeType) -> Iterator[None]:
    """Make `function` run `code` within the block, through every reference to it."""
    original, function.__code__ = function.__code__, code
    try:
        yield
    finally:
        function.__code__ = original


class AssertRemover(ast.NodeTransformer):
    """Replaces `assert` statements, and calls such as `np.testing.assert_*`, with `pass`."""

    def visit_Assert(self, node: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Pass(), node)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        called = ast.unparse(node.value.func) if isinstance(node.value, ast.Call) else ""
        return self.visit_Assert(node) if "assert" in called else node  # as in np.testing


@contextlib.contextmanager
def disable_asserts(function: Function) -> Iterator[None]:
    """Skip the assertions of `function`, and of the functions that it calls, within the block."""
    with contextlib.ExitStack() as patches:
        for reachable in list_reachable_functions(function):
            if definition := parse_definition(reachable):
                code = compile_definition(
                    AssertRemover().visit(definition), reachable.__code__.co_filename
                )
                patches.enter_context(patch_code(reachable, code))
        yield
