"""An exercise with its solution: its spec and test cases follow from its files."""

import contextlib
import functools
import json
import tomllib
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, TypedDict

import numpy as np

from helpers.checker import (
    Arguments,
    ExerciseSpec,
    IntermediateValue,
    KnownMistake,
    TestCases,
    deserialize_cases,
    evaluate_calls,
    format_value,
    is_finite,
    matches_type,
    record_calls,
    serialize_cases,
)
from helpers.checker.diagnostics import Diagnostic, unpack_result
from helpers.errors import CourseError
from helpers.exercises.description import Description, create_spec, validate_keys
from helpers.exercises.private.inputs import (
    MAX_ARRAY_SIZE,
    bind_arguments,
    copy_value,
    generate_inputs,
    infer_shapes,
)
from helpers.exercises.private.intermediate_values import record_intermediate_values
from helpers.exercises.private.mutants import Mutant, generate_mutants
from helpers.exercises.private.solutions import Solution, describe_solution
from helpers.exercises.registry import ACTIVE_EXERCISES
from helpers.exercises.stored import STORED_CASES, STORED_SPECS
from helpers.runtime import (
    ExecutionTimeout,
    Function,
    enforce_timeout,
    get_signature,
    is_array,
    load_function,
    silence_output,
    to_serializable,
)

INPUTS_FILE, SPEC_FILE, MISTAKES_FILE = "inputs.py", "exercise.toml", "mistakes.toml"
EXERCISE_FILES = (INPUTS_FILE, SPEC_FILE, MISTAKES_FILE)
MUTANT_TIMEOUT = 1.0  # CPU seconds for one call of a generated mutant


class MistakeEntry(TypedDict):
    """One table of mistakes.toml."""

    id: str
    message: str
    changes: list[dict[str, str]]


