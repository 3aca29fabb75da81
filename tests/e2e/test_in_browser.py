"""Test checks and widgets in JupyterLab, in Chromium."""

import re
import sys

import nbformat
import pytest
from PIL import Image
from playwright.sync_api import expect

from helpers.installation import SOLUTIONS
from helpers.instructor.build import KERNELSPEC
from tests.support.browser import LabPage, launch_chromium, run_jupyter
from tests.support.students import CORRECT_SIGMOID, MIRRORED_SIGMOID, run_logreg

TEXT_WIDGETS = {"glossary", "model_answer", "quiz", "show_practice", "step"}
CLASSIFY_PHOTO_SOURCE = (
    "widgets.classify_photo(lambda image: image.mean() / 255, train_x[0], classes)"
)


@pytest.fixture(scope="module")
def lab(tmp_path_factory, isolated_environment):
    """Yield a `LabPage` for the JupyterLab that `logreg start` launches."""
    root = tmp_path_factory.mktemp("lab")
    command = [sys.executable, "-m", "helpers.cli", "start", root / "my cöurse", "--"]
    with launch_chromium() as page, run_jupyter(command, root, root / "home") as server:
        yield LabPage(root / "my cöurse", page, server)


def run_answer(lab, source):
    editor = lab.cells.locator(".cm-content", has_text="def sigmoid(")
    editor.click()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.insert_text(source)
    lab.page.keyboard.press("Shift+Enter")
    lab.page.keyboard.press("Shift+Enter")


def drag_sliders(page, box):
    image = box.locator("img")
    for track in box.locator(".noUi-base").all():
        previous_source = image.get_attribute("src")
        track.locator(".noUi-handle").hover()
        bounds = track.bounding_box()
        page.mouse.down()
        page.mouse.move(bounds["x"] + 0.7 * bounds["width"], bounds["y"], steps=4)
        # The image must update before the mouse button is released.
        expect(image).not_to_have_attribute("src", previous_source)
        page.mouse.up()


def upload_photo(page, box, path):
    previous_source = box.locator("img").get_attribute("src")
    Image.radial_gradient("L").save(path)
    with page.expect_file_chooser() as chooser:
        box.get_by_role("button").click()
    chooser.value.set_files(path)
    expect(box).to_contain_text(f"{path.name}: the model says")
    expect(box.locator("img")).not_to_have_attribute("src", previous_source)


def answer_quizzes(outputs):
    for choice in outputs.filter(has_text="Quick question").locator("details").all():
        feedback = choice.locator("div")
        expect(feedback).to_be_hidden()
        choice.locator("summary").click()
        expect(feedback).to_be_visible()
        expect(feedback).to_contain_text(re.compile("✓ Right|✗ Not quite"))


def save_notebook(lab):
    """Save the notebook in `lab`, so that navigation does not open a confirmation dialog."""
    lab.page.keyboard.press("Control+s")
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)


def test_check_fails_then_passes_after_fix(lab):
    assert lab.server["token"] and lab.server["hostname"] == "localhost"
    lab.open_notebook("02_sigmoid.ipynb")
    expect(lab.page.locator(".lm-MenuBar")).not_to_contain_text("Nbgrader")
    output = lab.cells.filter(has_text="helpers.example").locator(".jp-OutputArea")
    lab.run_all_cells()
    expect(output).to_contain_text("not attempted yet")

    run_answer(lab, MIRRORED_SIGMOID)
    expect(output).to_contain_text("mirror image")
    expect(output.locator(".verdict").get_by_role("img")).to_be_visible()
    expect(output).not_to_contain_text("Traceback")

    run_answer(lab, CORRECT_SIGMOID)
    expect(output).to_have_text("✓ sigmoid passes.")
    save_notebook(lab)
    assert "1 of 9 exercises pass" in run_logreg("status", lab.directory)


def test_every_control_updates_its_output(lab, tmp_path):
    """Test one lesson's controls. The widgets' unit tests move the other sliders from Python."""
    lesson = nbformat.read(SOLUTIONS / "02_sigmoid.ipynb", 4)
    code = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "code")
    calls = re.findall(r"\b(plots|widgets)\.(\w+)\(", code)
    image_packages = [package for package, name in calls if name not in TEXT_WIDGETS]
    lesson.cells.append(nbformat.v4.new_code_cell(CLASSIFY_PHOTO_SOURCE))
    nbformat.write(lesson, lab.directory / "solved.ipynb")
    lab.open_notebook("solved.ipynb")
    outputs = lab.cells.locator(".jp-OutputArea-output")
    images_with_alt = outputs.locator("img[alt]:not([alt='']):visible")
    expect(images_with_alt).to_have_count(len(image_packages))  # the saved static images

    lab.run_all_cells()
    boxes = outputs.locator(".widget-vbox")
    expect(boxes).to_have_count(image_packages.count("widgets") + 2)
    expect(images_with_alt).to_have_count(len(image_packages) + 1)
    expect(lab.cells.locator("[data-mime-type$='stderr']")).to_have_count(0)
    *slider_boxes, practice_box, upload_box = boxes.all()
    for box in slider_boxes:
        expect(box.locator(".noUi-handle").first).to_be_visible()
        drag_sliders(lab.page, box)
    upload_photo(lab.page, upload_box, tmp_path / "my photo.jpg")
    answer_quizzes(outputs)
    for choice in practice_box.locator("summary").all():
        choice.click()
    expect(practice_box.get_by_text("✓ Right.")).to_be_visible()
    expect(practice_box.get_by_text("✗ Not quite.")).to_have_count(3)
    save_notebook(lab)


def test_slider_fits_narrow_viewport_and_falls_back_to_static_image(lab):
    cell = nbformat.v4.new_code_cell("from helpers import widgets\nwidgets.picture_to_column()")
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNELSPEC})
    nbformat.write(notebook, lab.directory / "slider.ipynb")
    track, fallback_note = lab.cells.locator(".noUi-base"), lab.cells.get_by_text("a still picture")
    lab.open_notebook("slider.ipynb")
    lab.run_all_cells()
    expect(track).to_be_visible()
    expect(fallback_note).to_be_hidden()

    lab.page.set_viewport_size({"width": 700, "height": 800})
    expect(lab.cells.locator(".widget-hslider")).to_have_css("flex-wrap", "wrap")
    assert (
        track.bounding_box()["width"] > 0.7 * lab.cells.locator("img").first.bounding_box()["width"]
    )
    lab.page.set_viewport_size({"width": 1280, "height": 1000})

    save_notebook(lab)
    lab.click_menu("Kernel", "Restart Kernel…")
    lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(fallback_note).to_be_visible()
    expect(track).to_be_hidden()
    save_notebook(lab)

    lab.open_notebook("slider.ipynb")
    expect(lab.cells.get_by_text("model not found")).to_be_attached()
    expect(lab.cells.get_by_text("model not found")).to_be_hidden()
    expect(fallback_note).to_be_visible()
    expect(lab.cells.locator("img:visible")).to_have_count(1)
    lab.run_all_cells()
    expect(track).to_be_visible()
    expect(fallback_note).to_be_hidden()
    save_notebook(lab)
