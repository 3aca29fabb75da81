"""Match an answer's results with those of the exercise's known mistakes."""

import functools

from helpers.checker.cases import KnownMistake
from helpers.checker.comparison import are_close, is_finite
from helpers.checker.diagnostics.context import DiagnosticContext, WrongValue
from helpers.checker.diagnostics.diagnostic import Diagnostic
from helpers.checker.diagnostics.numeric import diagnose_scale_factor
from helpers.checker.spec import DEFAULT_TOLERANCE, EXACT

MAX_STABLE_MAGNITUDE = 700  # beyond this np.exp overflows, differently in equivalent formulas


def diagnose_known_mistake(wrong: WrongValue) -> Diagnostic | None:
    """Return the message of the known mistake that best reproduces the answer's results."""
    context, value_names = wrong.context, wrong.context.spec.value_names
    case_indexes, wrong_names = list_stable_cases(wrong), list_wrong_values(wrong)
    candidates = [
        candidate
        for candidate in context.cases.mistakes
        if matches_mistake(context, candidate, case_indexes, wrong_names)
    ]
    if not candidates:
        return None

    @functools.cache
    def count_matching_values(mistake: KnownMistake) -> int:
        return sum(matches_mistake(context, mistake, case_indexes, [name]) for name in value_names)

    # If only an unstable case fails, a candidate must match every value on the stable ones.
    best_count = (
        max(map(count_matching_values, candidates))
        if wrong.case_index in case_indexes
        else len(value_names)
    )
    required_indexes = list(context.actual) if is_history_list(wrong) else [wrong.case_index]
    for mistake in candidates:
        if count_matching_values(mistake) == best_count and matches_mistake(
            context, mistake, required_indexes, [wrong.name]
        ):
            # If it leaves other values unexplained, a scale factor is the likelier cause.
            scale_diagnostic = (
                diagnose_scale_factor(wrong) if best_count < len(value_names) else None
            )
            return scale_diagnostic or Diagnostic(mistake.id, "{message}", message=mistake.message)
    return None


def matches_mistake(
    context: DiagnosticContext, mistake: KnownMistake, case_indexes: list[int], names: list[str]
) -> bool:
    """Return whether `mistake` gives the answer's values of `names` at all `case_indexes`."""
    for case_index in case_indexes:
        mistake_values = context.unpack(case_index, mistake.get_result(case_index))
        for name in names:
            is_absent = isinstance(mistake_values[name], Diagnostic)
            # A mistake may give fractions where the expected value is exact, and those are rounded.
            tolerance = context.spec.get_tolerance(name)
            tolerance = DEFAULT_TOLERANCE if tolerance == EXACT else tolerance
            if is_absent or not are_close(
                context.actual[case_index][name], mistake_values[name], tolerance
            ):
                return False
    return True


def list_stable_cases(wrong: WrongValue) -> list[int]:
    """Return the indexes of the cases on which equivalent formulas give equal results."""
    context = wrong.context
    return [
        case_index
        for case_index, values in context.actual.items()
        if is_finite(context.cases.inputs[case_index], MAX_STABLE_MAGNITUDE)
        and (case_index == wrong.case_index or is_finite(values[wrong.name]))
    ]


def list_wrong_values(wrong: WrongValue) -> list[str]:
    """Return the values that a mistake must reproduce: all wrong ones in the part of `wrong`."""
    parts = list(wrong.context.spec.parts.values())
    part = next(names for names in parts if wrong.name in names)
    wrong_names = [name for name in part if not wrong.context.is_correct(wrong.case_index, name)]
    return wrong_names + parts[0][:1] if is_history_list(wrong) else wrong_names


def is_history_list(wrong: WrongValue) -> bool:
    """Return whether `wrong` is a list such as `costs`. Short lists often match by chance."""
    return isinstance(wrong.expected, list) and not wrong.context.spec.keyed_by
