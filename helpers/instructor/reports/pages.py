"""Render the HTML templates, and convert untrusted Markdown to sanitized HTML."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring
from xml.sax.saxutils import unescape

import jinja2
import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from helpers.checker import render_result, render_text
from helpers.instructor.spreadsheet import format_number
from helpers.palette import SKY_BLUE
from helpers.parsing import Image, split_images

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
MAX_FORMULA_LENGTH = 2000  # characters
# Macros that call each other can expand exponentially and exhaust the memory.
MACRO_DEFINITION = re.compile(r"\\(def|(re)?new|Declare)")
THIN_SPACE_WIDTH = "0.167em"  # TeX's `\,`
ROW_TAGS = {"math", "mrow", "mstyle", "msqrt", "mtd"}  # these take any number of children
SCRIPT_TAGS = {"msub", "msup", "msubsup"}
CLOSING_BRACKETS = {")", "]", "&#x00029;", "&#x0005D;"}
IMAGE_TAG = Markup('<p><img alt="Pasted picture" src="{}"></p>')
TEXT_TAGS = "p br hr em strong s code pre blockquote ul ol li table thead tbody tr th td div span"
HEADING_TAGS = "h1 h2 h3 h4 h5 h6"
MATH_TAGS = (
    "math mrow mi mn mo mtext mspace mstyle mfrac msqrt mroot msub msup msubsup mover munder "
    "munderover mtable mtr mtd mpadded mphantom menclose"
)
SANITIZER = nh3.Cleaner(
    tags={*TEXT_TAGS.split(), *HEADING_TAGS.split(), *MATH_TAGS.split()},
    attributes={
        "*": {"alttext", "display", "mathvariant", "stretchy", "accent", "linethickness", "start"}
    },
    tag_attribute_values={"mspace": {"width": {THIN_SPACE_WIDTH}}},
)


def render_formula(latex: str, options: dict[str, Any]) -> str:
    """Return `latex` as MathML, which needs no script, or as code if it cannot be converted.

    `options["display_mode"]` selects block or inline display.
    """
    if len(latex) <= MAX_FORMULA_LENGTH and not MACRO_DEFINITION.search(latex):
        try:
            display = "block" if options["display_mode"] else "inline"
            formula = convert_to_element(latex, display=display)
            insert_function_spacing(formula)
            markup = unescape(tostring(formula, encoding="unicode"))  # its texts hold entities
            return markup.replace("<math", f'<math alttext="{escape(latex)}"', 1)
        except Exception:  # the converter's errors share no base class
            pass
    return f"<code>{escape(latex)}</code>"


def insert_function_spacing(formula: Element) -> None:
    """Separate each function name in `formula` from the operands beside it, as TeX does."""
    for row in [element for element in formula.iter() if element.tag in ROW_TAGS]:
        for index, (left, right) in reversed(list(enumerate(itertools.pairwise(row), start=1))):
            if (is_function_name(left) and is_operand(right)) or (
                is_function_name(right) and (is_operand(left) or left.text in CLOSING_BRACKETS)
            ):
                row.insert(index, Element("mspace", width=THIN_SPACE_WIDTH))


def is_function_name(element: Element) -> bool:
    """Return whether `element` is a name such as "log". A variable has only one letter."""
    if element.tag in SCRIPT_TAGS and len(element):
        return is_function_name(element[0])
    return element.tag == "mi" and bool(re.fullmatch("[A-Za-z]{2,}", element.text or ""))


def is_operand(element: Element) -> bool:
    """Return whether `element` is neither an operator, a bracket nor a space."""
    return element.tag not in {"mo", "mspace"}


# Links and image URLs stay plain text, so that a page has no external link and makes no request.
MARKDOWN = (
    MarkdownIt("js-default", {"breaks": True})
    .disable(["link", "image", "autolink", "reference"])
    .use(dollarmath_plugin, renderer=render_formula, double_inline=True, allow_labels=False)
)


def render_markdown(text: str) -> Markup:
    """Return the Markdown `text` as sanitized HTML, with its formulas and pasted images."""
    return render_with_images(
        text, lambda segment: Markup(SANITIZER.clean(MARKDOWN.render(segment)))
    )


def render_code(text: str) -> Markup:
    """Return the source code `text` as escaped HTML, with its pasted images."""
    return render_with_images(text, Markup("<pre>{}</pre>").format)


def render_with_images(text: str, render_segment: Callable[[str], Markup]) -> Markup:
    """Render `text` with `render_segment` between its images, so no markup can enclose an image."""
    return Markup().join(
        IMAGE_TAG.format(segment.data_uri)
        if isinstance(segment, Image)
        else render_segment(segment)
        for segment in split_images(text)
        if segment
    )


TEMPLATE_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORY),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATE_ENVIRONMENT.filters |= {
    "code": render_code,
    "number": format_number,
    "markdown": render_markdown,
    "check_result": render_result,
    "inline_text": render_text,
}


def render_page(template_name: str, **context: object) -> bytes:
    """Render the template `template_name` with the variables in `context`, and return UTF-8."""
    text = TEMPLATE_ENVIRONMENT.get_template(template_name).render(context, bar_colour=SKY_BLUE)
    return text.encode(errors="replace")
