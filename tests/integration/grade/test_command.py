"""`logreg grade` as a command: changed courses, interruptions, invalid arguments and Dask."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import time

import pytest
from nbgrader.api import Gradebook

from helpers.instructor.course_directory import CourseDirectory
from tests.support.instructor import create_essay_submission, run_logreg_in_process
from tests.support.students import (
    CORRECT_SIGMOID,
    FULL_POINTS,
    MIRRORED_SIGMOID,
    NotebookSet,
    build_command,
    create_code_cell,
    create_test_cell,
    edit_source,
    needs_sandbox,
    read_feedback,
    read_grades,
    run_logreg,
)

pytestmark = needs_sandbox


@pytest.fixture
def submissions(tmp_path):
    NotebookSet().save(tmp_path / "class/right")
    NotebookSet(sigmoid=MIRRORED_SIGMOID).save(tmp_path / "class/mirrored")
    return tmp_path / "class"


def read_totals(course):
    return {student: row["total"] for student, row in read_grades(course).items()}


def test_grade_creates_course_and_does_not_modify_submissions(submissions, tmp_path, instructor):
    def read_modification_times():
        return {path: path.stat().st_mtime_ns for path in submissions.rglob("*")}

    expected_times = read_modification_times()
    assert "a new one is made" in run_logreg_in_process(
        "grade", submissions, "--course", tmp_path / "new"
    )
    assert read_totals(tmp_path / "new") == {"mirrored": "28", "right": "30"}
    assert read_modification_times() == expected_times


def test_changed_points_and_added_tests_apply_after_grading(submissions, course, instructor):
    NotebookSet(sigmoid=CORRECT_SIGMOID.replace("return", "assert np.size(z) < 99; return")).save(
        submissions / "odd"
    )
    instructor.run_grade(submissions)

    def modify_source(source):
        source.get_cell("test_flatten")["metadata"]["nbgrader"]["points"] = 10
        source.get_cell("test_standardize")["source"] = (
            "assert standardize(np.array([51])) == 0.2\n0.5"
        )
        source.get_cell("test_standardize")["source"] += " * 2"
        source.add_cell("many = np.zeros(777)", after="test_sigmoid")
        cells, _ = source.find_cell("sigmoid")
        cells.append(create_test_cell("big", "assert all(sigmoid(many) == 0.5)", 5))
        cells.append(create_test_cell("credit", "1.0 + (sigmoid(3) > 0.5)", 2))
        for index, cell in enumerate(cells):
            cell.setdefault("id", f"new-{index}")
        source.remove_cell("test_model_settings")

    edit_source(course, modify_source)
    instructor.run_grade(submissions)
    rows = read_grades(course)
    assert {student: row["sigmoid"] for student, row in rows.items()} == {
        "mirrored": "6",
        "odd": "4",
        "right": "9",
    }
    assert rows["right"]["total"] == str(FULL_POINTS + 8 + 7 - 1)
    assert "777" not in read_feedback(course, "odd")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        submission = gradebook.find_submission("logreg", "right")
        assert (submission.score, submission.max_score) == (44, 48)


def test_custom_exercise_with_data_file_is_graded(course, tmp_path, instructor):
    answer = create_code_cell("### BEGIN SOLUTION\ncount = len(train_x)\n### END SOLUTION") | {
        "id": "count"
    }
    metadata = {"grade": False, "grade_id": "count", "locked": False, "solution": True}
    answer["metadata"] = {"nbgrader": metadata | {"schema_version": 3}}

    def modify_source(source):
        source.add_cell(
            create_test_cell(
                "test_count", "assert count == len(train_x) == int(open('count.txt').read())\n0;", 3
            ),
            after="test_flatten",
        )
        source.add_cell(answer, after="test_flatten")

    edit_source(course, modify_source)
    (course / "source/logreg/count.txt").write_text("209")
    for name, answer_value, reassigned_value in [
        ("right", "train_x.shape[0]", "7"),
        ("wrong", "7", "8"),
    ]:
        notebooks = NotebookSet(course / "source/logreg")
        notebooks.get_cell("count")["source"] = f"count = {answer_value}"
        notebooks.add_cell(f"count = {reassigned_value}", after="test_count").save(
            tmp_path / "class" / name
        )
    instructor.run_grade(tmp_path / "class")
    assert [row["count"] for row in read_grades(course).values()] == ["3", "0"]


def test_failing_source_solution_aborts_grading(submissions, course, instructor):
    failing_test = create_test_cell("typo", "assert sigmoid(0) == 5", 1)
    edit_source(course, lambda source: source.add_cell(failing_test, after="test_sigmoid"))
    handout = (course / "handout.zip").read_bytes()
    message = instructor.run_grade(submissions, expect_failure=True)
    assert "own solution fails the test 02_sigmoid/typo" in message
    assert not (course / "grades.csv").exists()
    assert (course / "handout.zip").read_bytes() == handout


def test_feedback_does_not_leak_hidden_inputs(course, tmp_path, instructor):
    leaking_source = "def initialize_with_zeros(dim):\n    seen.append(dim)\n"
    leaking_source += (
        "    assert len(seen) < 9, f'leak {seen}'\n    return np.zeros((dim, 1)), 0\nseen = []"
    )
    NotebookSet(initialize_with_zeros=leaking_source).save(tmp_path / "class/a")
    instructor.run_grade(tmp_path / "class")
    assert "on other inputs" in read_feedback(course, "a")
    assert "leak [" not in read_feedback(course, "a")


def test_manually_graded_cell_cannot_be_removed(instructor):
    instructor.run_grade(
        instructor.write_submissions("class", a=create_essay_submission("It memorises."))
    )
    instructor.set_manual_grade("a", 1.5)
    edit_source(instructor.course, lambda source: source.remove_cell("written_overfitting"))
    assert "has manual grades" in instructor.run_grade(expect_failure=True)


def count_stored_results(course):
    with contextlib.suppress(sqlite3.Error):
        connection = sqlite3.connect(f"{(course / '.logreg/store.db').as_uri()}?mode=ro", uri=True)
        with contextlib.closing(connection):
            return connection.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def write_class(directory, student_count):
    """Write `student_count` submissions, all distinct because duplicates are graded once."""
    for index in range(student_count):
        NotebookSet(sigmoid=f"{[CORRECT_SIGMOID, MIRRORED_SIGMOID][index % 2]}  # {index}").save(
            directory / f"{index:02}"
        )
    return directory


def test_grades_are_unchanged_after_repeated_kills(course, tmp_path):
    arguments = ["grade", write_class(tmp_path / "class", 16), "--course", course]
    kill_points = [
        (lambda: count_stored_results(course), os.kill),
        (lambda: count_stored_results(course) == 16, os.killpg),
        (lambda: (course / "feedback/05").exists(), os.kill),
    ]
    for is_reached, kill in kill_points:
        with subprocess.Popen(build_command(*arguments), start_new_session=True) as process:
            while not is_reached() and process.poll() is None:
                time.sleep(0.01)
            if process.poll() is None:
                kill(process.pid, signal.SIGKILL)
    run_logreg(*arguments)
    assert list(read_totals(course).values()) == ["30", "28"] * 8


def test_concurrent_grade_command_is_rejected(submissions, course):
    with CourseDirectory(course).lock():
        output = run_logreg("grade", submissions, "--course", course, expect_failure=True)
    assert "Another logreg command" in output


def test_missing_sandbox_is_an_error_unless_unconfined(submissions, course):
    empty_path_options = {"env": os.environ | {"PATH": ""}}
    arguments = ["--course", course, "--sandbox", "bubblewrap"]
    message = run_logreg(
        "grade", submissions, *arguments, expect_failure=True, **empty_path_options
    )
    assert "bubblewrap (bwrap) is not installed" in message
    assert "--unconfined" not in message
    run_logreg("grade", submissions, "--course", course, "--unconfined", **empty_path_options)
    assert read_totals(course) == {"mirrored": "28", "right": "30"}


def test_invalid_arguments_are_reported(submissions, course):
    def get_error_output(*arguments):
        return run_logreg_in_process("grade", *arguments, expect_failure=True)

    assert "does not exist" in get_error_output(course / "nothing", "--course", course)
    assert "inside the submissions" in get_error_output(submissions, "--course", submissions / "c")
    assert "is a course directory" in get_error_output(course, "--course", submissions)
    assert "path contains '['" in get_error_output(submissions, "--course", course / "[1]")
    assert "inside the course" in get_error_output(submissions, "--course", course / "source")
    assert "There is no course" in get_error_output("--course", course.with_name("typo"))
    assert "has no stored submissions" in get_error_output("--course", course)
    assert not course.with_name("typo").exists()
    (course / ".logreg/course.json").write_text('{"format": 3, "secret": ""}')
    assert "newer" in get_error_output(submissions, "--course", course)


def test_dask_grading_survives_worker_loss_and_reports_scheduler_loss(course, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": "127.0.0.1:0"}

    def grade_with_failure(inject_failure, student_count):
        initial_count = count_stored_results(course)
        submissions = write_class(tmp_path / f"class of {student_count}", student_count)
        command = build_command("grade", submissions, "--course", course, "--scheduler", address)
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            while count_stored_results(course) == initial_count and process.poll() is None:
                time.sleep(0.02)
            assert process.poll() is None
            inject_failure()
            return process.communicate()[1]

    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        address = cluster.scheduler_address
        grade_with_failure(lambda: os.kill(cluster.workers[0].pid, signal.SIGKILL), 10)
        assert list(read_totals(course).values()) == ["30", "28"] * 5
        output = grade_with_failure(cluster.close, 60)
    assert "was lost. Run this command again" in output
    assert "Traceback" not in output
