"""Decode filenames whose encoding is not recorded, as in a ZIP created on Windows."""

import functools
from collections.abc import Iterable
from contextlib import suppress

import chardet

UTF8 = "utf-8"
# The encoding of macOS and Linux, and the OEM code pages of Windows.
ENCODINGS = (UTF8, "cp437", "cp850", "cp852", "cp866", "cp932", "cp949", "cp950", "gb18030")


def detect_encoding(raw_paths: Iterable[bytes]) -> str:
    """Detect one encoding for all `raw_paths`, as a single name is often too short a sample."""
    names = {name for path in raw_paths for name in path.split(b"/") if not name.isascii()}
    sample = b"".join(name + b"\n" for name in sorted(names))
    result = chardet.detect(sample, include_encodings=ENCODINGS, no_match_encoding="cp437")
    return result["encoding"] or UTF8


def decode_name(raw_name: bytes, encoding: str) -> str:
    """Decode `raw_name` from `encoding`, escaping invalid bytes so that names stay distinct."""
    return raw_name.decode(encoding, errors="surrogateescape")


def find_equivalent_name(name: str, stored_names: Iterable[str]) -> str:
    """Return the item of `stored_names` that was decoded from the same bytes as `name`.

    Return `name` unless exactly one item matches.
    """
    if name.isascii():
        return name
    raw_names = encode_name(name)
    matches = [stored_name for stored_name in stored_names if raw_names & encode_name(stored_name)]
    return matches[0] if len(matches) == 1 else name


@functools.lru_cache(maxsize=2**14)
def encode_name(name: str) -> frozenset[bytes]:
    """Return the bytes of `name` in each of `ENCODINGS` that can represent it."""
    raw_names = set()
    for encoding in ENCODINGS:
        with suppress(UnicodeError):
            raw_names.add(name.encode(encoding))
    return frozenset(raw_names)
