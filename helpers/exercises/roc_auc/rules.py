"""Diagnostic rules for `roc_auc`."""

import numpy as np

from helpers.checker.diagnostics import CaseVariables, Diagnostic, WrongValue


def compute_min_probability_gap(variables: CaseVariables) -> float:
    """Return the smallest probability gap between a positive and a negative in `variables`."""
    probabilities, Y = variables["probabilities"], variables["Y"]
    return float(abs(np.subtract.outer(probabilities[Y == 1], probabilities[Y == 0])).min())


def diagnose_tie_handling(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as incorrect only for equal or nearly equal probabilities."""
    if wrong_value.is_wrong_only_where(
        lambda variables: compute_min_probability_gap(variables) == 0
    ):
        return Diagnostic(
            "fails on ties",
            "It goes wrong only when a positive and a negative have the same probability. "
            "Such a pair counts half, whichever of the two comes first.",
        )
    if wrong_value.is_wrong_only_where(
        lambda variables: compute_min_probability_gap(variables) < 0.01
    ):
        return Diagnostic(
            "close pairs taken for ties",
            "It goes wrong only when two probabilities are very close. Only equal ones tie: "
            "do not round them, or try just a fixed list of thresholds.",
        )
    return None


RULES = [diagnose_tie_handling]
