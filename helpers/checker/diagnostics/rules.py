"""The diagnostic rules for a wrong value, in order. Each applies only when it is certain."""

from helpers.checker.diagnostics import inputs
from helpers.checker.diagnostics.context import DiagnosticRule, WrongValue
from helpers.checker.diagnostics.diagnostic import Diagnostic
from helpers.checker.diagnostics.known_mistakes import diagnose_known_mistake
from helpers.checker.diagnostics.numeric import (
    diagnose_entries,
    diagnose_non_finite,
    diagnose_offset,
    diagnose_scale_factor,
    diagnose_small_error,
)
from helpers.checker.diagnostics.structure import diagnose_structure, diagnose_swapped_values
from helpers.checker.spec import KEYS


def diagnose_value(wrong: WrongValue) -> Diagnostic | None:
    """Return the diagnostic of the first rule that applies to `wrong`, most specific rule first."""
    context = wrong.context
    exercise_rules: list[DiagnosticRule] = context.spec.load_optional("rules", "RULES", [])
    if isinstance(wrong.actual, Diagnostic):  # the value is missing, and this says why
        if wrong.name != KEYS:
            return wrong.actual
        # The cause of wrong keys is more informative than the keys.
        cause = inputs.diagnose_global_variable(context) or apply_rules(
            [inputs.diagnose_input_trait, *exercise_rules], wrong
        )
        return cause or wrong.actual
    rules: list[DiagnosticRule] = [
        lambda _: inputs.diagnose_misspelled_parameter(context),
        diagnose_known_mistake,
        lambda _: inputs.diagnose_global_variable(context),
        inputs.diagnose_nondeterminism,
        inputs.diagnose_input_trait,
        *exercise_rules,
        diagnose_structure,
        diagnose_swapped_values,
        inputs.diagnose_ignored_argument,
        diagnose_non_finite,
        diagnose_entries,
        diagnose_scale_factor,
        diagnose_offset,
        diagnose_small_error,
    ]
    return apply_rules(rules, wrong)


def apply_rules(rules: list[DiagnosticRule], wrong: WrongValue) -> Diagnostic | None:
    return next(filter(None, (rule(wrong) for rule in rules)), None)
