"""Match a student's cells to a lesson's, and plan which cells run and where the tests come."""

import ast
import functools
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from helpers.checker import parse_statements
from helpers.parsing.cells import Cell, compute_cell_id
from helpers.parsing.lessons import Lesson, Question, list_defined_names
from helpers.parsing.names import has_definition
from helpers.parsing.steps import Test

CODE_FENCE = re.compile(r"^```.*$", re.MULTILINE)
MAX_TEST_COPY_COUNT = 6


class CellMatcher:
    """Matches a student's cells to a lesson's, and detects which ones the student changed."""

    def __init__(self, lesson: Lesson, course_sources: set[str]) -> None:
        """Index `lesson`. `course_sources` has the normalized source of each provided cell."""
        self.lesson, self.course_sources = lesson, course_sources
        self.indexes = {
            key: index
            for index, cell in enumerate(lesson.cells)
            for key in cell.released.match_keys
            if key == cell.id or not lesson.is_answer(index)  # stubs are too alike
        }

    def find_index(self, cell: Cell) -> int | None:
        """Return the index of the lesson's cell that `cell` is a copy of."""
        return next((self.indexes[key] for key in cell.match_keys if key in self.indexes), None)

    def is_student_cell(self, cell: Cell) -> bool:
        """Return whether the student wrote or changed `cell`."""
        if not cell.normalized_source or cell.normalized_source in self.course_sources:
            return False
        return cell.id != compute_cell_id(self.lesson.name, cell.source)

    def is_stub(self, cell: Cell) -> bool:
        """Return whether `cell` is an answer cell that holds no code of the student's."""
        if "NotImplementedError" not in cell.source:
            return False
        index = self.find_index(cell)
        if index is not None and self.lesson.is_answer(index):
            released = self.lesson.cells[index].released
            if cell.normalized_source == released.normalized_source:
                return True
        statements = parse_statements(cell.source)
        return bool(statements) and all(map(is_placeholder, statements))


@dataclass(frozen=True)
class PlannedCell:
    """A cell to run, with the index of the lesson's cell that it corresponds to."""

    cell: Cell
    lesson_index: int | None
    is_student_cell: bool = False
    is_stub: bool = False


@dataclass(frozen=True)
class ExecutionPlan:
    """The code cells of one run, in order, and the positions of the tests among them."""

    cells: list[PlannedCell]
    tests: list[tuple[int, Test]]  # each after the number of cells that run before it

    @functools.cached_property
    def sources(self) -> list[str]:
        return [planned.cell.source for planned in self.cells]

    @functools.cached_property
    def student_indexes(self) -> list[int]:
        return [index for index, planned in enumerate(self.cells) if planned.is_student_cell]

    @property
    def end(self) -> int:
        """The number of cells up to the last that the student wrote."""
        return max(self.student_indexes, default=-1) + 1

    def find_answer_cells(self, question: Question, defining: list[int]) -> list[int]:
        """Return `defining`, or else the edited answer cell, or else all the student's cells."""
        edited = [
            index for index in self.student_indexes if self.cells[index].cell.id == question.name
        ]
        return defining or edited or self.student_indexes

    def join_sources(self, indexes: list[int]) -> str:
        """Return the source of the cells at `indexes` as one text."""
        return "\n\n".join(self.sources[index].strip() for index in indexes)

    def has_student_cell_below(self, question: Question) -> bool:
        """Return whether the student wrote a cell below a test of `question`."""
        return any(count < self.end for count, test in self.tests if test in question.tests)


