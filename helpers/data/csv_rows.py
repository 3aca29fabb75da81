"""Split CSV text into a header and rows, whatever its delimiter."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from helpers.errors import CourseError

DELIMITERS = ",;\t|"

HeaderPredicate = Callable[[list[str]], bool]


@dataclass
class SpreadsheetRow:
    """A row's cells and its line number. Indexing returns a cell without surrounding whitespace."""

    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column].strip()


def create_line_error(path: Path, line: int, message: str) -> CourseError:
    """Return a `CourseError` with `message`, prefixed by `path` and the `line` number."""
    return CourseError(f"{path}, line {line}: {message}")


def read_csv_rows(path: Path, text: str, is_header: HeaderPredicate) -> list[SpreadsheetRow]:
    """Return the rows of `text`, starting at the header, from which the delimiter is detected."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # a cell may contain an essay
    lines = io.StringIO(text, newline="").readlines()
    for header_index, line in enumerate(lines):
        cells_by_delimiter = {
            candidate: next(csv.reader([line], delimiter=candidate)) for candidate in DELIMITERS
        }
        delimiter = max(
            cells_by_delimiter, key=lambda candidate: sum(map(bool, cells_by_delimiter[candidate]))
        )
        if is_header(cells_by_delimiter[delimiter]):
            return parse_csv(path, lines, header_index, delimiter)
    return []


def parse_csv(
    path: Path, lines: list[str], header_index: int, delimiter: str
) -> list[SpreadsheetRow]:
    reader = csv.reader(lines[header_index:], delimiter=delimiter, strict=True)
    rows = []
    line_number = header_index + 1
    try:
        for cells in reader:
            rows.append(SpreadsheetRow(line_number, cells))
            line_number = header_index + reader.line_num + 1
    except csv.Error as error:
        message = f"a quotation mark is misplaced ({error})."
        raise create_line_error(path, line_number, message) from error
    return rows


def split_header(
    path: Path, rows: list[SpreadsheetRow], is_header: HeaderPredicate
) -> tuple[list[str], list[SpreadsheetRow]] | None:
    """Return the titles in the first of `rows` that satisfies `is_header`, and the rows below it.

    Omit empty rows and columns. Return None if there is no header. `path` is for error messages.
    """
    header_index = next((index for index, row in enumerate(rows) if is_header(row.cells)), None)
    if header_index is None:
        return None
    header_row, *data_rows = [
        row for row in rows[header_index:] if any(cell.strip() for cell in row.cells)
    ]
    # An LMS's importer requires rows of equal width, and rejects added empty columns.
    used_columns = {
        column
        for row in (header_row, *data_rows)
        for column, cell in enumerate(row.cells)
        if cell.strip()
    }
    for row in data_rows:
        if any(cell.strip() for cell in row.cells[len(header_row.cells) :]):
            raise create_line_error(path, row.line, "it has more cells than the header.")
    header = [title.strip() for title in select_cells(header_row, used_columns)]
    return header, [SpreadsheetRow(row.line, select_cells(row, used_columns)) for row in data_rows]


def select_cells(row: SpreadsheetRow, columns: set[int]) -> list[str]:
    return [row.cells[column] if column < len(row.cells) else "" for column in sorted(columns)]
