"""Match a student's files to lessons, by content and not by name."""

import copy
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from helpers.parsing.cells import Cell, SavedNotebook, UnreadableNotebookError, read_notebook
from helpers.parsing.lessons import Lesson, Question
from helpers.parsing.names import has_definition
from helpers.parsing.plans import CellMatcher
from helpers.parsing.scripts import read_script
from helpers.parsing.written import find_written_answer

MIN_MATCHED_FRACTION = 0.2  # of a lesson's cells
SOLUTION_MARKER = "### BEGIN HIDDEN"  # only the course's solved notebooks have it
MAX_SEARCHED_BYTES = 2**22  # of a damaged file


@dataclass(eq=False)
class SubmittedNotebook:
    """A student's notebook or script, parsed from the path `file`."""

    path: str
    content: SavedNotebook
    modules: dict[str, str]  # the source of the .py files beside it, by file name


@dataclass
class UnreadableFile:
    """A file that appears to be a notebook, but cannot be parsed."""

    path: str
    reason: str  # finishes the sentence "The file ..."
    lessons: list[str]  # those that it may be a copy of


@dataclass
class DiscoveryResult:
    """The files of one submission, parsed and grouped by lesson."""

    notebooks_by_lesson: dict[str, list[SubmittedNotebook]] = field(default_factory=dict)
    notebooks: list[SubmittedNotebook] = field(default_factory=list)
    unreadable_files: list[UnreadableFile] = field(default_factory=list)
    solution_files: list[str] = field(default_factory=list)  # copies of the course's solutions

    def find_other_notebooks(self, lesson: Lesson, question: Question) -> list[SubmittedNotebook]:
        """Return the notebooks that are not copies of `lesson`, but appear to answer `question`."""
        copies = self.notebooks_by_lesson.get(lesson.name, [])
        return [
            notebook
            for notebook in self.notebooks
            if notebook not in copies and notebook.path not in self.solution_files
            if any(has_definition(cell.source, question.names) for cell in notebook.content.cells)
        ]


class NotebookMatcher:
    """Identifies which lessons a student's notebooks are copies of."""

    def __init__(self, lessons: list[Lesson], released_prose: Iterable[str] = ()) -> None:
        """Index `lessons`, and any `released_prose` that students have but `lessons` lack."""
        self.lessons = lessons
        provided_cells = [cell for lesson in lessons for cell in lesson.provided_cells]
        provided_cells += [Cell("markdown", text) for text in released_prose]
        self.course_sources = sources = collect_sources(provided_cells)
        self.cell_matchers = {lesson.name: CellMatcher(lesson, sources) for lesson in lessons}
        self.content_matchers = self.cell_matchers  # without those of `add_lessons`
        # Most of a student's cells are the course's, whose keys need be computed only once.
        self.interned_cells = {cell.released: cell.released for cell in provided_cells}
        self.course_lines = {
            line.strip() for cell in provided_cells for line in cell.source.splitlines()
        }
        counts = Counter(key for matcher in self.cell_matchers.values() for key in matcher.indexes)
        self.shared_keys = {key for key, count in counts.items() if count > 1}

    def add_lessons(self, lessons: list[Lesson]) -> NotebookMatcher:
        """Return a matcher that also has `lessons`, each of which matches the file of its name."""
        extended = copy.copy(self)
        extended.lessons = [*self.lessons, *lessons]
        extended.cell_matchers = self.cell_matchers | {
            lesson.name: CellMatcher(
                lesson, self.course_sources | collect_sources(lesson.provided_cells)
            )
            for lesson in lessons
        }
        return extended

    def match_notebooks(self, files: Mapping[str, bytes]) -> DiscoveryResult:
        """Parse `files`, the content of each by its path, and group them by lesson."""
        result = DiscoveryResult()
        scripts = {
            name: data.decode("utf-8-sig", "replace")
            for name, data in files.items()
            if name.lower().endswith(".py") and not data.lstrip().startswith(b"{")
        }
        # The shortest name first, so that it wins a tie with its copies.
        for name in sorted(files, key=lambda name: (len(name), name)):
            try:
                content = (
                    read_script(scripts[name]) if name in scripts else read_notebook(files[name])
                )
            except UnreadableNotebookError as error:
                lessons = self.guess_lessons(name, files[name])
                result.unreadable_files.append(UnreadableFile(name, str(error), lessons))
                continue
            content = replace(
                content, cells=[self.interned_cells.get(cell, cell) for cell in content.cells]
            )
            notebook = SubmittedNotebook(name, content, find_sibling_modules(name, scripts))
            result.notebooks.append(notebook)
            if any(SOLUTION_MARKER in cell.source for cell in content.cells):
                result.solution_files.append(name)
            for lesson in [*self.identify_lessons(content), *self.cell_matchers.keys() & {name}]:
                result.notebooks_by_lesson.setdefault(lesson, []).append(notebook)
        # A student who packs a whole clone of the course submits its solutions/ too.
        for lesson, notebooks in result.notebooks_by_lesson.items():
            unsolved = [
                notebook for notebook in notebooks if notebook.path not in result.solution_files
            ]
            result.notebooks_by_lesson[lesson] = unsolved or notebooks
        return result

    def identify_lessons(self, notebook: SavedNotebook) -> list[str]:
        """Return the lesson that `notebook` matches best, and any other that it mostly contains."""
        keys = {key for cell in notebook.cells for key in cell.match_keys} - self.shared_keys
        fractions = {
            name: compute_matched_fraction(matcher, keys)
            for name, matcher in self.content_matchers.items()
        }
        best = max(fractions.values(), default=0)
        return [
            name
            for name, fraction in fractions.items()
            if fraction > 1 / 2 or fraction == best >= MIN_MATCHED_FRACTION
        ]

    def find_written_answer(self, lesson: Lesson, answer: Cell, notebook: SubmittedNotebook) -> str:
        """Return what the student wrote in `notebook` for the cell `answer` of `lesson`."""
        matcher = self.cell_matchers[lesson.name]
        return find_written_answer(matcher, answer, notebook.content.cells, self.course_lines)

    def guess_lessons(self, file: str, data: bytes = b"") -> list[str]:
        """Return the lessons that an unparsed `file` may be, by the ids in `data` or its name."""
        words = re.findall(rb'id": ?"([\w-]+)"', data[:MAX_SEARCHED_BYTES])
        ids = {word.decode() for word in words} - self.shared_keys
        matchers = self.content_matchers
        by_id = [name for name, matcher in matchers.items() if ids & matcher.indexes.keys()]
        return by_id or [name for name in matchers if name in PurePosixPath(file).name.lower()]


def collect_sources(cells: list[Cell]) -> set[str]:
    return {version.normalized_source for cell in cells for version in (cell, cell.released)}


def compute_matched_fraction(matcher: CellMatcher, keys: set[str]) -> float:
    """Return the fraction of the cells of `matcher`'s lesson that `keys` identify.

    The fraction of its answers and tests counts if higher, since those survive a rewording.
    """
    roles = matcher.lesson.roles
    present = {matcher.indexes[key] for key in keys & matcher.indexes.keys()}
    graded = {
        index for index, role in enumerate(roles) if role.get("grade") or role.get("solution")
    }
    return max(len(present) / (len(roles) or 1), len(present & graded) / (len(graded) or 1))


def find_sibling_modules(notebook: str, scripts: dict[str, str]) -> dict[str, str]:
    directory = PurePosixPath(notebook).parent
    paths = {PurePosixPath(name): text for name, text in scripts.items() if name != notebook}
    return {path.name: text for path, text in paths.items() if path.parent == directory}
