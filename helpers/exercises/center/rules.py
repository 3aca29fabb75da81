"""Diagnostic rules for `center`."""

from helpers.exercises.shared_rules import SHAPE_TRAITS, make_integer_dtype_trait

TRAITS = [*SHAPE_TRAITS, make_integer_dtype_trait("X")]
