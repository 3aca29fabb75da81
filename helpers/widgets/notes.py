"""Text output in plain HTML, which needs no kernel and suits light and dark themes."""

import html
import re
from dataclasses import dataclass

from helpers.palette import GREY


@dataclass
class Note:
    """A cell output, with a plain `text` form and an HTML `markup` form."""

    text: str
    markup: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        style = "max-width: 720px; line-height: 1.4"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{self.markup}</div>'


def render_text(text: str) -> str:
    """Return `text` as escaped HTML, with spans in backticks as code elements."""
    return re.sub("`(.+?)`", r"<code>\1</code>", html.escape(text))


def render_callout(markup: str, colour: str = GREY) -> str:
    """Return the HTML `markup` in a block with a left border in `colour`."""
    style = f"border-left: 4px solid {colour}; margin: 0 10px 8px; padding: 2px 10px"
    return f'<div style="{style}">{markup}</div>'


def render_details(title: str, markup: str) -> str:
    """Return the HTML `markup` in a collapsed details element, with the summary `title`."""
    return (
        f'<details style="border: 1px solid {GREY}; border-radius: 6px; margin: 6px 0">'
        f'<summary style="cursor: pointer; padding: 6px 10px">{title}</summary>{markup}</details>'
    )
