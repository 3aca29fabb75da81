"""The record of an answer's calls. It is serializable, so it can come from a sandbox."""

import functools
from types import UnionType
from typing import Any, TypedDict, get_args, get_origin, get_type_hints, is_typeddict

from helpers.runtime import to_serializable


class ExceptionInfo(TypedDict):
    """An exception that an answer raised, with the context that diagnostics need."""

    type: str
    message: str
    line: str  # the student's source line; empty if the call did not reach one
    variables: dict[str, Any]  # those that the line uses
    names: list[str]  # every local name, for detecting a typo
    keys: dict[str, str]  # the keys of local dicts, each with the name of its dict
    callee: str  # the earlier exercise in which it happened, if any
    callee_arguments: list[Any]


class CallRecord(TypedDict):
    """The outcome of one call of an answer."""

    result: Any
    mutated_arguments: list[str]  # the arguments that it changed in place
    exception: ExceptionInfo | None
    output: str
    output_length: int


class CallLog(TypedDict):
    """The calls of one answer, and the features of its code that diagnostics use."""

    calls: list[CallRecord]  # one for each case, up to the first fatal exception
    reuses_result: bool  # whether two calls returned the same mutable object
    reference_function: str  # the course's function on which the results depend, if any
    parameters: list[str]
    required_indexes: list[int]  # of the parameters that have no default
    unused_indexes: list[int]  # of the parameters that the code never reads
    global_reads: dict[str, bool]  # notebook variables that it reads, and whether each is an array
    builtins: list[str]  # the builtins that it uses
    integer_literals: list[int]  # in its code


def create_exception_info(exception_type: str, message: str, line: str = "") -> ExceptionInfo:
    """Return an `ExceptionInfo` with no context but the source `line`."""
    return ExceptionInfo(
        type=exception_type, message=message, line=line, variables={}, names=[], keys={}, callee="",
        callee_arguments=[],
    )  # fmt: skip


def create_failed_log(exception: ExceptionInfo) -> CallLog:
    """Return the log of a function that `exception` prevented from being called."""
    call = CallRecord(
        result=None, mutated_arguments=[], exception=exception, output="", output_length=0
    )
    return CallLog(
        calls=[call], reuses_result=False, reference_function="", parameters=[],
        required_indexes=[], unused_indexes=[], global_reads={}, builtins=[],
        integer_literals=[],
    )  # fmt: skip


def parse_call_log(data: Any) -> CallLog:
    """Validate `data` from a student's process as a `CallLog`, or raise ValueError."""
    log: CallLog = to_serializable(data)
    if not matches_type(log, CallLog) or not log["calls"]:
        raise ValueError("The data does not have the structure of a CallLog.")
    return log


@functools.cache
def inspect_type(annotation: Any) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    """Return the origin and arguments of `annotation`, and its fields if it is a TypedDict."""
    return (
        get_origin(annotation),
        get_args(annotation),
        get_type_hints(annotation) if is_typeddict(annotation) else {},
    )


def matches_type(value: Any, annotation: Any) -> bool:
    """Return whether `value` conforms to `annotation`: a class, union, list, dict or TypedDict."""
    if annotation is Any or type(value) is annotation:
        return True
    origin, arguments, fields = inspect_type(annotation)
    if fields:
        if not isinstance(value, dict) or value.keys() != fields.keys():
            return False
        return all(matches_type(value[name], member) for name, member in fields.items())
    if origin is UnionType:
        return any(matches_type(value, member) for member in arguments)
    if origin is list and isinstance(value, list):
        return all(matches_type(item, arguments[0]) for item in value)
    if origin is dict and isinstance(value, dict):
        return all(
            matches_type(k, arguments[0]) and matches_type(v, arguments[1])
            for k, v in value.items()
        )
    return False
