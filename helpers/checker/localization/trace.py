"""Run the failing case again, and record each statement's values and their dependencies."""

import ast
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from helpers.checker.cases import IntermediateValue
from helpers.checker.comparison import are_equal
from helpers.checker.localization.intermediate_values import (
    MAX_RECORDED_ITERATIONS,
    Fingerprint,
    compute_fingerprint,
    format_argument_name,
    get_first_leaf,
    has_fractions,
    iter_leaves,
)
from helpers.checker.localization.limits import EventLimiter, TraceLimitExceeded
from helpers.checker.localization.program import StudentProgram
from helpers.checker.localization.statements import (
    SourceStatement,
    get_callee_name,
    iter_statements,
)
from helpers.checker.spec import Arguments, ExerciseSpec
from helpers.runtime import ExecutionTimeout, compile_definition, parse_definition, to_serializable

# The globals through which instrumented code calls its Trace.
STEP_HOOK, ARGUMENT_HOOK = "_record_step", "_record_argument"
# The field that holds the value of a statement that assigns nothing.
VALUE_FIELDS = {
    ast.Expr: "value",
    ast.Return: "value",
    ast.For: "iter",
    ast.If: "test",
    ast.While: "test",
}


@dataclass(eq=False)
class TraceStep:
    """One execution of one statement."""

    statement: SourceStatement
    sources: list[TraceStep]  # data dependencies: the steps that wrote what it read
    control: TraceStep | None  # control dependency: the innermost loop or branch
    written_names: list[str] = field(default_factory=list)
    values: list[IntermediateValue] = field(default_factory=list)  # stored, returned or discarded
    condition: bool = False  # the value of the test of an `if` or a `while`

    @cached_property
    def fingerprints(self) -> set[Fingerprint]:
        return {compute_fingerprint(value) for _, value in self.values}

    @cached_property
    def computed_values(self) -> list[IntermediateValue]:
        """Its values, without those that it only forwards from its sources."""
        forwarded = set().union(*(source.fingerprints for source in self.sources))
        return [
            (name, value)
            for name, value in self.values
            if compute_fingerprint(value) not in forwarded
        ]

    @cached_property
    def has_fractions(self) -> bool:
        return any(has_fractions(value) for _, value in self.values)

    @cached_property
    def is_initialization(self) -> bool:
        """Whether it stores an empty list or zeros, for later statements to fill."""
        return (
            bool(self.written_names)
            and self.statement.may_initialize
            and not any(value.any() for _, value in self.values)
        )

    @cached_property
    def inputs(self) -> list[TraceStep]:
        """Its sources, without earlier executions of the same statement."""
        return [source for source in self.sources if source.statement is not self.statement]

    def has_value(self, value: Any) -> bool:
        """Return whether the array `value` is exactly one of its values."""
        return compute_fingerprint(value) in self.fingerprints

    def narrow_sources(self, narrowed: SourceStatement) -> TraceStep:
        """Return a step with only the sources that `narrowed`, a part of the statement, reads."""
        # A helper's `return` writes no name, and may feed any part.
        sources = [
            source
            for source in self.sources
            if not source.written_names or {*source.written_names} & {*narrowed.read_names}
        ]
        return TraceStep(self.statement, sources, self.control)


