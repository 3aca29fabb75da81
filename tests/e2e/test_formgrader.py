"""Manual grading in nbgrader's Formgrader, tested in Chromium."""

import re
import sys

from playwright.sync_api import expect

from tests.support.browser import launch_chromium, run_jupyter
from tests.support.instructor import (
    ESSAY_CELL_ID,
    Instructor,
    create_essay_submission,
    create_image,
)
from tests.support.students import (
    MIRRORED_SIGMOID,
    NotebookSet,
    needs_sandbox,
    read_feedback,
    read_grades,
    run_logreg,
)

JUPYTERLAB_COMMAND = [sys.executable, "-m", "jupyterlab"]


def open_first_submission(page, server):
    page.goto(f"{server['url']}formgrader/manage_assignments?token={server['token']}")
    for link in ["Manual Grading", "logreg", "07_model"]:
        page.get_by_role("link", name=link, exact=True).first.click()
    page.get_by_text("Submission #1").click()
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")


def enter_manual_grade(page, score, comment):
    for id_suffix, text in [("", score), ("-comment", comment)]:
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(f"#{ESSAY_CELL_ID}{id_suffix}").fill(text)
            page.locator(f"#{ESSAY_CELL_ID}{id_suffix}").blur()


@needs_sandbox
def test_formgrader_grade_appears_in_grades_csv_and_feedback(course, tmp_path):
    submission = NotebookSet(sigmoid=MIRRORED_SIGMOID)
    submission.get_cell("written_overfitting")["source"] = (
        "It memorises. <script>window.ran = 1</script>"
    )
    submission.get_cell("written_overfitting")["source"] += (
        " ![sketch](attachment:sketch.png) [a](javascript:0)"
    )
    submission.save(tmp_path / "class/student")
    run_logreg("grade", tmp_path / "class", "--course", course)

    with (
        launch_chromium() as page,
        run_jupyter(JUPYTERLAB_COMMAND, course, tmp_path / "home") as server,
    ):
        open_first_submission(page, server)
        expect(page.locator("body")).to_contain_text("It memorises.")
        expect(page.locator("body")).to_contain_text("initialize_with_zeros(X_train.shape[0])")
        assert page.evaluate("window.ran") is None
        expect(page.locator("a[href^=javascript]")).to_have_count(0)
        enter_manual_grade(page, "1.5", "Say more.")

    run_logreg("grade", tmp_path / "class", "--course", course)
    assert read_grades(course)["student"]["total"] == "29.5"
    assert "Say more." in read_feedback(course, "student")


@needs_sandbox
def test_formgrader_handles_image_and_resubmission_and_class_page_opens(course, tmp_path):
    instructor = Instructor(course, tmp_path)

    def grade_essay(directory_name, text):
        submissions = instructor.write_submissions(
            directory_name, **{"a:b": create_essay_submission(text)}
        )
        run_logreg("grade", submissions, "--course", course)

    grade_essay("1", f"It memorises.\n\n{create_image('teal')}")
    with (
        launch_chromium() as page,
        run_jupyter(JUPYTERLAB_COMMAND, course, tmp_path / "home") as server,
    ):
        open_first_submission(page, server)
        panel = page.locator(".nbgrader_cell", has=page.locator(f"#{ESSAY_CELL_ID}"))
        expect(panel.get_by_alt_text("Pasted picture")).to_have_js_property("naturalWidth", 120)
        expect(panel).to_contain_text(re.compile(r"Rubric\s*1 point: reads the curves"))
        expect(panel).to_contain_text(re.compile(r"Model answer\s*The training cost would"))

        grade_essay("2", "It generalises badly.")
        enter_manual_grade(page, "1.5", "On the first.")
        expect(page.get_by_role("alert")).to_contain_text("counts for the version that it shows")
        run_logreg("grade", "--course", course)
        assert instructor.get_status_and_total("a:b") == ("to mark", "31.5")
        assert [row["answer"] for row in instructor.read_pending_rows()] == [
            "It generalises badly."
        ]

        page.reload()
        expect(panel).to_contain_text("It generalises badly.")
        expect(panel.get_by_role("button", name="Resolve (keeps the manual score)")).to_be_visible()

        page.goto(f"{server['url']}lab/tree/class.html?token={server['token']}&reset")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        viewer = page.frame_locator(".jp-HTMLViewer iframe")
        viewer.get_by_text("a:b", exact=True).last.click()
        expect(viewer.get_by_text("On the first.").last).to_be_visible()
        expect(viewer.get_by_role("link")).to_have_count(0)  # links cannot load in the viewer

        page.goto((course / "class.html").as_uri())
        page.get_by_text("a:b", exact=True).last.click()
        page.get_by_role("link", name="Open it").click()
        expect(page.get_by_alt_text("Pasted picture")).to_have_js_property("naturalWidth", 120)
