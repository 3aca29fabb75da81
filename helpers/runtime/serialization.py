"""Convert values to data that can be stored or sent between processes without running code."""

import binascii
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

NUMERIC_KINDS = "biuf"  # NumPy's kinds: booleans, integers, floats
NUMBER_TYPES = (int, float, np.number, np.bool_)
NUMPY_TYPES = (np.ndarray, np.generic)
PRIMITIVE_TYPES = {str, float, bool, type(None)}  # tested first, as most values are of these
MAX_DEPTH = 12
MAX_EMPTY_ROW_COUNT = 100_000  # empty rows take no memory until they are formatted


@dataclass(frozen=True, repr=False)
class Opaque:
    """A placeholder for a value that cannot be serialized."""

    description: str

    def __repr__(self) -> str:
        return self.description


OPAQUE_FUNCTION = Opaque("a function")


def to_serializable(
    value: Any, max_size: float = math.inf, ancestor_ids: tuple[int, ...] = ()
) -> Any:
    """Return a deep copy of `value`, with an `Opaque` for each part that cannot be serialized.

    An array of more than `max_size` entries becomes an `Opaque` too. `ancestor_ids` are the ids of
    the enclosing containers, for detecting cycles.
    """
    if type(value) in PRIMITIVE_TYPES:
        return value
    if isinstance(value, NUMPY_TYPES) and not isinstance(value, str):
        if value.dtype.kind not in NUMERIC_KINDS:
            return Opaque(f"an array of {'text' if value.dtype.kind in 'SU' else value.dtype}")
        if value.size > max_size:
            return Opaque(f"an array of shape {value.shape}")
        if value.size == 0 and math.prod(filter(None, value.shape)) > MAX_EMPTY_ROW_COUNT:
            return Opaque(f"an empty array of shape {value.shape}")
        return np.array(value) if isinstance(value, np.ndarray) else value
    if isinstance(value, int):
        return Opaque("an enormous whole number") if abs(value) > 2**64 else int(value)
    if isinstance(value, (str, float)):  # of a subclass, which another process may not have
        return str.__str__(value) if isinstance(value, str) else float(value)
    if isinstance(value, Opaque):
        return value
    if id(value) in ancestor_ids:  # as after `costs.append(costs)`
        return Opaque(f"a {type(value).__name__} that holds itself")
    ancestor_ids = (*ancestor_ids, id(value))
    if len(ancestor_ids) <= MAX_DEPTH and isinstance(value, (list, tuple)):
        items = [to_serializable(item, max_size, ancestor_ids) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if len(ancestor_ids) <= MAX_DEPTH and isinstance(value, (dict, Mapping)):
        return {
            to_serializable(k, max_size, ancestor_ids): to_serializable(v, max_size, ancestor_ids)
            for k, v in value.items()
        }
    return OPAQUE_FUNCTION if callable(value) else Opaque(f"a {type(value).__name__}")


def serialize(value: Any) -> bytes:
    """Return `value` as JSON bytes that `deserialize` reads."""
    return serialize_unchecked(to_serializable(value))


def serialize_unchecked(value: Any) -> bytes:
    """Serialize a `value` that `to_serializable` returned, in half the time of `serialize`."""
    return json.dumps(_encode(value), check_circular=False).encode()


def deserialize(data: bytes) -> Any:
    """Return the value that `serialize` encoded in `data`. Raise ValueError for any other bytes."""
    try:
        return json.loads(data.decode(), object_hook=_decode)
    except (TypeError, LookupError, OverflowError, RecursionError, SyntaxError) as error:
        raise ValueError(f"Cannot deserialize the data: {error}") from error


def _encode(value: Any) -> Any:
    """Return `value` as JSON data. A type that JSON lacks becomes an object with a "kind" tag."""
    if type(value) in PRIMITIVE_TYPES:
        return value
    if isinstance(value, list):
        return list(map(_encode, value))
    if isinstance(value, dict):
        if "kind" not in value and set(map(type, value)) == {str}:
            return {key: _encode(item) for key, item in value.items()}
        return {"kind": "dict", "keys": _encode(list(value)), "items": _encode([*value.values()])}
    if isinstance(value, tuple):
        return {"kind": "tuple", "items": _encode(list(value))}
    if isinstance(value, np.float64):  # by far the most common, and JSON represents it exactly
        return {"kind": "float64", "value": value}
    if isinstance(value, NUMPY_TYPES) and not isinstance(value, str):
        tag = "array" if isinstance(value, np.ndarray) else "scalar"
        data = binascii.b2a_base64(value.tobytes()).decode()
        return {"kind": tag, "type": value.dtype.str, "shape": value.shape, "data": data}
    if isinstance(value, Opaque):
        return {"kind": "opaque", "description": value.description}
    return value


def _decode(fields: dict[str, Any]) -> Any:
    match fields.get("kind"):
        case None:
            return fields
        case "float64":
            return np.float64(float(fields["value"]))
        case "dict":
            return dict(zip(fields["keys"], fields["items"], strict=True))
        case "tuple":
            return tuple(fields["items"])
        case "array" | "scalar" as tag:
            dtype = np.dtype(str(fields["type"]))
            if dtype.kind not in NUMERIC_KINDS:
                raise ValueError(f"Cannot deserialize an array of dtype {dtype}.")
            numbers = np.frombuffer(binascii.a2b_base64(fields["data"]), dtype)
            array = numbers.reshape(fields["shape"]).copy()
            return array if tag == "array" else array[()]
        case "opaque":
            return Opaque(str(fields["description"]))
    raise ValueError(f"Cannot deserialize a value tagged {fields['kind']!r}.")


def is_number(value: Any) -> bool:
    """Return whether `value` is a Python number, a NumPy scalar or a 0-dimensional array."""
    if isinstance(value, np.ndarray):
        return value.ndim == 0
    return isinstance(value, NUMBER_TYPES)


def is_array(value: Any) -> bool:
    """Return whether `value` is a NumPy array with at least one axis."""
    return isinstance(value, np.ndarray) and value.ndim > 0
