"""Generate interventions: changes to the data flow at one expression, for one run."""

import ast
import functools
import itertools
from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from helpers.checker.cases import IntermediateValue
from helpers.checker.localization.intermediate_values import compute_fingerprint, has_fractions
from helpers.checker.localization.sites import ExpressionSite
from helpers.runtime import is_array, is_number

# Takes the running frame, and the number of earlier evaluations of the site.
type ValueSupplier = Callable[[FrameType, int], Any]


class InterventionType(StrEnum):
    """What an intervention changes."""

    SUBSTITUTION = auto()  # the expression takes a value of the reference
    REDIRECTION = auto()  # it reads another variable
    SWAP = auto()  # two of its operands change positions
    BYPASS = auto()  # it passes one operand on unchanged


class Intervention(NamedTuple):
    """The use of `supply_value` instead of the expression at `site`."""

    type: InterventionType
    site: ExpressionSite
    supply_value: ValueSupplier
    priority: int  # 0 is tried first
    expression: ast.expr | None = None  # what `supply_value` evaluates, except in a substitution
    is_exact: bool = True  # false if a reference value is negated or reshaped


class ReferenceValues:
    """The reference's `intermediate_values`, as candidates for substitution."""

    def __init__(self, intermediate_values: list[IntermediateValue]) -> None:
        series: dict[str, list[Any]] = {}
        for name, value in intermediate_values:
            if name:
                series.setdefault(name, []).append(value)
        # A variable that a loop updates has its initial value first.
        self.series = [
            values[start:] for values in series.values() for start in (0, 1) if values[start + 1 :]
        ]
        named = [values[index] for values in series.values() for index in (0, -1)]
        counts = sorted({0, 1, *(length for value in named for length in value.shape)})
        self.named = deduplicate_arrays([*map(np.array, counts), *named])
        unnamed = [value for name, value in intermediate_values if not name]
        self.unnamed = deduplicate_arrays([*self.named, *unnamed])[len(self.named) :]
        scalars = [value for value in self.named + self.unnamed if not value.ndim]
        self.constants = [value for value in scalars if value == round(float(value), 3)]

    def iter_candidates(self, site: ExpressionSite) -> Iterator[tuple[list[Any], int, bool]]:
        """Yield the values for successive evaluations of `site`, a priority and `is_exact`."""
        actual, count = np.asarray(site.value), site.evaluation_count
        is_known = site.value is not None
        for priority, arrays in enumerate([self.named, self.unnamed]):
            for array in arrays:
                if not is_known or is_similar(array, actual):
                    yield [array], priority + (count > 1), True
                    if is_known and array.size > 1 and array.shape != actual.shape:
                        yield [array.reshape(actual.shape)], priority + 1, False
                    if priority and has_fractions(array):
                        yield [-array], priority + 1, False
                elif count > 1 and actual.size == 1 and array.size == count:
                    yield list(array.ravel()), priority, True
                elif actual.ndim and array.ndim:
                    yield [array], priority + 2, True
        if count > 1 or site.statement.is_in_loop:
            for values in self.series:
                if not is_known or is_similar(values[0], actual):
                    yield values, 0, True


def deduplicate_arrays(arrays: list[Any]) -> list[Any]:
    return list({compute_fingerprint(array): array for array in arrays if array.size}.values())


def is_similar(first: Any, second: Any) -> bool:
    """Return whether the arrays have one size, and are not a count and a float."""
    is_same_type = (first.dtype.kind == "f") == (second.dtype.kind == "f")
    return bool(first.size == second.size and (is_same_type or first.size > 1))


