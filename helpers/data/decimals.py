"""Parse signed numbers that are written with a given decimal separator."""

import math
import re
import unicodedata

THOUSANDS_SEPARATORS = {".": ", '’", ",": ". '’"}  # by decimal separator
NUMBER_PATTERNS = {
    decimal: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)([{decimal}]\d*)?([eE][+-]?\d+)?"
    )
    for decimal, thousands in THOUSANDS_SEPARATORS.items()
}


def parse_decimal(cell: str, decimal: str) -> float | None:
    """Return the finite number in `cell`, whose decimal separator is `decimal`, or None."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not NUMBER_PATTERNS[decimal].fullmatch(text):
        return None
    try:
        number = float(re.sub(f"[{THOUSANDS_SEPARATORS[decimal]}]", "", text).replace(",", "."))
    except ValueError:  # it has no digits
        return None
    return number if math.isfinite(number) else None


def list_decimal_separators(cells: list[str]) -> list[str]:
    """Return the decimal separators with which the largest number of `cells` parse."""
    counts = {
        decimal: sum(parse_decimal(cell, decimal) is not None for cell in cells)
        for decimal in THOUSANDS_SEPARATORS
    }
    return [decimal for decimal, count in counts.items() if count == max(counts.values())]
