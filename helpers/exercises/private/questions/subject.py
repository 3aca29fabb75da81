"""An exercise as the subject of questions: small inputs, and its solution with one line changed."""

import ast
import functools
import tomllib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from helpers.checker import Arguments
from helpers.exercises.private.built_in import load_built_in_exercises, read_optional_file
from helpers.exercises.private.exercise import MUTANT_TIMEOUT, SolvedExercise
from helpers.exercises.private.mutants import Mutant, generate_mutants
from helpers.exercises.private.questions.values import (
    are_distinct,
    format_argument,
    round_argument,
    sample_value,
)
from helpers.installation import PACKAGE
from helpers.runtime import ExecutionTimeout, Function, enforce_timeout, to_serializable

QUESTIONS_FILE = "questions.toml"
MIN_MUTANT_COUNT = 12  # with fewer known mistakes, the generated ones are added
MAX_EDIT_LENGTH = 100  # characters
SAMPLE_SET_COUNT, WITNESS_COUNT = 20, 6


class LineEdit(NamedTuple):
    """A mutant that differs from the solution only in the line at `line_index`."""

    line_index: int
    line: str
    mutant: Mutant

    @property
    def label(self) -> str:
        return f"line {self.line_index + 1}: {self.line.strip()}"


def normalize_lines(source: str) -> list[str]:
    """Return the lines of `source` in `ast.unparse`'s layout, without docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return [line for line in ast.unparse(tree).splitlines() if line]


def get_indentation(line: str) -> str:
    return line.removesuffix(line.lstrip())


def list_accessors(layout: Any, prefix: str = "result") -> list[str]:
    """Return an expression for each value in the result layout `layout`."""
    if isinstance(layout, tuple):
        items = enumerate(layout)
        return [
            text for index, item in items for text in list_accessors(item, f"{prefix}[{index}]")
        ]
    return [f"{prefix}[{key!r}]" for key in layout] if isinstance(layout, list) else [prefix]


@dataclass(eq=False)
class Subject:
    """Runs the solution of `exercise`, and changed copies of it, on small inputs."""

    exercise: SolvedExercise
    functions: dict[str, Function | None] = field(default_factory=dict)  # None after a timeout
    is_faulty_by_edits: dict[tuple[LineEdit, ...], bool] = field(default_factory=dict)

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        """The exercise's questions.toml, completed with what suits any exercise."""
        exercise, accessors = self.exercise, list_accessors(self.exercise.spec.returns)
        path = PACKAGE / "exercises" / exercise.name / QUESTIONS_FILE
        defaults = {"targets": "result", "table": [], "by_hand": [], "note": "", "curves": []}
        table = tomllib.loads(read_optional_file(path) if exercise.rules_package else "")
        outputs = table.get("by_hand", accessors)
        return defaults | {"outputs": outputs, "shapes": outputs} | table

    @functools.cached_property
    def introduction(self) -> str:
        """The function's name, and its docstring if the solution is a built-in one."""
        name, solution = self.exercise.name, self.exercise.solution
        built_in = load_built_in_exercises().get(name)
        # Another docstring may be out of date, or be part of the hidden solution.
        if built_in and built_in.solution == solution:
            text = f"`{name}`: {ast.get_docstring(solution.definition)} {self.settings['note']}"
            return " ".join(text.split())
        return f"`{name}` is the function from this course's exercise."

    @functools.cached_property
    def mutants(self) -> list[Mutant]:
        mutants = self.exercise.mutants
        if len(mutants) < MIN_MUTANT_COUNT and not self.exercise.has_instructor_solution:
            return mutants + generate_mutants(self.exercise.solution.source)
        return mutants

    @functools.cached_property
    def lines(self) -> list[str]:
        return normalize_lines(self.exercise.solution.source)

    @functools.cached_property
    def edits(self) -> list[LineEdit]:
        """The distinct mutants that change one short line."""
        edits: dict[tuple[int, str], LineEdit] = {}
        for mutant in self.mutants:
            lines = normalize_lines(mutant.source)
            changes = [item for item in enumerate(lines) if item not in enumerate(self.lines)]
            if len(lines) == len(self.lines) and len(changes) == 1:
                edits.setdefault(changes[0], LineEdit(*changes[0], mutant))
        return [
            edit
            for edit in edits.values()
            if len(edit.line.strip()) <= MAX_EDIT_LENGTH
            # A label does not show indentation.
            and get_indentation(edit.line) == get_indentation(self.lines[edit.line_index])
        ]

    def apply_edits(self, *edits: LineEdit) -> list[str]:
        """Return the solution's lines after `edits`, of which the last one for a line counts."""
        replacements = {edit.line_index: edit.line for edit in edits}
        return [replacements.get(index, line) for index, line in enumerate(self.lines)]

    @functools.cached_property
    def small_cases(self) -> list[Arguments]:
        """The shortest third of the cases from inputs.py, rounded. None is a hidden case."""
        cases = [
            round_argument(arguments)
            for index in range(SAMPLE_SET_COUNT)
            for arguments in self.exercise.run_solution(f"questions {index}")[0]
        ]
        return sorted(cases, key=lambda case: len(format_argument(case)))[: len(cases) // 3]

    def sample_arguments(self, rng: Generator) -> Arguments:
        """Return random arguments that are small enough to print."""
        if "arguments" not in self.settings:
            return self.small_cases[rng.integers(len(self.small_cases))]
        arguments: Arguments = sample_value(self.settings["arguments"], rng)
        return arguments

    def format_call(self, arguments: Arguments) -> str:
        """Return the statement that calls the function with the variables `arguments`."""
        is_positional = list(arguments) == self.exercise.spec.parameters[: len(arguments)]
        names = [
            name if is_positional and name not in self.exercise.spec.optional else f"{name}={name}"
            for name in arguments
        ]
        return f"{self.settings['targets']} = {self.exercise.name}({', '.join(names)})"

    def format_program(self, arguments: Arguments) -> str:
        """Return the statements that assign `arguments` and call the function."""
        lines = [f"{name} = {format_argument(value)}" for name, value in arguments.items()]
        return "\n".join([*lines, self.format_call(arguments)])

    def run(self, source: str, arguments: Arguments) -> Any:
        """Return the result of the function in `source` on `arguments`, or None if it fails."""
        try:
            with enforce_timeout(MUTANT_TIMEOUT):
                if source not in self.functions:
                    self.functions[source] = self.exercise.compile_variant(source)
                function = self.functions[source]
                return function and function(**to_serializable(arguments))
        except ExecutionTimeout:
            self.functions[source] = None
        except Exception:  # many mutants run only on some shapes
            pass
        return None

    def evaluate(self, source: str, arguments: Arguments, expression: str) -> np.ndarray | None:
        """Return `expression` after a call of `source`, or None unless it is finite numbers."""
        variables = {"np": np, **arguments, "result": self.run(source, arguments)}
        try:
            exec(
                compile_statements(f"{self.settings['targets']} = result\n_ = {expression}"),
                variables,
            )
            array = np.asarray(variables["_"])
        except TypeError, ValueError, LookupError, AttributeError:  # a result of another structure
            return None
        return array if array.dtype.kind in "iuf" and np.isfinite(array).all() else None

    @functools.cached_property
    def witnesses(self) -> list[tuple[Arguments, str, np.ndarray]]:
        """Sample arguments, each with an expression and its value for the solution."""
        rng, source = np.random.default_rng(0), self.exercise.solution.source
        expressions = [*self.settings["outputs"], *list_accessors(self.exercise.spec.returns)]
        return [
            (arguments, expression, expected)
            for arguments in [self.sample_arguments(rng) for _ in range(WITNESS_COUNT)]
            for expression in expressions
            if (expected := self.evaluate(source, arguments, expression)) is not None
        ]

    def is_faulty(self, *edits: LineEdit) -> bool:
        """Return whether the solution with `edits` has a clearly wrong value on some witness."""
        if edits not in self.is_faulty_by_edits:
            source = "\n".join(self.apply_edits(*edits))
            self.is_faulty_by_edits[edits] = any(
                (actual := self.evaluate(source, arguments, expression)) is not None
                and are_distinct(actual, expected)
                for arguments, expression, expected in self.witnesses
            )
        return self.is_faulty_by_edits[edits]


@functools.cache
def compile_statements(source: str) -> Any:
    return compile(source, QUESTIONS_FILE, "exec")
