"""Display a check's result: as HTML in a notebook or page, and as plain text elsewhere."""

import re
import sys

from markupsafe import Markup, escape

from helpers.checker.result import NOT_ATTEMPTED, CheckResult
from helpers.palette import GREEN, MID_GREY, ORANGE

# A translucent tint keeps the page's text color, so it suits light and dark themes.
# The two `ignore` classes stop MathJax from reading a student's $ signs as formulas.
BOX = Markup(
    '<div class="verdict tex2jax_ignore mathjax_ignore" style="border-left:4px solid {color};'
    'background:{color}1a;padding:6px 12px;line-height:1.5">{content}</div>'
)
PARAGRAPH = Markup('<div style="margin:4px 0">{}</div>')
GRID = Markup(
    '<div style="display:grid;grid-template-columns:auto 1fr;gap:0 12px;margin:4px 0">{}</div>'
)
DETAIL = Markup(
    '<span style="opacity:.75">{}</span><span style="font-family:monospace;font-size:90%;'
    'white-space:pre-wrap;overflow-wrap:anywhere;align-self:center">{}</span>'
)
LISTING = Markup(
    '<div style="font-family:monospace;font-size:90%;margin:4px 0;overflow-x:auto">{}</div>'
)
LINE = Markup('<div style="white-space:pre;opacity:.7">{:5d}  {}</div>')
LIKELY_LINE = Markup(
    '<div style="white-space:pre"><mark style="color:inherit;background:{color}20;padding:0">'
    "?{:4d}  {}</mark></div>"
)
LIKELIEST_LINE = Markup(
    '<div style="white-space:pre"><mark style="color:inherit;background:{color}40;padding:0;'
    'font-weight:bold">&gt;{:4d}  {}</mark></div>'
)
STATUS_SYMBOLS = {True: "✓", False: "✗"}


def is_in_notebook() -> bool:
    """Return whether this process is a Jupyter kernel."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def display_output(text: str, markup: Markup) -> None:
    """Display `markup` in a notebook, or print `text` elsewhere."""
    if is_in_notebook():
        bundle = {"text/plain": text, "text/html": str(markup)}
        sys.modules["IPython"].display.display(bundle, raw=True)
    else:
        encoding = sys.stdout.encoding or "utf-8"  # a legacy terminal cannot encode σ
        print(text.encode(encoding, "replace").decode(encoding))


def render_box(content: Markup, color: str = MID_GREY) -> Markup:
    """Return `content` in a box with a border and tint of `color`."""
    return BOX.format(content=content, color=color)


def render_text(text: str) -> Markup:
    """Return `text` as HTML, with spans in backticks set as code."""
    return Markup(
        re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))).replace("\n", "<br>")
    )


def render_result(result: CheckResult) -> Markup:
    """Return `result` as an HTML box."""
    if result.diagnostic_id == NOT_ATTEMPTED:
        return render_box(
            Markup("<b>{}</b> {}").format(result.headline, render_text(result.message))
        )
    content = Markup("<b>{} {}</b>").format(STATUS_SYMBOLS[result.passed], result.headline)
    if len(result.parts) > 1:
        for part, passed in result.parts.items():
            content += Markup("&emsp;{}&nbsp;{}").format(STATUS_SYMBOLS[passed], part)
    if result.message:
        content += PARAGRAPH.format(render_text(result.message))
    if result.location_hint:
        content += PARAGRAPH.format(render_text(result.location_hint))
    if result.listing:
        lines = [
            {0: LINE, 1: LIKELIEST_LINE}.get(rank, LIKELY_LINE).format(
                line_number, text, color=ORANGE
            )
            for line_number, text, rank, *_ in result.listing
        ]
        content += LISTING.format(Markup().join(lines))
    if result.details:
        content += GRID.format(Markup().join(DETAIL.format(*row) for row in result.details.items()))
    return render_box(content + Markup(result.figure), GREEN if result.passed else ORANGE)
