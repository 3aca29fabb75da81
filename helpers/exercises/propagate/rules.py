"""Diagnostic rules for `propagate`."""

import math

import numpy as np

from helpers.checker.diagnostics import Diagnostic, InputTrait, ScaleFactor, WrongValue
from helpers.exercises.shared_rules import (
    AVERAGING_FACTORS,
    PIXEL_SCALE_FACTORS,
    SHAPE_TRAITS,
    diagnose_hardcoded_divisor,
    diagnose_unit_divisor,
)

TRAITS = [
    *SHAPE_TRAITS,
    InputTrait(
        lambda variables: variables["examples"] > 1000,
        Diagnostic(
            "fails on many pictures",
            "It goes wrong only when there are very many examples. "
            "Does a product underflow, or a count overflow?",
        ),
    ),
    InputTrait(
        lambda variables: abs(variables["w"]).max() > 2,
        Diagnostic(
            "clips too much",
            "It goes wrong only when a prediction is very confident. "
            "Is the clipping or the epsilon too coarse?",
        ),
    ),
]
FACTORS = [
    *AVERAGING_FACTORS,
    *PIXEL_SCALE_FACTORS,
    ScaleFactor(
        lambda _: 1 / math.log(10),
        Diagnostic("base-10 logarithm", "{name} is 2.303 times too small, as with a base-10 log."),
    ),
    ScaleFactor(
        lambda _: 1 / math.log(2),
        Diagnostic("base-2 logarithm", "{name} is 1.443 times too large, as with a base-2 log."),
    ),
]


def diagnose_weight_penalty(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as having an extra L2 term, optionally divided by m."""
    if wrong_value.name == "db" or not wrong_value.has_all_pairs:
        return None
    for is_averaged in (False, True):
        strengths: list[float] = []
        for actual, expected, variables in wrong_value.pairs:
            term = variables["w"] if wrong_value.name == "dw" else np.sum(variables["w"] ** 2)
            divisor = variables["examples"] if is_averaged else 1
            strengths.extend(np.ravel((actual - expected) * divisor / term))
        if np.allclose(strengths, strengths[0], rtol=1e-3, atol=0):
            template = "{name} has an extra term that grows with w. Leave regularisation out here."
            return Diagnostic("weight penalty", template)
    return None


RULES = [diagnose_unit_divisor, diagnose_hardcoded_divisor, diagnose_weight_penalty]
