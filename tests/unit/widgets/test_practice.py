"""Test `widgets.show_practice`, with the solutions and in a handout."""

import os
import subprocess
import sys
import zipfile

import pytest

from helpers import widgets
from helpers.errors import CourseError
from helpers.widgets import practice

HANDOUT_SCRIPT = """
from helpers import widgets
from helpers.installation import HAS_SOLUTIONS
assert not HAS_SOLUTIONS
widget, pages = widgets.show_practice("04_propagate"), set()
for _ in range(60):
    pages.add(widget.output_widget.value)
    widget.button.click()
print(len(pages), any("def " in page for page in pages))
print(widgets.show_practice(12).output_widget.value)
"""


def collect_pages(lesson, count):
    widget, pages = widgets.show_practice(lesson), []
    for _ in range(count):
        pages.append(widget.output_widget.value)
        widget.button.click()
    return pages


@pytest.mark.parametrize("lesson", ["02_sigmoid", "02_sigmoid.ipynb", "02", 2])
def test_button_shows_fresh_questions_with_explanations(lesson):
    pages = collect_pages(lesson, 10)
    assert len(set(pages)) > 5
    for page in pages:
        assert "sigmoid" in page and (page.count("✓ Right."), page.count("✗ Not quite.")) == (1, 3)
        assert "Not quite.</b> </div>" not in page


def test_solution_is_shown_except_under_nbgrader(monkeypatch):
    assert any("def " in page for page in collect_pages(2, 40))
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert not any("def " in page for page in collect_pages(2, 40))


def test_saved_output_is_constant_and_has_no_question(monkeypatch):
    bundles = []
    monkeypatch.setattr(practice, "display", lambda bundle, raw: bundles.append(bundle))
    for lesson in [2, 4]:
        widgets.show_practice(lesson)._ipython_display_()
    assert bundles[1] == bundles[3] and bundles[0]["text/plain"] == ""
    assert "sigmoid" not in str(bundles)


def test_unknown_lesson_lists_the_lessons():
    with pytest.raises(CourseError, match="no lesson 'sigmod'. Choose from: 00_warm_up, 01_"):
        widgets.show_practice("sigmod")


def test_handout_practices_without_solutions(released, tmp_path):
    with zipfile.ZipFile(released / "handout.zip") as archive:
        archive.extractall(tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "logreg-handout")}
    output = subprocess.check_output(
        [sys.executable, "-c", HANDOUT_SCRIPT], cwd=tmp_path, env=environment, text=True
    )
    assert output.splitlines() == ["60 False", "This lesson has no practice questions here."]
