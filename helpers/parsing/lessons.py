"""Parse the source notebooks: their tests, points, locked cells and written questions."""

import ast
import functools
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers.exercises import EXERCISES, list_allowed_dependencies
from helpers.parsing.cells import Cell, read_cell
from helpers.parsing.names import find_bound_names, find_imported_modules
from helpers.parsing.outputs import strip_outputs
from helpers.parsing.steps import Test, parse_cell

HELPERS_IMPORT = re.compile(r"^\s*(import|from) helpers\b", re.MULTILINE)


@dataclass
class ScoredCell:
    """A cell that is worth points: a test, a manually graded answer or a task."""

    key: str  # "lesson/grade_id"
    points: float
    question_name: str  # its column in grades.csv
    is_manual: bool


@dataclass(eq=False)
class Question:
    """An answer cell with the cells that score it: one column of grades.csv."""

    lesson: str
    name: str  # the answer cell's grade_id
    is_prose: bool = False
    cells: list[ScoredCell] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)  # those of `cells` that are autograded
    names: list[str] = field(default_factory=list)  # what the answer defines for the tests
    exercises: list[str] = field(default_factory=list)  # those of `names` that are built in
    dependencies: list[str] = field(default_factory=list)  # earlier exercises that it may call

    @property
    def key(self) -> str:
        """The answer cell's "lesson/grade_id"."""
        return f"{self.lesson}/{self.name}"

    @property
    def max_points(self) -> float:
        return sum(cell.points for cell in self.cells)

    @property
    def is_written(self) -> bool:
        return all(cell.is_manual for cell in self.cells)

    @property
    def title(self) -> str:
        return ", ".join(self.names) or self.name


@dataclass(eq=False)
class Lesson:
    """A source notebook, parsed into its cells and questions."""

    name: str
    notebook: dict[str, Any]
    cells: list[Cell] = field(default_factory=list)
    roles: list[dict[str, Any]] = field(default_factory=list)  # each cell's nbgrader metadata
    scored_cells: list[ScoredCell] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    written_cells: list[Cell] = field(default_factory=list)  # answers that are graded manually

    def is_answer(self, index: int) -> bool:
        """Return whether the cell at `index` is one that students fill in."""
        return bool(self.roles[index].get("solution"))

    def is_setup(self, index: int) -> bool:
        """Return whether the cell at `index` is locked code that is not a test."""
        role = self.roles[index]
        is_locked = role.get("locked") and not (role.get("grade") or role.get("solution"))
        return bool(is_locked) and self.cells[index].cell_type == "code"

    @property
    def autograded_questions(self) -> list[Question]:
        return [question for question in self.questions if question.tests]

    @property
    def provided_cells(self) -> list[Cell]:
        return [cell for index, cell in enumerate(self.cells) if not self.is_answer(index)]

    @property
    def tests(self) -> list[Test]:
        return [test for question in self.autograded_questions for test in question.tests]

    @functools.cached_property
    def uses_helpers(self) -> bool:
        """Whether it imports `helpers`. If not, its `sigmoid` is not the built-in exercise."""
        return any(
            HELPERS_IMPORT.search(cell.source) for cell in self.cells if cell.cell_type == "code"
        )

    @functools.cached_property
    def imports(self) -> set[str]:
        """The modules that the cells other than answers import."""
        cells = [cell for cell in self.provided_cells if cell.cell_type == "code"]
        return {name for cell in cells for name in find_imported_modules(parse_cell(cell))}


def read_sources(directory: Path) -> dict[str, str]:
    """Return the JSON of each notebook in `directory`, without outputs, by its stem."""
    sources = {}
    for path in sorted(directory.glob("[!.]*.ipynb")):
        with path.open("rb") as file:
            sources[path.stem] = strip_outputs(file, is_source=True)
    return sources


def read_lesson(name: str, source: str) -> Lesson:
    """Parse the source notebook `name` from its JSON, `source`."""
    lesson = Lesson(name, json.loads(source))
    code_cells: list[tuple[Cell, dict[str, Any]]] = []
    for index, cell_json in enumerate(lesson.notebook["cells"]):
        cell, role = read_cell(cell_json), cell_json["metadata"].get("nbgrader", {})
        lesson.cells.append(cell)
        lesson.roles.append(role)
        key = f"{name}/{cell.id}"
        is_graded, is_answer = role.get("grade"), role.get("solution")
        if role.get("task") or (is_graded and (is_answer or cell.cell_type != "code")):
            add_scored_cell(lesson, ScoredCell(key, role["points"], cell.id, is_manual=True))
            if is_answer:
                lesson.written_cells.append(cell)
        elif is_graded:
            add_test(lesson, Test(cell, index, key, role["points"], list(code_cells)))
        if cell.cell_type == "code":
            code_cells.append((cell, role))
    for question in lesson.autograded_questions if lesson.uses_helpers else []:
        if not question.names:  # nbgrader removed the whole definition from the students' copy
            checks = [check for test in question.tests for check in test.checks]
            question.names = list(dict.fromkeys(check.exercise for check in checks))
        question.exercises = [name for name in question.names if name in EXERCISES]
        question.dependencies = list_dependencies(lesson, question)
    return lesson


def add_scored_cell(lesson: Lesson, cell: ScoredCell) -> Question:
    """Add `cell` to `lesson`, and return the question that it counts towards."""
    question = next((other for other in lesson.questions if other.name == cell.question_name), None)
    if question is None:
        is_code = any(
            other.id == cell.question_name and other.cell_type == "code" for other in lesson.cells
        )
        lesson.questions.append(question := Question(lesson.name, cell.question_name, not is_code))
    lesson.scored_cells.append(cell)
    question.cells.append(cell)
    return question


def add_test(lesson: Lesson, test: Test) -> None:
    """Add `test` to the question of the last answer that it names, or else the answer above it."""
    words = set(re.findall(r"\w+", test.cell.source))
    names_by_answer = {
        cell.id: [name for name in list_defined_names(cell) if name in words]
        for cell, role in test.cells_above
        if role.get("solution")
    }
    candidates = [cell_id for cell_id, names in names_by_answer.items() if names] or list(
        names_by_answer
    )
    question_name = candidates[-1] if candidates else test.cell.id
    question = add_scored_cell(
        lesson, ScoredCell(test.key, test.points, question_name, is_manual=False)
    )
    question.names += [
        name for name in names_by_answer.get(question_name, []) if name not in question.names
    ]
    question.tests.append(test)


def list_dependencies(lesson: Lesson, question: Question) -> list[str]:
    """Return the earlier exercises that `question` of `lesson` may call."""
    if question.exercises:
        candidates = list_allowed_dependencies(question.exercises[0])
    else:
        candidates = [name for name, spec in EXERCISES.items() if spec.lesson <= lesson.name]
    return [name for name in candidates if name not in question.names]


@functools.lru_cache(maxsize=1000)
def list_defined_names(cell: Cell) -> list[str]:
    """Return the names that `cell` binds, other than by importing."""
    body = [
        node for node in parse_cell(cell).body if not isinstance(node, ast.Import | ast.ImportFrom)
    ]
    return list(dict.fromkeys(name for statement in body for name in find_bound_names(statement)))
