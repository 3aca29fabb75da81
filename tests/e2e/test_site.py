"""Build the site, serve it on loopback under a sub-path, and test it in Chromium."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from benchmarks.site_driver import find_chromium, open_site, serve_directory
from helpers.datasets import Dataset, load_dataset, save_dataset
from helpers.errors import CourseError
from helpers.exercises.private import get_solution_source
from helpers.files import create_zip, list_files, write_atomically
from helpers.installation import NOTEBOOKS, SOLUTIONS
from helpers.instructor.release.release import release_course
from helpers.instructor.site import build, distribution, pages
from helpers.instructor.site import content as edition
from helpers.instructor.toolchain.pyodide import read_archives
from tests.support.solutions import split_solution
from tests.support.students import CORRECT_SIGMOID, MIRRORED_SIGMOID, read_grades, run_logreg

needs_chromium = pytest.mark.skipif(not find_chromium(), reason="needs Chromium")
INFINITE_LOOP_SIGMOID = "def sigmoid(z):\n    while True:\n        z = z + 0"
LESSON, OTHER_LESSON = "02_sigmoid.ipynb", "03_initialisation.ipynb"
ARCHIVE_NAME = "logreg-lessons-2-to-3.zip"
CLASSES = ("jumper", "anorak")
PRIVATE_OUTPUT = "the answer is 4711"
WIDE_FORMULA = " + ".join(["x"] * 30)
PYPLOT_SOURCE = "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.show()"
CREATE_MODULE_SOURCE = """
import importlib.util, pathlib
assert not importlib.util.find_spec("mine")
pathlib.Path("mine.py").write_text("value = 4242")
"""
CUSTOM_PHOTOS_SOURCE = """
from pathlib import Path
from PIL import Image
for name in ["a/1", "a/2", "not a/1", "not a/2"]:
    Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (90, 70), "tan").save(f"photos/{name}.png")
helpers.use_dataset("photos")
"""
USE_CATS_TEMPLATE = """
from helpers.data import cats
cats.CHECKSUMS, cats.MIRRORS = {}, {}
helpers.use_dataset("cats")
"""
# Each write to the browser's storage awaits `interceptSave`, and returns `saveLatencyMs` late.
INTERCEPT_SAVES = """() => {
    const { contents } = jupyterapp.serviceManager, save = contents.save.bind(contents);
    contents.save = async (...values) => {
        await window.interceptSave?.();
        const entry = await save(...values);
        await new Promise((resolve) => setTimeout(resolve, window.saveLatencyMs ?? 0));
        return entry;
    };
}"""
FAIL_SAVES = "void (interceptSave = () => Promise.reject(new Error('The disk is full.')))"
ALLOW_SAVES = "interceptSave = null"
ACTIVE_CELL = "jupyterapp.shell.currentWidget.content.activeCell.model"
SET_OUTPUT = f"""(text) =>
    {ACTIVE_CELL}.outputs.fromJSON([{{ output_type: "stream", name: "stdout", text }}])"""
HAS_OUTPUT = f"(text) => {ACTIVE_CELL}.sharedModel.outputs.map((o) => o.text).join('') === text"
PHONE_VIEWPORT = {"width": 390, "height": 800}
PAGE_WIDTH = "document.documentElement.scrollWidth"
SAVE_NOTEBOOK = """([path, content]) =>
    jupyterapp.serviceManager.contents.save(path, { type: "notebook", format: "json", content })"""


@pytest.fixture(scope="module")
def course_directory(tmp_path_factory, isolated_environment):
    """Return a course of lessons 2 and 3, with a custom dataset and four added cells."""
    root = tmp_path_factory.mktemp("homework")
    coats = load_dataset("coats")
    dataset = coats._replace(test_x=coats.test_x[:20], test_y=coats.test_y[:, :20], classes=CLASSES)
    save_dataset(Dataset(*dataset), root / "pictures")
    release_course(root / "course", str(root / "pictures"), "2-3")
    path = root / "course/source/logreg/03_initialisation.ipynb"
    notebook = nbformat.read(path, 4)
    del notebook.metadata["language_info"]  # absent from a notebook that was never run
    notebook.cells.append(nbformat.v4.new_code_cell("print('the answer is', 4700 + 11)"))
    notebook.cells.append(nbformat.v4.new_markdown_cell(f"$${WIDE_FORMULA}$$"))
    notebook.cells.append(nbformat.v4.new_markdown_cell(f"${WIDE_FORMULA}$ and `{'x' * 80}`"))
    notebook.cells.append(create_written_cell("A model answer."))
    nbformat.write(notebook, path)
    return root / "course"


@pytest.fixture(scope="module")
def site(course_directory, tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("host") / "school" / "this term"
    run_logreg("site", output_directory, "--course", course_directory, "--no-plots")
    return output_directory


def compute_sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def create_lesson(site, answer=None, prose=""):
    """Return the published LESSON, with `answer` for sigmoid and `prose` after its first cell."""
    notebook = nbformat.read(site / "work/files" / LESSON, 4)
    notebook.cells[0].source += prose
    for cell in notebook.cells:
        cell.source = answer if answer and cell.id == "sigmoid" else cell.source
    return nbformat.writes(notebook).encode()


def download_sources(driver, directory):
    """Return the cells' sources of each notebook in a download, as one string."""
    files = read_archives([driver.download_archive(directory / "submission.zip")])
    notebooks = {
        name: nbformat.reads(data, 4) for name, data in files.items() if name.endswith(".ipynb")
    }
    return {
        name: "\n".join(cell.source for cell in notebook.cells)
        for name, notebook in notebooks.items()
    }


