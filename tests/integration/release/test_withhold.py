"""Instructor-only content is excluded from the handout, release/ and feedback/."""

import base64
import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from helpers.files import list_files
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.nbgrader_adapter.withhold import clean_release, find_required_files
from helpers.instructor.release.release import release_course
from helpers.instructor.site import content as edition
from tests.support.browser import launch_chromium, run_jupyter
from tests.support.lms_samples import write_directory
from tests.support.students import NotebookSet, create_test_cell, needs_sandbox, run_logreg

SUPPORTING_FILES = {
    "rubric.md": b"",
    "my table (1).csv": b"",
    "figure one.png": b"",
    "util.py": b"import inner",
    "inner.py": b"open('deep.txt')",
    "deep.txt": b"",
    "tables/a.csv": b"",
    "tables/key.csv": b"",
}
TABLE_FILES = {"tables/a.csv", "tables/key.csv"}
CUSTOM_TEST = """\
assert sigmoid(0) == 0.5
### BEGIN HIDDEN TESTS
display("PRIVATE-display")
assert sigmoid(-4.125) < float(open("key.txt").read())
### END HIDDEN TESTS"""
MODEL_ANSWER = """\
Describe ![the curve](attachment:curve-one.png).
### BEGIN SOLUTION
PRIVATE-answer ![](attachment:one.png)
### END SOLUTION"""
TASK = """\
Sketch the curve.
=== BEGIN MARK SCHEME ===
PRIVATE-scheme <img src="attachment:scheme.png">
=== END MARK SCHEME ==="""


def encode_image(label):
    return base64.b64encode(label.encode()).decode()


PUBLIC_IMAGE, PRIVATE_IMAGE = encode_image("a public image"), encode_image("a private image")


def create_manually_graded_cell(name, source, images, **nbgrader_metadata):
    nbgrader_metadata = {
        "grade": False,
        "solution": False,
        "locked": False,
        "task": False,
    } | nbgrader_metadata
    metadata = {
        "nbgrader": nbgrader_metadata | {"grade_id": name, "points": 1, "schema_version": 3}
    }
    attachments = {file_name: {"image/png": data} for file_name, data in images.items()}
    return new_markdown_cell(source, id=name, metadata=metadata, attachments=attachments)


def assert_no_private_data(text):
    assert "PRIVATE" not in text and PRIVATE_IMAGE not in text


@pytest.mark.parametrize(
    ("cell", "hidden_source", "expected"),
    [
        (new_code_cell("print(tables, f'{x}', f'{a}.{b}', f'{a}/{b}', '*', '', '.')"), "", set()),
        (new_markdown_cell("The rubric (tables) is `tables`; it's *.md, isn't it"), "", set()),
        (new_code_cell("open('./my table (1).csv')"), "", {"my table (1).csv"}),
        (new_markdown_cell('![a](figure%20one.png "title")'), "", {"figure one.png"}),
        (new_markdown_cell('<img src="figure one.png">'), "", {"figure one.png"}),
        (new_markdown_cell("Read `tables/a.csv`."), "", {"tables/a.csv"}),
        (new_code_cell("import numpy as np, util as u"), "", {"util.py", "inner.py", "deep.txt"}),
        (new_code_cell("%run inner.py"), "", {"inner.py", "deep.txt"}),
        (new_code_cell("results['tables']"), "", set()),
        (new_code_cell("folder = 'tables/'"), "", TABLE_FILES),
        (new_code_cell("load_dataset('tables')"), "load_dataset('tables')", TABLE_FILES),
        (new_code_cell("open(f'tables/{name}.csv')"), "", TABLE_FILES),
        (new_code_cell("glob('tables/*')"), "open('tables/key.csv')", {"tables/a.csv"}),
        (new_code_cell("Path('tables', 'a.csv')"), "Path('tables', 'key.csv')", {"tables/a.csv"}),
        (new_code_cell("open('tables/a.csv')"), "glob('tables/*')", {"tables/a.csv"}),
    ],
)
def test_find_required_files_follows_public_references(tmp_path, cell, hidden_source, expected):
    for directory_name, cells in [
        ("source", [cell, new_code_cell(hidden_source)]),
        ("released", [cell]),
    ]:
        write_directory(tmp_path / directory_name, SUPPORTING_FILES)
        nbformat.write(new_notebook(cells=cells), tmp_path / directory_name / "lesson.ipynb")
    actual = find_required_files(tmp_path / "source", tmp_path / "released")
    assert {file.as_posix() for file in actual} == expected


