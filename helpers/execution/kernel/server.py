"""The kernel, which runs one notebook and handles the grader's requests about it."""

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from helpers.checker import (
    Arguments,
    CallLog,
    create_exception_info,
    create_failed_log,
    record_calls,
)
from helpers.checker.localization import LocalizationReply, LocalizationRequest, locate_fault
from helpers.execution.channel import MessageChannel, decode_request
from helpers.execution.kernel import dependencies, environment
from helpers.execution.kernel.dataflow import find_global_names
from helpers.execution.kernel.events import collect_events, record_event
from helpers.execution.kernel.libraries import LibrarySnapshot
from helpers.execution.kernel.notebook import NotebookRunner
from helpers.execution.kernel.plain_tests import (
    compile_test,
    record_modified_libraries,
    run_test_code,
)
from helpers.execution.kernel.stubs import Stub
from helpers.execution.protocol import Event, EventType, Position, RunReport, RunRequest, TestReply
from helpers.execution.resources import Resources
from helpers.exercises import EXERCISES, StoredExercise, list_preceding_exercises, use_exercises
from helpers.runtime import (
    OPAQUE_FUNCTION,
    ExecutionTimeout,
    Function,
    enforce_timeout,
    preserve_state,
)

# After these, a test's result says nothing about the answer.
INVALIDATING_EVENTS = {EventType.STUB_VALUE.name, EventType.MODIFIED_LIBRARY.name}


def serve(
    channel: MessageChannel, resources: Path, on_progress: Callable[[], None] = lambda: None
) -> None:
    """Handle the requests of one run until `channel` is closed.

    `resources` is the directory of a `Resources`. `on_progress` is called before each request and
    each statement.
    """

    def report_position(position: Position) -> None:
        on_progress()
        channel.send_reply("at", position)

    try:
        method, request = decode_request(channel.receive())
        kernel, arguments = Kernel(Resources(resources), request, report_position), list[Any]()
        with kernel.enter_environment():
            while True:
                on_progress()
                channel.send_reply("done", getattr(kernel, method)(*arguments))
                method, *arguments = decode_request(channel.receive())
    except EOFError:
        return
    except ExecutionTimeout:
        channel.send_reply("timeout")
    except Exception as error:  # the student's errors are caught earlier
        channel.send_reply("error", repr(error))