def wait_for_source(driver, cell_id, expected_text):
    cells = "jupyterapp.shell.currentWidget.model.sharedModel.cells"
    predicate = f"([id, text]) => {cells}.some((c) => c.id === id && c.source.includes(text))"
    driver.page.wait_for_function(predicate, arg=[cell_id, expected_text], polling=50)


def open_without_kernel(driver):
    """Open LESSON in `driver` with the kernel blocked, as its startup would dominate the test."""
    driver.page.context.route("**/pyodide.asm.wasm", lambda route: None)
    driver.page.bring_to_front()  # JupyterLab has no current widget until its page has the focus
    driver.page.goto(f"{driver.site_url}/work/lab/index.html?path={LESSON}")
    driver.wait_for_notebook(LESSON.removesuffix(".ipynb"))
    driver.page.evaluate(INTERCEPT_SAVES)


def create_checked_lesson(name):
    """Return the solved lesson `name`, whose outputs are those of passing checks."""
    return nbformat.read(SOLUTIONS / name, 4)


def create_written_cell(source):
    role = {"grade_id": "why", "grade": True, "solution": True, "locked": False, "task": False}
    metadata = {"nbgrader": role | {"points": 1, "schema_version": 3}}
    return nbformat.v4.new_markdown_cell(source, metadata=metadata)


def create_error_output(name):
    return nbformat.v4.new_output("error", ename=name, evalue="", traceback=[])