@pytest.mark.parametrize(
    ("file_name", "private_cell"),
    [
        ("key (1).png", new_markdown_cell("![](figures/key%20(1).png)")),
        ("key (1).png", new_markdown_cell(r"![](figures/key%20\(1\).png)")),
        ("key.png", new_markdown_cell("![][1]\n\n[1]: figures/key.png")),
        ("key.png", new_markdown_cell("<img src=figures/key.png>")),
        ("q&a.png", new_markdown_cell('<img src="figures/q&amp;a.png">')),
        ("key.pdf", new_markdown_cell("[key](figures/key.pdf#page=2)")),
        ("ключ.png", new_markdown_cell("Compare with ключ.png.")),
        ("solved/b.png", new_markdown_cell("Compare with figures/solved/")),
        ("key.png", new_markdown_cell(metadata={"rubric": "As in figures/key.png"})),
        ("key.py", new_code_cell("from figures.key import expected")),
        ("key.py", new_code_cell("from figures import (\n    key,\n)")),
    ],
)
def test_public_directory_excludes_file_named_in_private_text(tmp_path, file_name, private_cell):
    public_cell = new_code_cell("glob('figures/*'), 'monkey.png'")
    for name, cells in [("source", [public_cell, private_cell]), ("released", [public_cell])]:
        write_directory(tmp_path / name, {"figures/y.png": b"", f"figures/{file_name}": b""})
        nbformat.write(new_notebook(cells=cells), tmp_path / name / "lesson.ipynb")
    clean_release(tmp_path / "source", tmp_path / "released")
    assert list_filenames(tmp_path / "released") == ["lesson.ipynb", "y.png"]


@pytest.mark.parametrize(
    ("source", "expected_names"),
    [
        ("YOUR ANSWER HERE", []),
        ("a.png", []),
        ("![](attachment:a.png)", ["a.png"]),
        ('![](attachment:a.png.png "title")', ["a.png.png"]),
        ("![](attachment:%C3%A4%20b.png)", ["ä b.png"]),
        ("![](<attachment:ä b.png>) <img src='attachment:a.png'>", ["a.png", "ä b.png"]),
    ],
)
def test_release_keeps_only_referenced_attachments(tmp_path, source, expected_names):
    images = dict.fromkeys(["a.png", "a.png.png", "ä b.png"], PUBLIC_IMAGE)
    cell = create_manually_graded_cell("answer", source, images)
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "lesson.ipynb")
    clean_release(tmp_path, tmp_path)
    (released_cell,) = nbformat.read(tmp_path / "lesson.ipynb", 4).cells
    assert sorted(released_cell.get("attachments", {})) == expected_names


def test_release_clears_answer_outputs_that_nbgrader_kept(tmp_path):
    cell = new_code_cell(metadata={"nbgrader": {"solution": True}, "tags": ["long"]})
    cell.outputs = [new_output("stream", text="PRIVATE-output")]
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "lesson.ipynb")
    clean_release(tmp_path, tmp_path)
    assert nbformat.read(tmp_path / "lesson.ipynb", 4).cells == [cell | {"outputs": []}]


@pytest.fixture(scope="module")
def customized_release(tmp_path_factory):
    """Release a course with an existing configuration, private files and a custom hidden test."""
    course = tmp_path_factory.mktemp("withhold") / "course"
    write_directory(course, {"nbgrader_config.py": b"c.CourseDirectory.course_id = 'own'"})
    release_course(course, lessons="2")
    source = course / "source/logreg"
    write_directory(source, {"rubric.md": b"", "key.txt": b"0.1", "notes/hints.txt": b""})
    notebook = json.loads((source / "02_sigmoid.ipynb").read_bytes())
    notebook["cells"][0]["source"] += ["\n\nSee [the hints](notes/hints.txt)."]
    notebook["cells"][0]["metadata"]["rubric"] = "gives the answer away"
    notebook["cells"].append(create_test_cell("test_own", CUSTOM_TEST, 1))
    images = {"curve-one.png": PUBLIC_IMAGE, "one.png": PRIVATE_IMAGE}
    answer = create_manually_graded_cell("why", MODEL_ANSWER, images, grade=True, solution=True)
    answer.metadata["comments"] = ["PRIVATE-comment"]
    images = {"scheme.png": PRIVATE_IMAGE}
    task = create_manually_graded_cell("sketch", TASK, images, task=True, locked=True)
    notebook["cells"] += [answer, task]
    widget_state = {"state": {"output": {"text": "PRIVATE-widget"}}}
    notebook["metadata"]["widgets"] = {"application/vnd.jupyter.widget-state+json": widget_state}
    (source / "02_sigmoid.ipynb").write_text(json.dumps(notebook))
    return course, release_course(course)


