"""A manual grade applies to the answer and the maximum score that it was entered for."""

import shutil

import pytest

from helpers.exercises.private import get_solution_source
from helpers.instructor.pipeline import student_reports
from tests.support.instructor import ESSAY_CELL_ID, create_essay_submission, run_logreg_in_process
from tests.support.students import (
    CORRECT_SIGMOID,
    MIRRORED_SIGMOID,
    NotebookSet,
    edit_source,
    needs_sandbox,
)

pytestmark = needs_sandbox

SIGMOID_TEST = "test_sigmoid", "02_sigmoid"
TRAINING_TEST, PREDICTIONS_TEST = "test_model_training", "test_model_predictions"
CORRECT_MODEL = get_solution_source("model")
# These score 3 and 4 of 5 points.
INCORRECT_PREDICTIONS = CORRECT_MODEL.replace("predict(w, b, X_test)", "1 - predict(w, b, X_test)")
INCORRECT_SETTINGS = CORRECT_MODEL.replace('"learning_rate": learning_rate', '"learning_rate": 7')


def test_each_written_answer_has_separate_manual_grade(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", a=create_essay_submission("It memorises."))
    )
    assert instructor.get_status_and_total("a") == ("to mark", "30")
    instructor.set_manual_grade("a", 1.5)
    instructor.set_comment("a", "Say *why*.")
    instructor.run_grade(
        instructor.write_submissions(
            "2", a=create_essay_submission("It generalises badly.", sigmoid=MIRRORED_SIGMOID)
        )
    )
    assert instructor.get_status_and_total("a") == ("to mark", "31.5")
    assert "was marked 1.5 of 2, and has another text" in instructor.get_notes("a")
    assert "generalises badly" in instructor.read_autograded_notebook("a")

    instructor.set_manual_grade("a", 1)
    instructor.run_grade()
    assert instructor.get_status_and_total("a") == ("graded", "31.5")
    assert instructor.export_scores() == {"a": "31.5"}
    assert "It memorises." in instructor.read_autograded_notebook("a")
    assert "Say <em>why</em>." in instructor.read_feedback("a")
    instructor.set_manual_grade("a", 0.5)
    instructor.run_grade()
    assert instructor.get_status_and_total("a") == ("graded", "31")
    assert "on another version of this answer" in instructor.read_feedback("a")


def test_clearing_manual_grade_makes_answer_ungraded(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", a=create_essay_submission("It memorises."))
    )
    for score, expected in [(2, ("graded", "32")), (None, ("to mark", "30"))]:
        instructor.set_manual_grade("a", score)
        instructor.run_grade()
        assert instructor.get_status_and_total("a") == expected


def test_changed_points_and_tests_flag_manual_grades(instructor):
    incorrect = NotebookSet(sigmoid=MIRRORED_SIGMOID)
    instructor.run_grade(
        instructor.write_submissions(
            "1", a=create_essay_submission("It memorises."), raised=incorrect, full=incorrect
        )
    )
    instructor.set_manual_grade("a", 2)
    instructor.set_manual_grade("raised", 1, *SIGMOID_TEST)
    instructor.set_manual_grade("full", 2, *SIGMOID_TEST)

    def modify_source(source):
        source.get_cell(ESSAY_CELL_ID)["metadata"]["nbgrader"]["points"] = 5
        source.get_cell("test_sigmoid")["source"] = "assert sigmoid(0) == 0.5"

    edit_source(instructor.course, modify_source)
    run_logreg_in_process("release", instructor.course)
    instructor.run_grade()
    assert "given 2 of 2 by hand, but is now worth 5" in instructor.get_notes("a")
    assert (
        "given 1 of 2 by hand, but the tests have changed since, and give 2 of 2"
        in instructor.get_notes("raised")
    )
    statuses = [instructor.get_status_and_total(student)[0] for student in ["a", "raised", "full"]]
    assert statuses == ["needs attention", "needs attention", "graded"]
    assert [row["out of"] for row in instructor.read_pending_rows()] == ["5"]

    instructor.set_manual_grade("a", 2)  # Resolve
    instructor.set_manual_grade("raised", None, *SIGMOID_TEST)
    instructor.run_grade()
    assert [instructor.get_status_and_total(student) for student in ["a", "raised"]] == [
        ("graded", "32"),
        ("graded", "30"),
    ]