def verify_saved_states(driver):
    """Save copies of OTHER_LESSON with various outputs, and assert the toolbar's state for each."""

    def expect_state(symbol, cell_id="", path="mine/renamed.ipynb", added_cells=(), **fields):
        notebook = create_checked_lesson(OTHER_LESSON)
        for cell in notebook.cells:
            cell.update(fields if cell.id == cell_id else {})
        notebook.cells += added_cells
        driver.page.evaluate(SAVE_NOTEBOOK, [path, notebook])
        driver.expect_exercises("✓ sigmoid", f"{symbol} initialize_with_zeros")

    def create_failed_check(execution_count):
        source, outputs = "helpers.check(initialize_with_zeros)", [create_error_output("Failed")]
        return nbformat.v4.new_code_cell(source, execution_count=execution_count, outputs=outputs)

    # Consecutive states differ, so that no assertion can pass on the previous display.
    last_test = "test_initialize_with_zeros_b"
    next_link = driver.page.locator("#course-toolbar .progress > a")
    driver.page.evaluate(SAVE_NOTEBOOK, ["copy.ipynb", create_checked_lesson(LESSON)])
    expect_state("✓", added_cells=[create_written_cell("YOUR ANSWER HERE")])
    expect(next_link).to_have_text("Next: the written question")
    expect_state("✗", last_test, outputs=[create_error_output("CheckFailed")])
    expect_state("○", last_test, outputs=[], execution_count=None)
    expect_state("✗", "initialize_with_zeros", outputs=[create_error_output("SyntaxError")])
    expect_state("○", last_test, outputs=[])
    expect_state("✗", added_cells=[create_failed_check(999)])
    expect_state("✓", added_cells=[create_failed_check(1), create_written_cell("Because.")])
    expect(next_link).to_be_hidden()
    expect_state("✗", last_test, OTHER_LESSON, outputs=[create_error_output("CheckFailed")])
    driver.page.evaluate(SAVE_NOTEBOOK, ["old/backup.ipynb", create_checked_lesson(OTHER_LESSON)])
    driver.page.evaluate(SAVE_NOTEBOOK, ["copy.ipynb", nbformat.v4.new_notebook()])
    driver.expect_exercises("○ sigmoid", "✗ initialize_with_zeros")


def verify_phone_layout(driver):
    """Assert that the open notebook and the static pages fit the width of PHONE_VIEWPORT."""
    page = driver.page
    assert page.evaluate("jupyterapp.shell.leftCollapsed")
    assert page.locator(".jp-NotebookPanel").bounding_box()["width"] > 330
    assert page.locator("#course-toolbar").bounding_box()["height"] < 150
    assert page.evaluate(PAGE_WIDTH) == PHONE_VIEWPORT["width"]
    for name in ["index", "02_sigmoid", "03_initialisation"]:
        page.goto(f"{driver.site_url}/{name}.html")
        assert page.evaluate(PAGE_WIDTH) == PHONE_VIEWPORT["width"], name

    # A shadow colors the right edge of a wide formula, until it is scrolled to its end.
    formula = page.locator("div.math").last
    for scroll_left, has_shadow in [(0, True), (10_000, False)]:
        formula.evaluate("(element, left) => (element.scrollLeft = left)", scroll_left)
        image = Image.open(io.BytesIO(formula.screenshot())).convert("RGB")
        assert (image.getpixel((image.width - 2, 3)) != (255, 255, 255)) == has_shadow


def get_longest_solution_lines(*names):
    return [max(split_solution(name)[1].splitlines(), key=len).strip() for name in names]


