"""Diagnostic rules for `forward`."""

from helpers.exercises.shared_rules import SHAPE_TRAITS

TRAITS = SHAPE_TRAITS
