"""Diagnostic rules for `backward`."""

from helpers.exercises.shared_rules import (
    AVERAGING_FACTORS,
    SHAPE_TRAITS,
    diagnose_hardcoded_divisor,
)

TRAITS = SHAPE_TRAITS
FACTORS = AVERAGING_FACTORS
RULES = [diagnose_hardcoded_divisor]
