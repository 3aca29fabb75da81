"""Diagnostic rules for `linear_scores`."""

from helpers.exercises.shared_rules import SHAPE_TRAITS

TRAITS = SHAPE_TRAITS
