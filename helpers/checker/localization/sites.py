"""Instrument a student's program, so that each expression's value can be observed or replaced."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

from helpers.checker.localization.program import StudentProgram
from helpers.checker.localization.statements import SourceStatement
from helpers.runtime import compile_definition, parse_definition

type SiteWrapper = Callable[[int, ast.expr], ast.expr]  # takes a site's index and its expression

VALUE_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Return, ast.Expr, ast.If, ast.While, ast.For)


@dataclass(eq=False)
class ExpressionSite:
    """An `expression` of `statement`, and what the failing case computes there."""

    statement: SourceStatement
    expression: ast.expr
    parent: ast.AST
    evaluation_count: int = 0
    # These describe the first evaluation. The value is None if that raised an exception.
    value: Any = None
    variables: dict[str, Any] = field(default_factory=dict)
    order: int = 0  # among all sites; an operand precedes its operation


def list_sites(program: StudentProgram) -> list[ExpressionSite]:
    """Return the expressions of `program` that read a variable, or compute or state a value."""
    sites = []
    for statement in program.statements:
        if statement.is_inert or not isinstance(statement.node, VALUE_STATEMENTS):
            continue
        pending: list[ast.AST] = [statement.node]
        for parent in pending:
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.stmt | ast.JoinedStr | ast.TemplateStr | ast.Lambda):
                    continue
                pending.append(node)
                if isinstance(node, ast.expr) and has_value(node, parent, program):
                    sites.append(ExpressionSite(statement, node, parent))
    return sites


def has_value(node: ast.expr, parent: ast.AST, program: StudentProgram) -> bool:
    """Return whether `node`, a child of `parent`, is data and not a target, callee or module."""
    return not (
        isinstance(node, ast.Starred | ast.Slice)
        or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        or node is getattr(parent, "func", None)
        or (isinstance(node, ast.Name) and node.id in program.used_globals)
    )


def instrument_sites(
    program: StudentProgram, sites: list[ExpressionSite], wrap_site: SiteWrapper
) -> dict[FunctionType, CodeType]:
    """Compile the functions of `program`, with each of `sites` replaced as `wrap_site` says."""
    site_indexes: dict[ast.AST, int] = {site.expression: index for index, site in enumerate(sites)}
    originals: dict[ast.AST, ast.AST] = {}

    class SiteInstrumenter(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            self.generic_visit(node)
            index = site_indexes.get(originals[node])
            return node if index is None else ast.copy_location(wrap_site(index, node), node)

    code_objects = {}
    for function, definition in program.definitions.items():
        duplicate = parse_definition(function)  # a new tree, as the analysis needs the original
        assert duplicate is not None
        originals |= zip(ast.walk(duplicate), ast.walk(definition), strict=True)
        instrumented = ast.fix_missing_locations(SiteInstrumenter().visit(duplicate))
        code_objects[function] = compile_definition(instrumented, function.__code__.co_filename)
    return code_objects
