"""The course's glossary, and its table of formulas in NumPy."""

import tomllib
from pathlib import Path

from helpers.widgets.notes import Note, render_details, render_text

GLOSSARY_FILE = Path(__file__).with_suffix(".toml")


def glossary() -> Note:
    """Return two collapsible tables: the definition of each term, and each formula in NumPy."""
    entries = tomllib.loads(GLOSSARY_FILE.read_text(encoding="utf-8"))
    terms_table = _render_table(
        ["word", "meaning"], [list(entry) for entry in entries["terms"].items()]
    )
    formulas_table = _render_table(["on paper", "read it as", "in NumPy"], entries["formulas"])
    markup = render_details("Glossary", terms_table) + render_details(
        "From mathematics to NumPy", formulas_table
    )
    return Note("The glossary, and a table from mathematics to NumPy.", markup)


def _render_table(headings: list[str], rows: list[list[str]]) -> str:
    def render_row(tag: str, cells: list[str]) -> str:
        rendered_cells = [
            f'<{tag} style="text-align: left">{render_text(cell)}</{tag}>' for cell in cells
        ]
        return f"<tr>{''.join(rendered_cells)}</tr>"

    body = "".join(render_row("td", row) for row in rows)
    style = "table-layout: auto; font-size: inherit"
    return f'<table style="{style}"><thead>{render_row("th", headings)}</thead>{body}</table>'
