"""Explain why an answer fails. `rules.py` lists the rules in the order in which they apply."""

from helpers.checker.diagnostics.behavior import (
    CHANGED_IN_PLACE_DIAGNOSTIC,
    ONLY_BOOKKEEPING_DIAGNOSTIC,
    UNFINISHED_DIAGNOSTIC,
    USES_THE_REFERENCE_DIAGNOSTIC,
    diagnose_missing_default,
    diagnose_reference_usage,
    diagnose_reused_result,
    diagnose_signature,
    has_computed_value,
    has_ellipsis,
)
from helpers.checker.diagnostics.context import (
    CaseVariables,
    DiagnosticContext,
    InputTrait,
    ScaleFactor,
    WrongValue,
)
from helpers.checker.diagnostics.diagnostic import Diagnostic
from helpers.checker.diagnostics.exceptions import describe_location, diagnose_exception
from helpers.checker.diagnostics.inputs import diagnose_ignored_argument, find_suspect_globals
from helpers.checker.diagnostics.numeric import estimate_ratio, has_enough_pairs, is_off_by
from helpers.checker.diagnostics.rules import diagnose_value
from helpers.checker.diagnostics.unpacking import normalize_key, unpack_result

__all__ = [
    "CHANGED_IN_PLACE_DIAGNOSTIC",
    "ONLY_BOOKKEEPING_DIAGNOSTIC",
    "UNFINISHED_DIAGNOSTIC",
    "USES_THE_REFERENCE_DIAGNOSTIC",
    "CaseVariables",
    "Diagnostic",
    "DiagnosticContext",
    "InputTrait",
    "ScaleFactor",
    "WrongValue",
    "describe_location",
    "diagnose_exception",
    "diagnose_ignored_argument",
    "diagnose_missing_default",
    "diagnose_reference_usage",
    "diagnose_reused_result",
    "diagnose_signature",
    "diagnose_value",
    "estimate_ratio",
    "find_suspect_globals",
    "has_computed_value",
    "has_ellipsis",
    "has_enough_pairs",
    "is_off_by",
    "normalize_key",
    "unpack_result",
]
