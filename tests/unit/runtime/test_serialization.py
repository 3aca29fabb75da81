"""Serialization of the values that pass between processes."""

import enum

import pytest
from hypothesis import given, settings

from helpers.checker.formatting import describe_value
from helpers.runtime import Opaque, deserialize, serialize, to_serializable
from tests.support.strategies import VALUES


@settings(derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_serialization_round_trips(value):
    assert serialize(deserialize(serialize(value))) == serialize(value)
    assert describe_value(deserialize(serialize(value))) == describe_value(to_serializable(value))


def test_str_subclass_becomes_str():
    key = enum.Enum("Key", {"DW": "dw"}, type=str).DW
    assert [(type(item), item) for item in to_serializable({key: 1})] == [(str, "dw")]


def test_dict_with_tag_key_round_trips():
    tagged = {"kind": "float64", "value": 1.5}
    assert deserialize(serialize([tagged, {"value": 1.5}])) == [
        tagged,
        {"value": 1.5},
    ]


def test_deserialize_rejects_object_array():
    with pytest.raises(ValueError, match="array of dtype object"):
        deserialize(b'{"kind": "array", "type": "|O", "shape": [1], "data": "AAAAAAAAAAA="}')


def test_recursive_list_becomes_opaque():
    costs = []
    costs += [costs] * 20
    assert to_serializable(costs) == [Opaque("a list that holds itself")] * 20