@dataclass(eq=False)
class SolvedExercise:
    """One exercise. Everything that follows from its fields is computed on first use."""

    name: str
    solution: Solution
    table: Description  # from exercise.toml, with `lesson`
    inputs_source: str
    mistakes_source: str
    may_call: tuple[SolvedExercise, ...]
    rules_package: str = ""  # empty if an instructor added it
    has_instructor_solution: bool = True
    serialized_cases: bytes = field(
        default=b"", init=False
    )  # the visible cases, if they are cached
    cases_by_secret: dict[str | None, TestCases] = field(default_factory=dict, init=False)

    @contextlib.contextmanager
    def report_errors(self, filename: str) -> Iterator[None]:
        """Re-raise an error in the block as a CourseError about the exercise's file `filename`."""
        with report_file_errors(f"exercises/{self.name}/{filename}"):
            yield

    @functools.cached_property
    def dependencies(self) -> dict[str, SolvedExercise]:
        """Every exercise that an answer may call, each after its own dependencies."""
        return {
            name: dependency
            for exercise in self.may_call
            for name, dependency in [*exercise.dependencies.items(), (exercise.name, exercise)]
        }

    @functools.cached_property
    def description(self) -> Description:
        """The exercise.toml, completed from the solution and the inputs."""
        with report_file_errors(f"The solution of {self.name}"):
            description = describe_solution(self.solution) | self.table
        description["may_call"] = [exercise.name for exercise in self.may_call]
        description["rules_package"] = self.rules_package
        if "shapes" not in description:
            spec, (inputs, expected) = self.create_spec(description), self.run_solution(None)
            description["shapes"] = infer_shapes(
                [
                    arguments | unpack_result(spec, result, arguments)
                    for arguments, result in zip(inputs, expected, strict=True)
                ]
            )
        return description

    @functools.cached_property
    def spec(self) -> ExerciseSpec:
        return self.create_spec(self.description)

    def create_spec(self, description: Description) -> ExerciseSpec:
        specs = {exercise.name: exercise.spec for exercise in self.may_call}
        with self.report_errors(SPEC_FILE):
            return create_spec(description, specs)

    @functools.cached_property
    def function(self) -> Function:
        """The solution, which calls the solutions of its dependencies."""
        with (
            report_file_errors(f"The solution of {self.name}"),
            silence_output(),
            enforce_timeout(),
        ):
            return self.compile_variant(self.solution.source)

    def compile_variant(self, source: str | CodeType) -> Function:
        """Return the function that `source` defines in place of the solution."""
        functions = {name: exercise.function for name, exercise in self.dependencies.items()}
        return load_function(self.name, source, functions)

    @functools.cached_property
    def known_mistakes(self) -> list[MistakeEntry]:
        """The entries of mistakes.toml."""
        with self.report_errors(MISTAKES_FILE):
            return parse_mistakes(self.mistakes_source)

    @functools.cached_property
    def mutants(self) -> list[Mutant]:
        """The solution with each change of mistakes.toml, and then with the generated ones."""
        mutants = []
        for mistake in self.known_mistakes:
            for change in mistake["changes"]:
                # A built-in change may not apply to the instructor's solution, and is then dropped.
                ignored_errors = (ValueError, SyntaxError) if self.rules_package else ()
                with self.report_errors(MISTAKES_FILE), contextlib.suppress(*ignored_errors):
                    source = self.solution.apply_change(change).source
                    if self.has_instructor_solution:
                        compile(source, mistake["id"], "exec")
                    mutants.append(Mutant(mistake["id"], mistake["message"], source))
        if self.has_instructor_solution:
            mutants += generate_mutants(self.solution.source)
        return mutants

    def run_solution(self, secret: str | None) -> tuple[list[Arguments], list[Any]]:
        """Return the inputs for `secret`, and the solution's results on them."""
        signature, filename = get_signature(self.function), f"exercises/{self.name}/{INPUTS_FILE}"
        with report_file_errors(filename), silence_output(), enforce_timeout():
            cases, visible_cases = generate_inputs(self.inputs_source, filename, self.name, secret)
            inputs = [bind_arguments(signature, case) for case in [*cases, *visible_cases]]
        expected = []
        with silence_output(), enforce_timeout():
            for index, arguments in enumerate(inputs):
                with report_file_errors(lambda: self.describe_call(index, arguments)):  # noqa: B023
                    result = copy_value(self.function(**to_serializable(arguments)), "its result")
                    if result is None or (index < len(cases) and not is_finite(result)):
                        raise ValueError("its result is None, or contains NaN or infinity")
                expected.append(result)
        # The checker compares the cases up to the first whose result is not finite.
        order = sorted(range(len(inputs)), key=lambda index: not is_finite(expected[index]))
        return [inputs[index] for index in order], [expected[index] for index in order]

    def describe_call(self, index: int, arguments: Arguments) -> str:
        values = ", ".join(f"{name}={format_value(value, 60)}" for name, value in arguments.items())
        return f"The solution of {self.name}, on case {index + 1} of its {INPUTS_FILE} ({values})"

    def get_cases(self, secret: str | None) -> TestCases:
        """Return the hidden cases of `secret`, or the visible cases if it is None."""
        if secret not in self.cases_by_secret:
            is_cached = secret is None and self.serialized_cases
            cases = (
                deserialize_cases(self.serialized_cases) if is_cached else self.make_cases(secret)
            )
            self.cases_by_secret[secret] = cases
        return self.cases_by_secret[secret]

    def make_cases(self, secret: str | None) -> TestCases:
        spec = self.spec
        inputs, expected = self.run_solution(secret)
        with self.report_errors(SPEC_FILE):
            for arguments, result in zip(inputs, expected, strict=True):
                for value in unpack_result(spec, result, arguments).values():
                    if isinstance(value, Diagnostic):
                        raise ValueError(f"`returns` does not fit the solution. {value.message}")
        mistakes = [
            KnownMistake(mutant.id, mutant.message, self.create_mutant_runner(mutant, inputs))
            for mutant in self.mutants
        ]

        @functools.cache
        def get_intermediate_values(case_index: int) -> list[IntermediateValue]:
            sources = {name: other.solution.source for name, other in self.dependencies.items()}
            sources[self.name] = self.solution.source
            return record_intermediate_values(spec, sources, inputs[case_index])

        return TestCases(inputs, expected, mistakes, get_intermediate_values)

    def create_mutant_runner(self, mutant: Mutant, inputs: list[Arguments]) -> Callable[[int], Any]:
        """Return a function from an index of `inputs` to the result of `mutant`, or to None.

        The mutant is compiled and run on demand.
        """
        compile_mutant = functools.cache(lambda: self.compile_variant(mutant.source))
        timeout, has_timed_out = MUTANT_TIMEOUT if mutant.is_generated else None, False

        @functools.cache
        def run_mutant(case_index: int) -> Any:
            nonlocal has_timed_out
            if has_timed_out:
                return None
            try:
                with silence_output(), enforce_timeout(timeout):
                    result = compile_mutant()(**to_serializable(inputs[case_index]))
                    return to_serializable(result, MAX_ARRAY_SIZE)
            except ExecutionTimeout:
                has_timed_out = True
            except Exception:  # many mutants run only on some shapes
                pass
            return None

        @functools.cache
        def is_always_constant() -> bool:
            return all(is_constant_array(run_mutant(index)) for index in range(len(inputs)))

        # Many unrelated mistakes always give a constant array, so a generated one cannot claim it.
        return lambda index: (
            None if mutant.is_generated and is_always_constant() else run_mutant(index)
        )

    def accepts(self, function: Function, secrets: Iterable[str | None]) -> bool:
        """Return whether `function` passes the cases of all `secrets`."""
        with silence_output(), enforce_timeout():
            return all(
                evaluate_calls(
                    self.spec,
                    cases,
                    record_calls(function, self.spec, cases.inputs, with_features=False),
                    with_diagnostic=False,
                ).passed
                for cases in map(self.get_cases, secrets)
            )


