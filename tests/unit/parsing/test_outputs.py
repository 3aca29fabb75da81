"""Stripping outputs in chunks gives the same result as parsing the whole file."""

import contextlib
import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.parsing import outputs, read_notebook

SPECIAL_STRINGS = [
    '"',
    "\\",
    "[",
    "]",
    "{",
    "}",
    "\n",
    "é",
    "😀",
    '"outputs": [',
    '"execution_count": 1',
]
TEXT = st.lists(st.sampled_from(SPECIAL_STRINGS), max_size=6).map("".join)
VALUE = st.recursive(
    TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=5
)
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]


def create_notebook(cells, was_run=True):
    return {
        "cells": [
            {
                "attachments": {"a.png": output},
                "execution_count": 12 if was_run else None,
                "outputs": [output] if was_run else [],
                "source": source,
            }
            for source, output in cells
        ],
        "metadata": {"widgets": {"state": {}} if was_run else {}, "version": "3.14"},
    }


def strip_and_parse(data, **options):
    return json.loads(outputs.strip_outputs(io.BytesIO(data), **options), strict=False)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(TEXT, VALUE), max_size=3),
    st.integers(1, 200),
    st.sampled_from(ENCODINGS),
    st.sampled_from([None, 1]),
)
def test_only_outputs_are_removed_at_any_chunk_size(cells, chunk_size, encoding, indent):
    data = json.dumps(create_notebook(cells), indent=indent, ensure_ascii=False).encode(encoding)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(outputs, "CHUNK_BYTES", chunk_size)
        assert strip_and_parse(data) == create_notebook(cells, was_run=False)


def test_attachments_past_the_limit_are_dropped(monkeypatch):
    monkeypatch.setattr(outputs, "MAX_ATTACHMENT_BYTES", 50_000)
    data = json.dumps(create_notebook([("", "x" * 30_000)] * 2)).encode()
    assert [len(cell["attachments"]) for cell in strip_and_parse(data)["cells"]] == [1, 0]


def test_source_notebook_keeps_attachments():
    data = json.dumps(create_notebook([("", "x")])).encode()
    (cell,) = strip_and_parse(data, is_source=True)["cells"]
    assert (cell["attachments"], cell["outputs"]) == ({"a.png": "x"}, [])


def test_nonstandard_json_is_accepted():
    data = b'{"cells": [{"outputs": [NaN, "\xff\t"], "source": "caf\xe9\t"}]}'
    assert strip_and_parse(data) == {"cells": [{"outputs": [], "source": "caf\ufffd\t"}]}


def test_corruption_never_drops_cell_silently():
    cells = [(f"x = [{index}]", {"text": ["a ] b", 'c " [']}) for index in range(3)]
    data, rng = json.dumps(create_notebook(cells)).encode(), random.Random(0)
    for end in range(len(data)):
        with pytest.raises(ValueError):
            strip_and_parse(data[:end])
    for _ in range(3000):
        damaged = bytearray(data)
        damaged[rng.randrange(20, len(data))] = rng.choice(b'"\\[]{} ')
        with contextlib.suppress(ValueError):
            assert len(strip_and_parse(damaged)["cells"]) == 3


@pytest.mark.parametrize("offset", range(outputs.CHUNK_BYTES - 120, outputs.CHUNK_BYTES, 13))
def test_pass_marker_survives_at_any_offset(offset):
    marker = "logreg-pass-0123456789abcdef"
    file = io.BytesIO(json.dumps({"cells": [{"outputs": ["x" * offset + marker]}]}).encode())
    stripped = outputs.strip_outputs(file).encode()
    assert read_notebook(stripped).pass_markers == {marker} and b"xxx" not in stripped
    assert outputs.strip_outputs(io.BytesIO(stripped)).count('"outputs": []') == 1