def test_extra_credit_is_flagged_by_better_attempt_and_kept_after_worse(instructor):
    instructor.run_grade(
        instructor.write_submissions(
            "1",
            better=NotebookSet(sigmoid=MIRRORED_SIGMOID),
            worse=NotebookSet(sigmoid=CORRECT_SIGMOID),
        )
    )
    for student in ["better", "worse"]:
        instructor.set_manual_grade(student, None, *SIGMOID_TEST, extra=1)
    instructor.run_grade(
        instructor.write_submissions(
            "2", better=NotebookSet(), worse=NotebookSet(sigmoid=MIRRORED_SIGMOID)
        )
    )
    assert instructor.get_status_and_total("worse") == ("graded", "31")
    assert instructor.get_status_and_total("better")[0] == "needs attention"
    assert "0 of 2 and 1 extra by hand, but other work has come since" in instructor.get_notes(
        "better"
    )
    assert "the tests give 2 of 2" in instructor.get_notes("better")


def test_resubmission_does_not_undo_lowered_score(instructor):
    instructor.run_grade(instructor.write_submissions("1", a=NotebookSet()))
    instructor.set_manual_grade("a", 0, *SIGMOID_TEST)
    instructor.run_grade(
        instructor.write_submissions("2", a=NotebookSet(sigmoid=CORRECT_SIGMOID + "  # mine"))
    )
    assert instructor.get_status_and_total("a") == ("needs attention", "28")


def test_manually_graded_corrupt_notebook_counts_as_attempted(instructor):
    corrupt = NotebookSet().transform_file("02_sigmoid.ipynb", lambda data: data[:999])
    instructor.run_grade(instructor.write_submissions("1", a=corrupt))
    instructor.set_manual_grade("a", 1, *SIGMOID_TEST)
    instructor.run_grade()
    assert instructor.get_status_and_total("a") == ("graded", "29")
    section = instructor.read_feedback("a").split("<h2>sigmoid")[1].split("<h2>")[0]
    assert "could not be read" in section
    assert "Not attempted" not in section


@pytest.fixture
def graded_instructor(instructor):
    """Return an Instructor who gave the written answer of student a 1.5 points and a comment."""
    instructor.run_grade(
        instructor.write_submissions("1", a=create_essay_submission("It memorises."))
    )
    instructor.set_manual_grade("a", 1.5)
    instructor.set_comment("a", "Good.")
    instructor.run_grade()
    return instructor


def test_missing_gradebook_is_an_error_and_new_one_gets_manual_grades(graded_instructor):
    (graded_instructor.course / "gradebook.db").unlink()
    assert "Restore the file" in graded_instructor.run_grade(expect_failure=True)
    run_logreg_in_process("release", graded_instructor.course)
    assert "The gradebook is new" in graded_instructor.run_grade()
    assert graded_instructor.get_totals() == graded_instructor.export_scores() == {"a": "31.5"}
    assert "Good." in graded_instructor.read_feedback("a")


def test_manual_grades_are_reimported_after_database_loss(graded_instructor):
    (graded_instructor.course / ".logreg/store.db").unlink()
    graded_instructor.run_grade(graded_instructor.download_directory / "1")
    assert graded_instructor.get_status_and_total("a") == ("graded", "31.5")
    assert "Good." in graded_instructor.read_feedback("a")


def test_restored_gradebook_backup_does_not_revert_manual_grade(graded_instructor):
    backup = shutil.copy(
        graded_instructor.course / "gradebook.db", graded_instructor.download_directory
    )
    graded_instructor.set_manual_grade("a", 2)
    graded_instructor.run_grade()
    shutil.copy(backup, graded_instructor.course)
    graded_instructor.run_grade()
    assert graded_instructor.get_totals() == graded_instructor.export_scores() == {"a": "32"}


def test_manual_grade_entered_during_run_is_not_overwritten(graded_instructor, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            student_reports, "write_feedback", lambda *_: graded_instructor.set_manual_grade("a", 2)
        )
        graded_instructor.run_grade(
            graded_instructor.write_submissions("2", a=NotebookSet(sigmoid=MIRRORED_SIGMOID))
        )
    graded_instructor.run_grade()
    assert graded_instructor.get_totals() == graded_instructor.export_scores() == {"a": "32"}


