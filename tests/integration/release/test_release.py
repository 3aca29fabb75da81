"""A course directory under stock nbgrader, and repeated runs of `logreg release`."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from nbgrader.api import Gradebook

from helpers.errors import CourseError
from helpers.instructor.release.release import release_course
from tests.support.instructor import run_logreg_in_process
from tests.support.students import (
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    edit_source,
    needs_sandbox,
    read_grades,
)


@pytest.fixture(scope="module")
def two_lesson_course(tmp_path_factory):
    course_directory = tmp_path_factory.mktemp("release") / "course"
    release_course(course_directory, lessons="2,4")
    return course_directory


@pytest.fixture
def course(two_lesson_course, tmp_path):
    return shutil.copytree(two_lesson_course, tmp_path / "our cöurse")


def run_nbgrader(course, *arguments):
    subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, check=True)


def read_auto_scores(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        return {
            (submission.student.id, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions("logreg")
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


@needs_sandbox
def test_stock_nbgrader_gives_same_scores(course, instructor):
    notebooks = course / "release/logreg"
    submissions = {
        "untouched": NotebookSet(notebooks, "02_*", sigmoid=None),
        "mirrored": NotebookSet(notebooks, "02_*", sigmoid=MIRRORED_SIGMOID),
        "partial": NotebookSet(notebooks, "04_*", propagate=NO_AVERAGE),
    }
    for name, submission in submissions.items():
        submission.save(course / "submitted" / name / "logreg")
    run_nbgrader(course, "autograde", "logreg")
    nbgrader_scores = read_auto_scores(course)
    totals = {
        name: sum(
            score or 0 for (student_id, _), score in nbgrader_scores.items() if student_id == name
        )
        for name in submissions
    }
    assert totals == {"untouched": 0, "mirrored": 0, "partial": 4}

    # Every stub fails its test cell with a message and no traceback.
    for path in course.glob("autograded/untouched/logreg/*.ipynb"):
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["id"].startswith("test_"):
                check_output, error = cell["outputs"]
                assert "not attempted yet" in "".join(check_output["data"]["text/plain"])
                assert len(error["traceback"]) == 1

    instructor.run_grade(course / "submitted")
    assert read_auto_scores(course) == nbgrader_scores
    assert {name: float(row["total"]) for name, row in read_grades(course).items()} == totals
    run_nbgrader(course, "generate_feedback", "logreg", "--student", "partial", "--force")
    page = (course / "feedback/partial/logreg/04_propagate.html").read_text()
    assert "average over m" in page and "HIDDEN TESTS" not in page


def test_repeated_release_preserves_instructor_edits(course):
    edit_source(course, lambda source: source.add_cell("# custom", after="setup"))
    with (course / "nbgrader_config.py").open("a") as config_file:
        config_file.write("# custom\n")
    (course / "release/logreg/notes.txt").write_text("custom")
    (course / "release/logreg/04_propagate.ipynb").write_text("edited by hand")
    preserved_files = [
        "source/logreg/02_sigmoid.ipynb",
        "nbgrader_config.py",
        ".logreg/course.json",
    ]
    original_contents = {
        name: (course / name).read_bytes()
        for name in [*preserved_files, "release/logreg/notes.txt"]
    }

    release_course(course)
    assert {name: (course / name).read_bytes() for name in original_contents} == original_contents
    assert [path.read_text() for path in (course / "replaced").iterdir()] == ["edited by hand"]
    assert "# custom" in (course / "release/logreg/02_sigmoid.ipynb").read_text("utf-8")


def test_failing_solution_is_rejected_and_previous_release_is_kept(course):
    output_paths = [course / "handout.zip", course / "release/logreg/02_sigmoid.ipynb"]
    original_contents = [path.read_bytes() for path in output_paths]
    lesson = course / "source/logreg/02_sigmoid.ipynb"
    correct_source = lesson.read_bytes().replace(b"# 2. ", b"# Two. ")
    lesson.write_bytes(correct_source.replace(b"return 1 / (1 + np.exp(-z))", b"return z"))
    with pytest.raises(CourseError, match="own solution fails the test 02_sigmoid/test_sigmoid"):
        release_course(course)
    assert [path.read_bytes() for path in output_paths] == original_contents

    lesson.write_bytes(correct_source)
    release_course(course)
    assert b"# Two. " in output_paths[1].read_bytes() and not (course / "replaced").exists()


@needs_sandbox
def test_gradescope_package_is_created_on_request_and_refreshed(course, instructor):
    assert not (course / "gradescope.zip").exists()
    assert "gradescope.zip" in run_logreg_in_process("release", course, "--gradescope")
    edit_source(course, lambda source: source.add_cell("# edited since", after="setup"))
    output = instructor.run_grade(
        instructor.write_submissions("class", a=NotebookSet(pattern="02_*"))
    )
    assert "source has changed: handout.zip, gradescope.zip" in output
    with zipfile.ZipFile(course / "gradescope.zip") as package:
        assert b"# edited since" in package.read("course.json")


def test_corrupt_source_notebook_error_includes_filename(course):
    (course / "source/logreg/02_sigmoid.ipynb").write_text("{")
    with pytest.raises(CourseError, match="02_sigmoid.ipynb is not a readable notebook"):
        release_course(course)


def test_nbgrader_error_includes_notebook_and_cause(course):
    def remove_end_delimiter(source):
        cell = source.get_cell("sigmoid")
        cell["source"] = "".join(cell["source"]).replace("### END SOLUTION", "")

    edit_source(course, remove_end_delimiter)
    with pytest.raises(CourseError, match="02_sigmoid.ipynb:\nNo end solution statement"):
        release_course(course)


@pytest.mark.parametrize(
    "setting", ["ClearHiddenTests.begin_test_delimeter", "CourseDirectory.db_url"]
)
def test_unsupported_nbgrader_setting_is_rejected(course, setting):
    with (course / "nbgrader_config.py").open("a") as config_file:
        config_file.write(f"c.{setting} = 'other'\n")
    with pytest.raises(CourseError, match=setting.split(".")[1]):
        release_course(course)