def iter_interventions(site: ExpressionSite, reference: ReferenceValues) -> Iterator[Intervention]:
    """Yield the interventions at `site`. Substitutions take their values from `reference`."""
    node, parent = site.expression, site.parent

    def rewire(type: InterventionType, expression: ast.expr, priority: int = 0) -> Intervention:
        return Intervention(type, site, create_evaluator(expression), priority, expression)

    if isinstance(node, ast.Name) and node.id in site.variables:
        category = classify_value(site.variables[node.id])
        for name, value in site.variables.items():
            if name != node.id and (other := classify_value(value))[0] == category[0]:
                read = ast.Name(name, ast.Load())
                yield rewire(InterventionType.REDIRECTION, read, other != category)
    for swapped in iter_swaps(node, parent):
        yield rewire(InterventionType.SWAP, swapped)
    for operand in list_operands(node):
        if not isinstance(operand, ast.Name) or operand.id in site.variables:  # not a module
            yield rewire(InterventionType.BYPASS, operand)

    is_root = parent is site.statement.node
    is_item = isinstance(parent, ast.Call | ast.keyword | ast.Dict | ast.Tuple)
    if isinstance(node, ast.Constant):
        for constant in reference.constants if type(node.value) in (int, float) else []:
            supplier = functools.partial(supply_reference_value, [constant])
            yield Intervention(InterventionType.SUBSTITUTION, site, supplier, 1)
    elif (is_root or is_item) and (site.value is None or is_numeric(site.value)):
        for values, priority, is_exact in reference.iter_candidates(site):
            supplier = functools.partial(supply_reference_value, values)
            priority += not is_root
            yield Intervention(
                InterventionType.SUBSTITUTION, site, supplier, priority, None, is_exact
            )


def is_numeric(value: Any) -> bool:
    return is_number(value) or is_array(value)


def classify_value(value: Any) -> tuple[type, Any]:
    """Return a coarse and a fine category of `value`. Values of one category are confusable."""
    if is_array(value):
        return np.ndarray, value.shape
    return (float, isinstance(value, float)) if is_number(value) else (type(value), None)


def supply_reference_value(values: list[Any], _: FrameType, evaluation_index: int) -> Any:
    """Return a copy of the item of `values` at `evaluation_index`, or of the last one."""
    value = values[min(evaluation_index, len(values) - 1)]
    return value.copy() if value.ndim else value[()]


def create_evaluator(expression: ast.expr) -> ValueSupplier:
    """Return a supplier that evaluates `expression` in the running frame."""

    @functools.cache
    def compile_expression() -> CodeType:
        tree = ast.fix_missing_locations(ast.Expression(expression))
        return compile(tree, "<intervention>", "eval")

    return lambda frame, _: eval(compile_expression(), frame.f_globals, frame.f_locals)


def list_operands(node: ast.expr) -> list[ast.expr]:
    """Return the operands of `node` that can stand in for it."""
    match node:
        case ast.BinOp(left, _, right):
            return [item for item in (left, right) if not isinstance(item, ast.Constant)]
        case ast.UnaryOp(_, operand) | ast.Attribute(operand) | ast.Subscript(operand):
            return [operand]
        case ast.Call(ast.Attribute(owner), arguments):
            return [owner, *arguments[:1]]
        case ast.Call(_, [operand]):
            return [operand]
    return []


def iter_swaps(node: ast.expr, parent: ast.AST) -> Iterator[ast.expr]:
    """Yield `node` with two operands swapped, or two items of the value that `parent` unpacks."""
    match parent:
        case ast.Assign([ast.Tuple(targets)], value) if value is node:
            for indexes in iter_transpositions(list(range(len(targets)))):
                reorder = ast.parse(f"lambda items: [items[i] for i in {indexes}]", mode="eval")
                yield ast.Call(reorder.body, [node], [])
    match node:
        case ast.BinOp(left, operator, right) if not isinstance(operator, ast.Add | ast.Mult):
            yield ast.BinOp(right, operator, left)
        case ast.Compare(left, [comparison], [right]):
            yield ast.Compare(right, [comparison], [left])
        case ast.Tuple(items):
            yield from (ast.Tuple(swapped, ast.Load()) for swapped in iter_transpositions(items))
        case ast.Call(function, arguments, keywords):
            for swapped in iter_transpositions(arguments):
                yield ast.Call(function, swapped, keywords)


def iter_transpositions[Item](items: list[Item]) -> Iterator[list[Item]]:
    """Yield `items` with each pair swapped that is at most two positions apart."""
    for first, second in itertools.combinations(range(len(items)), 2):
        if second - first <= 2:
            swapped = items.copy()
            swapped[first], swapped[second] = items[second], items[first]
            yield swapped
