"""Run a student's code in this process: timeouts, output capture, audit hook, serialization."""

from helpers.runtime.audit_hook import restrict_io
from helpers.runtime.introspection import (
    Function,
    compile_definition,
    disable_asserts,
    find_global_reads,
    find_local_reads,
    get_globals,
    get_signature,
    iter_code_objects,
    list_instructions,
    list_reachable_functions,
    parse_definition,
    patch_code,
)
from helpers.runtime.namespaces import load_function
from helpers.runtime.output import capture_output, silence_output
from helpers.runtime.serialization import (
    OPAQUE_FUNCTION,
    Opaque,
    deserialize,
    is_array,
    is_number,
    serialize,
    serialize_unchecked,
    to_serializable,
)
from helpers.runtime.state import preserve_state
from helpers.runtime.timeouts import WALL_CLOCK_FACTOR, ExecutionTimeout, enforce_timeout

__all__ = [
    "OPAQUE_FUNCTION",
    "WALL_CLOCK_FACTOR",
    "ExecutionTimeout",
    "Function",
    "Opaque",
    "capture_output",
    "compile_definition",
    "deserialize",
    "disable_asserts",
    "enforce_timeout",
    "find_global_reads",
    "find_local_reads",
    "get_globals",
    "get_signature",
    "is_array",
    "is_number",
    "iter_code_objects",
    "list_instructions",
    "list_reachable_functions",
    "load_function",
    "parse_definition",
    "patch_code",
    "preserve_state",
    "restrict_io",
    "serialize",
    "serialize_unchecked",
    "silence_output",
    "to_serializable",
]
