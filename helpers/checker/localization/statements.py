"""Static analysis of the statements in a student's function and its helpers."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from types import FunctionType

from helpers.checker.spec import ResultLayout

BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers")
# Calls that copy or store a value without changing it.
FORWARDING_CALLS = {"append", "copy", "deepcopy", "update", "dict", "list", "tuple"}


@dataclass(eq=False)
class SourceStatement:
    """A statement, or one expression of it, with its position in the function."""

    node: ast.stmt
    function: FunctionType  # the top-level function that contains it
    parent: SourceStatement | None
    block_field: str  # the field of the parent's node that contains it
    expression: ast.expr | None = None  # if set, the analysis covers only this expression

    @property
    def filename(self) -> str:
        return self.function.__code__.co_filename

    @cached_property
    def expression_nodes(self) -> list[ast.AST]:
        """The nodes of its expressions, without those of nested statements."""
        if self.expression:
            return list(ast.walk(self.expression))
        return [
            node
            for child in ast.iter_child_nodes(self.node)
            if not isinstance(child, ast.stmt | ast.excepthandler)
            for node in ast.walk(child)
        ]

    @cached_property
    def read_names(self) -> list[str]:
        is_augmented = isinstance(self.node, ast.AugAssign)
        names = [
            node.id
            for node in self.expression_nodes
            if isinstance(node, ast.Name) and (is_augmented or isinstance(node.ctx, ast.Load))
        ]
        return list(dict.fromkeys(names))

    @cached_property
    def written_names(self) -> list[str]:
        match self.node:
            case ast.FunctionDef(args=parameters):
                return [parameter.arg for parameter in parameters.args]
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                return [get_base_name(owner)]  # as in `costs.append(...)`
        comprehension_targets = [
            target
            for node in self.expression_nodes
            if isinstance(node, ast.comprehension)
            for target in ast.walk(node.target)
        ]
        names = [
            get_base_name(node)
            for node in self.expression_nodes
            if isinstance(getattr(node, "ctx", None), ast.Store)
            and node not in comprehension_targets
        ]
        return list(filter(None, names))

    @cached_property
    def line_numbers(self) -> list[int]:
        expressions = [node for node in self.expression_nodes if isinstance(node, ast.expr)]
        first = (self.expression or self.node).lineno
        last = max([first, *(node.end_lineno or 0 for node in expressions)])
        return list(range(first, last + 1))

    @cached_property
    def enclosing_controls(self) -> list[SourceStatement]:
        """The loops and branches that contain it, innermost first."""
        if self.parent is None:
            return []
        return ([self.parent] if self.parent.is_control else []) + self.parent.enclosing_controls

    @property
    def enclosing_signature(self) -> SourceStatement | None:
        """The innermost `def` that contains it."""
        parent = self.parent
        return parent if parent is None or parent.is_signature else parent.enclosing_signature

    @cached_property
    def is_control(self) -> bool:
        return self.is_loop or isinstance(self.node, ast.If)

    @property
    def is_loop(self) -> bool:
        return isinstance(self.node, ast.For | ast.While)

    @cached_property
    def is_in_loop(self) -> bool:
        return any(control.is_loop for control in self.enclosing_controls)

    @property
    def is_signature(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)

    @cached_property
    def is_forwarding(self) -> bool:
        """Whether it only packs, unpacks or renames values, and computes nothing."""
        for node in self.expression_nodes:
            if isinstance(node, ast.operator | ast.cmpop | ast.unaryop | ast.Slice):
                return False
            if isinstance(node, ast.Call) and get_callee_name(node) not in FORWARDING_CALLS:
                return False
            if isinstance(node, ast.Attribute) and node.attr not in FORWARDING_CALLS:
                return False
        return not self.is_control

    @property
    def is_packing(self) -> bool:
        """Whether it builds a container of values, or adds a value to one."""
        match self.node:
            case ast.Assign(value=ast.Tuple(items) | ast.List(items)):
                return bool(items)
            case ast.Assign(value=ast.Dict([]) | ast.Call(args=[], keywords=[])):
                return False
        return any(
            isinstance(node, ast.Dict | ast.DictComp)
            or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
            or (isinstance(node, ast.Call) and get_callee_name(node) in FORWARDING_CALLS)
            for node in self.expression_nodes
        )

    @property
    def is_inert(self) -> bool:
        """Whether it computes no part of the result, like a `print` or a docstring."""
        match self.node:
            case (
                ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Assert() | ast.Raise()
            ):
                return True
        is_jump = isinstance(self.node, ast.Break | ast.Continue)
        return self.is_signature or not (self.expression_nodes or is_jump)

    @cached_property
    def is_in_place(self) -> bool:
        """Whether it may change the objects of `written_names`, and does not only bind them."""
        return isinstance(self.node, ast.Expr | ast.AugAssign) or any(
            isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
            for node in self.expression_nodes
        )

    @property
    def is_ellipsis(self) -> bool:
        """Whether its value is the placeholder `...`."""
        value = getattr(self.node, "value", None)
        return isinstance(value, ast.Constant) and value.value is ...

    @property
    def may_initialize(self) -> bool:
        """Whether zeros that it stores are an initial value, and not the result of a formula."""
        match self.node:
            case ast.Assign([ast.Name() | ast.Tuple(), *_], value):
                is_formula = isinstance(value, ast.BinOp) and not isinstance(value.left, ast.List)
                has_comparison = any(
                    isinstance(node, ast.Compare) for node in self.expression_nodes
                )
                return not is_formula and not has_comparison
        return False

    @cached_property
    def operation_count(self) -> int:
        return sum(
            isinstance(node, ast.operator | ast.cmpop | ast.Call) for node in self.expression_nodes
        )

    def list_atoms(self, line_number: int) -> list[ast.expr]:
        """Return its names and constants on the line `line_number`."""
        return [
            node
            for node in self.expression_nodes
            if isinstance(node, ast.Name | ast.Constant) and node.lineno == line_number
        ]

    def narrow_to_expression(self, expression: ast.expr) -> SourceStatement:
        """Return a copy that covers only `expression`."""
        return replace(self, expression=expression)

    def narrow_to_span(self, span: tuple[int | None, ...]) -> SourceStatement:
        """Return a copy that covers only the expression at `span`, or `self` if there is none.

        `span` is the start line, start column, end line and end column.
        """
        for node in self.expression_nodes:
            if (
                isinstance(node, ast.expr)
                and not is_unpacking(node)
                and span == (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
            ):
                return self.narrow_to_expression(node)
        return self

    def find_returned_item(self, name: str, layout: ResultLayout) -> ast.expr | None:
        """Return the item of a returned tuple that `layout` calls `name`."""
        match self.node:
            case ast.Return(ast.Tuple(items)) if isinstance(layout, tuple) and name in layout:
                return items[layout.index(name)] if len(items) == len(layout) else None
        return None

    def find_dict_value(self, key: str) -> ast.expr | None:
        """Return the expression that it stores in a dict under `key`."""
        match self.node:
            case ast.Assign([ast.Subscript(slice=ast.Constant(index))], value) if index == key:
                return value
        for node in self.expression_nodes:
            if isinstance(node, ast.Dict):
                for key_node, value in zip(node.keys, node.values, strict=True):
                    if isinstance(key_node, ast.Constant) and key_node.value == key:
                        return value
            if isinstance(node, ast.Call) and get_callee_name(node) in FORWARDING_CALLS:
                for keyword in node.keywords:
                    if keyword.arg == key:
                        return keyword.value
        return None


def iter_statements(
    node: ast.stmt,
    function: FunctionType,
    parent: SourceStatement | None = None,
    block_field: str = "",
) -> Iterator[SourceStatement]:
    """Yield `node`, a statement of `function`, and then its nested statements in source order."""
    statement = SourceStatement(node, function, parent, block_field)
    yield statement
    for field in BLOCK_FIELDS:
        for child in getattr(node, field, []):
            yield from iter_statements(child, function, statement, field)


def is_unpacking(node: ast.AST) -> bool:
    return isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store)


def get_base_name(node: ast.AST) -> str:
    """Return the variable that `node` starts from, such as `result` in `result["w"][0]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def get_callee_name(call: ast.Call) -> str:
    """Return the name of the function or method that `call` calls, without its qualifier."""
    return call.func.attr if isinstance(call.func, ast.Attribute) else get_base_name(call.func)
