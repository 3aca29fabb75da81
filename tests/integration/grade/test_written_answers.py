"""Written answers that are images, or are in another file, are presented for manual grading."""

import base64
import io

import pytest
from PIL import Image

from tests.support.instructor import ESSAY_CELL_ID, create_essay_submission
from tests.support.students import NotebookSet, needs_sandbox

pytestmark = needs_sandbox


def create_png():
    file = io.BytesIO()
    Image.effect_noise((400, 400), 64).save(file, "png")  # longer than the limit on text
    return file.getvalue()


@pytest.mark.parametrize(
    "reference", ["![plot](attachment:my%20plot.png)", '<img src="attachment:my plot.png" width=9>']
)
def test_pasted_image_is_exported_for_manual_grading(instructor, reference):
    png, submission = create_png(), create_essay_submission(f"See: {reference} That is why.")
    lines = base64.encodebytes(png).decode().splitlines(keepends=True)
    submission.get_cell(ESSAY_CELL_ID)["attachments"] = {"my plot.png": {"image/png": lines}}
    instructor.run_grade(instructor.write_submissions("class", ann=submission))
    assert instructor.get_status_and_total("ann") == ("to mark", "30")
    assert [path.read_bytes() for path in instructor.course.glob("marks-pictures/*")] == [png]
    encoded = base64.b64encode(png).decode()
    assert encoded in (instructor.course / "autograded/ann/logreg/07_model.ipynb").read_text()
    assert (
        encoded in instructor.read_feedback("ann")
        and "That is why." in instructor.read_pending_rows()[0]["answer"]
    )


def test_blank_answer_with_unparsed_document_needs_manual_grade(instructor):
    files = NotebookSet().to_bytes()
    instructor.run_grade(
        instructor.write_submissions(
            "class",
            pdf=files | {"answers.pdf": b"%PDF"},
            text=files | {"week 3/essay.txt": b"It memorises."},
            none=files | {"dataset.txt": b"coats", "weights.npy": b"", "README.md": b""},
        )
    )
    assert [instructor.get_status_and_total(name)[0] for name in ["pdf", "text", "none"]] == [
        "to mark"
    ] * 2 + ["graded"]
    assert "may be in answers.pdf" in instructor.get_notes("pdf")
    formgrader_page = instructor.course / "autograded/text/logreg/07_model.ipynb"
    assert "may be in week 3/essay.txt" in formgrader_page.read_text()
    instructor.set_manual_grade("pdf", 2)
    instructor.set_manual_grade("pdf", 0, "written_learning_rate", "08_learning_rates")
    instructor.run_grade()
    assert instructor.get_status_and_total("pdf") == ("graded", "32")
