"""Diagnostic figure for `optimize`."""

import numpy as np

from helpers.checker import draw_curves
from helpers.checker.diagnostics import WrongValue


def draw_figure(wrong_value: WrongValue) -> str:
    """Return an SVG of the expected and actual costs for `wrong_value`, or an empty string."""
    for case_index, values in wrong_value.context.actual.items():
        expected = wrong_value.context.expected[case_index]["costs"]
        if len(expected) > 2:
            return draw_curves(
                100 * np.arange(len(expected)), expected, values["costs"], "step", "cost"
            )
    return ""
