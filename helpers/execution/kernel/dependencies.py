"""Provide the earlier exercises that a notebook calls, from the reference or from the student."""

import contextlib
import functools
import marshal
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from helpers.checker import create_stub
from helpers.errors import CourseError
from helpers.execution.kernel.dataflow import find_reachable_names
from helpers.execution.kernel.environment import enter_notebook, patch_helpers, write_files
from helpers.execution.kernel.notebook import NotebookRunner
from helpers.execution.protocol import Definition, NotebookCode, RunRequest
from helpers.execution.resources import Resources
from helpers.exercises import EXERCISES, find_exercise, list_allowed_dependencies
from helpers.runtime import Function, get_globals, get_signature, load_function


class MissingDependencyError(CourseError):
    """An earlier exercise was called that has no correct version yet. The message is its name."""


def create_placeholder(name: str) -> Function:
    """Return a function that raises MissingDependencyError for the exercise `name`."""

    def raise_missing_dependency(*_: Any, **__: Any) -> NoReturn:
        raise MissingDependencyError(name)

    return raise_missing_dependency


class DependencyProvider:
    """The functions that `helpers.earlier` and `helpers.reference` provide in one run."""

    def __init__(self, request: RunRequest, resources: Resources) -> None:
        self.request, self.resources = request, resources
        self.student_functions: dict[str, Function | None] = {}
        self.reference = ModuleType("helpers.reference")
        namespace = vars(self.reference)
        specs = {spec.name: spec for spec in request.specs}
        namespace.update({name: create_placeholder(name) for name in specs}, np=np)
        for name, bytecode in request.solutions.items():
            with contextlib.suppress(ImportError):  # verifying the solutions names what is missing
                namespace[name] = load_function(name, marshal.loads(bytecode), namespace)
        namespace.update({name: create_stub(specs[name]) for name in request.tested_exercises})

    def get_function(self, name: str) -> Function:
        """Return the version of the exercise `name` that `helpers.earlier` gives in this run."""
        definitions = self.request.student_dependencies
        for dependency in (
            [*list_allowed_dependencies(find_exercise(name).name), name] if definitions else []
        ):
            if dependency in definitions and dependency not in self.student_functions:
                self.student_functions[dependency] = None  # prevents recursion from its notebook
                function = load_definition(
                    definitions[dependency], self.get_function, self.resources, self.request.timeout
                )
                self.student_functions[dependency] = function
                if function and dependency not in self.request.solutions:
                    setattr(self.reference, dependency, function)  # a supplied function may call it
        return self.student_functions.get(name) or getattr(self.reference, name)


def load_definition(
    definition: Definition,
    get_dependency: Callable[[str], Function],
    resources: Resources,
    timeout: float,
) -> Function | None:
    """Run `definition` in a new namespace, and return its function, or None if it has none.

    `get_dependency` returns an earlier exercise by name, `resources` has the course's files, and
    `timeout` limits each statement. The current directory must be a temporary directory.
    """
    name, code = definition.name, definition.code
    runner = NotebookRunner(code, timeout)

    def resolve_dependency(dependency_name: str) -> Any:
        return (
            runner.namespace.get(name)
            if dependency_name == name
            else get_dependency(dependency_name)
        )

    # Use a separate directory, so that its files cannot replace those of the calling notebook.
    with (
        contextlib.chdir(tempfile.mkdtemp(prefix=".", dir=Path.cwd())),
        patch_helpers(load_dataset=resources.load_dataset),
        enter_notebook(runner.module, resolve_dependency),
    ):
        write_notebook_files(code, resources)
        runner.run_cells(len(code.cells))
        replace_dependencies(runner.namespace, definition.replaced_dependencies, get_dependency)
    function = runner.namespace.get(name)
    if not callable(function):
        return None
    parameters = EXERCISES[name].parameters
    # Training would repeat a leftover print thousands of times.
    if "print" in find_reachable_names([name], runner.namespace) and "print_cost" not in parameters:
        runner.namespace["print"] = discard_output
    return adapt_parameters(function, parameters)


def write_notebook_files(code: NotebookCode, resources: Resources) -> None:
    """Write the files in `resources` that `code` mentions, and then the student's modules."""
    write_files(resources.read_mentioned_files([*code.cells, *code.modules.values()]))
    write_files({name: source.encode() for name, source in code.modules.items()})


def replace_dependencies(
    namespace: dict[str, Any], names: list[str], get_dependency: Callable[[str], Function]
) -> None:
    """Rebind each of `names` that `namespace` defines to the result of `get_dependency`."""
    namespace.update({name: get_dependency(name) for name in names if name in namespace})


def discard_output(*_: Any, **__: Any) -> None:
    pass


def is_muted(function: Function) -> bool:
    """Return whether `load_definition` disabled `print` in the globals of `function`."""
    return get_globals(function).get("print") is discard_output


def adapt_parameters(function: Function, stub_parameters: list[str]) -> Function:
    """Return `function` in a form that also accepts `stub_parameters` as keywords."""
    signature = get_signature(function)
    if list(signature.parameters) == stub_parameters:
        return function
    # An optional parameter that `function` omits has no entry here, and is dropped.
    student_names = dict(zip(stub_parameters, signature.parameters, strict=False))

    @functools.wraps(function)
    def call_adapted(*args: Any, **kwargs: Any) -> Any:
        try:
            signature.bind(*args, **kwargs)
        except TypeError:
            arguments = dict(zip(stub_parameters, args, strict=False)) | kwargs
            accepted_names = [
                name for name in arguments if name in student_names or name not in stub_parameters
            ]
            args, kwargs = (
                (),
                {student_names.get(name, name): arguments[name] for name in accepted_names},
            )
        return function(*args, **kwargs)

    return call_adapted
