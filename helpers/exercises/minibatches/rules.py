"""Diagnostic rules for `minibatches`."""

from helpers.exercises.shared_rules import SHAPE_TRAITS

TRAITS = SHAPE_TRAITS
