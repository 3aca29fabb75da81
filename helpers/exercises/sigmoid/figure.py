"""Diagnostic figure for `sigmoid`."""

import numpy as np

from helpers.checker import draw_curves
from helpers.checker.diagnostics import WrongValue


def draw_figure(wrong_value: WrongValue) -> str:
    """Return an SVG of the expected and actual curves for `wrong_value`, or an empty string."""
    for actual, expected, variables in wrong_value.pairs:
        if np.size(variables["z"]) > 20:
            return draw_curves(variables["z"], expected, actual, "z", "σ(z)")
    return ""
