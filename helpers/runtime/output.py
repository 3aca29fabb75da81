"""Capture what a student's code prints."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

MAX_OUTPUT_LENGTH = 4000  # characters


class OutputBuffer(io.TextIOBase):
    """A text stream that keeps the first MAX_OUTPUT_LENGTH characters, and counts all."""

    encoding = "utf-8"
    text = ""
    total_length = 0

    def write(self, text: str) -> int:
        self.text += text[: MAX_OUTPUT_LENGTH - len(self.text)]
        self.total_length += len(text)
        return len(text)


@contextlib.contextmanager
def silence_output() -> Iterator[OutputBuffer]:
    """Capture stdout and stderr, and ignore warnings and floating-point errors, in the block."""
    # nbgrader takes a cell's points away for anything on stderr, even a harmless warning.
    with (
        capture_output() as buffer,
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield buffer


@contextlib.contextmanager
def capture_output() -> Iterator[OutputBuffer]:
    """Redirect stdout and stderr to the yielded buffer within the block."""
    buffer: Any = OutputBuffer()
    with contextlib.redirect_stdout(buffer), contextlib.redirect_stderr(buffer):
        yield buffer
