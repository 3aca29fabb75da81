"""An exercise's test cases: inputs, expected results, and the results of each known mistake."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from helpers.checker.comparison import is_finite
from helpers.checker.spec import Arguments
from helpers.runtime import deserialize, serialize

# A value that the solution computes, with its variable's name if it has one.
IntermediateValue = tuple[str, Any]


@dataclass(eq=False)
class KnownMistake:
    """A common wrong answer, recognized by its results."""

    id: str
    message: str
    get_result: Callable[[int], Any]  # by case index; computed on demand


@dataclass(eq=False)
class TestCases:
    """The inputs on which an answer is called, and what its results are compared with."""

    inputs: list[Arguments]
    expected: list[Any]
    mistakes: list[KnownMistake]
    get_intermediate_values: Callable[[int], list[IntermediateValue]]  # by case index

    @cached_property
    def compared_count(self) -> int:
        """The number of cases with a finite expected result.

        On the remaining cases the solution itself returns NaN, so an answer only must not raise.
        """
        return sum(map(is_finite, self.expected))


def serialize_cases(cases: TestCases) -> bytes:
    """Return `cases` as gzipped JSON lines.

    Each mistake and each case's intermediate values have their own line, so that checking a correct
    answer parses none of them.
    """
    indexes = range(len(cases.inputs))
    header = [
        cases.inputs,
        cases.expected,
        [[mistake.id, mistake.message] for mistake in cases.mistakes],
    ]
    results = [[mistake.get_result(index) for index in indexes] for mistake in cases.mistakes]
    lines = [header, *results, *map(cases.get_intermediate_values, indexes)]
    return gzip.compress(b"\n".join(map(serialize, lines)), mtime=0)


def deserialize_cases(data: bytes) -> TestCases:
    """Return the cases that `serialize_cases` encoded in `data`. Lines are parsed on demand."""
    header, *lines = gzip.decompress(data).split(b"\n")
    inputs, expected, mistakes = deserialize(header)
    read_line = cache(deserialize)

    def create_result_getter(line: bytes) -> Callable[[int], Any]:
        return lambda index: read_line(line)[index]

    results, value_lines = lines[: len(mistakes)], lines[len(mistakes) :]
    known_mistakes = [
        KnownMistake(id, message, create_result_getter(line))
        for (id, message), line in zip(mistakes, results, strict=True)
    ]
    return TestCases(inputs, expected, known_mistakes, lambda index: read_line(value_lines[index]))
