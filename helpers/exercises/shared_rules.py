"""Input traits, scale factors and diagnostic rules that the exercises' `rules.py` modules share."""

import numpy as np

from helpers.checker import is_sequence
from helpers.checker.diagnostics import (
    CaseVariables,
    Diagnostic,
    InputTrait,
    ScaleFactor,
    WrongValue,
    diagnose_ignored_argument,
    estimate_ratio,
    has_enough_pairs,
    is_off_by,
)

SINGLE_EXAMPLE_TRAIT = InputTrait(
    lambda variables: variables["examples"] == 1,
    Diagnostic(
        "fails on one picture",
        "It goes wrong only when there is just one example. "
        "Does something, such as a `squeeze`, count on several?",
    ),
)
AXES_INFERRED = Diagnostic(
    "guesses the axes",
    "It goes wrong only for some shapes of X. Do not guess from the sizes: "
    "features are always the rows, and examples the columns.",
)
SHAPE_TRAITS = [
    SINGLE_EXAMPLE_TRAIT,
    InputTrait(lambda variables: variables["features"] == variables["examples"], AXES_INFERRED),
    InputTrait(lambda variables: variables["features"] > variables["examples"], AXES_INFERRED),
    InputTrait(lambda variables: variables["features"] < variables["examples"], AXES_INFERRED),
]
PRINT_COST_TRAIT = InputTrait(
    lambda variables: variables.get("print_cost"),
    Diagnostic(
        "fails when printing",
        "It goes wrong only when print_cost is true. Look at the lines that print.",
    ),
)
LARGE_LEARNING_RATE = Diagnostic(
    "reacts to a large step",
    "It goes wrong only when the rate is so large that the cost rises. "
    "Do not clip, stop or change the rate.",
)
LARGE_SCORE_THRESHOLD = 10  # beyond this, an epsilon is significant relative to the probability

PIXEL_SCALE_FACTORS = [
    ScaleFactor(
        lambda _: 255,
        Diagnostic(
            "not rescaled", "{name} is 255 times too large: the pixels still run up to 255."
        ),
    ),
    ScaleFactor(
        lambda _: 1 / 255,
        Diagnostic(
            "rescaled twice", "{name} is 255 times too small: it is divided once too often."
        ),
    ),
]
OFF_BY_ONE = Diagnostic(
    "m off by one",
    "{name} is {factor:.4g} times the right value, as if the m that divides it were off by one.",
)
AVERAGING_FACTORS = [
    ScaleFactor(
        lambda variables: variables["examples"],
        Diagnostic(
            "not averaged",
            "{name} is {factor} times too large, and there are {examples} examples: "
            "is the average over m missing?",
        ),
    ),
    ScaleFactor(
        lambda variables: 1 / variables["examples"],
        Diagnostic(
            "averaged twice",
            "{name} is {examples} times too small, and there are {examples} examples. "
            "Is it divided by m twice?",
        ),
    ),
    ScaleFactor(
        lambda variables: variables["examples"] ** 2,
        Diagnostic(
            "multiplied by m",
            "{name} is {factor} times too large, which is m squared. Is it multiplied by m?",
        ),
    ),
    ScaleFactor(
        lambda variables: variables["examples"] / variables["features"],
        Diagnostic(
            "m is the features",
            "{name} is {factor:.4g} times the right value, "
            "as if divided by the {features} features, not by m.",
        ),
    ),
    ScaleFactor(lambda variables: (m := variables["examples"]) > 1 and m / (m - 1), OFF_BY_ONE),
    ScaleFactor(lambda variables: variables["examples"] / (variables["examples"] + 1), OFF_BY_ONE),
    ScaleFactor(
        lambda variables: 1 / variables["features"],
        Diagnostic(
            "divided by n",
            "{name} is {features} times too small, and there are {features} features. "
            "Is it divided by n too?",
        ),
    ),
]


