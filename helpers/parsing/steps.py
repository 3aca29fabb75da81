"""Split a source notebook's test cell into the steps that grade it.

A call of `helpers.check` is evaluated outside the student's process. All other code runs inside it.
"""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from helpers.exercises import EXERCISES
from helpers.parsing.aliases import Bindings, bind_to_source, find_source_bindings
from helpers.parsing.cells import EXAMPLE_PREFIX, Cell
from helpers.parsing.names import find_imported_modules

# The code under these runs as usual, so a test is still a test without them.
TRANSPARENT_MAGICS = re.compile(r"\A\s*%%(time|capture)\b.*|(?<![^\s=])%time +")


@dataclass(frozen=True)
class CheckStep:
    """A `helpers.check` call, which is evaluated outside the student's process."""

    expression: str  # evaluates to the student's function
    exercise: str
    part: str | None
    is_hidden: bool


@dataclass(frozen=True)
class CodeStep:
    """Statements of a test cell that run in the student's process."""

    source: str
    is_example: bool = False  # a `with helpers.example(...)` block
    has_value: bool = False  # whether the last expression is the cell's displayed value
    is_hidden: bool = False


type Step = CheckStep | CodeStep


@dataclass(frozen=True, eq=False)
class Test:
    """An autograded test cell of a source notebook."""

    cell: Cell
    index: int  # among the lesson's cells
    key: str  # "lesson/grade_id"
    points: float
    cells_above: list[tuple[Cell, dict[str, object]]]  # code cells, with their nbgrader metadata

    @functools.cached_property
    def visible_steps(self) -> list[Step]:
        """The steps of the cell as students have it."""
        return split_steps(self.cell.released, self.bindings)

    @functools.cached_property
    def steps(self) -> list[Step]:
        """The steps of the whole cell. Code that students do not have is marked as hidden."""
        return [
            step
            if step in self.visible_steps or isinstance(step, CheckStep)
            else replace(step, is_hidden=True)
            for step in split_steps(self.cell, self.bindings)
        ]

    @functools.cached_property
    def bindings(self) -> Bindings:
        return find_source_bindings(
            (parse_cell(cell if role.get("solution") else cell.released), role)
            for cell, role in self.cells_above
        )

    @property
    def checks(self) -> list[CheckStep]:
        return [step for step in self.steps if isinstance(step, CheckStep)]

    @property
    def imports(self) -> set[str]:
        """The modules that it imports, or uses from the cells above it."""
        trees = [ast.parse(step.source) for step in self.steps if isinstance(step, CodeStep)]
        return {name for tree in trees for name in find_imported_modules(tree)}

    @property
    def has_plain_code(self) -> bool:
        """Whether it has code other than a worked example and checks."""
        return any(isinstance(step, CodeStep) and not step.is_example for step in self.steps)


def parse_cell(cell: Cell) -> ast.Module:
    """Parse `cell` of a source notebook. A syntax error becomes a statement that raises it."""
    try:
        return ast.parse(cell.source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import

        code = TransformerManager().transform_cell(TRANSPARENT_MAGICS.sub("", cell.source))
    try:
        return ast.parse(code)
    except SyntaxError as error:
        return ast.parse(f"raise SyntaxError({error.msg!r})")


def split_steps(cell: Cell, bindings: Bindings) -> list[Step]:
    steps = list(iter_steps(cell, bindings))
    match steps:
        case [CodeStep(is_example=True) as example, CheckStep(is_hidden=False) as check, *rest]:
            return [check, example, *rest]  # only the check can explain a failure
    return steps


def iter_steps(cell: Cell, bindings: Bindings) -> Iterator[Step]:
    body = parse_cell(cell).body
    for check, group in groupby(body, parse_check):
        statements = list(group)
        if check:
            yield check
            continue
        last = statements[-1]
        is_example = len(statements) == 1 and ast.unparse(last).startswith(EXAMPLE_PREFIX)
        has_value = last is body[-1] and isinstance(last, ast.Expr)
        has_value &= not cell.source.rstrip().endswith(";")
        yield CodeStep(bind_to_source(statements, bindings), is_example, has_value)


def parse_check(statement: ast.stmt) -> CheckStep | None:
    """Return the step for `statement`, if it is a valid `helpers.check` with literal options."""
    match statement:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name("helpers"), "check"), [function, *rest], keywords)
        ):
            nodes = {keyword.arg: keyword.value for keyword in keywords}
            nodes.update(zip(["exercise"], rest, strict=False))
        case _:
            return None
    options = {name: node.value for name, node in nodes.items() if isinstance(node, ast.Constant)}
    expression = ast.unparse(function)
    exercise, part = str(options.get("exercise") or expression), options.get("part")
    if len(options) < len(nodes) or exercise not in EXERCISES:
        return None
    if part is not None and part not in EXERCISES[exercise].parts:
        return None
    return CheckStep(expression, exercise, str(part) if part else None, bool(options.get("hidden")))