@pytest.mark.slow
@needs_chromium
def test_solve_download_restore_and_grade(site, course_directory, tmp_path):
    shutil.copytree(site, other_site := site.with_name("other"))
    with (
        serve_directory(site.parents[1]) as (host, _),
        open_site(f"{host}/school/this%20term") as driver,
    ):
        driver.open_lesson("02_sigmoid")
        assert "flatten: supplied with this homework" in driver.run_cell("setup")
        assert str(CLASSES) in driver.run_cell(code="helpers.load_dataset().classes")
        assert "withheld" in driver.run_cell(code="helpers.solution('sigmoid')")
        assert "no plots" in driver.run_cell("course_map")
        assert "no plots" in driver.run_cell(code=PYPLOT_SOURCE)
        assert driver.run_cell(code="exec('from numpy import *', {})") == ""
        assert "Nothing can be installed" in driver.run_cell(code="%pip install scipy")
        assert driver.run_cell(code=CREATE_MODULE_SOURCE).isdecimal()
        assert driver.run_cell(code="import mine; mine.value") == "4242"

        driver.run_cell("sigmoid", INFINITE_LOOP_SIGMOID)
        assert "never finishes" in driver.run_cell("test_sigmoid")
        driver.run_cell("sigmoid", MIRRORED_SIGMOID)
        assert "mirror image" in driver.run_cell("test_sigmoid")
        driver.expect_exercises("✗ sigmoid", "○ initialize_with_zeros")
        driver.expect_status("Next: sigmoid")
        driver.run_cell("sigmoid", CORRECT_SIGMOID)
        assert "sigmoid passes" in driver.run_cell("test_sigmoid")
        driver.expect_exercises("✓ sigmoid", "○ initialize_with_zeros")

        driver.start_cell("while True: print('on and on')")
        expect(driver.page.get_by_text("the rest is hidden")).to_be_attached(timeout=60_000)
        driver.page.locator("[data-command='notebook:interrupt-kernel']").first.click()
        driver.expect_status("Python was restarted")
        assert "42" in driver.run_cell("on and on", "6 * 7")

        # Meanwhile the lesson is published again, with a change.
        driver.wait_until_saved()
        published = site / "work/files/02_sigmoid.ipynb"
        published.write_text(published.read_text("utf-8").replace("neuron", "unit"), "utf-8")
        assert driver.page.url.endswith("?path=02_sigmoid.ipynb")  # a reload reopens it

        # The index page shows the progress without JupyterLite or Python, and the next task.
        driver.page.goto(f"{driver.site_url}/index.html")
        driver.expect_exercises("✓ sigmoid", "○ initialize_with_zeros")
        expect(driver.page.locator("#progress")).to_contain_text("1 of 2 checks passed")
        resources = driver.page.evaluate("performance.getEntriesByType('resource')")
        assert resources and all("/work/toolbar-" in resource["name"] for resource in resources)
        driver.page.get_by_role("link", name="Continue with initialize_with_zeros").click()
        driver.wait_for_notebook("03_initialisation")
        driver.expect_status("1 of 2 checks passed")
        assert "sigmoid: using your own, from 02_sigmoid.ipynb" in driver.run_cell("setup")
        assert "1 of 2 exercises pass" in driver.run_cell(code="helpers.status()")
        driver.run_cell("initialize_with_zeros", get_solution_source("initialize_with_zeros"))
        driver.run_cell(code="open('notes.txt', 'w').write('σ')")
        download = driver.download_archive(tmp_path / "handed-in" / "ada.zip")
        assert sorted(read_archives([download])) == [
            *sorted(path.name for path in site.glob("work/files/*.ipynb")),
            "mine.py",
            "notes.txt",
        ]

        # A passing result is cached only while the answer is unchanged.
        (tmp_path / published.name).write_bytes(create_lesson(site, MIRRORED_SIGMOID))
        driver.restore_upload(tmp_path / published.name)
        driver.confirm_restore(published.name)
        driver.expect_status("Restored 02_sigmoid.ipynb. What was here before is in the folder")
        assert "02_sigmoid.ipynb. It does not pass yet" in driver.run_cell("setup")

        # The class's two HDF5 files substitute for the cats dataset. The first mirror returns 404.
        dataset_paths = list(published.parent.glob("*/*.h5"))
        checksums = {path.name: compute_sha256(path) for path in dataset_paths}
        mirrors = [f"{host}/lost/", f"{driver.site_url}/work/files/{dataset_paths[0].parent.name}/"]
        assert "coat (label 1)" in driver.run_cell(code="helpers.use_dataset('coats')")
        assert "status 404" in driver.run_cell(
            code=USE_CATS_TEMPLATE.format(checksums, mirrors[:1])
        )
        assert "jumper (label 0) and anorak" in driver.run_cell(
            code=USE_CATS_TEMPLATE.format(checksums, mirrors)
        )

        # Another course on this host starts empty, and restores the download.
        driver.wait_until_saved()
        driver.site_url = f"{host}/school/{other_site.name}"
        driver.open_lesson("02_sigmoid")
        assert "NotImplementedError" in driver.get_source("sigmoid")
        driver.expect_status("0 of 2 checks passed")
        driver.set_source("sigmoid", MIRRORED_SIGMOID)
        (tmp_path / "bad.zip").write_bytes(create_zip({"02_sigmoid.ipynb": b'{"cells": ['}))
        driver.restore_upload(tmp_path / "bad.zip")
        driver.expect_status("02_sigmoid.ipynb is damaged")
        driver.restore_upload(download)
        driver.confirm_restore(published.name)
        driver.expect_status("Restored 4 files")
        assert driver.get_source("sigmoid") == CORRECT_SIGMOID
        driver.expect_status("1 of 2 checks passed")
        restored_files = read_archives([driver.download_archive(tmp_path / "again.zip")])
        assert b"np.exp(z)" in restored_files["old/02_sigmoid-1.ipynb"]
        assert restored_files["notes.txt"].decode() == "σ"
        driver.get_button("Start this lesson afresh").click()
        driver.expect_status("old/02_sigmoid-2.ipynb")
        driver.expect_status("0 of 2 checks passed")
        assert "NotImplementedError" in driver.get_source("sigmoid")

        assert all(url.startswith((host, "blob:", "data:")) for url in driver.request_urls)

    run_logreg("grade", download.parent, "--course", course_directory)
    (row,) = read_grades(course_directory).values()
    assert [float(row[name]) for name in ["sigmoid", "initialize_with_zeros"]] == [2, 2]


