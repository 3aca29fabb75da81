"""The spacing of function names, on the site's pages and in the sanitized reports."""

import pytest
from bs4 import BeautifulSoup

from helpers.instructor.reports.pages import render_markdown
from helpers.instructor.site.pages import MARKDOWN


@pytest.mark.parametrize("render", [MARKDOWN.render, render_markdown])
@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\log a", "log a"),
        (r"-\log 0.2", "−log 0.2"),
        (r"y\log a", "y log a"),
        (r"(1-y)\log(1-a)", "(1−y) log(1−a)"),
        (r"\log_2 x + \tanh^2 z", "log2 x+tanh2 z"),
        (r"\log\log x", "log log x"),
        (r"\log\,a", "log a"),
        (r"\frac{\log a}{\sqrt{\ln b}}", "log aln b"),
        (r"x_\log", "xlog"),
        (r"dw \sigma z", "dwσz"),
    ],
)
def test_function_name_is_separated_from_operands(render, latex, expected):
    soup = BeautifulSoup(render(f"${latex}$"), "html.parser")
    for space in soup.select('mspace[width="0.167em"]'):
        space.replace_with(" ")
    assert soup.math.get_text() == expected
