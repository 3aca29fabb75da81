"""Feedback pages, their delivery to students, and the class page."""

import io
import json
import re
import statistics
import subprocess
import sys
import zipfile

import nbformat
import pytest

from helpers.installation import SOLUTIONS
from helpers.instructor.reports import class_page
from helpers.instructor.reports.pages import render_markdown
from tests.support.instructor import (
    ESSAY_CELL_ID,
    create_essay_submission,
    create_image,
    read_csv,
    select_lesson_files,
)
from tests.support.lms_samples import SampleStudent, create_zip, write_nbgrader_collection
from tests.support.lms_servers import FakeCanvas, FakeMoodle
from tests.support.students import (
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    edit_source,
    needs_sandbox,
)

TWO_MISTAKES = NO_AVERAGE.replace("cost = ", "cost = 0.37 + ")


def split_sections(page):
    return dict(re.findall(r"<h2>(.*?)</h2>(.*?)(?=<h2>|$)", page, re.DOTALL))


@needs_sandbox
def test_feedback_lists_lost_points_with_diagnostics(instructor):
    assert TWO_MISTAKES != NO_AVERAGE
    instructor.run_grade(
        instructor.write_submissions("1", a=NotebookSet(propagate=TWO_MISTAKES, predict=None))
    )
    page = instructor.read_feedback("a")
    section = page.split("<h2>propagate")[1].split("<h2>")[0]
    losses = re.findall(r"<b>(\d) points? lost</b>: (\w+)", section)
    assert losses == [("2", "cost"), ("2", "dw")]
    assert section.count(">expected<") == section.count(">yours<") == 2
    assert "Not attempted." in page.split("<h2>predict")[1].split("<h2>")[0]
    assert (instructor.course / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")


def test_markdown_and_mathematics_are_rendered():
    page = render_markdown("**Too high**: $\\frac{1}{m}$, and `a < b`.\n\n- one")
    assert all(tag in page for tag in ["<strong>", "<mfrac>", "<code>a &lt; b</code>", "<li>"])
    assert "<code>\\frac{</code>" in render_markdown("$\\frac{$")
    assert "<code>\\def" in render_markdown("$\\def\\a{xx}\\a$")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) ![a](http://example.org/a.png) <http://example.org>",
        "$\\text{<script>alert(1)</script><img src=x onerror=alert(1)>}$",
        "![a](data:image/svg+xml;base64,AAAA) ![a](data:text/html;base64,AAAA)",
        '![a](data:image/png;base64,AAAA" onclick="alert(1))',
        "$\\href{javascript:alert(1)}{a} \\style{position:fixed}{b}$",
        '$$\\color{" onclick="alert(1)}{x}$$ (label)',
    ],
)
def test_rendered_markdown_has_no_script_or_external_reference(text):
    tags = re.findall(r"<[^>]*>", re.sub(r'alttext="[^"]*"', "", render_markdown(text)))
    assert tags and not re.search(r"script|img|href|src|style=|onclick|<a\b", "".join(tags))


@needs_sandbox
def test_canvas_feedback_has_file_type_of_submission(instructor):
    lms = FakeCanvas(instructor.download_directory, {"4001": "Team_7_Ann", "4002": "Bo"})
    lms.submit("4001", NotebookSet.from_stubs())
    instructor.run_grade(lms.download_submissions())
    lms.submit("4001", select_lesson_files("02", NotebookSet(sigmoid=MIRRORED_SIGMOID)))
    instructor.set_comment("4001", "Try $e^{-z} < 1$.", "sigmoid", "02_sigmoid")
    lms.submit("4002", {"submission.zip": create_zip(NotebookSet().to_bytes())})
    instructor.run_grade(lms.download_submissions())

    comments = lms.import_feedback(instructor.course / "canvas-feedback.zip")
    name, notebook = comments["4001"]
    assert b"$e^{-z} &lt; 1$" in notebook and b"<svg" not in notebook
    nbformat.validate(json.loads(notebook))
    assert name == "02_sigmoid.ipynb" and b"mirror image" in notebook
    name, archive = comments["4002"]
    assert name == "submission.zip"
    assert b"30 of 34" in zipfile.ZipFile(io.BytesIO(archive)).read("feedback.html")