@pytest.mark.slow
@needs_chromium
def test_concurrent_tabs_preserve_all_edits(site, tmp_path):
    with serve_directory(site) as (host, _), open_site(host) as first_tab:
        second_tab = first_tab.open_browser_tab()
        for tab in [first_tab, second_tab]:
            open_without_kernel(tab)

        # Both tabs edit one cell in turn. The second keeps its cursor while the first types.
        second_tab.focus_cell("sigmoid")
        first_tab.focus_cell("sigmoid")
        first_tab.page.keyboard.type(" # from the first tab", delay=20)
        wait_for_source(second_tab, "sigmoid", "from the first tab")
        second_tab.page.bring_to_front()
        second_tab.page.keyboard.press("Control+End")
        second_tab.page.keyboard.type(" and the second", delay=20)
        wait_for_source(first_tab, "sigmoid", "from the first tab and the second")

        # Outputs are synchronized too, without duplicates.
        for text in ["1\n", "1\n2\n"]:
            first_tab.page.evaluate(SET_OUTPUT, text)
            second_tab.page.wait_for_function(HAS_OUTPUT, arg=text)

        # They edit different cells, in alternation and with no time to save; one adds a cell.
        second_tab.execute_command("notebook:insert-cell-above")
        added_id = second_tab.page.evaluate(f"{ACTIVE_CELL}.id")
        second_tab.focus_cell(added_id)
        first_tab.focus_cell("sigmoid")
        for key in " # d d a b c d e f g":
            for tab in [first_tab, second_tab]:
                tab.page.keyboard.type(key, delay=40)
        sources = download_sources(first_tab, tmp_path)
        first_tab.expect_status("All your work")
        assert sorted(sources) == [LESSON, OTHER_LESSON]
        assert sources[LESSON].count(" # d d a b c d e f g\n") == 2
        assert "from the first tab and the second" in sources[LESSON]
        wait_for_source(first_tab, added_id, "f g")
        wait_for_source(second_tab, "sigmoid", "f g")
        assert download_sources(second_tab, tmp_path) == sources

        # They edit one cell before either has saved.
        second_tab.focus_cell("sigmoid")
        for tab, key in [(first_tab, "Ω"), (second_tab, "Ж")]:
            tab.page.evaluate("void (interceptSave = () => new Promise((r) => (resumeSave = r)))")
            tab.page.keyboard.type(key)
        for tab in [first_tab, second_tab]:
            tab.page.evaluate(f"{ALLOW_SAVES}; window.resumeSave?.()")
        for tab in [first_tab, second_tab]:
            tab.expect_status("Both versions are kept, one as old/02_sigmoid-1.ipynb")
            expect(tab.page.locator(".jp-Dialog")).to_have_count(0)
        sources = download_sources(first_tab, tmp_path)
        versions = [sources[LESSON], sources["old/02_sigmoid-1.ipynb"]]
        assert sorted(("Ω" in text, "Ж" in text) for text in versions) == [(0, 1), (1, 0)]

        # The second tab cannot save: only its download has its edit.
        second_tab.page.evaluate(FAIL_SAVES)
        second_tab.page.keyboard.type("§")
        second_tab.expect_status("Your latest changes are not saved")
        assert "§" not in download_sources(first_tab, tmp_path)[LESSON]
        first_tab.expect_status(f"{ARCHIVE_NAME} lacks another tab's latest changes to {LESSON}")
        second_tab.page.locator(".jp-Dialog-button").click()
        assert "§" in download_sources(second_tab, tmp_path)[LESSON]


