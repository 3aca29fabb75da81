"""Convert an exercise's description to its spec.

A description holds the keys of exercise.toml, completed with what the solution implies. A handout
stores it as JSON.
"""

from collections.abc import Mapping
from typing import Any

from helpers.checker import COUNT, ExerciseSpec, ResultLayout, Shape, Tolerance, matches_type

type Description = dict[str, Any]

COUNT_SHAPE = "count"
DEFAULT_HINT = "Work the failing input through by hand, and print your own steps beside it."
KEY_TYPES: dict[str, Any] = {
    "lesson": str,
    "hints": list[str],
    "may_call": list[str],
    "returns": Any,
    "keyed_by": str,
    "parts": dict[str, list[str]],
    "bookkeeping_parts": list[str],
    "optional": list[str],
    "may_ignore": list[str],
    "local_names": list[str],
    "shapes": dict[str, str | list[int | str]],
    "tolerances": dict[str, dict[str, int | float]],
}


def validate_keys(table: Description) -> None:
    """Raise ValueError if `table`, from exercise.toml, has an unknown key or a wrong type."""
    for key, value in table.items():
        if key not in KEY_TYPES:
            raise ValueError(f"there is no key {key!r}. Choose from: {', '.join(KEY_TYPES)}")
        if not matches_type(value, KEY_TYPES[key]):
            raise ValueError(f"{key} is {value!r}, but must have the type {KEY_TYPES[key]}")


def create_spec(description: Description, specs: Mapping[str, ExerciseSpec]) -> ExerciseSpec:
    """Return the spec for `description`. `specs` has those that it may call."""
    tolerances = description.get("tolerances", {})
    spec = ExerciseSpec(
        description["name"],
        description["lesson"],
        description["parameters"],
        description.get("hints") or [DEFAULT_HINT],
        returns=parse_layout(description["returns"]),
        shapes={name: parse_shape(axes) for name, axes in description.get("shapes", {}).items()},
        tolerances={name: parse_tolerance(table) for name, table in tolerances.items()},
        part_values=description.get("parts", {}),
        bookkeeping_parts=tuple(description.get("bookkeeping_parts", ())),
        defaults=tuple(description["defaults"]),
        optional=tuple(description["optional"]),
        may_ignore=tuple(description["may_ignore"]),
        keyed_by=description.get("keyed_by", ""),
        may_call=tuple(specs[name] for name in description["may_call"]),
        local_names=tuple(description.get("local_names", ())),
        rules_package=description["rules_package"],
    )
    validate_value_names(spec)
    return spec


def validate_value_names(spec: ExerciseSpec) -> None:
    """Raise ValueError unless the parts and tolerances of `spec` match the values returned."""
    part_names = [name for names in spec.parts.values() for name in names]
    if unknown_names := {*part_names, *spec.tolerances} - set(spec.value_names):
        raise ValueError(
            f"the solution returns no value named {min(unknown_names)!r}. "
            f"Its values are: {', '.join(map(repr, spec.value_names))}"
        )
    if unchecked_names := set(spec.value_names) - set(part_names):
        raise ValueError(f"the value {min(unchecked_names)!r} is in none of the parts")


def parse_layout(data: Any) -> ResultLayout:
    """Parse `data`: a value's name, an array for a tuple, or `{keys = [...]}` for a dict."""
    match data:
        case str():
            return data
        case list():
            return tuple(map(parse_layout, data))
        case {"keys": keys} if matches_type(keys, list[str]):
            return list(keys)
    raise ValueError(f"returns has {data!r}, which is not a name, an array or {{keys = [...]}}")


def parse_shape(data: str | list[int | str]) -> Shape:
    if isinstance(data, list):
        return tuple(data)
    if data != COUNT_SHAPE:
        raise ValueError(f"the shape {data!r} is neither an array of axes nor {COUNT_SHAPE!r}")
    return COUNT


def parse_tolerance(table: dict[str, float]) -> Tolerance:
    if table.keys() - {"absolute", "relative"} or not all(value >= 0 for value in table.values()):
        raise ValueError(f"the tolerance {table} takes `absolute` and `relative`, each at least 0")
    return Tolerance(**table)
