"""Mutation operators, which insert one plausible mistake into a statement of any exercise."""

import ast
import contextlib
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from helpers.checker.localization.statements import BLOCK_FIELDS, SourceStatement
from helpers.runtime import is_array, is_number

OPERATOR_REPLACEMENTS: dict[type, list[type[ast.operator]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.Div: [ast.Mult, ast.Mod],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.MatMult: [ast.Mult],
    ast.BitXor: [ast.Pow],
}
COMPARISONS = [ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq]
FUNCTION_REPLACEMENTS = {
    "sum": "mean",
    "mean": "sum",
    "multiply": "dot",
    "dot": "multiply",
    "extend": "append",
    "log10": "log",
    "log2": "log",
    "ones": "zeros",
    "empty": "zeros",
}


@dataclass
class Mutation:
    """The assignment of `value` to the field `field` of `node`."""

    node: ast.AST
    field: str
    value: Any

    @contextlib.contextmanager
    def patch_tree(self) -> Iterator[None]:
        """Apply the mutation for the duration of the block."""
        original = getattr(self.node, self.field)
        setattr(self.node, self.field, self.value)
        try:
            yield
        finally:
            setattr(self.node, self.field, original)


class MutationSite(NamedTuple):
    """An `expression` in the field `field` of `parent`."""

    parent: ast.AST
    field: str
    expression: ast.expr


@dataclass
class MutationScope:
    """The variables and dict keys that a mutation may substitute."""

    variables: dict[str, Any]
    keys: list[str]

    @property
    def scalar_names(self) -> list[str]:
        return [name for name, value in self.variables.items() if is_number(value)]

    def list_substitutes(self, name: str) -> list[str]:
        """Return the other variables that could replace `name`."""
        if name not in self.variables:
            return [other for other in self.variables if other.lower() == name.lower()]
        category = classify_value(self.variables[name])
        return [
            other
            for other, value in self.variables.items()
            if other != name and classify_value(value) == category
        ]


def classify_value(value: Any) -> int | type:
    """Return the number of dimensions of a numeric `value`, or else its type."""
    return np.ndim(value) if is_number(value) or is_array(value) else type(value)


def iter_sites(statement: SourceStatement) -> Iterator[MutationSite]:
    """Yield each expression of `statement`, other than the callee of a call."""
    expression_nodes = set(statement.expression_nodes)
    for parent in ast.walk(statement.node):
        for field, value in ast.iter_fields(parent):
            for node in value if isinstance(value, list) else [value]:
                if isinstance(node, ast.expr) and node in expression_nodes and field != "func":
                    yield MutationSite(parent, field, node)


def create_replacement(site: MutationSite, replacement: ast.expr | str) -> Mutation:
    """Return the mutation that puts `replacement`, a node or its source, at `site`."""
    if isinstance(replacement, str):
        replacement = ast.parse(replacement, mode="eval").body
    value = getattr(site.parent, site.field)
    if isinstance(value, list):
        items = [replacement if item is site.expression else item for item in value]
        return Mutation(site.parent, site.field, items)
    return Mutation(site.parent, site.field, replacement)


def replace_fields[Node: ast.AST](node: Node, **fields: Any) -> Node:
    duplicate = copy.copy(node)
    vars(duplicate).update(fields)
    return duplicate


def iter_adjacent_swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for index in range(len(items) - 1):
        yield [*items[:index], items[index + 1], items[index], *items[index + 2 :]]


def iter_structural_variants(node: ast.expr) -> Iterator[ast.expr | str]:
    """Yield `node` with another operator, order or grouping, or with a part omitted."""
    match node:
        case ast.BinOp(left, op, right):
            for operator in OPERATOR_REPLACEMENTS.get(type(op), []):
                yield ast.BinOp(left, operator(), right)
            if not isinstance(op, ast.Add | ast.Mult):
                yield ast.BinOp(right, op, left)
            yield from (left, right)
            if isinstance(left, ast.BinOp):
                yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
            if isinstance(right, ast.BinOp):
                yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
            if isinstance(op, ast.Mod):
                yield f"({ast.unparse(node)}) == 0"
        case ast.Compare(ops=[op]):
            for comparison in COMPARISONS:
                if comparison is not type(op):
                    yield replace_fields(node, ops=[comparison()])
        case ast.BoolOp(_, values):
            yield from values
        case (
            ast.UnaryOp(_, inner) | ast.Attribute(inner, "T") | ast.Subscript(inner, _, ast.Load())
        ):
            yield inner
        case ast.IfExp(test, body, orelse):
            yield ast.IfExp(test, orelse, body)
        case ast.Tuple(items):
            for swapped in iter_adjacent_swaps(items):
                yield replace_fields(node, elts=swapped)
        case ast.Call(function, arguments, keywords):
            for swapped in iter_adjacent_swaps(arguments):
                yield replace_fields(node, args=swapped)
            yield from arguments[:1]
            if keywords:
                yield replace_fields(node, keywords=[])
            elif len(arguments) > 1:
                yield replace_fields(node, args=arguments[1:])
            if isinstance(function, ast.Attribute):
                yield function.value
                if name := FUNCTION_REPLACEMENTS.get(function.attr):
                    yield replace_fields(node, func=replace_fields(function, attr=name))
            elif isinstance(function, ast.Name) and hasattr(np, function.id):
                yield f"np.{ast.unparse(node)}"
        case ast.Constant(int() as number):
            yield from map(ast.Constant, [number + 1, number - 1] if number < 10 else [number * 10])


def iter_substitutions(node: ast.expr, scope: MutationScope) -> Iterator[ast.expr | str]:
    """Yield the variables and keys from `scope` that could replace `node`."""
    match node:
        case ast.Name(name):
            yield from (replace_fields(node, id=other) for other in scope.list_substitutes(name))
            if is_array(scope.variables.get(name)):
                yield f"{name}.T"
        case ast.Constant(str() as key):
            yield from (ast.Constant(other) for other in scope.keys if other != key)
        case ast.Constant(int() | float()):
            yield from scope.scalar_names


def iter_statement_mutations(statement: SourceStatement) -> Iterator[Mutation]:
    """Yield the mutations that replace `statement`, delete it, or change its indentation."""
    node, parent, field = statement.node, statement.parent, statement.block_field
    if parent is None:
        return
    block = getattr(parent.node, field)
    index = block.index(node)
    before, after = block[:index], block[index + 1 :]
    for variant in iter_statement_variants(node):
        yield Mutation(parent.node, field, [*before, ast.copy_location(variant, node), *after])

    if before and field in BLOCK_FIELDS and isinstance(before[-1], ast.For | ast.While | ast.If):
        extended = replace_fields(before[-1], body=[*before[-1].body, node])
        yield Mutation(parent.node, field, [*before[:-1], extended, *after])
    if parent.is_control and parent.parent:
        outer_block = getattr(parent.parent.node, parent.block_field)
        parent_index = outer_block.index(parent.node)
        empty_block: list[ast.stmt] = [ast.Pass()]
        dedents = [[replace_fields(parent.node, **{field: before or empty_block}), node, *after]]
        if not before:
            dedents.append([node, replace_fields(parent.node, **{field: after or empty_block})])
        for dedented in dedents:
            statements = [*outer_block[:parent_index], *dedented, *outer_block[parent_index + 1 :]]
            yield Mutation(parent.parent.node, parent.block_field, statements)


def iter_statement_variants(node: ast.stmt) -> Iterator[ast.stmt]:
    """Yield `node` with another form of assignment, and `pass` for a simple statement."""
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from (ast.AugAssign(target, op, value) for op in (ast.Add(), ast.Sub()))
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], value)
            for operator in OPERATOR_REPLACEMENTS.get(type(op), []):
                yield ast.AugAssign(target, operator(), value)
        case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
            yield ast.Assign([replace_fields(target, ctx=ast.Store())], value)
    if not hasattr(node, "body"):
        yield ast.Pass()
