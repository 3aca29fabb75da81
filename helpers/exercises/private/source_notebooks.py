"""Find the solution of each function that a course's source notebooks pass to `helpers.check`."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from helpers.checker import parse_statements
from helpers.exercises.private.solutions import Solution, extract_solution
from helpers.runtime import find_global_reads

CHECK_CALL = re.compile(
    r"""^[^#\n]*\bhelpers\.check\(\s*(\w+)\s*(?:,\s*(?:exercise\s*=\s*)?["'](\w+)["'])?""",
    re.MULTILINE,
)
EARLIER_CALL = re.compile(r"""(?:\bhelpers\.)?\bearlier\(\s*["'](\w+)["']\s*\)""")
SOLUTION_MARKER = re.compile(r"^.*#+ *(?:BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class SourceCell:
    """A code cell, without its solution markers."""

    source: str
    is_answer: bool


@dataclass(frozen=True)
class CheckedFunction:
    """A function that a test cell of `lesson` passes to `helpers.check`."""

    name: str
    lesson: str
    test_id: str
    cells: tuple[SourceCell, ...]  # above its first test, other than tests

    @property
    def identifiers(self) -> set[str]:
        return {word for cell in self.cells for word in re.findall(r"\w+", cell.source)}

    @property
    def imported_exercises(self) -> set[str]:
        """The names that its notebook passes to `helpers.earlier`."""
        return {name for cell in self.cells for name in EARLIER_CALL.findall(cell.source)}

    def find_solution(self, dependency_names: Collection[str]) -> Solution | None:
        """Return the last `def` of `name` in an answer cell, with the statements that it needs.

        The exercises in `dependency_names` are provided, so their definitions are left out.
        """
        statements = [(cell, node) for cell in self.cells for node in parse_statements(cell.source)]
        definitions = [
            (cell, node)
            for cell, node in statements
            if cell.is_answer and isinstance(node, ast.FunctionDef) and node.name == self.name
        ]
        if not definitions:
            return None
        cell, definition = definitions[-1]
        provided_names = {self.name, *dependency_names}
        sources = {
            node: EARLIER_CALL.sub(r"\1", get_statement_source(cell, node))
            for cell, node in statements
            if ast.unparse(node) != "import numpy as np"
        }
        needed: set[ast.stmt] = set()
        names = set(list_read_names(sources[definition])) - provided_names
        while added := [n for n in sources if n not in needed and names & set(iter_bound_names(n))]:
            needed.update(added)
            names |= {
                name for node in added for name in list_read_names(sources[node])
            } - provided_names
        support = "\n".join(source for node, source in sources.items() if node in needed)
        return extract_solution(definition, cell.source.split("\n"), support)


def get_statement_source(cell: SourceCell, statement: ast.stmt) -> str:
    """Return the text of `statement` in `cell`, or a normalized one if it has decorators."""
    is_decorated = getattr(statement, "decorator_list", None)
    return (
        ast.unparse(statement)
        if is_decorated
        else ast.get_source_segment(cell.source, statement) or ""
    )


def list_read_names(source: str) -> list[str]:
    """Return the global names that the top-level statement `source` reads."""
    try:
        code = compile(source, "<source notebook>", "exec")
    except SyntaxError:  # it contains a magic or a top-level `await`, and reports that if it is run
        return []
    return [*code.co_names, *find_global_reads(code)]


def iter_bound_names(node: ast.AST) -> Iterator[str]:
    """Yield the names that the top-level statement `node` binds, or whose items it assigns."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.Subscript(ast.Name(name), ctx=ast.Store()):
            yield name
        case ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from iter_bound_names(child)


def iter_checked_functions(sources: dict[str, str]) -> Iterator[CheckedFunction]:
    """Yield the checked functions in `sources`, the notebooks' JSON by lesson, in course order."""
    for lesson, text in sources.items():
        cells: list[SourceCell] = []
        seen_names: set[str] = set()
        for cell in json.loads(text)["cells"]:
            if cell["cell_type"] != "code":
                continue
            role = cell["metadata"].get("nbgrader", {})
            source = "".join(cell["source"]).replace("\r\n", "\n")
            if role.get("solution") or not role.get("grade"):
                cells.append(
                    SourceCell(SOLUTION_MARKER.sub("", source), bool(role.get("solution")))
                )
                continue
            for function_name, exercise_name in CHECK_CALL.findall(source):
                if (name := exercise_name or function_name) not in seen_names:
                    seen_names.add(name)
                    yield CheckedFunction(name, lesson, role.get("grade_id", ""), tuple(cells))
