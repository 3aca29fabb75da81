"""Diagnostic rules for `share_correct`."""

from helpers.exercises.shared_rules import SINGLE_EXAMPLE_TRAIT

TRAITS = [SINGLE_EXAMPLE_TRAIT]
