"""A solution's source code, and what it implies about its exercise."""

import ast
import functools
from dataclasses import dataclass, replace
from typing import Any

from helpers.checker import RESULT
from helpers.exercises.description import Description

MAX_LINE_LENGTH = 100

type SourceChange = dict[str, str]  # maps substrings of a solution to their replacements


@dataclass(frozen=True)
class Solution:
    """The source of one function. It may also use `np` and earlier exercises."""

    header: str  # the signature without annotations, and the docstring
    body: str
    support: str = ""  # the imports, constants and helper functions that it uses

    @property
    def source(self) -> str:
        return f"{self.support}\n\n\n{self.header}\n{self.body}".lstrip()

    @functools.cached_property
    def definition(self) -> ast.FunctionDef:
        definition = ast.parse(self.source).body[-1]
        assert isinstance(definition, ast.FunctionDef)
        return definition

    def apply_change(self, change: SourceChange) -> Solution:
        """Return a copy with the replacements in `change`. Raise ValueError if one is absent."""
        body, support = self.body, self.support
        for substring, replacement in change.items():
            if substring not in body and substring not in support:
                raise ValueError(f"{substring!r} does not occur in the solution")
            body, support = (text.replace(substring, replacement) for text in (body, support))
        return replace(self, body=body, support=support)


def extract_solution(definition: ast.FunctionDef, lines: list[str], support: str = "") -> Solution:
    """Return the solution that `definition` has in the source `lines`, with its `support` code."""
    for parameter in ast.walk(definition.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    parameters = ast.unparse(definition.args)
    signature = f"def {definition.name}({parameters}):"
    if len(signature) > MAX_LINE_LENGTH:
        signature = f"def {definition.name}(\n    {parameters}\n):"
    header = [*(f"@{ast.unparse(node)}" for node in definition.decorator_list), signature]
    first = definition.body[0]
    indent = lines[first.lineno - 1][: first.col_offset]
    if indent.strip():  # the body is on the line of the signature
        return Solution(
            "\n".join(header), f"    {'; '.join(map(ast.unparse, definition.body))}", support
        )
    start = first.lineno - 1
    if ast.get_docstring(definition) is not None and first.end_lineno:
        header += lines[start : first.end_lineno]
        start = first.end_lineno
    return Solution("\n".join(header), "\n".join(lines[start : definition.end_lineno]), support)


def describe_solution(solution: Solution) -> Description:
    """Return the keys of a description that follow from the source of `solution`."""
    definition, arguments = solution.definition, solution.definition.args
    if arguments.vararg or arguments.kwarg:
        raise ValueError("the solution takes *args or **kwargs, but a check needs named parameters")
    positional = [parameter.arg for parameter in [*arguments.posonlyargs, *arguments.args]]
    keyword_only = [parameter.arg for parameter in arguments.kwonlyargs]
    used_names = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    layouts = [infer_layout(node.value) for node in list_returns(definition)]
    return {
        "name": definition.name,
        "parameters": positional + keyword_only,
        "defaults": positional[len(positional) - len(arguments.defaults) :],
        "optional": keyword_only,  # the checker passes these by keyword
        "may_ignore": [name for name in positional if name not in used_names],
        "returns": layouts[0] if layouts and layouts.count(layouts[0]) == len(layouts) else RESULT,
    }


def list_returns(node: ast.AST) -> list[ast.Return]:
    """Return the `return` statements of the function `node`, without those of nested functions."""
    children = [
        child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.FunctionDef)
    ]
    nested = [statement for child in children for statement in list_returns(child)]
    return [node] if isinstance(node, ast.Return) else nested


def infer_layout(expression: ast.expr | None) -> Any:
    """Return the `returns` key for a function that returns `expression`."""
    if not isinstance(expression, ast.Tuple):
        keys = list_literal_keys(expression)
        return {"keys": keys} if keys else RESULT
    if any(isinstance(item, ast.Starred) for item in expression.elts):
        return RESULT
    layout: list[Any] = []
    names: set[str] = set()  # a value's name must be unique
    for index, item in enumerate(expression.elts):
        keys = list_literal_keys(item)
        if keys and names.isdisjoint(keys):
            layout.append({"keys": keys})
            names.update(keys)
        else:
            name = item.id if isinstance(item, ast.Name) and item.id not in names else ""
            layout.append(name or f"result[{index}]")
            names.add(name)
    return layout


def list_literal_keys(expression: ast.expr | None) -> list[str]:
    """Return the keys of `expression` if it is a dict display with only string literal keys."""
    nodes = expression.keys if isinstance(expression, ast.Dict) else []
    keys = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    return keys if len(keys) == len(nodes) else []