@pytest.mark.slow
@needs_chromium
def test_overlapping_saves_and_restores_keep_work_across_restart(site, tmp_path):
    def restore_files(files):
        (tmp_path / "older.zip").write_bytes(create_zip(files))
        driver.restore_upload(tmp_path / "older.zip")

    with serve_directory(site) as (host, _):
        with open_site(host, tmp_path / "profile") as driver:
            open_without_kernel(driver)
            driver.set_source("sigmoid", CORRECT_SIGMOID)

            # Slow saves make Ctrl+S overlap with autosave.
            driver.page.evaluate("saveLatencyMs = 800")
            driver.focus_cell("sigmoid")
            for key in " # a b c d":
                driver.page.keyboard.type(key, delay=300)
                driver.page.keyboard.press("Control+s")
            driver.page.evaluate("saveLatencyMs = 0")
            expect(driver.page.locator(".jp-Dialog")).to_have_count(0)
            answer = f"{CORRECT_SIGMOID} # a b c d"
            assert driver.get_source("sigmoid") == answer

            restore_files({LESSON: create_lesson(site), "notes.txt": b"new"})
            driver.expect_status(f"Restored notes.txt. Kept your current work in {LESSON}")
            restore_files({LESSON: create_lesson(site, prose=" An earlier edition.")})
            driver.expect_status("Added old/02_sigmoid-1.ipynb")

            older_files = {LESSON: create_lesson(site, MIRRORED_SIGMOID), "notes.txt": b"older"}
            restore_files(older_files)
            expect(driver.page.locator("#course-restore label")).to_have_text([*older_files])
            driver.page.keyboard.press("Space")
            driver.expect_status("Nothing was restored")
            restore_files(older_files)
            driver.confirm_restore("notes.txt")
            driver.expect_status(f"folder old. Kept your current work in {LESSON}")
            assert driver.get_source("sigmoid") == answer

            # Another homework's lessons are recognized by their test cells, or by their names.
            pasted_cells = [create_written_cell("A draft.")]
            scratch_notebook = json.dumps(nbformat.v4.new_notebook(cells=pasted_cells)).encode()
            unassigned_files = {
                "renamed.ipynb": (NOTEBOOKS / "04_propagate.ipynb").read_bytes(),
                "05_optimize.ipynb": scratch_notebook,
            }
            assigned_files = {"mine/copy.ipynb": create_lesson(site), "a.ipynb": scratch_notebook}
            restore_files(unassigned_files | assigned_files)
            driver.expect_status("Restored 2 files. Left out what is not part of this homework: ")
            for name in unassigned_files:
                driver.expect_status(name)

            verify_saved_states(driver)
            driver.get_button("0 of 2 checks passed").click()
            expect(driver.page.get_by_label("initialize_with_zeros: failed")).to_be_visible()
            driver.page.get_by_role("link", name="03_initialisation").click()
            driver.wait_for_notebook("03_initialisation")

        with open_site(host, tmp_path / "profile") as driver:
            driver.page.set_viewport_size(PHONE_VIEWPORT)
            open_without_kernel(driver)
            assert driver.get_source("sigmoid") == answer
            download = driver.download_archive(tmp_path)
            assert download.name == ARCHIVE_NAME
            files = read_archives([download])
            assert (files["notes.txt"], files["old/notes-1.txt"]) == (b"older", b"new")
            assert files.keys() >= assigned_files.keys()
            assert files.keys().isdisjoint(unassigned_files)
            verify_phone_layout(driver)