def build_plan(
    matcher: CellMatcher, cells: list[Cell], replaced: Collection[int] = ()
) -> ExecutionPlan:
    """Plan the run of a student's `cells`, with the lesson's own locked cells and tests.

    The lesson's cells at the indexes in `replaced` run instead of the student's copies.
    """
    lesson = matcher.lesson
    tests = {test.index: test for test in lesson.tests}
    required = {*tests, *replaced, *filter(lesson.is_setup, range(len(lesson.cells)))}
    entries: list[PlannedCell] = []
    for cell in recover_code_cells(matcher, cells):
        index = matcher.find_index(cell)
        is_stub = matcher.is_stub(cell)
        is_student_cell = cell.cell_type == "code" and matcher.is_student_cell(cell) and not is_stub
        if index not in required or (is_student_cell and index not in replaced):
            position = None if index in required else index
            entries.append(PlannedCell(cell, position, is_student_cell, is_stub))
        if index is not None and index in required:
            entries.append(PlannedCell(lesson.cells[index], index))
    present = {entry.lesson_index for entry in entries}
    for index in sorted((required | list_cells_used_by_tests(lesson)) - present):
        position = find_insertion_point(lesson, entries, index)
        entries.insert(position, PlannedCell(lesson.cells[index], index))

    plan, copy_counts = ExecutionPlan([], []), Counter[Test]()
    for entry in entries:
        if entry.lesson_index in tests:
            copy_counts[test := tests[entry.lesson_index]] += 1
            if copy_counts[test] <= MAX_TEST_COPY_COUNT:
                plan.tests.append((len(plan.cells), test))
        elif entry.cell.cell_type == "code":
            plan.cells.append(entry)
    return plan


@functools.lru_cache(maxsize=100)
def list_cells_used_by_tests(lesson: Lesson) -> set[int]:
    """Return the indexes of the ordinary cells that bind a name which a plain test needs.

    A student lacks such a cell if it was added after the release.
    """
    plain_tests = {test.index for test in lesson.tests if test.has_plain_code}
    indexes, needed = set(), set[str]()
    for index, cell in reversed(list(enumerate(lesson.cells))):
        is_ordinary = cell.cell_type == "code" and not lesson.is_answer(index)
        if needed and is_ordinary and needed.intersection(list_defined_names(cell)):
            indexes.add(index)
        if index in indexes or index in plain_tests:
            needed.update(re.findall(r"\w+", cell.source))
    return indexes


def find_insertion_point(lesson: Lesson, entries: list[PlannedCell], index: int) -> int:
    """Return the position in `entries` for the lesson's cell at `index`, which they lack."""
    matched = {
        position: entry.lesson_index
        for position, entry in enumerate(entries)
        if entry.lesson_index is not None
    }
    first = max((position for position in matched if matched[position] < index), default=-1) + 1
    if not any(map(lesson.is_answer, range(index))):
        return first
    # It may need an answer, which may be in a cell that the student added.
    following = [position for position in matched if position >= first]
    added = [position + 1 for position, entry in enumerate(entries) if entry.is_student_cell]
    return min(following, default=max([first, *added]))


def list_replaceable_cells(lesson: Lesson, question: Question) -> list[int]:
    """Return the indexes of the cells whose mistakes `question` is not blamed for.

    These are the ordinary code cells above its tests. In a lesson of the course they include the
    answers that have tests of their own, whereas nbgrader's rule holds in any other notebook.
    """
    others = {other.name for other in lesson.autograded_questions if other is not question}
    return [
        index
        for index, cell in enumerate(lesson.cells[: question.tests[-1].index])
        if cell.cell_type == "code" and cell.source
        if not (lesson.roles[index].get("grade") or lesson.is_setup(index))
        if not lesson.is_answer(index) or (lesson.uses_helpers and cell.id in others)
    ]


def recover_code_cells(matcher: CellMatcher, cells: list[Cell]) -> list[Cell]:
    """Return `cells`, with an answer that was accidentally turned into Markdown as code."""
    code = [cell.source for cell in cells if cell.cell_type == "code" and not matcher.is_stub(cell)]
    undefined = [
        name
        for question in matcher.lesson.autograded_questions
        if not any(has_definition(source, question.names) for source in code)
        for name in question.names
    ]
    answer_ids = {question.name for question in matcher.lesson.autograded_questions}
    return [
        Cell("code", CODE_FENCE.sub("", cell.source), cell.id)
        if cell.cell_type != "code"
        and matcher.is_student_cell(cell)
        and (cell.id in answer_ids or has_definition(cell.source, undefined))
        else cell
        for cell in cells
    ]


def is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef(body=body):
            return all(map(is_placeholder, body))
        case ast.Raise() | ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False
