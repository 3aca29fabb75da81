"""`check` and `example`, which test cells call."""

import contextlib
import os
import sys
from types import TracebackType
from typing import Any

from markupsafe import Markup

from helpers.api.course_source import activate_enclosing_course
from helpers.api.stale_code import (
    OUTDATED_MESSAGE,
    UNCHANGED_MESSAGE,
    find_latest_syntax_error,
    has_failed_before,
)
from helpers.checker import (
    FAILS_WORKED_EXAMPLE,
    NOT_ATTEMPTED,
    CallLog,
    CheckResult,
    ExerciseSpec,
    copy_function,
    create_failed_log,
    create_markers,
    display_output,
    evaluate_calls,
    get_solution,
    inspect_exception,
    is_in_notebook,
    record_calls,
    render_result,
    wrap_checker_errors,
)
from helpers.checker.diagnostics import USES_THE_REFERENCE_DIAGNOSTIC
from helpers.errors import CheckerError, CourseError
from helpers.exercises import find_exercise, get_cases, list_preceding_exercises
from helpers.runtime import (
    ExecutionTimeout,
    Function,
    enforce_timeout,
    get_globals,
    preserve_state,
    silence_output,
)

MARKERS_HTML = Markup('<span data-passes="{}"></span>')
SECRET_VARIABLE = "LOGREG_SECRET"  # a course's nbgrader_config.py sets it
RANDOM_SECRET = os.urandom(16).hex()  # used where that file is not loaded
LOCALIZATION_TIMEOUT = 1.0  # seconds; the trace counts its steps, but one step can be endless


class CheckFailed(AssertionError):
    """A failed check. Its text is the whole diagnostic."""

    def __init__(self, result: CheckResult) -> None:
        super().__init__(str(result))
        self.result = result

    def _render_traceback_(self) -> list[str]:
        # IPython prints this in place of a traceback. A notebook has the rest in the box above.
        hint = f'For a hint, run helpers.hint("{self.result.exercise}") in a new cell.'
        return [hint if is_in_notebook() else str(self)]


def check(
    function: Function,
    exercise: str | None = None,
    *,
    part: str | None = None,
    hidden: bool = False,
) -> None:
    """Check `function` as the answer to `exercise`, which defaults to the function's name.

    Display a pass, or raise an AssertionError whose text is the diagnostic. `part` checks one part
    only. `hidden` uses inputs that students have not seen.
    """
    if not callable(function):
        raise CourseError("check needs the function itself, as in helpers.check(sigmoid).")
    activate_enclosing_course()
    name = exercise or getattr(function, "__name__", "")
    result = run_check(function, find_exercise(name), part, hidden)
    if not result.passed:
        raise create_failure(result, function)
    if not hidden:
        markers = []
        if is_in_notebook():
            markers = create_markers(name, [part] if part else result.parts)
            if find_latest_syntax_error(name):
                result.message = OUTDATED_MESSAGE
        display_output(str(result), render_result(result) + MARKERS_HTML.format(" ".join(markers)))


def run_check(
    function: Function, spec: ExerciseSpec, part: str | None = None, hidden: bool = False
) -> CheckResult:
    """Return the result of `function` for `part` of `spec`, on the hidden or visible cases."""
    if part is not None and part not in spec.parts:
        raise CourseError(f"{spec.name} has the parts {', '.join(spec.parts)}, not {part}.")
    cases = get_cases(spec.name, get_secret() if hidden else None)
    if (solution := get_solution(spec)) is function:
        function = copy_function(solution)  # so that calling it is not recorded as a usage
    preceding = list_preceding_exercises(spec.name)
    with (
        wrap_checker_errors(spec.name),
        preserve_state(get_globals(function)),
        enforce_timeout(),
    ):
        log = record_calls(function, spec, cases.inputs, allowed_solutions=preceding)
    result = evaluate_calls(spec, cases, log, part)
    return result if hidden else add_fault_location(result, function, log)


def add_fault_location(result: CheckResult, function: Function, log: CallLog) -> CheckResult:
    """Return `result` with the likeliest faulty lines of `function` marked."""
    if result.passed:
        return result
    # Most checks pass, and need not wait for these to load.
    from helpers.checker.localization import (
        apply_localization,
        create_localization_request,
        locate_fault,
    )

    spec = find_exercise(result.exercise)
    if request := create_localization_request(result, spec, get_cases(spec.name), log):
        # If localization fails, the student still gets the diagnostic.
        with (
            contextlib.suppress(ExecutionTimeout, Exception),
            enforce_timeout(LOCALIZATION_TIMEOUT),
        ):
            return apply_localization(result, locate_fault(function, spec, request))
    return result


def get_secret() -> str:
    return os.environ.get(SECRET_VARIABLE) or RANDOM_SECRET


def create_failure(result: CheckResult, function: Function | None = None) -> CheckFailed:
    """Return the exception for `result`. In a notebook, also display the result."""
    if not is_in_notebook():
        return CheckFailed(result)
    name = result.exercise
    if exception := find_latest_syntax_error(name):  # `result` is of an older version
        result = evaluate_calls(
            find_exercise(name), get_cases(name), create_failed_log(exception), result.part
        )
    elif has_failed_before(function, result):
        result.message = f"{UNCHANGED_MESSAGE}\n{result.message}"
    display_output(str(result), render_result(result))
    return CheckFailed(result)


class example:
    """`with example("sigmoid"):` runs a worked example, and explains it if it fails."""

    def __init__(self, exercise: str, *, part: str | None = None) -> None:
        activate_enclosing_course()
        self.spec, self.part = find_exercise(exercise), part
        self.namespace: dict[str, Any] = sys._getframe(1).f_globals
        self.contexts = contextlib.ExitStack()

    def __enter__(self) -> None:
        name = self.spec.name
        self.function = self.namespace.get(name)
        if not callable(self.function):
            advice = f"There is no function `{name}`. Run the cell that defines it, then this one."
            raise create_failure(CheckResult(name, self.part, {}, NOT_ATTEMPTED, advice))
        if self.function is get_solution(self.spec):
            diagnostic = USES_THE_REFERENCE_DIAGNOSTIC.with_parameters(function_name=name)
            parts = dict.fromkeys(self.spec.parts, False)
            raise create_failure(
                CheckResult(name, self.part, parts, diagnostic.id, diagnostic.message)
            )
        self.contexts.enter_context(silence_output())
        self.contexts.enter_context(preserve_state(self.namespace))
        self.contexts.enter_context(enforce_timeout())

    def __exit__(
        self, error_type: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.contexts.close()
        if isinstance(error, CheckerError):
            return
        if isinstance(error, Exception | ExecutionTimeout | SystemExit):
            raise create_failure(self.diagnose_error(error), self.function) from None

    def diagnose_error(self, error: BaseException) -> CheckResult:
        """Return the result to show for `error`, which the example raised."""
        spec, function = self.spec, self.function
        assert function is not None
        if isinstance(error, ExecutionTimeout):  # checking it now would make the student wait again
            log = create_failed_log(inspect_exception(error, function, spec.dependencies))
            result = evaluate_calls(spec, get_cases(spec.name), log, self.part)
            result.details = {}
            return add_fault_location(result, function, log)
        result = run_check(function, spec, self.part)
        if result.passed:
            result.parts = result.parts | dict.fromkeys(
                [self.part or next(iter(result.parts))], False
            )
            result.diagnostic_id = FAILS_WORKED_EXAMPLE
            result.message = f"It fails the worked example, with {type(error).__name__}."
        return result
