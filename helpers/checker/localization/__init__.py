"""Fault localization: after a failed check, find the student's lines that hold the mistake.

`create_localization_request` and `apply_localization` run where the calls are evaluated.
`locate_fault` runs the student's code, so it runs in the student's process. Only serializable data
passes between them, and none of it can change a score.

`locate_fault` goes through these modules in order:

- `passing_functions` finds the helpers that pass their own check, which are never marked.
- `program` and `statements` parse the function and its other helpers.
- `trace` runs the failing case again, and records each statement's values and their sources.
- `dataflow` compares those with the reference's `intermediate_values`, and slices backward.
- `localizer` has rules for the failures whose lines follow from the diagnostic.
- For all others, `repairs` runs the case again with `interventions` at its expression `sites`.
  `limits` and `side_effects` confine those runs.
- `features` describes each line, and `ranking` scores it with `weights.toml`.
- `listing` formats the reply.
"""

from helpers.checker.localization.intermediate_values import (
    ITERATION_COUNT_NAME,
    MAX_RECORDED_ITERATIONS,
    format_argument_name,
    iter_leaves,
)
from helpers.checker.localization.localizer import locate_fault
from helpers.checker.localization.passing_functions import record_passing_function
from helpers.checker.localization.request import (
    LocalizationReply,
    LocalizationRequest,
    apply_localization,
    create_localization_request,
)

__all__ = [
    "ITERATION_COUNT_NAME",
    "MAX_RECORDED_ITERATIONS",
    "LocalizationReply",
    "LocalizationRequest",
    "apply_localization",
    "create_localization_request",
    "format_argument_name",
    "iter_leaves",
    "locate_fault",
    "record_passing_function",
]
