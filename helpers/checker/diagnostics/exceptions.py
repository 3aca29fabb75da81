"""Explain an exception to the student, with the line that raised it."""

import difflib
import functools
import re
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from helpers.checker.call_log import ExceptionInfo
from helpers.checker.diagnostics.behavior import diagnose_signature
from helpers.checker.diagnostics.context import DiagnosticContext
from helpers.checker.diagnostics.diagnostic import Diagnostic, join_words
from helpers.checker.diagnostics.inputs import diagnose_global_variable, match_input_trait
from helpers.checker.formatting import describe_value, format_value
from helpers.checker.result import NOT_ATTEMPTED, UNDEFINED_NAME
from helpers.checker.spec import COUNT, NUMBER, Arguments, ExerciseSpec
from helpers.runtime import is_array, is_number

STUB = Diagnostic(
    NOT_ATTEMPTED, "Replace the line `raise NotImplementedError()` with your own code."
)
SIZE_ERROR_PATTERN = re.compile(r"reshape|broadcast|aligned|matmul|out of bounds")
WRONG_ARGUMENTS = "wrong arguments passed on"
MAX_MESSAGE_LENGTH = 300
# Python's constants, by the lower-case spellings of other languages.
CONSTANT_NAMES = {"true": "True", "false": "False", "none": "None", "null": "None"}


def diagnose_exception(
    context: DiagnosticContext, case_index: int, exception: ExceptionInfo
) -> Diagnostic:
    """Return the diagnostic for `exception`, which the case at `case_index` raised."""
    exception = exception | {"message": exception["message"][:MAX_MESSAGE_LENGTH]}
    exception_type = exception["type"]
    if exception_type == "NotImplementedError":
        return STUB
    raised_by_case = [item not in context.actual for item in context.compared_indexes]
    was_call_rejected = (
        exception_type == "TypeError"
        and "argument" in exception["message"]
        and not exception["line"]
    )
    if was_call_rejected and (diagnostic := diagnose_signature(context, was_call_rejected)):
        return diagnostic
    return (
        (
            match_input_trait(context, raised_by_case)
            if exception_type in ("ValueError", "TypeError", "IndexError")
            else None
        )
        or diagnose_signature(context)
        or diagnose_undefined_name(context.spec, exception)
        or (
            diagnose_global_variable(context)
            if exception_type in ("ValueError", "IndexError")
            else None
        )
        or diagnose_dependency_call(context.spec, exception)
        or diagnose_hard_coded_size(context, case_index, exception)
        or match_exception_pattern(exception)
    )


def describe_location(exception: ExceptionInfo) -> list[str]:
    """Return sentences that quote the line of `exception` and describe its variables."""
    if (
        not exception["line"] or exception["type"] == "ExecutionTimeout"
    ):  # a timeout can hit any line
        return []
    if exception["type"] == "NameError" or exception["callee"]:
        return [f"It stops at `{exception['line']}`"]
    sentences = [f"It stops with {exception['type']} at `{exception['line']}`"]
    if descriptions := [
        f"{name} is {describe_value(value)}" for name, value in exception["variables"].items()
    ]:
        sentences.append(f"On that line {join_words(descriptions[:4])}.")
    return sentences


@functools.cache
def load_exception_patterns() -> list[dict[str, str]]:
    return list(
        tomllib.loads(Path(__file__).with_name("exceptions.toml").read_text("utf-8"))["error"]
    )


def match_exception_pattern(exception: ExceptionInfo) -> Diagnostic:
    """Return the diagnostic of the first pattern in exceptions.toml that matches `exception`."""
    error = f"{exception['type'][:MAX_MESSAGE_LENGTH]}: {exception['message']}"
    for entry in load_exception_patterns():
        if match := re.search(entry["pattern"], error):
            return Diagnostic(
                entry["id"], entry["message"], message=exception["message"], **match.groupdict()
            )
    return Diagnostic("raises an error", "The function raises {error}", error=error)


