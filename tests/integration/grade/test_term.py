"""Simulate a term in Moodle with the commands in docs/instructors.md."""

import re
import shlex
import zipfile

from tests.support.instructor import (
    ESSAY_CELL_ID,
    Instructor,
    run_logreg_in_process,
    select_lesson_files,
    write_csv_rows,
)
from tests.support.lms_servers import FakeMoodle
from tests.support.paths import ROOT
from tests.support.students import (
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    create_test_cell,
    edit_source,
    needs_sandbox,
)

NAMES = {"41": "Ann Lee", "42": "Zoë Müller", "43": "Bo Roe", "44": "Ann Lee", "45": "Cy Doe"}
ONE_DAY_LATE = "Wednesday, 1 October 2025, 9:00 AM"


def read_documented_commands():
    manual = (ROOT / "docs/instructors.md").read_text("utf-8")
    return "".join(re.findall(r"^```sh\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)).splitlines()


def run_command(command, assignment="hw2"):
    return run_logreg_in_process(*shlex.split(command.replace("hw2", assignment))[1:])


def create_hw1_submission(**answers):
    return select_lesson_files(("01", "02", "03", "04"), NotebookSet(**answers))


def create_hw2_submission(essay="", **answers):
    notebooks = NotebookSet(**answers)
    if essay:
        notebooks.get_cell(ESSAY_CELL_ID)["source"] = essay
    return select_lesson_files(("05", "06", "07", "08"), notebooks)


@needs_sandbox
def test_two_assignments_with_resubmissions_two_graders_and_corrected_test(instructor, monkeypatch):
    monkeypatch.chdir(directory := instructor.download_directory)
    (
        release_hw1_command,
        release_hw2_command,
        grade_command,
        import_grades_command,
        regrade_command,
        upload_command,
    ) = read_documented_commands()

    def grade_and_upload(lms, assignment, command=grade_command):
        lms.download_submissions(), lms.export_sheet()
        output = run_command(command, assignment)
        lms.import_grades(directory / assignment / "upload.csv")
        return output

    # The first assignment is worth 13 points, which Moodle scales to 130.
    run_command(release_hw1_command)
    Instructor(directory / "hw1", directory).set_deadline('"user43@example.org" = 1')
    hw1_moodle = FakeMoodle(directory, NAMES, 130)
    hw1_moodle.submit("41", create_hw1_submission())
    hw1_moodle.submit("42", create_hw1_submission(sigmoid=MIRRORED_SIGMOID))
    hw1_moodle.submit("44", create_hw1_submission(propagate=NO_AVERAGE))
    grade_and_upload(hw1_moodle, "hw1")
    assert hw1_moodle.grades == {"41": 130, "42": 110, "44": 110}

    hw1_moodle.grades["44"] = 125  # edited manually in Moodle
    hw1_moodle.submit("41", create_hw1_submission(sigmoid=MIRRORED_SIGMOID), ONE_DAY_LATE)
    hw1_moodle.submit("42", select_lesson_files("02", NotebookSet()), ONE_DAY_LATE)
    for student in ["43", "44", "45"]:
        hw1_moodle.submit(student, create_hw1_submission(), ONE_DAY_LATE)
    grade_and_upload(hw1_moodle, "hw1")
    assert hw1_moodle.grades == {"41": 130, "42": 128, "43": 130, "44": 125, "45": 117}

    # The second is worth 21, and 1 for a custom test that is too strict.
    run_command(release_hw2_command)
    hw2_instructor, hw2_moodle = (
        Instructor(directory / "hw2", directory),
        FakeMoodle(directory, NAMES, 22),
    )
    setup_code = "labels = predict(np.ones((1, 1)), 0.0, np.ones((1, 2)))\n"
    custom_test = create_test_cell(
        "own", setup_code + "assert labels.dtype == int, 'Use integers.'", 1
    )
    edit_source(
        hw2_instructor.course, lambda source: source.add_cell(custom_test, after="test_predict")
    )
    float_predict_source = (
        "def predict(w, b, X):\n    return (sigmoid(w.T @ X + b) > 0.5).astype(float)"
    )
    hw2_moodle.submit("41", create_hw2_submission("It memorises."))
    hw2_moodle.submit("42", create_hw2_submission("It generalises badly."))
    hw2_moodle.submit("43", create_hw2_submission(predict=float_predict_source))
    hw1_moodle.download_submissions()
    assert "another assignment's" in hw2_instructor.run_grade(
        "submissions.zip", expect_failure=True
    )
    grade_and_upload(hw2_moodle, "hw2")
    assert hw2_moodle.grades == {"43": 17} and "Use integers." in hw2_instructor.read_feedback("43")

    rows = {row["answer"]: row for row in hw2_instructor.read_pending_rows()}
    write_csv_rows(directory / "first-marker.csv", [rows["It memorises."] | {"points": "2"}])
    reply = rows["It generalises badly."] | {"points": "0,5", "comment": "Say why."}
    write_csv_rows(directory / "second-marker.csv", [reply], delimiter=";")
    run_command(import_grades_command)
    edit_source(
        hw2_instructor.course,
        lambda source: source.get_cell("own").update(source=setup_code + "assert labels.all()"),
    )
    run_command(regrade_command)
    assert "17.00 becomes 18.00" in grade_and_upload(hw2_moodle, "hw2", upload_command)
    assert hw2_moodle.grades == {"41": 20, "42": 18.5, "43": 18}
    assert "Say why." in hw2_moodle.comments["42"]
    assert hw2_instructor.export_scores() == {"41": "20", "42": "18.5", "43": "18"}
    with zipfile.ZipFile(hw2_instructor.course / "moodle-feedback.zip") as archive:
        assert b"18.5 of 22" in archive.read("Zoë Müller_42_assignsubmission_file/feedback.html")