def is_constant_array(value: Any) -> bool:
    return is_array(value) and value.size > 1 and bool(np.all(value == value.flat[0]))


@contextlib.contextmanager
def report_file_errors(subject: str | Callable[[], str]) -> Iterator[None]:
    """Re-raise an error in the block as a CourseError about `subject`, a file or a solution."""
    try:
        yield
    except CourseError:
        raise
    except (Exception, ExecutionTimeout, SystemExit) as error:
        name = subject if isinstance(subject, str) else subject()
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == name]
        if isinstance(error, ExecutionTimeout):
            cause = "it takes too long. Use small inputs"
        elif type(error) in (ValueError, tomllib.TOMLDecodeError):
            cause = str(error).rstrip(".")
        else:
            cause = f"{type(error).__name__}: {error}"
        raise CourseError(f"{name}{''.join(lines[-1:])}: {cause}.") from error


def parse_spec_file(name: str, source: str) -> Description:
    """Parse `source`, the exercise.toml of exercise `name`."""
    with report_file_errors(f"exercises/{name}/{SPEC_FILE}"):
        table = tomllib.loads(source)
        validate_keys(table)
    return table


def parse_mistakes(source: str) -> list[MistakeEntry]:
    table = tomllib.loads(source)
    mistakes = table.pop("mistake", [])
    if table or not matches_type(mistakes, list[MistakeEntry]):
        raise ValueError(
            "it takes only [[mistake]] tables, each with `id`, `message` and "
            '`changes = [{ "old text" = "new text" }]`'
        )
    return list(mistakes)


def get_solved_exercise(name: str) -> SolvedExercise:
    """Return the active exercise `name`, with its solution."""
    exercise = ACTIVE_EXERCISES[name]
    assert isinstance(exercise, SolvedExercise)
    return exercise


def get_solution_source(name: str) -> str:
    """Return the source code of the solution of the active exercise `name`."""
    return get_solved_exercise(name).solution.source


def serialize_exercises(exercises: Iterable[SolvedExercise]) -> dict[str, bytes]:
    """Return the files that a handout has for `exercises`, by path relative to the package."""
    descriptions, files = [], {}
    for exercise in exercises:
        descriptions.append(exercise.description)
        cases = exercise.serialized_cases or serialize_cases(exercise.get_cases(None))
        files[STORED_CASES.format(name=exercise.name)] = cases
    return files | {STORED_SPECS: json.dumps(descriptions).encode()}
