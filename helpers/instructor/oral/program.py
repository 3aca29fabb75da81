"""A student's code as it is printed, and its variants: instrumented, or with one line changed."""

import ast
import io
import itertools
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

from helpers.checker import parse_statements
from helpers.instructor.reports import format_code, parse_code

LINE_WIDTH, MAX_PRINTED_LINE_COUNT = 90, 30  # what fits on a page
RETURNED = ""  # in place of a variable's name, for the value of a `return`
NUMBER_PATTERN = re.compile(r"[0-9]+(\.[0-9]+)?")
REPLACEMENTS = {
    "+": "-", "-": "+", "*": "/", "/": "*", "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=",
    ">": "<", "<": ">", ">=": "<", "<=": ">", "==": "!=", "!=": "==", "&": "|", "|": "&",
    ".sum": ".mean", ".mean": ".sum", ".max": ".min", ".min": ".max", ".zeros": ".ones",
    ".T": "", ".transpose": ".copy",
}  # fmt: skip
# Runs before the instrumented code. `__shapes__` maps (line number, variable) to the shapes seen.
PROBE_SOURCE = """
__shapes__ = {}
def __probe__(key, value):
    import numpy
    is_numeric = isinstance(value, (int, float, numpy.number, numpy.bool_, numpy.ndarray))
    shape = numpy.shape(value) if is_numeric else None
    if shape not in __shapes__.setdefault(key, []):
        __shapes__[key].append(shape)
    return value
"""


@dataclass(frozen=True)
class Mutation:
    """A program in which the line at `line_number` is replaced by `line`."""

    line_number: int
    line: str
    source: str


@dataclass(frozen=True)
class Program:
    """The `source` that is printed and run, and the `function` that the questions are about."""

    source: str
    function: ast.FunctionDef

    @property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    @property
    def parameters(self) -> list[str]:
        return [item.arg for item in [*self.function.args.posonlyargs, *self.function.args.args]]

    def instrument(self) -> tuple[str, list[tuple[int, str]]]:
        """Return the source with a probe on each assignment and `return`, and the probes' keys."""
        module, keys = ast.Module(parse_statements(self.source), []), []
        for node in ast.walk(module):
            match node:
                case ast.Assign([ast.Name(name)], value):
                    pass
                case ast.Return(ast.expr() as value):
                    name = RETURNED
                case _:
                    continue
            if self.is_in_body(node.lineno):
                keys.append(key := (node.lineno, name))
                key_node = ast.parse(repr(key), mode="eval").body
                node.value = ast.Call(ast.Name("__probe__"), [key_node, value], [])
        return ast.unparse(module), keys

    def is_in_body(self, line_number: int) -> bool:
        return self.function.lineno < line_number <= (self.function.end_lineno or 0)

    def list_replacement_tables(self) -> list[dict[str, str]]:
        """Return the token replacements to try, in order: arithmetic, then a wrong parameter."""
        tokens = tokenize.generate_tokens(io.StringIO(self.source).readline)
        numbers = [token.string for token in tokens if NUMBER_PATTERN.fullmatch(token.string)]
        increments = {
            number: str(float(number) + 1 if "." in number else int(number) + 1)
            for number in numbers
        }
        return [REPLACEMENTS | increments, dict(itertools.pairwise(reversed(self.parameters)))]

    def iter_mutations(self, replacements: dict[str, str]) -> Iterator[Mutation]:
        """Yield each valid program that differs in one token of the body, by `replacements`."""
        tokens = tokenize.generate_tokens(io.StringIO(self.source).readline)
        for previous, token in itertools.pairwise(tokens):
            (line_number, start), text = token.start, token.string
            if previous.string == "." and token.type == tokenize.NAME:
                start, text = previous.start[1], f".{text}"
            if (replacement := replacements.get(text)) is None:
                continue
            lines = self.lines
            line = lines[line_number - 1]
            lines[line_number - 1] = line = line[:start] + replacement + line[token.end[1] :]
            if self.is_in_body(line_number) and parse_statements(source := "\n".join(lines)):
                yield Mutation(line_number, line.strip(), source)


def parse_program(code: str, function_name: str) -> Program | None:
    """Return `code` as a program about `function_name`, or None if it lacks that or is too long.

    Comments and docstrings are left out, as they give answers away, and so are top-level trials.
    """
    trial_types = ast.Expr | ast.Assert | ast.Pass
    source = format_code([item for item in parse_code(code) if not isinstance(item, trial_types)])
    functions = [
        statement
        for statement in parse_statements(source)
        if isinstance(statement, ast.FunctionDef) and statement.name == function_name
    ]
    printed_line_count = sum(1 + len(line) // LINE_WIDTH for line in source.split("\n"))
    if not functions or printed_line_count > MAX_PRINTED_LINE_COUNT:
        return None
    return Program(source, functions[-1])