def test_manual_grade_from_stock_nbgrader_is_imported(instructor):
    with instructor.open_gradebook() as gradebook:
        gradebook.add_student("a")
        gradebook.add_submission("logreg", "a")
    instructor.set_manual_grade("a", 1.5)
    instructor.set_comment("a", "Good.")
    instructor.run_grade(instructor.write_submissions("1", b=NotebookSet(), a={}))
    instructor.run_grade(
        instructor.write_submissions("2", a=create_essay_submission("It memorises."))
    )
    assert instructor.get_status_and_total("a") == ("graded", "31.5")
    assert "Good." in instructor.read_feedback("a")


def get_model_grade(instructor, student="a"):
    assert instructor.export_scores()[student] == instructor.get_totals()[student]
    return instructor.read_grade_rows()[student]["status"], instructor.read_grade_rows()[student][
        "model"
    ]


@pytest.mark.parametrize(
    ("manual_score", "resubmission", "expected"),
    [
        (2, INCORRECT_SETTINGS, ("graded", "5")),
        (2, INCORRECT_PREDICTIONS + "  # again", ("graded", "5")),
        (2, None, ("graded", "5")),
        (1.5, INCORRECT_SETTINGS, ("graded", "4.5")),
        (0.5, INCORRECT_SETTINGS, ("graded", "4")),
        (1.5, CORRECT_MODEL, ("graded", "5")),
        (1.5, INCORRECT_PREDICTIONS + "  # again", ("needs attention", "4.5")),
    ],
    ids=[
        "other part",
        "same part",
        "blank",
        "manual is best",
        "automatic is best",
        "correct",
        "tie",
    ],
)
def test_attempts_are_compared_with_manual_grades(instructor, manual_score, resubmission, expected):
    instructor.run_grade(
        instructor.write_submissions("1", a=NotebookSet(model=INCORRECT_PREDICTIONS))
    )
    assert get_model_grade(instructor) == ("graded", "3")
    instructor.set_manual_grade("a", manual_score, PREDICTIONS_TEST)
    instructor.run_grade(instructor.write_submissions("2", a=NotebookSet(model=resubmission)))
    assert get_model_grade(instructor) == expected


@pytest.mark.parametrize(
    ("manual_score", "expected"), [(None, "4"), (0, "4"), (1, "4"), (2, "5")], ids=str
)
def test_reviewing_resubmitted_code_keeps_earlier_manual_grade(instructor, manual_score, expected):
    instructor.run_grade(
        instructor.write_submissions("1", a=NotebookSet(model=INCORRECT_PREDICTIONS))
    )
    instructor.set_manual_grade("a", 1, PREDICTIONS_TEST)
    instructor.run_grade(
        instructor.write_submissions("2", a=NotebookSet(model=INCORRECT_PREDICTIONS + "  # again"))
    )
    assert "# again" in instructor.read_autograded_notebook("a")
    instructor.set_manual_grade("a", manual_score, PREDICTIONS_TEST)
    instructor.run_grade()
    assert get_model_grade(instructor) == ("graded", expected)


def test_deduction_on_resubmission_does_not_apply_to_graded_attempt(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", a=NotebookSet(model=INCORRECT_PREDICTIONS))
    )
    instructor.set_manual_grade("a", 1, PREDICTIONS_TEST)
    instructor.run_grade(instructor.write_submissions("2", a=NotebookSet(model=CORRECT_MODEL)))
    instructor.set_manual_grade("a", 0, TRAINING_TEST)
    instructor.run_grade()
    assert get_model_grade(instructor) == ("graded", "4")


def test_deduction_is_flagged_by_attempt_with_intermediate_score(instructor):
    instructor.run_grade(instructor.write_submissions("1", a=NotebookSet(model=CORRECT_MODEL)))
    instructor.set_manual_grade("a", 0, PREDICTIONS_TEST)
    instructor.set_manual_grade("a", 0, "test_model_settings")
    instructor.run_grade(instructor.write_submissions("2", a=NotebookSet(model=INCORRECT_SETTINGS)))
    assert get_model_grade(instructor) == ("needs attention", "2")
    instructor.set_manual_grade("a", None, PREDICTIONS_TEST)
    instructor.run_grade()
    assert get_model_grade(instructor) == ("graded", "4")


