"""Releasing, grading and reporting the status of the optional lessons."""

import zipfile

import pytest

from helpers.exercises import EXERCISES
from helpers.instructor.release.release import release_course
from helpers.student.status_report import render_status
from tests.support.solutions import split_solution
from tests.support.students import (
    FULL_POINTS,
    POINTS,
    NotebookSet,
    needs_sandbox,
    read_feedback,
    read_grades,
    run_logreg,
)

OPTIONAL_EXERCISES = EXERCISES.keys() - POINTS.keys()
OPTIONAL_POINTS = 45


def remove_train_loop_raise(submission):
    """Delete the `raise` from `train_loop` in `submission`, leaving its four bugs."""
    cell = submission.get_cell("train_loop")
    cell["source"] = "".join(cell["source"]).replace("    raise NotImplementedError()\n", "")
    return submission


@pytest.fixture(scope="module")
def full_course(tmp_path_factory):
    course_directory = tmp_path_factory.mktemp("whole") / "course"
    release_course(course_directory, lessons="0-14")
    return course_directory


def test_handout_contains_buggy_loop_and_no_optional_solution(full_course):
    with zipfile.ZipFile(full_course / "handout.zip") as archive:
        texts = [archive.read(name).decode(errors="ignore") for name in archive.namelist()]
    handout = "\n".join(texts)
    assert "costs.append(stable_cost(A, Y))" in handout
    assert "stable_cost(Z, Y))" not in handout and "errors.T / Y.size" not in handout
    for name in OPTIONAL_EXERCISES - {
        "train_loop",
        "linear_scores",
    }:  # lesson 3 shows that one line
        longest_line = max(split_solution(name)[1].splitlines(), key=len)
        assert longest_line.strip() not in handout, name


@needs_sandbox
def test_text_added_by_release_is_not_treated_as_written_answer(tmp_path):
    course = tmp_path / "course"
    release_course(course, lessons="8")
    submission = NotebookSet(course / "release/logreg")
    assert "last notebook of this homework" in "".join(submission.list_cells()[-1]["source"])
    (course / "release/logreg/08_learning_rates.ipynb").write_text("{")  # grading never needs it
    run_logreg("grade", submission.save(tmp_path / "class/a").parent, "--course", course)
    assert read_grades(course)["a"]["status"] == "graded"


@needs_sandbox
def test_solved_unmodified_and_partial_submissions_are_graded(full_course, tmp_path):
    notebooks = full_course / "release/logreg"
    NotebookSet(notebooks).save(tmp_path / "solved")
    NotebookSet(notebooks, **dict.fromkeys(EXERCISES)).save(tmp_path / "untouched")
    NotebookSet(notebooks, train_loop=None).save(tmp_path / "skipped")
    remove_train_loop_raise(NotebookSet(notebooks, train_loop=None)).save(tmp_path / "begun")
    run_logreg("grade", tmp_path, "--course", full_course)

    totals = {name: float(row["total"]) for name, row in read_grades(full_course).items()}
    max_points = FULL_POINTS + OPTIONAL_POINTS
    assert totals == {
        "solved": max_points,
        "untouched": 0,
        "skipped": max_points - 3,
        "begun": max_points - 3,
    }
    assert (
        read_feedback(full_course, "skipped").partition(">train_loop")[2].count("Not attempted")
        == 1
    )
    assert "first cost is not log 2" in read_feedback(full_course, "begun")


def test_status_distinguishes_unattempted_loop_from_failing_loop(tmp_path):
    def get_status_line(submission, directory_name):
        lines = render_status(submission.save(tmp_path / directory_name)).splitlines()
        return next(line for line in lines if "train_loop" in line)

    submission = NotebookSet(pattern="09_*", train_loop=None)
    assert get_status_line(submission, "untouched").endswith("not attempted (optional)")
    assert "failing" in get_status_line(remove_train_loop_raise(submission), "begun")
    assert "pass" in get_status_line(NotebookSet(pattern="09_*"), "mended")
