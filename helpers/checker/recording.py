"""Call a student's function and record what happens, without evaluating it."""

import builtins
import contextlib
import dis
import functools
import inspect
import linecache
import traceback
from collections.abc import Collection
from types import FrameType
from typing import Any

import numpy as np

from helpers.checker.call_log import CallLog, CallRecord, ExceptionInfo, create_exception_info
from helpers.checker.comparison import are_equal, is_exact_copy
from helpers.checker.formatting import describe_value
from helpers.checker.reference_usage import list_watched_modules, track_reference_usage
from helpers.checker.spec import Arguments, ExerciseSpec
from helpers.runtime import (
    Function,
    Opaque,
    capture_output,
    disable_asserts,
    find_global_reads,
    find_local_reads,
    get_globals,
    get_signature,
    is_array,
    list_instructions,
    serialize,
    silence_output,
    to_serializable,
)

FATAL_EXCEPTIONS = ("ExecutionTimeout", "MemoryError")  # after these, no further case is tried
MAX_LINE_LENGTH, MAX_MESSAGE_LENGTH, MAX_VARIABLE_SIZE = 200, 300, 10_000
MAX_RESULT_SIZE = 10**6  # entries in an array; every case is far smaller


def record_calls(
    function: Function,
    spec: ExerciseSpec,
    inputs: list[Arguments],
    with_features: bool = True,
    allowed_solutions: Collection[str] = (),
) -> CallLog:
    """Call `function` on each of `inputs`, and return the log. Stop after a fatal exception.

    The results may depend on `allowed_solutions` and on the dependencies of `spec`, but on no other
    function of the course. `with_features` adds the features of the code that diagnostics use.
    """
    log = inspect_function(function, with_features)
    call_all = functools.partial(call_with_inputs, function, spec, log["parameters"])
    with (
        silence_output(),
        track_reference_usage({*spec.dependencies, *allowed_solutions}) as usage,
    ):
        watched_modules = list_watched_modules()
        calls, log["reuses_result"] = call_all(inputs)
        if usage.function_name and not is_fatal(calls[-1]):
            with disable_asserts(function):  # an assertion against the reference is allowed
                runs = [call_all(inputs)[0] for _ in usage.iter_perturbations()]
            calls = runs[0]
            if len({serialize_results(run_calls) for run_calls in runs}) > 1:
                log["reference_function"] = usage.function_name
    if list_watched_modules() != watched_modules and not is_fatal(calls[-1]):
        # It imported a course module, whose functions can be watched only from now on.
        return record_calls(function, spec, inputs, with_features, allowed_solutions)
    log["calls"] = calls
    return log


def serialize_results(calls: list[CallRecord]) -> bytes:
    return serialize([[call["result"], bool(call["exception"])] for call in calls])


def inspect_function(function: Function, with_features: bool) -> CallLog:
    """Return a log without calls, holding the signature and the features of `function`."""
    parameters = list(get_signature(function).parameters.values())
    code = getattr(inspect.unwrap(function), "__code__", None) if with_features else None
    instructions, global_names = (
        (list_instructions(code), find_global_reads(code)) if code else ([], ())
    )
    local_names, namespace = find_local_reads(instructions), get_globals(function)
    constants = [
        instruction.argval
        for instruction in instructions
        if instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
    ]
    constants += [item for group in constants if isinstance(group, tuple) for item in group]
    return CallLog(
        calls=[],
        reuses_result=False,
        reference_function="",
        parameters=[item.name for item in parameters],
        required_indexes=[i for i, item in enumerate(parameters) if is_required(item)],
        unused_indexes=[
            i for i, item in enumerate(parameters) if code and item.name not in local_names
        ],
        global_reads={
            name: isinstance(namespace[name], np.ndarray)
            for name in global_names
            if isinstance(namespace.get(name), int | float | np.generic | np.ndarray | list | dict)
        },
        builtins=[
            name for name in global_names if name not in namespace and hasattr(builtins, name)
        ],
        integer_literals=[item for item in constants if type(item) is int and abs(item) < 2**63],
    )


def is_required(parameter: inspect.Parameter) -> bool:
    is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not is_variadic


def call_with_inputs(
    function: Function,
    spec: ExerciseSpec,
    parameters: list[str],
    inputs: list[Arguments],
) -> tuple[list[CallRecord], bool]:
    """Return the call records, and whether the first two calls returned one mutable object."""
    calls, results = [], []

    @functools.wraps(function)
    def call_and_keep_result(*arguments: Any, **keywords: Any) -> Any:
        results.append(function(*arguments, **keywords))
        return results[-1]

    for arguments in inputs:
        values, keywords = prepare_arguments(spec, arguments, parameters)
        calls.append(record_call(call_and_keep_result, values, keywords, spec))
        pairs = zip(arguments.items(), values, strict=False)
        calls[-1]["mutated_arguments"] = [
            name for (name, old), new in pairs if has_changed(new, old)
        ]
        if is_fatal(calls[-1]):
            break
    shared_ids = len(results) > 1 and find_mutable_ids(results[0]) & find_mutable_ids(results[1])
    return calls, bool(shared_ids)