class Kernel:
    """The state of one run, with a method for each request of `Session`.

    The current directory must be a temporary directory.
    """

    def __init__(
        self,
        resources: Resources,
        request: RunRequest,
        on_statement: Callable[[Position], None] = lambda position: None,
    ) -> None:
        self.resources, self.request, self.directory = resources, request, Path.cwd()
        self.dependencies = dependencies.DependencyProvider(request, resources)
        self.runner = NotebookRunner(request.code, request.timeout, on_statement)
        self.namespace = self.runner.namespace
        self.libraries: LibrarySnapshot | None = None
        self.is_running_cells = False
        # These cover the scored tests since the last report.
        self.test_events: list[Event] = []
        self.test_code_objects: list[CodeType] = []

    @contextlib.contextmanager
    def enter_environment(self) -> Iterator[None]:
        """Install the request's exercises, the namespace and the patched `helpers` in the block."""
        reference = self.dependencies.reference
        with (
            use_exercises(map(StoredExercise, self.request.specs)),
            environment.patch_helpers(
                reference=reference, load_dataset=self.resources.load_dataset
            ),
            environment.patch_dict(sys.modules, {reference.__name__: reference}),
            environment.enter_notebook(self.runner.module, self.resolve_dependency),
        ):
            yield

    def resolve_dependency(self, name: str) -> Any:
        """Return the function that `helpers.earlier(name)` provides in this run."""
        # A set-up cell pasted from a later lesson would load the student's saved answer.
        if (
            self.is_running_cells
            and name in self.request.tested_exercises
            and name in self.namespace
        ):
            return self.namespace[name]
        return self.dependencies.get_function(name)

    def start(self) -> None:
        """Write the notebook's files, snapshot the libraries, and seed the random generators."""
        test_files = self.resources.read_mentioned_files(self.request.test_sources)
        environment.write_files(test_files)
        if self.request.protected_modules is not None:
            self.libraries = LibrarySnapshot(self.request.protected_modules)
        dependencies.write_notebook_files(self.request.code, self.resources)
        environment.write_files(test_files)  # as in nbgrader, these replace the student's
        random.seed(0)  # makes regrading a submission deterministic
        np.random.seed(0)

    def run_cells(self, cell_count: int) -> list[Position]:
        """Run up to `cell_count` cells, and return the positions of all timeouts so far."""
        self.is_running_cells = True
        self.runner.run_cells(cell_count)
        self.is_running_cells = False
        return self.runner.timed_out_positions

    def replace_dependencies(self, names: list[str]) -> None:
        """Rebind each exercise in `names` that the notebook defines to a correct version."""
        dependencies.replace_dependencies(self.namespace, names, self.dependencies.get_function)

    def write_files(self, files: dict[str, bytes]) -> None:
        """Write `files` to the notebook's directory."""
        with contextlib.chdir(self.directory):
            environment.write_files(files)

    def run_test(self, source: str, is_plain: bool, has_value: bool, is_scored: bool) -> TestReply:
        """Run the test `source`, and return its result. See `Session.run_test` for the flags."""
        libraries = self.libraries if is_plain else None
        if libraries:
            libraries.restore()
        code_objects = compile_test(source, has_value)
        with collect_events() as events:
            reply = run_test_code(code_objects, self.request.timeout)
            if libraries:
                record_modified_libraries(libraries, source)
        if is_scored:
            self.test_events += events
            self.test_code_objects += code_objects if is_plain else []
        is_invalid = is_plain and any(event["type"] in INVALIDATING_EVENTS for event in events)
        return reply | {"error": reply["error"] or "RuntimeError"} if is_invalid else reply

    def record_calls(
        self, expression: str, exercise_name: str, inputs: list[Arguments], with_features: bool
    ) -> CallLog:
        """Call the function `expression` on each of `inputs`, and return the call log."""
        Stub.last_called = None
        with (
            collect_events() as events,
            preserve_state(self.namespace),
            enforce_timeout(self.request.timeout),
        ):
            try:
                function: Function = eval(expression, self.namespace)
            except Exception:
                return create_failed_log(create_exception_info("NotImplementedError", ""))
            preceding_exercises = list_preceding_exercises(exercise_name)
            log = record_calls(
                function, EXERCISES[exercise_name], inputs, with_features, preceding_exercises
            )
            results = [call["result"] for call in log["calls"]]
            if Stub.last_called is not None and contains_function(results):
                record_event(EventType.STUB_VALUE, Stub.last_called._library)
        self.test_events += events
        return log

    def locate_fault(
        self, expression: str, exercise_name: str, request: LocalizationRequest
    ) -> LocalizationReply | None:
        """Return the likely faulty lines of the function `expression`, or None on an error."""
        with (
            contextlib.suppress(Exception, ExecutionTimeout),
            enforce_timeout(self.request.timeout),
        ):
            return locate_fault(eval(expression, self.namespace), EXERCISES[exercise_name], request)
        return None  # the diagnostic is still valid without line numbers

    def get_report(self, names: list[str]) -> RunReport:
        """Return the report on `names`, and clear the events of the tests run so far."""
        test_names = {name for code in self.test_code_objects for name in find_global_names(code)}
        report = self.runner.create_report(names, test_names)
        report["events"] += self.test_events
        self.test_events, self.test_code_objects = [], []
        return report


def contains_function(value: Any) -> bool:
    """Return whether the serializable `value` contains a function, as a stub is serialized."""
    if isinstance(value, dict | list | tuple):
        return any(map(contains_function, value.values() if isinstance(value, dict) else value))
    return value is OPAQUE_FUNCTION
