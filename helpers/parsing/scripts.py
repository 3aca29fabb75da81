"""Read a lesson that was exported as a Python script, as if it were still a notebook.

Every editor marks the cells in its own way, so the markers are ignored: a statement is a code
cell, and a comment or a string that stands alone is text.
"""

import re
import tokenize
import warnings
from collections.abc import Iterator
from itertools import chain, groupby

from helpers.parsing.cells import Cell, SavedNotebook

CELL_MARKER = re.compile(r"#( In\[.*\]:| ?%%.*|!.*| (-\*- )?coding.*)")
# A logical line that belongs to the statement above it.
CONTINUATION = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
MAY_SPAN_LINES = re.compile(r"""[(\[{\\]|'''|\"\"\"""")
QUOTES = '"""'


def read_script(text: str) -> SavedNotebook:
    """Return the statements and comments of the script `text` as cells."""
    # By lines, not by parsing: one syntax error must not cost the rest of the file.
    cells = []
    for block in split_statements(re.split(r"\r\n?|\n", text)):
        if block[0].startswith(QUOTES):
            cells.append(Cell("markdown", "\n".join(block).strip().strip('"').strip()))
            continue
        code = list(block)
        while code and (code[-1].startswith("#") or not code[-1].strip()):
            code.pop()
        if code:
            cells.append(Cell("code", "\n".join(code)))
        cells += convert_comments(block[len(code) :])
    return SavedNotebook(cells)


def split_statements(lines: list[str]) -> Iterator[list[str]]:
    """Yield the lines of each top-level statement, with the comments that follow it."""
    block: list[str] = []
    index, is_decorated = 0, False
    while index < len(lines):
        line = lines[index]
        if not CONTINUATION.match(line):
            if block and not is_decorated:
                yield block
                block = []
            is_decorated = line.startswith("@")
        line_count = count_physical_lines(lines, index)
        block += lines[index : index + line_count]
        index += line_count
    if block:
        yield block


def count_physical_lines(lines: list[str], start: int) -> int:
    """Return the length of the logical line at index `start`; 1 if it cannot be tokenized."""
    first = lines[start].lstrip()
    if first.startswith(("#", "%", "!")) or not MAY_SPAN_LINES.search(first):
        return 1
    remaining_lines = (lines[index] for index in range(start + 1, len(lines)))
    tokens = tokenize.generate_tokens(
        (f"{line}\n" for line in chain([first], remaining_lines)).__next__
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            return next((token.end[0] for token in tokens if token.type == tokenize.NEWLINE), 1)
    except tokenize.TokenError, SyntaxError, ValueError:
        return 1


def convert_comments(lines: list[str]) -> Iterator[Cell]:
    """Yield a Markdown cell for each paragraph of comments in `lines`."""

    def is_text(line: str) -> bool:
        return line.startswith("#") and not CELL_MARKER.fullmatch(line)

    for is_paragraph, paragraph in groupby(lines, is_text):
        if is_paragraph:
            yield Cell("markdown", "\n".join(line[1:].removeprefix(" ") for line in paragraph))