def has_changed(current: Any, original: Any) -> bool:
    if current is original or (
        isinstance(original, np.ndarray) and is_exact_copy(current, original)
    ):
        return False
    return not are_equal(to_serializable(current), original)


def prepare_arguments(
    spec: ExerciseSpec, arguments: Arguments, parameters: list[str]
) -> tuple[list[Any], Arguments]:
    """Return copies of `arguments` as positional values, and as keywords for the optional ones.

    An optional argument is passed only if it is among the function's `parameters`.
    """
    values = [to_serializable(v) for name, v in arguments.items() if name not in spec.optional]
    extra_parameters = parameters[len(values) :]
    return values, {
        n: v for n, v in arguments.items() if n in spec.optional and n in extra_parameters
    }


def is_fatal(call: CallRecord) -> bool:
    return call["exception"] is not None and call["exception"]["type"] in FATAL_EXCEPTIONS


def find_mutable_ids(result: Any) -> set[int]:
    items = result if isinstance(result, tuple) else [result]
    return {id(item) for item in items if isinstance(item, np.ndarray | list | dict)}


def record_call(
    function: Function,
    arguments: list[Any],
    keywords: Arguments,
    spec: ExerciseSpec,
) -> CallRecord:
    """Call `function` once, and return its record. The caller must silence warnings."""
    result, exception = None, None
    # The previous call may have changed NumPy's error state.
    with capture_output() as output, np.errstate(all="ignore"):
        try:
            poison_memory(arguments)
            result = to_serializable(function(*arguments, **keywords), MAX_RESULT_SIZE)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            exception = inspect_exception(error, function, spec.dependencies)
    return CallRecord(
        result=result,
        mutated_arguments=[],
        exception=exception,
        output=output.text,
        output_length=output.total_length,
    )


def poison_memory(arguments: list[Any]) -> None:
    """Fill the memory that an array of each size would reuse, so `np.empty` cannot return zeros."""
    for size in arguments:
        if type(size) is int and 0 < size < MAX_VARIABLE_SIZE:
            np.full(size, 7.0)


def inspect_exception(
    error: BaseException, function: Function, dependencies: Collection[str]
) -> ExceptionInfo:
    """Return `error` with the line of `function` that raised it, and that line's variables.

    If it was raised in one of `dependencies`, record that callee and its arguments too.
    """
    exception = create_exception_info(type(error).__name__, "")
    with contextlib.suppress(Exception):  # a student's exception class may fail in `__str__`
        exception["message"] = str(error)[:MAX_MESSAGE_LENGTH]
    student_frames: list[tuple[FrameType, int]] = []
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        if student_frames and code.co_name in dependencies:
            parameter_names = code.co_varnames[: code.co_argcount]
            exception["callee"] = code.co_name
            exception["callee_arguments"] = [
                snapshot_variable(frame.f_locals.get(name)) for name in parameter_names
            ]
            break
        if frame.f_globals is get_globals(function) and code.co_name != "<module>":
            student_frames.append((frame, line_number))
    if student_frames:
        frame, line_number = student_frames[-1]
        instructions = dis.get_instructions(frame.f_code)
        used_names = find_local_reads(
            item for item in instructions if item.positions and item.positions.lineno == line_number
        )
        text = linecache.getline(frame.f_code.co_filename, line_number or 0).strip()
        variables = frame.f_locals
        exception["line"] = text[:MAX_LINE_LENGTH] or f"line {line_number}"
        exception["variables"] = {
            name: snapshot_variable(variables[name]) for name in used_names if name in variables
        }
        exception["names"] = [
            name for caller, _ in student_frames for name in caller.f_code.co_varnames
        ]
        dicts = {
            name: value
            for name, value in variables.items()
            if isinstance(snapshot_variable(value), dict)
        }
        exception["keys"] = {key: name for name in dicts for key in dicts[name] if type(key) is str}
    return exception


def snapshot_variable(value: Any) -> Any:
    """Return a serializable copy of `value`, or a description if it is very large."""
    size = len(value) if isinstance(value, list | dict) else getattr(value, "size", 0)
    if isinstance(size, int) and size > MAX_VARIABLE_SIZE:
        return Opaque(describe_value(value) if is_array(value) else "something very long")
    return to_serializable(value)