class Trace:
    """The steps of one call of `program` on `arguments`. The constructor makes the call.

    With `detect_mutation`, it also finds the first step that changes an argument in place.
    """

    def __init__(
        self, program: StudentProgram, arguments: Arguments, detect_mutation: bool = False
    ) -> None:
        self.program, self.statements = program, program.statements
        self.steps: list[TraceStep] = []
        self.latest_steps: dict[SourceStatement, TraceStep] = {}
        self.execution_counts: Counter[SourceStatement] = Counter()
        self.last_writers: dict[tuple[FrameType | None, str], TraceStep] = {}
        self.pending_returns: list[TraceStep] = []  # to the statement that is still running
        # By line number and by the name from `format_argument_name`.
        self.dependency_arguments: dict[tuple[int, str], list[Any]] = {}
        self.result: Any = None
        # The step that raised an exception, and its statement narrowed to the failing expression.
        self.exception_site: tuple[TraceStep, SourceStatement] | None = None
        self.mutating_step: TraceStep | None = None
        self.has_exceeded_limits = False
        self.args, self.kwargs = program.prepare_call(arguments)
        self.original_args = to_serializable(self.args) if detect_mutation else None
        self.run_program()

    def run_program(self) -> None:
        code_objects = {
            function: self.instrument_function(function) for function in self.program.definitions
        }
        hooks = {STEP_HOOK: self.record_step, ARGUMENT_HOOK: self.record_argument}
        instrumented = self.program.create_copy(code_objects, hooks)
        try:
            with EventLimiter().monitor_code(self.program.list_code_objects(code_objects)):
                self.result = instrumented(*self.args, **self.kwargs)
        except (Exception, SystemExit, TraceLimitExceeded, ExecutionTimeout) as error:
            self.has_exceeded_limits = isinstance(error, TraceLimitExceeded | ExecutionTimeout)
            self.record_exception(error)

    def instrument_function(self, function: FunctionType) -> CodeType:
        """Compile `function` with calls of the hooks."""
        definition = parse_definition(function)  # a new tree, as the analysis needs the original
        assert definition is not None
        indexes = [
            index
            for index, statement in enumerate(self.statements)
            if statement.function is function
        ]
        statements = list(iter_statements(definition, function))
        for index, statement in zip(indexes, statements, strict=True):
            insert_argument_hooks(statement, self.program.spec.dependencies)
            insert_step_hook(statement, index)
        return compile_definition(definition, function.__code__.co_filename)

    def record_argument(self, line_number: int, name: str, value: Any) -> Any:
        """Record that the line `line_number` passes `value` as `name`, and return `value`."""
        values = self.dependency_arguments.setdefault((line_number, name), [])
        if len(values) < MAX_RECORDED_ITERATIONS:
            values.append(get_first_leaf(value))
        return value

    def record_step(self, index: int, value: Any = None) -> Any:
        """Record an execution of the statement at `index`, and return its `value`."""
        statement, frame = self.statements[index], sys._getframe(1)
        self.execution_counts[statement] += 1
        if self.execution_counts[statement] <= MAX_RECORDED_ITERATIONS:
            self.add_step(statement, frame, value)
        step = self.latest_steps[statement]
        for name in statement.written_names:
            self.last_writers[frame, name] = step
            if statement.is_in_place:
                self.last_writers |= dict.fromkeys(iter_aliases(frame, name), step)
        is_return = isinstance(statement.node, ast.Return)
        self.pending_returns = [*self.pending_returns, step] if is_return else []
        return value

    def add_step(self, statement: SourceStatement, frame: FrameType, value: Any) -> None:
        """Append a step for `statement`, with `value` and the variables that it set in `frame`."""
        step = self.create_step(statement, frame)
        # A helper's arguments are computed by the statement that calls it.
        caller_frame = frame.f_back if statement.is_signature else None
        if caller_frame and (caller := self.find_statement(caller_frame, caller_frame.f_lineno)):
            step = self.create_step(caller, caller_frame)
        step.written_names = statement.written_names
        if isinstance(statement.node, ast.If | ast.While):
            step.condition = isinstance(value, bool | np.bool_) and bool(value)
        else:
            names = [] if isinstance(statement.node, ast.For) else statement.written_names
            step.values = [
                leaf for name in names for leaf in iter_leaves(name, frame.f_locals.get(name))
            ]
            step.values += iter_leaves("", value)
        self.steps.append(step)
        self.latest_steps[statement] = step
        if self.original_args and not are_equal(self.args, self.original_args):
            self.mutating_step = self.mutating_step or step

    def create_step(self, statement: SourceStatement, frame: FrameType) -> TraceStep:
        """Return a step for `statement` in `frame`, with its dependencies and no values."""
        writers = [
            self.last_writers.get((frame, name)) or self.last_writers.get((frame.f_back, name))
            for name in statement.read_names
        ]
        controls = statement.enclosing_controls
        control = self.latest_steps.get(controls[0]) if controls else None
        return TraceStep(statement, [*filter(None, writers), *self.pending_returns], control)

    def find_statement(self, frame: FrameType, line_number: int | None) -> SourceStatement | None:
        """Return the innermost statement at `line_number` in the file of `frame`."""
        for statement in reversed(self.statements):
            is_in_file = statement.filename == frame.f_code.co_filename
            if is_in_file and line_number in statement.line_numbers:
                return statement
        return None

    def count_iterations(self, loop: SourceStatement) -> int:
        """Return the number of iterations of `loop`; for a `for` loop, per execution of it."""
        counts = self.execution_counts
        total = max(counts[statement] for statement in self.statements if statement.parent is loop)
        return total // max(counts[loop], 1) if isinstance(loop.node, ast.For) else total

    def record_exception(self, error: BaseException) -> None:
        """Set `exception_site` to the innermost student statement in the traceback of `error`."""
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        for frame, summary in zip(frames, traceback.extract_tb(error.__traceback__), strict=True):
            if statement := self.find_statement(frame, summary.lineno):
                span = summary.lineno, summary.colno, summary.end_lineno, summary.end_colno
                narrowed = statement.narrow_to_span(span)
                step = self.create_step(statement, frame).narrow_sources(narrowed)
                self.exception_site = step, narrowed