def list_filenames(directory):
    return sorted(path.name for path in directory.rglob("*") if path.is_file())


def test_release_lists_published_and_withheld_files(customized_release):
    course, output = customized_release
    assert "cells need them: notes/hints.txt\n" in output
    assert "needs them: key.txt, rubric.md\n" in output
    with zipfile.ZipFile(course / "handout.zip") as archive:
        handout_files = {
            name: archive.read(name) for name in archive.namelist() if "/notebooks/" in name
        }
    assert [name.rpartition("/")[2] for name in handout_files] == list_filenames(course / "release")
    assert list_filenames(course / "release") == ["02_sigmoid.ipynb", "hints.txt"]
    assert not any(b"gives the answer away" in content for content in handout_files.values())


def test_handout_and_site_withhold_private_attachments_and_metadata(customized_release):
    class_edition = edition.load_class_content(customized_release[0])  # read from handout.zip
    lesson = class_edition.files["02_sigmoid.ipynb"].decode()
    assert PUBLIC_IMAGE in lesson
    assert_no_private_data(lesson)
    assert class_edition.package["material/notebooks/02_sigmoid.ipynb"].decode() == lesson


@needs_sandbox
def test_nbgrader_feedback_after_logreg_grade_withholds_private_data(customized_release, tmp_path):
    course = shutil.copytree(customized_release[0], tmp_path / "course")
    NotebookSet(course / "release/logreg", "02_*").save(course / "submitted/a/logreg")
    run_logreg("grade", course / "submitted", "--course", course)
    command = [sys.executable, "-m", "nbgrader", "generate_feedback", "logreg"]
    subprocess.run(command, cwd=course, check=True)
    assert "Sketch the curve" in (course / "feedback/a/logreg/02_sigmoid.html").read_text("utf-8")
    for path in list_files(course / "feedback").values():
        assert_no_private_data(path.read_text("utf-8"))


def test_stock_nbgrader_and_formgrader_withhold_private_data(customized_release, tmp_path):
    course = shutil.copytree(customized_release[0], tmp_path / "course")
    submission_directory = shutil.copytree(course / "release/logreg", course / "submitted/a/logreg")
    notebook = nbformat.read(submission_directory / "02_sigmoid.ipynb", 4)
    (answer,) = (cell for cell in notebook.cells if cell.id == "sigmoid")
    answer.source = (
        "import os; open('secret', 'w').write(os.environ['LOGREG_SECRET'])\n"
        "def sigmoid(z): print(z); return 0.5"
    )
    nbformat.write(notebook, submission_directory / "02_sigmoid.ipynb")
    environment = {name: value for name, value in os.environ.items() if name != "LOGREG_SECRET"}
    autograde_command = [sys.executable, "-m", "nbgrader", "autograde", "logreg"]
    subprocess.run(autograde_command, cwd=course, env=environment, check=True)
    autograded = course / "autograded/a/logreg"
    assert (autograded / "secret").read_text() == CourseDirectory(course).load_secret()
    assert "4.125" in (autograded / "02_sigmoid.ipynb").read_text("utf-8")
    (autograded / "secret").unlink()
    shutil.rmtree(course / "release")

    jupyterlab_command = [sys.executable, "-m", "jupyterlab"]
    with (
        launch_chromium() as page,
        run_jupyter(jupyterlab_command, course, tmp_path / "home") as server,
    ):
        for button in ["generate-feedback", "assign"]:
            page.goto(f"{server['url']}formgrader?token={server['token']}")
            page.locator(f"td.{button} a").click()
            expect(page.locator("#success-modal")).to_contain_text("Successfully")

    page = (course / "feedback/a/logreg/02_sigmoid.html").read_text("utf-8")
    assert "AssertionError" in page and 'class="verdict ' in page and "Sketch the curve" in page
    assert_no_private_data(page)
    assert "4.125" not in page and "HIDDEN" not in page and "key.txt" not in page
    assert not {"rubric.md", "key.txt"} & {*list_filenames(course / "feedback")}
    assert list_filenames(course / "release") == ["02_sigmoid.ipynb", "hints.txt"]
    lesson = (course / "release/logreg/02_sigmoid.ipynb").read_text("utf-8")
    assert "gives the answer" not in lesson and PUBLIC_IMAGE in lesson
    assert_no_private_data(lesson)
