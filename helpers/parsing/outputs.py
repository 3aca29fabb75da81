"""Drop a notebook's outputs while it is read, so that they use no memory.

Streaming JSON parsers hold each string whole, and one string may be nearly all of a notebook. So
this only finds where an output ends, and leaves the parsing of the remainder to `json`.
"""

import codecs
import json
import re
from typing import IO

from helpers.checker import MARKER_PATTERN

CHUNK_BYTES = 2**13
MAX_KEY_BYTES = 100  # including the whitespace after it
MAX_MARKER_COUNT = 1000
MAX_ATTACHMENT_BYTES = 16 * 2**20  # in one notebook

# Inside a string every quotation mark follows a backslash, so these match nothing but keys.
OUTPUT_KEY = re.compile(rb'"(outputs|widgets)"\s*:\s*[\[{](?![\]}])')
OUTPUT_OR_ATTACHMENT_KEY = re.compile(rb'"(outputs|widgets|attachments)"\s*:\s*[\[{](?![\]}])')
EXECUTION_COUNT = re.compile(rb'"execution_count"\s*:\s*\d+')

QUOTE_OR_BACKSLASH_ESCAPE = re.compile(rb'\\[\\"]')
QUOTE, BACKSLASH = b'"\\'

# Skips complete strings, up to a bracket, an unterminated string or the end of the buffer.
NEXT_DELIMITER = re.compile(rb'(?:[^][{}"]++|"[^"]*+")*+(?P<delimiter>.?)')


def strip_outputs(file: IO[bytes], is_source: bool = False) -> str:
    """Return the JSON of the notebook in `file`, without outputs. Invalid JSON stays invalid.

    With `is_source`, all attachments are kept. Otherwise they are kept up to MAX_ATTACHMENT_BYTES,
    and so are the markers of passing checks.
    """
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    if not encoding.startswith("utf-8"):  # in UTF-8, no other character holds a bracket's byte
        file = codecs.EncodedFile(file, "utf-8", encoding, "replace")
    reader = ChunkReader(file)
    key_pattern = OUTPUT_KEY if is_source else OUTPUT_OR_ATTACHMENT_KEY
    parts, buffer = [], b""
    while chunk := reader.read_chunk():
        buffer += chunk
        while key_match := key_pattern.search(buffer):
            parts.append(buffer[: key_match.end()])
            read_value = capture_attachments if key_match[1] == b"attachments" else skip_value
            content, buffer = read_value(buffer[key_match.end() :], reader)
            parts.append(content)
        parts.append(buffer[:-MAX_KEY_BYTES])
        buffer = buffer[-MAX_KEY_BYTES:]  # a key may continue in the next chunk
    stripped = EXECUTION_COUNT.sub(b'"execution_count": null', b"".join([*parts, buffer]))
    if reader.markers and not is_source:
        markers = b" ".join(sorted(reader.markers))
        stripped = stripped.replace(b"{", b'{"pass_markers": "%s",' % markers, 1)
    return stripped.decode("utf-8-sig", "replace")


class ChunkReader:
    """Reads `file` in chunks, and collects the pass markers in it."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.tail = file, b""
        self.markers: set[bytes] = set()
        self.attachment_budget = MAX_ATTACHMENT_BYTES
        self.captured: bytearray | None = None  # dropped if it outgrows the budget

    def read_chunk(self) -> bytes:
        chunk = self.file.read(CHUNK_BYTES)
        buffer = self.tail + chunk
        if len(self.markers) < MAX_MARKER_COUNT and b"-" in buffer:  # base64 has no hyphen
            self.markers.update(MARKER_PATTERN.findall(buffer))
        self.tail = buffer[-MAX_KEY_BYTES:]
        if self.captured is not None:
            self.captured += chunk
            if len(self.captured) > self.attachment_budget:
                self.captured = None
        return chunk


def skip_value(buffer: bytes, reader: ChunkReader) -> tuple[bytes, bytes]:
    """Discard the value that `buffer` starts in, reading further chunks from `reader`.

    Return empty content, and the buffer from the value's closing bracket on.
    """
    return b"", skip_to_closing_bracket(buffer, reader)


def capture_attachments(buffer: bytes, reader: ChunkReader) -> tuple[bytes, bytes]:
    """Return what `skip_value` does, but with the content if it fits the budget of `reader`."""
    reader.captured = bytearray(buffer)
    remainder = skip_to_closing_bracket(buffer, reader)
    captured, reader.captured = reader.captured, None
    content = bytes(captured[: -len(remainder)]) if captured else b""
    reader.attachment_budget -= len(content)
    return content, remainder


def skip_to_closing_bracket(buffer: bytes, reader: ChunkReader) -> bytes:
    """Read from `reader` until the bracket that precedes `buffer` is closed.

    Return the buffer from the closing bracket on, which is empty if the file ends first.
    """
    depth = 1
    while True:
        # Mask the escapes that could hide the end of a string, without shifting any offset.
        masked = QUOTE_OR_BACKSLASH_ESCAPE.sub(b"__", buffer)
        open_string = b""
        for token in NEXT_DELIMITER.finditer(masked):
            match token["delimiter"]:
                case b"[" | b"{":
                    depth += 1
                case b"]" | b"}":
                    depth -= 1
                    if depth == 0:
                        return buffer[token.start("delimiter") :]
                case b'"':
                    open_string = b'"\\' if masked.endswith(b"\\") else b'"'
                    break
        chunk = reader.read_chunk()
        while open_string == b'"' and is_inside_string(chunk):  # most chunks of an image
            chunk = reader.read_chunk()
        if not chunk:
            return b""
        buffer = open_string + chunk


def is_inside_string(chunk: bytes) -> bool:
    """Return whether a string that is open before `chunk` is still open after it, unescaped."""
    return bool(chunk) and QUOTE not in chunk and chunk[-1] != BACKSLASH