@pytest.mark.slow
def test_class_site_contains_no_private_content(site, course_directory):
    files = {name: path.read_bytes() for name, path in list_files(site).items()}
    files |= read_archives(site.glob("work/pyodide-*/course.zip"))
    assert "helpers/exercises/sigmoid/rules.py" in files
    course_files = {
        name: data
        for name, data in files.items()
        if not name.startswith(("work/build/", "work/ext"))
    }
    secret = json.loads((course_directory / ".logreg/course.json").read_text())["secret"]
    forbidden = [
        secret,
        PRIVATE_OUTPUT,
        "HIDDEN TESTS\\n",
        *get_longest_solution_lines("sigmoid", "propagate"),
    ]
    for name, content in course_files.items():
        text = content.decode(errors="ignore")
        text = BeautifulSoup(text, "html.parser").get_text() if name.endswith(".html") else text
        assert not [string for string in forbidden if string in text], name
    private_prefixes = ("reference", "inputs", "mistakes", "solutions", "making", "samples")
    names = [name for name in files if name.startswith(("helpers/exercises/", "helpers/ref"))]
    assert not [name for name in names if name.rpartition("/")[2].startswith(private_prefixes)]
    assert not [name for name in names if name.startswith("helpers/exercises/private/")]

    page = BeautifulSoup(files["02_sigmoid.html"], "html.parser")
    assert all(img["alt"] and img["src"] in files for img in page.select("img"))
    assert any("anorak" in img["alt"] for img in page.select("img"))  # from the custom dataset


def test_public_pages_have_figures_and_formulas_but_no_answers():
    site_content = edition.load_public_content()
    files = pages.render_pages(site_content, build.LAB_DIRECTORY, "toolbar", has_plots=True)
    lessons = [name for name in files if name.endswith(".html") and name != "index.html"]
    assert files["index.html"].count(b"(optional)") == len(lessons) - 8
    for name in lessons:
        page = BeautifulSoup(files[name], "html.parser")
        assert page.select("img") and not page.select("script")
        assert f'href="{name}"'.encode() in files["index.html"]
        urls = [tag.get("href") or tag["src"] for tag in page.select("main a, main img")]
        assert all(url in files or url.startswith(("work/", "http", "#")) for url in urls)
        assert "Mark your own" not in page.get_text()
        exercises = page.select(".exercise .highlight")
        assert all("raise NotImplementedError()" in exercise.get_text() for exercise in exercises)
    assert b"<mfrac>" in files["04_propagate.html"] and b"$$" not in files["04_propagate.html"]


def test_public_package_has_references_but_no_solution_notebooks(tmp_path):
    site_content = edition.load_public_content()
    for name, content in site_content.package.items():
        assert not name.endswith(".ipynb") or b"BEGIN SOLUTION\\n    return" not in content
        assert not name.startswith("instructor/") or name == "instructor/__init__.py"
        write_atomically(tmp_path / "helpers" / name, content)
    script = """
import helpers
print(helpers.__file__, helpers.earlier("sigmoid")(0), helpers.solution("sigmoid"))
print(helpers.widgets.model_answer("written_overfitting").markup)"""
    stdout = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=tmp_path)
    for expected in [
        str(tmp_path),
        " 0.5 ",
        *get_longest_solution_lines("sigmoid"),
        "Mark your own",
    ]:
        assert expected in stdout.decode()


