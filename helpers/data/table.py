"""A table with named columns and missing values, whose columns convert to a model's inputs."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.data.csv_rows import SpreadsheetRow, create_line_error, read_csv_rows, split_header
from helpers.data.decimals import THOUSANDS_SEPARATORS, list_decimal_separators, parse_decimal
from helpers.errors import CourseError

Array = NDArray[Any]

# In lower case. "none" is not among them, because it is often a category.
MISSING_MARKERS = {"", "na", "n/a", "n.a.", "#n/a", "#nv", "nan", "<na>", "null", *".?-–—"}
MAX_CATEGORY_COUNT = 20
PREVIEW_COUNT = 4


@dataclass(frozen=True, repr=False)
class Table:
    """The `rows` of the file at `path`, under the column titles in `header`.

    Its methods raise `CourseError` for a column that cannot be used.
    """

    path: Path
    header: list[str]
    rows: list[SpreadsheetRow]
    decimal_separators: list[str]  # those that are consistent with the file

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        width = max(map(len, ["column", *self.header]))
        lines = [f"{self.path.name}: {len(self)} rows", f"{'column':{width}}  missing  values"]
        for index, title in enumerate(self.header):
            cells = [row[index] for row in self.rows if not is_missing(row[index])]
            lines.append(f"{title:{width}}  {len(self) - len(cells):7}  {format_values(cells)}")
        return "\n".join(lines)

    def drop_missing(self, names: Sequence[str]) -> Table:
        """Return the table of the rows that have a value in each of the columns `names`."""
        rows = self.rows
        for name in names:
            index = self.find_column(name)
            rows = [row for row in rows if not is_missing(row[index])]
            if not rows:
                raise self.create_column_error(name, "has no value in any row that is left.")
        return replace(self, rows=rows)

    def get_numbers(self, name: str) -> Array:
        """Return the column `name` as floats, with shape (m,)."""
        cells, numbers = self.get_cells(name), []
        candidates = list_decimal_separators(cells)
        separators = [item for item in candidates if item in self.decimal_separators]
        for row, cell in zip(self.rows, cells, strict=True):
            readings = {parse_decimal(cell, item) for item in separators or self.decimal_separators}
            if None in readings:
                problem = (
                    f'has "{cell}", which is not a number. Write the number alone, in the same '
                    "notation as the others; or empty the cell; or use the column as categorical."
                )
                raise self.create_column_error(name, problem, row)
            if len(readings) > 1:
                problem = (
                    f'has "{cell}", which can be read in two ways. Give `read_table` the '
                    'decimal separator, as decimal="." or decimal=",".'
                )
                raise self.create_column_error(name, problem, row)
            numbers.append(readings.pop())
        return np.array(numbers)

    def get_categories(self, name: str) -> list[str]:
        """Return each row's category in the column `name`."""
        cells, spellings = self.get_cells(name), dict[str, str]()
        if (count := len(set(cells))) > MAX_CATEGORY_COUNT:
            raise self.create_column_error(
                name,
                f"has {count} categories ({format_values(cells)}), and the limit is "
                f"{MAX_CATEGORY_COUNT}. Use it as numeric, merge categories, or leave it out.",
            )
        for row, cell in zip(self.rows, cells, strict=True):
            if (spelling := spellings.setdefault(cell.casefold(), cell)) != cell:
                problem = f'has both "{spelling}" and "{cell}". Spell each category in one way.'
                raise self.create_column_error(name, problem, row)
        return cells

    def get_labels(self, name: str, positive: object) -> Array:
        """Return labels of shape (1, m): 1 where the two-valued column `name` is `positive`."""
        cells = self.get_cells(name)
        if (count := len(set(cells))) != 2:
            problem = f"has {count} values ({format_values(cells)}), but an outcome needs two."
            raise self.create_column_error(name, problem)
        labels = [normalize_text(str(positive)) == cell for cell in self.get_categories(name)]
        if not any(labels):
            problem = f'has no "{positive}". Its values are: {format_values(cells)}.'
            raise self.create_column_error(name, problem)
        return np.array([labels], dtype=int)

    def get_cells(self, name: str) -> list[str]:
        """Return the text of the column `name`, which must be complete and not constant."""
        index = self.find_column(name)
        if row := next((row for row in self.rows if is_missing(row[index])), None):
            raise self.create_column_error(name, "has no value. Call `drop_missing` first.", row)
        cells = [row[index] for row in self.rows]
        if len(set(cells)) == 1:
            problem = f'is "{cells[0]}" in every row that is used, so it gives no information.'
            raise self.create_column_error(name, problem)
        return cells

    def find_column(self, name: str) -> int:
        """Return the index of the only column titled `name`, ignoring case."""
        key, keys = normalize_text(str(name)).casefold(), list(map(str.casefold, self.header))
        if key not in keys:
            titles = ", ".join(f'"{other}"' for other in self.header)
            raise CourseError(f'{self.path} has no column "{name}". Its columns are: {titles}.')
        if keys.count(key) > 1:
            raise self.create_column_error(name, "occurs more than once. Give each its own title.")
        return keys.index(key)

    def create_column_error(
        self, name: str, problem: str, row: SpreadsheetRow | None = None
    ) -> CourseError:
        """Return an error saying that the column `name` has `problem`, in `row` if it is given."""
        message = f'the column "{name}" {problem}'
        if row:
            return create_line_error(self.path, row.line, message)
        return CourseError(f"{self.path}: {message}")


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_MARKERS


