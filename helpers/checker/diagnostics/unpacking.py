"""Unpack a function's result into its named values."""

import difflib
from typing import Any

from helpers.checker.diagnostics.diagnostic import Diagnostic, join_words
from helpers.checker.formatting import describe_value, format_value
from helpers.checker.spec import (
    KEYS,
    RESULT,
    Arguments,
    ExerciseSpec,
    ResultLayout,
    list_layout_names,
)
from helpers.runtime import is_array

NamedValues = dict[str, Any]  # by name; a missing value is a Diagnostic that says why

RETURNS_NONE = Diagnostic("returns None", "The function returns None. Does it end with a `return`?")


def unpack_result(spec: ExerciseSpec, result: Any, arguments: Arguments) -> NamedValues:
    """Return the values in `result` by name. A missing one is a `Diagnostic` that says why."""
    if result is None:
        return dict.fromkeys(spec.value_names, RETURNS_NONE)
    if spec.keyed_by:
        return unpack_keyed_results(spec, result, arguments[spec.keyed_by])
    return unpack_layout(spec, spec.returns, result, RESULT)


def unpack_keyed_results(spec: ExerciseSpec, result: Any, items: list[Any]) -> NamedValues:
    """Unpack a dict with one result for each of `items`, into one list for each value name."""
    by_item = (
        {normalize_key(key): entry for key, entry in result.items()} if type(result) is dict else {}
    )
    if by_item.keys() != set(items) or len(result) != len(items):
        diagnostic = Diagnostic(
            "wrong keys",
            "The result is {actual}. It should be a dict with the keys {items}.",
            actual=describe_value(result),
            items=format_value(items),
        )
        return dict.fromkeys(spec.value_names, diagnostic)
    entries = [unpack_layout(spec, spec.returns, by_item[i], f"result[{i!r}]") for i in items]
    values: NamedValues = {KEYS: items}
    for name in list_layout_names(spec.returns):
        column = [entry[name] for entry in entries]
        values[name] = next((value for value in column if isinstance(value, Diagnostic)), column)
    return values


def normalize_key(key: Any) -> Any:
    """Return `key` as a float if it is a number or a number's text, and otherwise unchanged."""
    try:
        return float(key)
    except TypeError, ValueError:
        return key


def unpack_layout(spec: ExerciseSpec, layout: ResultLayout, value: Any, path: str) -> NamedValues:
    if isinstance(layout, str):
        return {layout: value}
    if isinstance(layout, list) and isinstance(value, dict):
        return {
            key: value[key] if key in value else diagnose_missing_key(key, value, layout)
            for key in layout
        }
    if isinstance(layout, list):
        diagnostic = Diagnostic(
            "not a dict",
            "Here {path} is {actual}, but it should be a dict with the keys {keys}.",
            path=path,
            actual=describe_value(value),
            keys=join_words([repr(key) for key in layout]),
        )
        return dict.fromkeys(layout, diagnostic)
    if mismatch := diagnose_sequence(spec, layout, value):
        return dict.fromkeys(list_layout_names(layout), mismatch)
    values: NamedValues = {}
    for index, (item_layout, item) in enumerate(zip(layout, value, strict=True)):
        values |= unpack_layout(spec, item_layout, item, f"result[{index}]")
    return values


def diagnose_sequence(
    spec: ExerciseSpec, layout: tuple[ResultLayout, ...], value: Any
) -> Diagnostic | None:
    if not isinstance(value, tuple | list) or len(value) != len(layout):
        return Diagnostic(
            "wrong number of results",
            "The function returns {actual}, not {count} results: {expected}.",
            actual=describe_value(value),
            count=len(layout),
            expected=format_layout(layout),
        )

    def matches_layout(item_layout: ResultLayout, item: Any) -> bool:
        if isinstance(item_layout, list):
            return isinstance(item, dict) and item_layout[0] in item
        shape = spec.shapes.get(item_layout) if isinstance(item_layout, str) else None
        return is_array(item) if isinstance(shape, tuple) and shape else not isinstance(item, dict)

    is_in_order = all(map(matches_layout, layout, value, strict=False))
    if not is_in_order and all(
        any(matches_layout(item_layout, item) for item in value) for item_layout in layout
    ):
        template = "The results are in the wrong order. Return {expected}."
        return Diagnostic("results swapped", template, expected=format_layout(layout))
    return None


def format_layout(layout: tuple[ResultLayout, ...]) -> str:
    return ", ".join(
        i if isinstance(i, str) else f"{{{', '.join(list_layout_names(i))}}}" for i in layout
    )


def diagnose_missing_key(key: str, actual: dict[Any, Any], expected: list[str]) -> Diagnostic:
    extra_keys = {
        format_value(other).strip("'").lower(): other for other in actual if other not in expected
    }
    if close_keys := difflib.get_close_matches(key.lower(), extra_keys, n=1, cutoff=0.5):
        template = "The key {key!r} is missing, and there is {other}. Is it misspelt?"
        return Diagnostic(
            "misspelt key", template, key=key, other=format_value(extra_keys[close_keys[0]])
        )
    template = "The key {key!r} is missing from {actual}."
    return Diagnostic("missing key", template, key=key, actual=describe_value(actual))