@pytest.mark.slow
def test_build_error_names_missing_package(tmp_path, monkeypatch):
    with serve_directory(tmp_path) as (host, _):
        for source in [str(tmp_path), host]:
            monkeypatch.setenv(distribution.DISTRIBUTION_VARIABLE, source)
            with pytest.raises(CourseError, match=r"(?s)Cannot get matplotlib.*--no-plots"):
                build.build_site(tmp_path / "site", None, has_plots=True)
    assert not (tmp_path / "site").exists()


def test_fetch_wheel_caches_download_and_verifies_checksum(tmp_path, monkeypatch):
    (tmp_path / "a.whl").write_bytes(b"wheel")
    package = {"name": "a", "file_name": "a.whl", "sha256": compute_sha256(tmp_path / "a.whl")}
    monkeypatch.setenv("LOGREG_CACHE", str(tmp_path / "cache"))
    with serve_directory(tmp_path) as (host, served_paths):
        monkeypatch.setenv(distribution.DISTRIBUTION_VARIABLE, host)
        assert [distribution.fetch_wheel(package).read_bytes() for _ in range(2)] == [b"wheel"] * 2
        assert len(served_paths) == 1
        with pytest.raises(CourseError, match="wrong checksum"):
            distribution.fetch_wheel(package | {"sha256": "0" * 64})


def test_publish_replaces_only_previous_build(tmp_path):
    output_directory = tmp_path / "output"
    write_atomically(output_directory / "thesis.tex", b"")
    with pytest.raises(CourseError, match="thesis.tex"):
        build.build_site(output_directory, None, has_plots=False)
    (output_directory / "thesis.tex").rename(output_directory / "CNAME")
    for version in "12":
        build.validate_output_directory(output_directory)
        write_atomically(tmp_path / version / "work" / version, b"")
        write_atomically(tmp_path / version / f"{version}.html", b"")
        build.publish_site(tmp_path / version, output_directory)
    assert sorted(list_files(output_directory)) == ["2.html", "CNAME", "work/2"]


@pytest.mark.slow
@needs_chromium
@pytest.mark.skipif(
    distribution.DISTRIBUTION_VARIABLE not in os.environ,
    reason=f"needs Pyodide's full distribution, named in {distribution.DISTRIBUTION_VARIABLE}",
)
def test_plots_sliders_and_photos(tmp_path):
    build.build_site(tmp_path / "site", None, has_plots=True)
    Image.new("RGB", (300, 200), "tan").save(tmp_path / "mine.jpg")
    with serve_directory(tmp_path / "site") as (host, _), open_site(host) as driver:
        driver.open_lesson("07_model")
        assert "using the reference" in driver.run_cell("setup")
        driver.set_source("model", get_solution_source("model"))
        assert driver.run_all_cells() == []
        notebook_json = driver.page.evaluate("jupyterapp.shell.currentWidget.model.toString()")
        assert notebook_json.count("image/png") > 3

        driver.run_cell("classify_photo")
        with driver.page.expect_file_chooser() as chooser:
            driver.page.locator(".widget-upload").last.click()
        chooser.value.set_files(tmp_path / "mine.jpg")
        expect(driver.page.get_by_text("mine.jpg: the model says")).to_be_visible(timeout=60_000)

        driver.run_cell(code="widgets.fit_by_hand(sigmoid)")
        assert driver.move_slider("ArrowRight") > 0
        assert "not a" in driver.run_cell(code=CUSTOM_PHOTOS_SOURCE)