def iter_aliases(frame: FrameType, name: str) -> Iterator[tuple[FrameType, str]]:
    """Yield each variable of `frame` and of its caller that holds the container called `name`."""
    container = frame.f_locals.get(name)
    if isinstance(container, list | dict | np.ndarray):
        for holder in filter(None, [frame, frame.f_back]):
            yield from (
                (holder, key) for key, value in holder.f_locals.items() if value is container
            )


def create_hook_call(location: ast.stmt | ast.expr, hook: str, *arguments: Any) -> ast.Call:
    """Return a call of `hook` with `arguments`, at the source position of `location`."""

    def set_location[Node: ast.expr](node: Node) -> Node:
        return ast.copy_location(node, location)

    nodes = [
        argument if isinstance(argument, ast.expr) else set_location(ast.Constant(argument))
        for argument in arguments
    ]
    return set_location(ast.Call(set_location(ast.Name(hook, ast.Load())), nodes, []))


def insert_step_hook(statement: SourceStatement, index: int) -> None:
    """Make `statement` call STEP_HOOK with `index` each time that it runs."""
    node = statement.node
    hook_statement = ast.copy_location(ast.Expr(create_hook_call(node, STEP_HOOK, index)), node)
    if (value_field := VALUE_FIELDS.get(type(node))) and (value := getattr(node, value_field)):
        setattr(node, value_field, create_hook_call(value, STEP_HOOK, index, value))
    elif isinstance(node, ast.FunctionDef):
        node.body.insert(0, hook_statement)
    elif statement.parent and not hasattr(node, "body"):
        block = getattr(statement.parent.node, statement.block_field)
        is_jump = isinstance(node, ast.Break | ast.Continue | ast.Return)
        block.insert(block.index(node) + (0 if is_jump else 1), hook_statement)


def insert_argument_hooks(
    statement: SourceStatement, dependencies: dict[str, ExerciseSpec]
) -> None:
    """Wrap each required argument that `statement` passes to `dependencies` in ARGUMENT_HOOK."""

    def wrap_argument(callee: ExerciseSpec, parameter: str | None, value: ast.expr) -> ast.expr:
        if parameter is None or parameter in callee.optional:
            return value
        name = format_argument_name(callee.name, parameter)
        return create_hook_call(value, ARGUMENT_HOOK, value.lineno, name, value)

    for call in statement.expression_nodes:
        if isinstance(call, ast.Call) and (callee := dependencies.get(get_callee_name(call))):
            positional = zip(callee.parameters, call.args, strict=False)
            for index, (parameter, value) in enumerate(positional):
                if isinstance(value, ast.Starred):
                    break
                call.args[index] = wrap_argument(callee, parameter, value)
            for keyword in call.keywords:
                keyword.value = wrap_argument(callee, keyword.arg, keyword.value)