def make_integer_dtype_trait(parameter: str) -> InputTrait:
    """Return the trait of cases in which the argument for `parameter` has an integer dtype."""
    diagnostic = Diagnostic(
        "fails on whole numbers",
        "It goes wrong only when {argument} holds whole numbers. "
        "Is the result stored in an array of that type, which cannot hold fractions?",
        argument=parameter,
    )
    return InputTrait(
        lambda variables: np.asarray(variables[parameter]).dtype.kind == "i", diagnostic
    )


def has_large_scores(variables: CaseVariables) -> bool:
    """Return whether a score in `variables["Z"]` exceeds the threshold in magnitude."""
    return bool(abs(variables["Z"]).max() > LARGE_SCORE_THRESHOLD)


def diagnose_unit_divisor(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as divided by `len` of a (1, m) row, which is 1.

    The values look the same as with no division, so the answer must also call `len` or leave
    every returned value unaveraged.
    """
    context = wrong_value.context
    returned_values = [
        WrongValue(context, wrong_value.case_index, name) for name in context.spec.value_names
    ]
    is_none_averaged = all(
        is_off_by(value, lambda variables: variables["examples"]) for value in returned_values
    )
    if not is_none_averaged and "len" not in context.log["builtins"]:
        return None
    if not is_off_by(wrong_value, lambda variables: variables["examples"]):
        return None
    return Diagnostic(
        "not averaged",
        "{name} is {examples} times too large, and there are {examples} examples. If you divide "
        "by m, is it 1? A (1, m) row has a `len` and a `shape[0]` of 1: count its columns.",
    )


def diagnose_hardcoded_divisor(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as divided by a constant instead of by the number of examples."""
    if not has_enough_pairs(wrong_value):
        return None
    ratio, variables = estimate_ratio(wrong_value)
    divisor = variables["examples"] / ratio if ratio else 0
    if abs(divisor) < 1.5 or not is_off_by(
        wrong_value, lambda variables: variables["examples"] / divisor
    ):
        return None
    return Diagnostic(
        "size typed in",
        "{name} is divided by {divisor:.4g} however many examples there are. "
        "Is m typed in, or taken from the wrong thing?",
        divisor=divisor,
    )


def partition_entries(wrong_value: WrongValue, parameter: str) -> tuple[list[float], list[float]]:
    """Split the entries of `parameter` into those with correct and with incorrect results.

    `wrong_value` must come from an elementwise function. Both lists are empty if fewer than 10
    results are correct.
    """
    correct_entries: list[float] = []
    incorrect_entries: list[float] = []
    for actual, expected, variables in wrong_value.pairs:
        entries = (
            variables[parameter] if np.shape(variables[parameter]) == expected.shape else expected
        )
        is_correct = np.isclose(actual, expected, rtol=1e-4, atol=2e-6).ravel()
        correct_entries += np.ravel(entries)[is_correct].tolist()
        incorrect_entries += np.ravel(entries)[~is_correct].tolist()
    return (correct_entries, incorrect_entries) if len(correct_entries) >= 10 else ([], [])


def diagnose_clipped_values(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as incorrect only for the input entries of largest magnitude."""
    correct_entries, incorrect_entries = partition_entries(
        wrong_value, wrong_value.context.spec.parameters[0]
    )
    if not incorrect_entries or min(map(abs, incorrect_entries)) <= max(map(abs, correct_entries)):
        return None
    return Diagnostic(
        "large values cut",
        "It is right for values up to {limit:g} in size, and wrong beyond. "
        "Are they clipped, or stored in a type that is too small for them?",
        limit=max(map(abs, correct_entries)),
    )


def diagnose_cost_count(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as a list of costs with the wrong length."""
    if wrong_value.name != "costs" or not is_sequence(wrong_value.actual):
        return None
    if len(wrong_value.actual) == len(wrong_value.expected):
        return None
    return diagnose_ignored_argument(
        WrongValue(wrong_value.context, wrong_value.case_index, "w")
    ) or Diagnostic(
        "wrong number of costs",
        "The length of costs is {count}, but {num_iterations} steps give {expected_count}: "
        "at step 0 and every 100th after it.",
        count=len(wrong_value.actual),
        expected_count=len(wrong_value.expected),
    )
