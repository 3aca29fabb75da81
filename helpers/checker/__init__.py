"""Check one function against its cases: record the calls, evaluate them, render the result.

Only serializable data passes between these steps. This package knows no particular exercise.
"""

from helpers.checker.call_log import (
    CallLog,
    ExceptionInfo,
    create_exception_info,
    create_failed_log,
    matches_type,
    parse_call_log,
)
from helpers.checker.cases import (
    IntermediateValue,
    KnownMistake,
    TestCases,
    deserialize_cases,
    serialize_cases,
)
from helpers.checker.comparison import has_same_structure, is_finite, is_sequence
from helpers.checker.evaluation import evaluate_calls, replace_surrogates
from helpers.checker.formatting import format_value
from helpers.checker.recording import inspect_exception, record_calls
from helpers.checker.reference_usage import copy_function, create_stub, get_solution
from helpers.checker.rendering import (
    display_output,
    is_in_notebook,
    render_box,
    render_result,
    render_text,
)
from helpers.checker.result import (
    ENDLESS_LOOP,
    FAILS_WORKED_EXAMPLE,
    NOT_ATTEMPTED,
    OUT_OF_MEMORY,
    STOPPED,
    UNDEFINED_NAME,
    UNEXPLAINED,
    UNFINISHED,
    USES_THE_REFERENCE,
    CheckResult,
    wrap_checker_errors,
)
from helpers.checker.saved_pass import (
    MARKER_PATTERN,
    compute_marker,
    create_markers,
    find_definitions,
    parse_statements,
)
from helpers.checker.spec import (
    COUNT,
    EXACT,
    KEYS,
    NUMBER,
    RESULT,
    Arguments,
    ExerciseSpec,
    ResultLayout,
    Shape,
    Tolerance,
)
from helpers.checker.svg import draw_curves, draw_image_pair

__all__ = [
    "COUNT",
    "ENDLESS_LOOP",
    "EXACT",
    "FAILS_WORKED_EXAMPLE",
    "KEYS",
    "MARKER_PATTERN",
    "NOT_ATTEMPTED",
    "NUMBER",
    "OUT_OF_MEMORY",
    "RESULT",
    "STOPPED",
    "UNDEFINED_NAME",
    "UNEXPLAINED",
    "UNFINISHED",
    "USES_THE_REFERENCE",
    "Arguments",
    "CallLog",
    "CheckResult",
    "ExceptionInfo",
    "ExerciseSpec",
    "IntermediateValue",
    "KnownMistake",
    "ResultLayout",
    "Shape",
    "TestCases",
    "Tolerance",
    "compute_marker",
    "copy_function",
    "create_exception_info",
    "create_failed_log",
    "create_markers",
    "create_stub",
    "deserialize_cases",
    "display_output",
    "draw_curves",
    "draw_image_pair",
    "evaluate_calls",
    "find_definitions",
    "format_value",
    "get_solution",
    "has_same_structure",
    "inspect_exception",
    "is_finite",
    "is_in_notebook",
    "is_sequence",
    "matches_type",
    "parse_call_log",
    "parse_statements",
    "record_calls",
    "render_box",
    "render_result",
    "render_text",
    "replace_surrogates",
    "serialize_cases",
    "wrap_checker_errors",
]
