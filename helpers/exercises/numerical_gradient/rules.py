"""Diagnostic rules for `numerical_gradient`."""

from helpers.exercises.shared_rules import AVERAGING_FACTORS, diagnose_hardcoded_divisor

FACTORS = AVERAGING_FACTORS
RULES = [diagnose_hardcoded_divisor]