def test_each_written_answer_has_separate_comment(graded_instructor):
    graded_instructor.run_grade(
        graded_instructor.write_submissions("2", a=create_essay_submission("It generalises badly."))
    )
    with graded_instructor.open_gradebook() as gradebook:
        assert (
            gradebook.find_comment(ESSAY_CELL_ID, "07_model", "logreg", "a").manual_comment is None
        )
    assert "**Comment on another version:** Good." in graded_instructor.read_autograded_notebook(
        "a"
    )
    for comment in ["Draft.", "Better."]:
        graded_instructor.set_manual_grade("a", 2)
        graded_instructor.set_comment("a", comment)
        graded_instructor.run_grade()
    page = graded_instructor.read_feedback("a")
    assert "version of this answer:</b></p>\n<blockquote><p>Good." in page
    assert "comment:</b></p>\n<blockquote><p>Better." in page
    assert "Draft." not in page


def open_formgrader_page(
    instructor, cell=ESSAY_CELL_ID, comment_cell=ESSAY_CELL_ID, lesson="07_model"
):
    """Return a function that saves as an open Formgrader page does, to the row ids it loaded."""
    with instructor.open_gradebook() as gradebook:
        grade_id = gradebook.find_grade(cell, lesson, "logreg", "a").id
        comment_id = gradebook.find_comment(comment_cell, lesson, "logreg", "a").id

    def save_grade(score, comment=None):
        with instructor.open_gradebook() as gradebook:
            grade = gradebook.find_grade_by_id(grade_id)
            grade.manual_score, grade.needs_manual_grade = score, False
            gradebook.find_comment_by_id(comment_id).manual_comment = comment
            gradebook.db.commit()

    return save_grade


def test_stale_formgrader_page_grades_displayed_text(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", a=create_essay_submission("It memorises."))
    )
    save_grade = open_formgrader_page(instructor)
    instructor.run_grade(
        instructor.write_submissions("2", a=create_essay_submission("It generalises badly."))
    )
    for score, total in [(1.5, "31.5"), (1, "31")]:
        save_grade(score, "On the first.")
        instructor.run_grade()
        assert instructor.get_status_and_total("a") == ("to mark", total)
        assert instructor.export_scores() == {"a": total}
        assert [row["answer"] for row in instructor.read_pending_rows()] == [
            "It generalises badly."
        ]
    instructor.set_manual_grade("a", 0.5)
    instructor.run_grade()
    assert instructor.get_status_and_total("a") == ("graded", "31")
    assert "comment:</b></p>\n<blockquote><p>On the first." in instructor.read_feedback("a")


def test_stale_formgrader_page_grades_displayed_code(instructor):
    instructor.run_grade(instructor.write_submissions("1", a=NotebookSet(sigmoid=MIRRORED_SIGMOID)))
    save_grade = open_formgrader_page(instructor, "test_sigmoid", "sigmoid", "02_sigmoid")
    instructor.run_grade(instructor.write_submissions("2", a=NotebookSet()))
    save_grade(1)
    instructor.run_grade()
    assert instructor.get_status_and_total("a") == ("graded", "30")


def test_stale_formgrader_page_uses_displayed_max_score(instructor):
    instructor.run_grade(
        instructor.write_submissions("1", a=create_essay_submission("It memorises."))
    )
    save_grade = open_formgrader_page(instructor)
    edit_source(
        instructor.course,
        lambda source: source.get_cell(ESSAY_CELL_ID)["metadata"]["nbgrader"].update(points=5),
    )
    instructor.run_grade()
    save_grade(2)
    instructor.run_grade()
    assert "given 2 of 2 by hand, but is now worth 5" in instructor.get_notes("a")


def test_new_answer_is_not_displayed_before_its_gradebook_rows_exist(
    graded_instructor, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(
            student_reports, "write_feedback", lambda *_: graded_instructor.set_manual_grade("a", 1)
        )
        graded_instructor.run_grade(
            graded_instructor.write_submissions(
                "2", a=create_essay_submission("It generalises badly.")
            )
        )
    assert "generalises badly" not in graded_instructor.read_autograded_notebook("a")
    graded_instructor.run_grade()
    assert "generalises badly" in graded_instructor.read_autograded_notebook("a")
    assert graded_instructor.get_status_and_total("a") == ("to mark", "31")
