"""Rules that compare the numbers of a correctly shaped value with the expected ones."""

import math
from collections.abc import Callable

import numpy as np

from helpers.checker.comparison import ROUNDED_DIGITS, has_only_integers, is_finite
from helpers.checker.diagnostics.context import CaseVariables, ScaleFactor, WrongValue
from helpers.checker.diagnostics.diagnostic import Diagnostic
from helpers.runtime import is_array

SMALL_ERROR = 0.01
WRONG_SIGN = ScaleFactor(
    lambda _: -1, Diagnostic("wrong sign", "{name} has the right size but the wrong sign.")
)


def diagnose_non_finite(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that contains NaN or infinity."""
    if is_finite(wrong.actual):
        return None
    return Diagnostic(
        "not finite",
        "{name} holds NaN or infinity. Follow this input through your formula: "
        "does a step overflow, divide by zero, or take the log of zero or less?",
    )


def diagnose_entries(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose entries that are all zero, permuted, or not binary when they should be."""
    pairs = wrong.pairs
    if not pairs:
        return None
    if not any(pair.expected.any() for pair in pairs):
        return Diagnostic("not zero", "{name} should be exactly zero, and it is not.")
    if not any(pair.actual.any() for pair in pairs):
        return Diagnostic(
            "always zero",
            "{name} is zero for every input. "
            "Is the value you work out never stored in it, or lost in a whole-number division?",
        )
    if not is_array(wrong.expected):
        return None
    if all(
        np.array_equal(np.sort(pair.actual, None), np.sort(pair.expected, None)) for pair in pairs
    ):
        return Diagnostic("scrambled", "{name} has the right values in the wrong places.")
    should_be_binary = all(np.isin(pair.expected, [0, 1]).all() for pair in pairs)
    if should_be_binary and not np.isin(wrong.actual, [0, 1]).all():
        return Diagnostic("not 0 or 1", "{name} holds values other than 0 and 1.")
    return None


def has_enough_pairs(wrong: WrongValue) -> bool:
    """Return whether `wrong` can be compared on enough cases to infer a pattern."""
    return len(wrong.pairs) >= max(3, len(wrong.context.actual) - 1)


def is_off_by(
    wrong: WrongValue, compute_factor: Callable[[CaseVariables], float], sign: int = 1
) -> bool:
    """Return whether the value is always `sign` times `compute_factor` times the expected one."""
    if not has_enough_pairs(wrong) or math.isclose(
        sign * compute_factor(wrong.variables), 1, rel_tol=1e-4
    ):
        return False
    return wrong.is_correct_after(
        lambda pair: (
            pair.actual / (sign * size)
            if (size := compute_factor(pair.variables))
            else pair.expected
        )
    )


def diagnose_scale_factor(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose rounding, one of the exercise's scale factors, or any other constant factor."""
    if not has_enough_pairs(wrong):
        return None
    for digits in range(ROUNDED_DIGITS + 1):
        if all(
            np.allclose(pair.actual, pair.expected.round(digits), atol=1e-7) for pair in wrong.pairs
        ):
            return Diagnostic("rounded", "{name} is rounded. Return it as it is.")
    for factor in [WRONG_SIGN, *wrong.context.spec.load_optional("rules", "FACTORS", [])]:
        if size := factor.compute_factor(wrong.variables):
            diagnostic: Diagnostic = factor.diagnostic.with_parameters(
                factor=size, divisor=1 / size
            )
            if is_off_by(wrong, factor.compute_factor):
                return diagnostic
            if is_off_by(wrong, factor.compute_factor, sign=-1):
                return diagnostic.with_sentence("Its sign is wrong too.")
    ratio = estimate_ratio(wrong)[0]
    if ratio and is_off_by(wrong, lambda _: ratio):
        template = "{name} is always {ratio:.4g} times the right value."
        return Diagnostic("off by a factor", template, ratio=ratio)
    return None


def estimate_ratio(wrong: WrongValue) -> tuple[float, CaseVariables]:
    """Return actual / expected, and the variables, of the case with the largest expected value."""
    actual, expected, variables = max(wrong.pairs, key=lambda pair: np.abs(pair.expected).max())
    return float(np.sum(actual * expected) / np.sum(expected * expected)), variables


def diagnose_offset(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that is off by a constant, or is the absolute value of the expected one."""
    if not has_enough_pairs(wrong):
        return None
    error = float(np.mean(wrong.pairs[0].actual - wrong.pairs[0].expected))
    if abs(error) > SMALL_ERROR and wrong.is_correct_after(lambda pair: pair.actual - error):
        return Diagnostic("off by a constant", "{name} is always off by {error:+.4g}.", error=error)
    if all(
        wrong.context.are_close(wrong.name, pair.actual, np.abs(pair.expected))
        for pair in wrong.pairs
    ):
        return Diagnostic("sign lost", "{name} has lost its sign: is there an `abs`?")
    return None


def diagnose_small_error(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that is always within SMALL_ERROR of the expected one."""
    if not wrong.has_all_pairs or has_only_integers(wrong.expected):
        return None
    error = max(float(np.abs(pair.actual - pair.expected).max()) for pair in wrong.pairs)
    if error > SMALL_ERROR:
        return None
    return Diagnostic(
        "nearly right",
        "{name} is close, but off by up to {error:.1g}. Is something small added, such as "
        "an epsilon or a random start, or is something clipped or rounded?",
        error=error,
    )