@needs_sandbox
def test_nbgrader_release_feedback_publishes_feedback_page(instructor):
    from nbgrader.utils import notebook_hash

    student = SampleStudent("ann", "", NotebookSet(sigmoid=MIRRORED_SIGMOID).to_bytes())
    instructor.run_grade(write_nbgrader_collection(instructor.course / "submitted", [student]))
    exchange = instructor.download_directory / "exchange"
    exchange.mkdir()
    command = ["nbgrader", "release_feedback", "logreg", f"--Exchange.root={exchange}"]
    subprocess.run([sys.executable, "-m", *command], cwd=instructor.course, check=True)
    name = notebook_hash(secret="secret-of-ann", notebook_id="02_sigmoid")
    (page,) = exchange.glob(f"*/feedback/{name}.html")
    assert page.read_text("utf-8") == instructor.read_feedback("ann")


@needs_sandbox
def test_class_page_lists_missing_students_duplicate_names_and_copies(instructor):
    lms = FakeCanvas(
        instructor.download_directory, dict.fromkeys(["4001", "4002", "4003"], "Same <Name>")
    )
    lms.submit("4001", {"work.ipynb": (SOLUTIONS / "04_propagate.ipynb").read_bytes()})
    lms.submit("4002", select_lesson_files("02", NotebookSet()))
    instructor.run_grade(lms.download_submissions(), "--sheet", lms.export_sheet())
    sections = split_sections(instructor.read_class_page())
    assert "4003 (Same &lt;Name&gt;)" in sections["Missing"]
    copies = sections["The same as the published answer"]
    assert "4001 (Same &lt;Name&gt;)</b>: propagate" in copies and "4002" not in copies


@needs_sandbox
def test_class_page_agrees_with_grades_after_points_are_lowered(instructor):
    essay = create_essay_submission("It memorises.")
    submissions = {
        "a": essay,
        "b": essay,
        "bonus": NotebookSet(),
        "c": NotebookSet(sigmoid=MIRRORED_SIGMOID),
        "absent": {},
    }
    instructor.run_grade(instructor.write_submissions("1", **submissions))
    for student in "ab":
        instructor.set_manual_grade(student, 2)
    instructor.set_manual_grade("bonus", None, "test_sigmoid", "02_sigmoid", extra=3)

    def lower_points(source):
        for cell in [ESSAY_CELL_ID, "written_learning_rate"]:
            source.get_cell(cell)["metadata"]["nbgrader"]["points"] = 0.5

    edit_source(instructor.course, lower_points)
    instructor.run_grade()
    totals = [float(total) for total in instructor.get_totals().values() if total]
    assert sorted(totals) == [28, 32, 32, 33]
    page = instructor.read_class_page()
    assert f"median is <b>{statistics.median(totals):g} of 31</b> points so far" in page
    assert "</code>: 4." in page and "uploaded yet: 2." in page and "no total: 1." in page
    sections = split_sections(page)
    counts = re.findall(r'"number">(\d+)<', sections["The spread of scores so far"])
    assert sum(map(int, counts)) == 4
    assert re.findall("<b>(.*?)</b>", sections["Extra credit"]) == ["bonus"]


@needs_sandbox
def test_class_page_lists_ungraded_students_and_reports_truncation(instructor, monkeypatch):
    submission = create_essay_submission(
        "It memorises.", sigmoid=MIRRORED_SIGMOID, propagate=NO_AVERAGE
    )
    instructor.run_grade(instructor.write_submissions("1", ann=submission, bo=NotebookSet()))
    ungraded_section = split_sections(instructor.read_class_page())["To mark"]
    assert re.findall("<summary>(.*?)</summary>", ungraded_section) == [
        f"<b>ann</b>: {ESSAY_CELL_ID}"
    ]
    assert "commonest of" not in instructor.read_class_page()
    monkeypatch.setattr(class_page, "MAX_MISTAKE_COUNT", 1)
    instructor.run_grade()
    assert "the 1 commonest of 2 named mistakes" in instructor.read_class_page()