def diagnose_undefined_name(spec: ExerciseSpec, exception: ExceptionInfo) -> Diagnostic | None:
    """Diagnose a NameError, with advice that depends on the name."""
    match = re.match(r"name '(\w+)' is not defined", exception["message"])
    if not match:
        return None
    name, line = match[1], exception["line"]
    known_names = {other.lower(): other for other in [*exception["names"], *spec.dependencies]}
    close_names = difflib.get_close_matches(name.lower(), known_names, n=1, cutoff=0.8)
    if name in ("np", "numpy", "math"):
        advice = "The set-up cell imports NumPy as `np`; anything else needs its own import."
    elif constant := CONSTANT_NAMES.get(name.lower()):
        advice = f"Python writes it `{constant}`, with a capital first letter."
    elif name in spec.dependencies:
        advice = "Run the set-up cell at the top of the notebook."
    elif name == "T":
        advice = "A transpose is written `.T`, and a matrix product `@`."
    elif name in exception["keys"]:
        advice = 'It is a key of `{holder}`: take its value with `{holder}["{name}"]`.'
    elif close_names:
        advice = "Did you mean `{close}`?"
    elif name in vars(np):
        advice = "It lives in NumPy: write `np.{name}`."
    elif re.search(rf"\b{name}\s*\(", line):
        advice = "No function has that name. Is it misspelt, or has its cell not been run?"
    elif re.search(rf"\[{name}\]|[{{,]\s*{name}\s*:", line):
        advice = "If it is meant as a dict's key, it needs quotes."
    else:
        advice = "Work it out inside the function, from the arguments, before it is used."
    diagnostic = Diagnostic(UNDEFINED_NAME, "`{name}` is not defined.", name=name).with_sentence(
        advice
    )
    return diagnostic.with_parameters(
        holder=exception["keys"].get(name), close=known_names[close_names[0]] if close_names else ""
    )


def diagnose_dependency_call(spec: ExerciseSpec, exception: ExceptionInfo) -> Diagnostic | None:
    """Diagnose an exception in an earlier exercise, which must have received bad arguments."""
    callee = spec.dependencies.get(exception["callee"])
    if callee is None or exception["type"] == "ExecutionTimeout":
        return None
    arguments = dict(zip(callee.parameters, exception["callee_arguments"], strict=False))
    diagnostic = (
        next(filter(None, (diagnose_argument(callee, *item) for item in arguments.items())), None)
        or diagnose_size_mismatch(callee, arguments)
        or Diagnostic(WRONG_ARGUMENTS, "`{call}` is given what it cannot use.")
    )
    diagnostic = diagnostic.with_sentence("Are the right arguments passed, in the right order?")
    return diagnostic.with_parameters(call=f"{callee.name}({', '.join(callee.parameters)})")


def diagnose_argument(callee: ExerciseSpec, name: str, value: Any) -> Diagnostic | None:
    """Diagnose a `value` that does not have the shape of the parameter `name` of `callee`."""
    shape = callee.shapes.get(name)
    is_count = isinstance(value, int | np.integer) and not isinstance(value, bool) and value > 0
    if isinstance(value, str) and shape is not None:
        template = "`{call}` is given the text {value} as {name}. Unpacking a dict gives its keys."
    elif shape is COUNT and not is_count:
        template = "`{call}` needs a positive whole number as {name}, and is given {value}."
    elif shape == NUMBER and not is_number(value):
        template = "`{call}` needs one number as {name}, and is given {value}."
    elif isinstance(shape, tuple) and shape and not (is_array(value) and value.ndim == len(shape)):
        template = "`{call}` needs an array of shape {shape} as {name}, and is given {value}."
    else:
        return None
    value_text = (
        format_value(value) if is_number(value) or isinstance(value, str) else describe_value(value)
    )
    return Diagnostic(
        WRONG_ARGUMENTS, template, name=name, value=value_text, shape=format_shape(shape)
    )


def diagnose_size_mismatch(callee: ExerciseSpec, arguments: Arguments) -> Diagnostic | None:
    """Diagnose two of `arguments` that give one axis of `callee` different sizes."""
    arrays = {name: v for name, v in arguments.items() if is_array(v) and name in callee.shapes}
    sizes = {name: callee.get_axis_sizes({name: value}) for name, value in arrays.items()}
    for first in arrays:
        for second in arrays:
            if any(sizes[second].get(axis, size) != size for axis, size in sizes[first].items()):
                return Diagnostic(
                    WRONG_ARGUMENTS,
                    "`{call}` is given {first} of shape {actual[0]} with {second} of shape "
                    "{actual[1]}. They should fit as {expected[0]} and {expected[1]}.",
                    first=first,
                    second=second,
                    actual=[arrays[first].shape, arrays[second].shape],
                    expected=[format_shape(callee.shapes[name]) for name in (first, second)],
                )
    return None


def format_shape(shape: Any) -> str:
    return str(shape).replace("'", "")


def diagnose_hard_coded_size(
    context: DiagnosticContext, case_index: int, exception: ExceptionInfo
) -> Diagnostic | None:
    """Diagnose a shape error whose message quotes one of the answer's integer literals."""
    if not SIZE_ERROR_PATTERN.search(exception["message"]):
        return None
    message_sizes = {int(number) for number in re.findall(r"[0-9]+", exception["message"])}
    literals = {number for number in context.log["integer_literals"] if number > 3}
    input_sizes = context.spec.get_axis_sizes(context.cases.inputs[case_index]).values()
    if hard_coded_sizes := (message_sizes & literals) - set(input_sizes):
        return Diagnostic(
            "size typed in",
            "The size {size} is typed in, and this input has another size. "
            "Read sizes from the arguments' shapes.",
            size=max(hard_coded_sizes),
        )
    return None
