"""Diagnostic rules for `compare_learning_rates`."""

from typing import Any

from helpers.checker import KEYS, format_value
from helpers.checker.diagnostics import Diagnostic, InputTrait, WrongValue, normalize_key
from helpers.exercises.shared_rules import LARGE_LEARNING_RATE

TRAITS = [InputTrait(lambda variables: max(variables["learning_rates"]) > 2, LARGE_LEARNING_RATE)]


def diagnose_wrong_keys(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as a result whose keys are not the learning rates."""
    result = wrong_value.context.calls[wrong_value.case_index]["result"]
    if wrong_value.name != KEYS or result is None:
        return None
    if not isinstance(result, dict):
        return Diagnostic("not a dict", "The result should be a dict from each rate to its model.")
    diagnostic_id, hint = classify_wrong_keys(result, wrong_value.variables["learning_rates"])
    template = "The rates are {learning_rates}, but the keys are {keys}."
    return Diagnostic(diagnostic_id, template, keys=format_value(list(result))).with_sentence(hint)


def classify_wrong_keys(result: dict[Any, Any], rates: list[float]) -> tuple[str, str]:
    """Return the diagnostic id and a hint for a `result` whose keys differ from `rates`."""
    keys = {key for key in map(normalize_key, result) if isinstance(key, float)}
    rounded_rates = {round(rate, digits) for rate in rates for digits in range(4)}
    if not result:
        return "nothing stored", "Is each result stored in the dict that you return?"
    if "costs" in result:
        return "one model only", "That is one model's result: is each kept under its rate?"
    if keys == set(rates):
        return "extra keys", "The dict should hold one entry for each rate, and nothing else."
    if keys == {rates[0]}:
        return "returns inside the loop", "Is the `return` inside the loop?"
    if keys == {rates[-1]}:
        return "only the last rate kept", "Is the dict made inside the loop, or filled after it?"
    if not keys:
        return "keys are not the rates", "Each key should be the rate's own value, not a label."
    if keys < set(rates):
        return "a rate is skipped", "Does the loop visit every rate?"
    if keys > set(rates):
        return "extra rates", "Does the dict keep entries from an earlier call?"
    if all(key.is_integer() for key in keys):
        return "keys are not the rates", "Is a position or count used as the key?"
    if keys <= rounded_rates:
        return "keys are not the rates", "Are the rates rounded to make the keys?"
    return "rates typed in", "Are other rates typed in, in place of the argument?"


def diagnose_mismatched_rates(wrong_value: WrongValue) -> Diagnostic | None:
    """Diagnose `wrong_value` as models whose recorded learning rates differ from their keys."""
    context, case_index = wrong_value.context, wrong_value.case_index
    actual_rates = context.actual[case_index]["learning_rate"]
    if not isinstance(actual_rates, list) or context.is_correct(case_index, "learning_rate"):
        return None
    template = "The entries for the rates {learning_rates} were trained with the rates {used}."
    return Diagnostic("rates mismatched", template, used=format_value(actual_rates))


RULES = [diagnose_wrong_keys, diagnose_mismatched_rates]
