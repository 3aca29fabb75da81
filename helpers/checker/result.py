"""The result of a check."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from helpers.errors import CheckerError

# The diagnostic ids that other code tests for. They are stored, so they must not change.
NOT_ATTEMPTED = "not attempted"
UNEXPLAINED = "wrong values"
STOPPED = "stopped"
ENDLESS_LOOP = "endless loop"
OUT_OF_MEMORY = "out of memory"
USES_THE_REFERENCE = "uses the reference"
UNDEFINED_NAME = "undefined name"
SYNTAX_ERROR = "syntax error"
CHANGED_IN_PLACE = "changed in place"
MISSING_DEFAULT = "missing default"
PARAMETERS_CHANGED = "parameters changed"
UNFINISHED = "unfinished"
RESULT_REUSED = "result reused"
ONLY_BOOKKEEPING = "only bookkeeping"
FAILS_WORKED_EXAMPLE = "fails the worked example"
NO_EFFECT = "an argument has no effect"


def format_location(line_number: int, function_name: str = "") -> str:
    """Return words for the line `line_number`, which name `function_name` unless that is empty."""
    return f"line {line_number} in `{function_name}`" if function_name else f"line {line_number}"


@dataclass
class CheckResult:
    """Whether an answer passed and, if it did not, the diagnostic and the marked lines."""

    exercise: str
    part: str | None  # the part that was checked; None for all parts
    parts: dict[str, bool]  # whether each part passed
    diagnostic_id: str = ""  # empty for a pass
    message: str = ""
    details: dict[str, str] = field(default_factory=dict)  # such as the input, expected, yours
    figure: str = ""  # SVG
    # [line number, text, rank, function name] for each line. Rank 1 is the likeliest fault, and 0
    # is unmarked. The name is empty if the answer has no helpers, and older stored rows lack it.
    listing: list[list[Any]] = field(default_factory=list)
    # [name, line number, function name], with the same rule for the function name.
    correct_variables: list[list[Any]] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.diagnostic_id

    @property
    def headline(self) -> str:
        if self.diagnostic_id == NOT_ATTEMPTED:
            return f"{self.exercise} is not attempted yet."
        name = f"{self.exercise} ({self.part})" if self.part else self.exercise
        return f"{name} passes." if self.passed else f"{name} is not right yet."

    @property
    def marked_rows(self) -> list[list[Any]]:
        """The marked rows of `listing`, likeliest first."""
        return sorted((row for row in self.listing if row[2]), key=lambda row: row[2])

    @property
    def marked_locations(self) -> list[str]:
        """Words for the location of each marked line, likeliest first."""
        return [format_location(row[0], *row[3:]) for row in self.marked_rows]

    @property
    def marked_lines(self) -> list[tuple[int, str]]:
        """The number and text of each marked line, likeliest first."""
        return [(line_number, text.strip()) for line_number, text, *_ in self.marked_rows]

    @property
    def location_hint(self) -> str:
        """Sentences that name the correct variables and the lines to inspect."""
        correct_text = " ".join(
            f"`{name}`, on {format_location(*location)}, is right."
            for name, *location in self.correct_variables
        )
        locations = self.marked_locations
        sentences = [f"Look at {locations[0]}."] if locations else []
        if others := locations[1:3]:
            sentences.append(f"If that line is right, look at {' and '.join(others)}.")
        return "\n".join(filter(None, [correct_text, " ".join(sentences)]))

    def __str__(self) -> str:
        lines = [self.headline, self.message, self.location_hint]
        lines += [
            f"  {location + ':':<9} {text}"
            for location, (_, text) in zip(self.marked_locations, self.marked_lines, strict=True)
        ]
        if len(set(self.parts.values())) > 1:
            part_states = [
                f"{part} {'passes' if passed else 'fails'}" for part, passed in self.parts.items()
            ]
            lines[0] += f" Parts: {', '.join(part_states)}."
        for label, text in self.details.items():
            lines.append(f"  {label + ':':<10}" + text.replace("\n", "\n" + " " * 12))
        return "\n".join(filter(None, lines))


@contextlib.contextmanager
def wrap_checker_errors(exercise_name: str) -> Iterator[None]:
    """Re-raise an exception in the block as `CheckerError`, so that no student is blamed for it."""
    try:
        yield
    except CheckerError:
        raise
    except Exception as error:
        raise CheckerError(
            f"The check of {exercise_name} failed with {error!r}. "
            "That is a fault in the course, not in your answer: please report it."
        ) from error
