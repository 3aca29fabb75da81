"""Generate mutants: copies of a solution with one common mistake each.

They name the mistakes in an exercise that an instructor adds, and they test its inputs.
"""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

MAX_MUTANT_COUNT = 200

# By diagnostic id. A message describes the behavior, and quotes nothing of the solution.
MESSAGES = {
    "sum for mean": "A sum is taken where a mean belongs. Is the division by the count missing?",
    "mean for sum": "A mean is taken where a sum belongs.",
    "largest and smallest swapped": "The largest and the smallest are mixed up.",
    "values for indexes": "The extreme values themselves are returned where their indexes belong.",
    "variance and deviation swapped": "A variance and a standard deviation are mixed up.",
    "any and all swapped": "“Any” and “all”, or “or” and “and”, are mixed up.",
    "wrong logarithm": "The logarithm has the wrong base. `np.log` is the natural one.",
    "wrong axis": "It works along the wrong axis, or takes the size of the wrong one.",
    "axis missing": "It works on the whole array where it should work along one axis.",
    "keepdims missing": "An axis is lost in a sum or the like. See `keepdims`.",
    "tie decided wrongly": "It goes wrong only where two values are equal. Look at the comparison.",
    "comparison reversed": "A comparison is the wrong way round.",
    "plus and minus swapped": "Something is added where it should be subtracted, or the reverse.",
    "times and divide swapped": "A multiplication and a division are mixed up.",
    "wrong product": "An entry-by-entry product (`*`) and a matrix product (`@`) are mixed up.",
    "whole-number division": "A division drops its fraction, as `//` does.",
    "operands swapped": "The two sides of a subtraction, division or matrix product are swapped.",
    "term missing": "A term that should be added or subtracted is missing.",
    "factor missing": "A factor is missing from a product.",
    "division missing": "A division is missing. Is something not averaged or not normalised?",
    "power missing": "A power is missing, or is written as a product. In Python it is `**`.",
    "brackets lost": "A product or division applies to too little of a sum. Are brackets missing?",
    "minus sign missing": "A minus sign is missing.",
    "transpose missing": "A transpose is missing.",
    "step missing": "A step is missing, such as a root, an absolute value or a limit.",
    "number off by one": "A number in the formula, or an index, is off by one.",
}
# These mutants are often still correct, so their survival says nothing about the inputs.
OFTEN_EQUIVALENT_IDS = {"keepdims missing", "number off by one", "step missing"}

FUNCTION_SWAPS = [
    ("sum for mean", "mean", "sum"),
    ("mean for sum", "sum", "mean"),
    ("wrong logarithm", "log", "log10"),
    ("wrong logarithm", "log", "log2"),
    ("values for indexes", "argmax", "max"),
    ("values for indexes", "argmin", "min"),
    ("wrong product", "dot", "multiply"),
    *(
        (mistake_id, old, new)
        for mistake_id, first, second in [
            ("largest and smallest swapped", "max", "min"),
            ("largest and smallest swapped", "maximum", "minimum"),
            ("largest and smallest swapped", "argmax", "argmin"),
            ("variance and deviation swapped", "std", "var"),
            ("any and all swapped", "any", "all"),
        ]
        for old, new in [(first, second), (second, first)]
    ),
]
REMOVABLE_FUNCTIONS = {"sqrt", "abs", "exp", "log", "square", "sign", "clip", "maximum", "minimum"}
OPERATOR_SWAPS: dict[type, list[tuple[str, ast.operator]]] = {
    ast.Add: [("plus and minus swapped", ast.Sub())],
    ast.Sub: [("plus and minus swapped", ast.Add())],
    ast.Mult: [("times and divide swapped", ast.Div()), ("wrong product", ast.MatMult())],
    ast.Div: [("times and divide swapped", ast.Mult()), ("whole-number division", ast.FloorDiv())],
    ast.MatMult: [("wrong product", ast.Mult())],
    ast.Pow: [("power missing", ast.Mult())],
    ast.BitAnd: [("any and all swapped", ast.BitOr())],
    ast.BitOr: [("any and all swapped", ast.BitAnd())],
}
MISSING_OPERAND_IDS: dict[type, str] = {
    ast.Add: "term missing",
    ast.Sub: "term missing",
    ast.Mult: "factor missing",
    ast.Div: "division missing",
    ast.Pow: "power missing",
}
TIE_SWAPS: dict[type, ast.cmpop] = {
    ast.Lt: ast.LtE(),
    ast.LtE: ast.Lt(),
    ast.Gt: ast.GtE(),
    ast.GtE: ast.Gt(),
}
REVERSALS: dict[type, ast.cmpop] = {
    ast.Lt: ast.Gt(),
    ast.LtE: ast.GtE(),
    ast.Gt: ast.Lt(),
    ast.GtE: ast.LtE(),
    ast.Eq: ast.NotEq(),
    ast.NotEq: ast.Eq(),
}