@needs_sandbox
def test_feedback_shows_the_question_and_no_cell_id_or_mark_scheme(instructor):
    scheme = "=== BEGIN MARK SCHEME ===\nExpect early stopping.\n=== END MARK SCHEME ==="
    nbgrader_metadata = {
        "task": True,
        "grade": False,
        "solution": False,
        "locked": True,
        "points": 1,
    }
    metadata = {"nbgrader": nbgrader_metadata | {"grade_id": "written_task", "schema_version": 3}}
    task = nbformat.v4.new_markdown_cell(f"Tidy your plots.\n{scheme}", metadata=metadata)
    edit_source(instructor.course, lambda source: source.add_cell(task, after=ESSAY_CELL_ID))
    instructor.run_grade(
        instructor.write_submissions(
            "1", a=create_essay_submission("It memorises.", propagate=NO_AVERAGE)
        )
    )
    instructor.set_manual_grade("a", 1)
    instructor.set_manual_grade("a", 1, "test_propagate_dw", "04_propagate")
    instructor.set_manual_grade("a", 0.5, "test_propagate_cost", "04_propagate")
    submission = create_essay_submission(
        "It generalises badly.", propagate=NO_AVERAGE + "  # again"
    )
    instructor.run_grade(instructor.write_submissions("2", a=submission))
    page = instructor.read_feedback("a")
    assert "A friend sees the training cost" in page.split("<h2>Lesson 7, written question 1")[1]
    assert '<div class="prompt"><p>A colleague says' in page and "Double-click" not in page
    assert "Tidy your plots." in page.split("<h2>Lesson 7, written question 2")[1]
    assert "propagate (dw) was given 1 of 2" in page and "by hand for cost" in page
    assert not re.search("test_propagate|written_|early stopping", page)


@pytest.mark.parametrize("image_format", ["png", "jpeg", "gif", "webp"])
def test_rendered_markdown_shows_pasted_image_in_any_context(image_format):
    image = create_image("red", image_format)
    uri = image.removeprefix("![sketch](").removesuffix(")")
    for context in ["See {} here.", "```\n{}\n```", "$x {}$", "    {}"]:
        page = render_markdown(context.format(image))
        assert f'<img alt="Pasted picture" src="{uri}">' in page and page.count("base64") == 1


@needs_sandbox
def test_pasted_image_appears_in_formgrader_and_feedback_but_not_lms_comment(instructor):
    lms, image = FakeMoodle(instructor.download_directory, {"41": "Ann Lee"}), create_image("red")
    lms.submit("41", create_essay_submission(f"Before {image} after."))
    instructor.run_grade(lms.download_submissions())
    notebook = json.loads(instructor.read_autograded_notebook("41"))
    nbformat.validate(notebook)
    (cell,) = [cell for cell in notebook["cells"] if cell["id"] == ESSAY_CELL_ID]
    ((name, attachment),) = cell["attachments"].items()
    assert cell["source"] == f"Before ![Pasted picture](attachment:{name}) after."
    assert f'src="data:image/png;base64,{attachment["image/png"]}"' in instructor.read_feedback(
        "41"
    )
    assert attachment["image/png"] in image

    instructor.set_manual_grade("41", 1)
    instructor.set_comment("41", f"Compare {image}")
    instructor.run_grade("--sheet", lms.export_sheet())
    upload = str(read_csv(instructor.course / "upload.csv"))
    assert "picture is in the feedback file" in upload and "base64" not in upload


@needs_sandbox
def test_nbgrader_feedback_contains_no_rubric_or_model_answer(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", a=create_essay_submission("It memorises."))
    )
    (row,) = instructor.read_pending_rows()
    command = [sys.executable, "-m", "nbgrader", "generate_feedback", "logreg", "--notebook=07*"]
    subprocess.run(command, cwd=instructor.course, check=True)
    (path,) = (instructor.course / "feedback/a/logreg").iterdir()
    page = path.read_text("utf-8")
    assert "It memorises." in page
    for private_text in [row["rubric"][:40], row["model answer"][:40]]:
        assert private_text in instructor.read_autograded_notebook("a") and private_text not in page