def normalize_text(text: str) -> str:
    """Return `text` with composed accents and single spaces, as a user would type it."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def format_values(cells: list[str]) -> str:
    """Return the first distinct values in `cells`, as a list for display."""
    values = list(dict.fromkeys(cells))
    return " | ".join(values[:PREVIEW_COUNT] + ["…"] * (len(values) > PREVIEW_COUNT))


def has_titles(cells: list[str]) -> bool:
    """Return whether `cells` can be a header, unlike a caption above the table."""
    return sum(bool(cell.strip()) for cell in cells) > 1


def detect_decimal_separators(rows: list[SpreadsheetRow]) -> list[str]:
    """Return the decimal separators that the numeric columns of `rows` require, or else both.

    A column of values such as 3,750 is ambiguous alone, and follows the columns that are not.
    """
    required = set()
    for column in zip(*(row.cells for row in rows), strict=True):
        cells = [cell for cell in set(column) if not is_missing(cell)]
        decimal, *others = list_decimal_separators(cells)
        if not others and all(parse_decimal(cell, decimal) is not None for cell in cells):
            required.add(decimal)
    return sorted(required or THOUSANDS_SEPARATORS)


def parse_table(path: Path, text: str, decimal: str | None = None) -> Table:
    """Return the table in the CSV `text` of `path`. `decimal` is as for `read_table`."""
    if decimal and decimal not in THOUSANDS_SEPARATORS:
        raise CourseError(f'decimal is {decimal!r}, but must be "." or ",".')
    header, rows = split_header(path, read_csv_rows(path, text, has_titles), has_titles) or ([], [])
    if not rows:
        raise CourseError(f"{path} needs a row of two or more column titles, with data below it.")
    rows = [SpreadsheetRow(row.line, list(map(normalize_text, row.cells))) for row in rows]
    separators = [decimal] if decimal else detect_decimal_separators(rows)
    return Table(path, list(map(normalize_text, header)), rows, separators)


def validate_independent_rows(X: Array, names: Sequence[str]) -> None:
    """Raise `CourseError` if a row of `X` is a linear combination of the rows above it.

    `names` has the feature name of each row.
    """
    if X.shape[1] <= len(X):
        raise CourseError(
            f"{X.shape[1]} examples are too few for {len(X)} coefficients. Use fewer columns."
        )
    normalized = X / np.linalg.norm(X, axis=1, keepdims=True)  # the rank must not depend on units
    for index, name in enumerate(names):
        if np.linalg.matrix_rank(normalized[: index + 1], tol=1e-7) <= index:
            raise CourseError(
                f'The feature "{name}" is a linear combination of those before it '
                f"({', '.join(names[:index])}), so their coefficients cannot be told apart. "
                "Leave out its column."
            )