type Replacements = Iterator[tuple[str, ast.AST]]  # each with its diagnostic id


class Mutant(NamedTuple):
    """A solution's `source` with the mistake `id` in it."""

    id: str
    message: str
    source: str
    is_generated: bool = False  # as opposed to listed in mistakes.toml


def generate_mutants(source: str) -> list[Mutant]:
    """Return the distinct mutants of the solution `source`, in the order of MESSAGES."""
    tree, order = ast.parse(source), list(MESSAGES)
    replacements = [
        (order.index(mistake_id), node, replacement)
        for node in ast.walk(tree)
        for mistake_id, replacement in iter_replacements(node)
    ]
    mutants: dict[str, Mutant] = {}
    for rank, node, replacement in sorted(replacements, key=lambda item: item[0])[
        :MAX_MUTANT_COUNT
    ]:
        mutated_source = ast.unparse(copy.deepcopy(tree, {id(node): replacement}))
        mutants.setdefault(
            mutated_source,
            Mutant(order[rank], MESSAGES[order[rank]], mutated_source, is_generated=True),
        )
    mutants.pop(ast.unparse(tree), None)
    return list(mutants.values())


def iter_replacements(node: ast.AST) -> Replacements:
    match node:
        case ast.BinOp():
            yield from iter_operation_replacements(node)
        case ast.Call():
            yield from iter_call_replacements(node)
        case ast.AugAssign(target, operator, value):
            for mistake_id, other in OPERATOR_SWAPS.get(type(operator), []):
                yield mistake_id, ast.AugAssign(target, other, value)
        case ast.Compare(left, [operator], comparators):
            for mistake_id, swaps in [
                ("tie decided wrongly", TIE_SWAPS),
                ("comparison reversed", REVERSALS),
            ]:
                if type(operator) in swaps:
                    yield mistake_id, ast.Compare(left, [swaps[type(operator)]], comparators)
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            yield "minus sign missing", operand
        case ast.Attribute(value, "T"):
            yield "transpose missing", value
        case ast.Subscript(ast.Attribute(attr="shape") as shape, ast.Constant(0 | 1 as axis)):
            yield "wrong axis", ast.Subscript(shape, ast.Constant(int(not axis)))
        case ast.Constant(int() as number) if not isinstance(number, bool):
            yield from (("number off by one", ast.Constant(number + step)) for step in (1, -1))


def iter_operation_replacements(node: ast.BinOp) -> Replacements:
    left, operator, right = node.left, node.op, node.right
    for mistake_id, other in OPERATOR_SWAPS.get(type(operator), []):
        yield mistake_id, ast.BinOp(left, other, right)
    if isinstance(operator, ast.Sub | ast.Div | ast.MatMult):
        yield "operands swapped", ast.BinOp(right, operator, left)
    if missing_id := MISSING_OPERAND_IDS.get(type(operator)):
        yield missing_id, left
        if isinstance(operator, ast.Add | ast.Mult):
            yield missing_id, right
        elif isinstance(operator, ast.Sub):
            yield missing_id, ast.UnaryOp(ast.USub(), right)
    if isinstance(operator, ast.Mult | ast.Div | ast.Pow):
        if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
            yield (
                "brackets lost",
                ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right)),
            )
        if isinstance(right, ast.BinOp) and isinstance(right.op, ast.Add | ast.Sub):
            yield (
                "brackets lost",
                ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right),
            )


def iter_call_replacements(node: ast.Call) -> Replacements:
    function = node.func
    name = function.attr if isinstance(function, ast.Attribute) else ast.unparse(function)
    for mistake_id, old_name, new_name in FUNCTION_SWAPS:
        if name == old_name and isinstance(function, ast.Attribute):
            yield (
                mistake_id,
                ast.Call(ast.Attribute(function.value, new_name), node.args, node.keywords),
            )
    if name in REMOVABLE_FUNCTIONS:
        for argument in node.args[:2]:
            if not isinstance(argument, ast.Constant | ast.Starred):
                yield "step missing", argument
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        if keyword.arg == "keepdims":
            yield "keepdims missing", ast.Call(function, node.args, others)
        elif keyword.arg == "axis":
            yield "axis missing", ast.Call(function, node.args, others)
            axis = ast.unparse(keyword.value)
            for other_axis in {"0": [1], "1": [0], "2": [0, 1], "-1": [0]}.get(axis, []):
                changed = ast.keyword("axis", ast.Constant(other_axis))
                yield "wrong axis", ast.Call(function, node.args, [*others, changed])
