"""Diagnostic rules for `propagate_softmax`."""

import numpy as np

from helpers.checker.diagnostics import Diagnostic, InputTrait
from helpers.exercises.shared_rules import (
    AVERAGING_FACTORS,
    SHAPE_TRAITS,
    diagnose_hardcoded_divisor,
)

TRAITS = [
    *SHAPE_TRAITS,
    InputTrait(
        lambda variables: len(np.unique(variables["Y"])) < variables["classes"],
        Diagnostic(
            "classes counted from Y",
            "It goes wrong only when some class has no example in Y. Read k from the shape of W.",
        ),
    ),
]
FACTORS = AVERAGING_FACTORS
RULES = [diagnose_hardcoded_divisor]
