"""Wrap an earlier exercise that does not pass, as a handout has no reference to use instead.

The wrapper normally calls the student's function. To find out what depends on that function, a
check calls the answer again while the wrapper returns substitutes: see `attribution`.
"""

import contextlib
import copy
import functools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from helpers.checker import RESULT, ExerciseSpec, ResultLayout
from helpers.errors import CourseError
from helpers.runtime import Function, get_signature, is_array, is_number

FIX_INSTRUCTIONS = "Finish `{name}` in {file}, save it, and run this notebook's set-up cell again."
UNUSABLE_MESSAGE = "This needs your `{name}`, which cannot be used yet. {instructions}"
EXCEPTION_MESSAGE = "Your `{name}` does not pass yet, and stops here with {error}\n{instructions}"

# Each creates the array that substitutes for a failing value, from its shape and a generator.
SUBSTITUTES: dict[str, Callable[[tuple[int, ...], np.random.Generator], Any]] = {
    "random": lambda shape, rng: rng.random(shape),
    "nan": lambda shape, rng: np.full(shape, np.nan),
    "integer": lambda shape, rng: np.ones(shape, int),
}
PROBE = "probe"  # the mode in which a failing function raises `FailingCall`


class DependencyError(CourseError):
    """An earlier exercise that does not pass is unusable, or raised an exception."""


class FailingCall(BaseException):
    """A failing function was called in `PROBE` mode. The message is the exercise to fix."""


@dataclass
class CallContext:
    """How failing functions behave, and the exercises to fix for those that were called."""

    mode: str = ""  # `PROBE`, a key of `SUBSTITUTES`, or empty to call the student's function
    causes: list[str] = field(default_factory=list)

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(0)


_contexts = [CallContext()]


@contextlib.contextmanager
def track_failing_calls(mode: str = "") -> Iterator[CallContext]:
    """Run failing functions in `mode` within the block, and yield the record of their calls."""
    _contexts.append(CallContext(mode))
    try:
        yield _contexts[-1]
    finally:
        _contexts.pop()


def bind_mode(answer: Function, mode: str) -> Function:
    """Return a function that calls `answer` with the failing functions in `mode`."""

    @functools.wraps(answer)
    def call_in_mode(*args: Any, **kwargs: Any) -> Any:
        with track_failing_calls(mode):
            return answer(*args, **kwargs)

    return call_in_mode


def format_fix_instructions(spec: ExerciseSpec) -> str:
    """Return the sentence that tells a student how to make the exercise `spec` available."""
    return FIX_INSTRUCTIONS.format(name=spec.name, file=f"{spec.lesson}.ipynb")


def create_placeholder(spec: ExerciseSpec) -> Function:
    """Return a function that raises `DependencyError`, for the blank or unusable `spec`."""

    def raise_unusable(*args: Any, **kwargs: Any) -> Any:
        if len(args) + len(kwargs) < len(get_required_parameters(spec)):
            raise TypeError(f"{spec.name}({', '.join(spec.parameters)}) is given too few arguments")
        instructions = format_fix_instructions(spec)
        raise DependencyError(UNUSABLE_MESSAGE.format(name=spec.name, instructions=instructions))

    raise_unusable.__name__ = raise_unusable.__qualname__ = spec.name
    return wrap_failing_function(raise_unusable, spec, spec.parts, spec)


def wrap_failing_function(
    function: Function, spec: ExerciseSpec, failed_parts: Collection[str], cause: ExerciseSpec
) -> Function:
    """Return a wrapper of `function`, an answer to `spec` that fails `failed_parts`.

    `cause` is the exercise to fix: `spec` itself, or the one for which it is waiting.
    """

    def call_function(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except DependencyError:
            raise
        except (Exception, SystemExit) as error:
            message = EXCEPTION_MESSAGE.format(
                name=spec.name,
                error=f"{type(error).__name__}: {error}",
                instructions=format_fix_instructions(cause),
            )
            raise DependencyError(message) from error

    @functools.wraps(function)
    def call_failing_function(*args: Any, **kwargs: Any) -> Any:
        if not are_valid_arguments(function, spec, args, kwargs):
            with contextlib.suppress(DependencyError):
                function(*copy.deepcopy(args), **kwargs)  # its exception is the caller's mistake
        context = _contexts[-1]
        if cause.name not in context.causes:
            context.causes.append(cause.name)
        if context.mode == PROBE:
            raise FailingCall(cause.name)
        if not context.mode:
            return call_function(*args, **kwargs)
        is_elementwise = args and spec.returns == RESULT and not spec.shapes
        template = args[0] if is_elementwise else spec.create_nan_result(*args, **kwargs)
        substitute = fill_result(template, context)
        if spec.keyed_by or set(failed_parts) >= spec.parts.keys():
            return substitute
        failed_names = {name for part in failed_parts for name in spec.parts[part]}
        actual = call_function(*copy.deepcopy(args), **copy.deepcopy(kwargs))
        return replace_values(actual, substitute, spec.returns, failed_names)

    return call_failing_function


def get_required_parameters(spec: ExerciseSpec) -> set[str]:
    return set(spec.parameters) - {*spec.defaults, *spec.optional}


def are_valid_arguments(
    function: Function, spec: ExerciseSpec, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> bool:
    """Return whether `args` and `kwargs` fit the parameters and array dimensions of `spec`.

    Parameter names and extra parameters of the student's `function` are valid too.
    """
    arguments = dict(zip(spec.parameters, args, strict=False)) | kwargs
    for name, value in arguments.items():
        shape = spec.shapes.get(name)
        if (
            isinstance(shape, tuple)
            and shape
            and not (is_array(value) and value.ndim == len(shape))
        ):
            return False
    required = get_required_parameters(spec)
    if len(args) + len(kwargs) < len(required):
        return False
    if len(args) <= len(spec.parameters) and required <= arguments.keys() <= set(spec.parameters):
        return True
    try:
        get_signature(function).bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def fill_result(value: Any, context: CallContext) -> Any:
    """Return `value` with each number and array replaced by the substitute of `context`."""
    if isinstance(value, dict):
        return {key: fill_result(item, context) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(fill_result(item, context) for item in value)
    return SUBSTITUTES[context.mode](np.shape(value), context.rng)[()]


def replace_values(actual: Any, substitute: Any, layout: ResultLayout, names: set[str]) -> Any:
    """Return `actual`, a result with `layout`, with the values `names` taken from `substitute`.

    So are whole numbers, such as predicted labels, as they often pass by chance.
    """
    if isinstance(layout, str):
        is_whole = (is_number(actual) or is_array(actual)) and np.all(actual % 1 == 0)
        return substitute if layout in names or is_whole else actual
    if isinstance(layout, list):
        return {key: replace_values(actual.get(key), substitute[key], key, names) for key in layout}
    items = zip(actual, substitute, layout, strict=False)
    return tuple(replace_values(value, other, item, names) for value, other, item in items)
