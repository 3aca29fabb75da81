"""Every attempt is stored, each question's best answer counts, and run order is irrelevant."""

import json
import random
import shutil

import pytest

from tests.support.instructor import Instructor, create_essay_submission, select_lesson_files
from tests.support.lms_samples import (
    EXPORT_WRITERS,
    SampleStudent,
    write_canvas_zip,
    write_moodle_sheet,
    write_moodle_zip,
)
from tests.support.students import (
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    create_code_cell,
    edit_source,
    needs_sandbox,
)

pytestmark = needs_sandbox


def truncate_notebook(notebooks):
    return notebooks.transform_file("02_sigmoid.ipynb", lambda data: data[:999])


def test_regrading_old_export_keeps_better_resubmission(instructor):
    class_export = instructor.write_submissions(
        "class", a=create_essay_submission("It memorises.", propagate=NO_AVERAGE)
    )
    instructor.run_grade(class_export)
    instructor.set_manual_grade("a", 1.5)
    instructor.run_grade(
        instructor.write_submissions("late", a=create_essay_submission("It memorises."))
    )
    assert instructor.get_status_and_total("a") == ("graded", "31.5")
    assert "1 had not changed" in instructor.run_grade(class_export)
    assert instructor.get_status_and_total("a") == ("graded", "31.5")


@pytest.mark.parametrize("lms_name", EXPORT_WRITERS)
def test_partial_or_worse_attempt_does_not_lower_total(instructor, lms_name):
    attempts = [
        (NotebookSet(sigmoid=MIRRORED_SIGMOID).to_bytes(), "28"),
        (select_lesson_files("02", NotebookSet()), "30"),
        (NotebookSet.from_stubs().to_bytes(), "30"),
    ]
    for files, total in attempts:
        instructor.run_grade(
            EXPORT_WRITERS[lms_name](
                instructor.download_directory / "d.zip", [SampleStudent("4001", "A B", files)]
            )
        )
        assert instructor.get_status_and_total("4001") == ("graded", total)
    assert instructor.export_scores() == {"4001": "30"}


def test_empty_directory_does_not_lower_total(instructor):
    instructor.run_grade(instructor.write_submissions("first", a=NotebookSet(), b={}))
    instructor.run_grade(instructor.write_submissions("second", a={}, b={}))
    assert [instructor.get_status_and_total(student) for student in "ab"] == [
        ("graded", "30"),
        ("missing", ""),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_grades_are_independent_of_export_order_and_repetition(instructor, seed):
    rng = random.Random(seed)
    submissions = [
        create_essay_submission("It memorises."),
        create_essay_submission("It generalises badly.", propagate=NO_AVERAGE),
        NotebookSet(sigmoid=MIRRORED_SIGMOID),
        truncate_notebook(NotebookSet()),
        select_lesson_files("02", NotebookSet()),
        NotebookSet.from_stubs(),
        {},
    ]
    times = [None, "2025-09-29 12:00:00 UTC", "2025-10-01 12:00:00 UTC", "2025-10-04 09:00:00 UTC"]
    exports = [
        instructor.write_submissions(
            f"{index}",
            rng.choice(times),
            **{student: rng.choice(submissions) for student in rng.sample("abcdef", 4)},
        )
        for index in range(5)
    ]
    instructor.set_deadline('"b" = 2')
    outputs = []
    for repeat_count in range(3):
        replica = Instructor(
            shutil.copytree(instructor.course, instructor.download_directory / f"c{repeat_count}"),
            instructor.download_directory,
        )
        order = exports + rng.choices(exports, k=repeat_count)
        for export in rng.sample(order, len(order)):
            replica.run_grade(export)
        pages = [path.read_bytes() for path in sorted(replica.course.glob("feedback/*/*.html"))]
        outputs.append(
            (replica.read_grade_rows(), replica.read_pending_rows(), pages, replica.export_scores())
        )
    assert outputs[0] == outputs[1] == outputs[2]
    assert {
        student: total for student, total in replica.get_totals().items() if total
    } == replica.export_scores()


def test_regrades_stored_attempts_and_regenerates_reports(instructor):
    instructor.run_grade(
        instructor.write_submissions(
            "class", a=NotebookSet(), b=NotebookSet(sigmoid=MIRRORED_SIGMOID)
        )
    )
    shutil.rmtree(instructor.download_directory / "class")
    edit_source(
        instructor.course,
        lambda source: source.get_cell("test_sigmoid")["metadata"]["nbgrader"].update(points=5),
    )
    assert "graded again, as the course has changed: 2" in instructor.run_grade()
    assert instructor.get_totals() == {"a": "33", "b": "28"}

    report_paths = [
        path
        for name in ["feedback", "autograded"]
        for path in instructor.course.glob(f"{name}/**/*.*")
    ]
    expected_contents = {
        path: path.read_bytes() for path in [*report_paths, instructor.course / "grades.csv"]
    }
    for path in expected_contents:
        path.unlink()
    assert "graded again" not in instructor.run_grade()
    assert {path: path.read_bytes() for path in expected_contents} == expected_contents


def test_readable_attempt_resolves_corrupt_one_unless_older(instructor):
    incorrect, corrupt = NotebookSet(sigmoid=MIRRORED_SIGMOID), truncate_notebook(NotebookSet())
    instructor.run_grade(
        instructor.write_submissions(
            "1", "2025-09-02 12:00:00 UTC", repaired=corrupt, later=corrupt
        )
    )
    assert instructor.get_status_and_total("repaired") == ("needs attention", "28")
    instructor.run_grade(
        instructor.write_submissions("2", "2025-09-02 12:00:00 UTC", repaired=incorrect)
    )
    instructor.run_grade(
        instructor.write_submissions("3", "2025-09-01 12:00:00 UTC", later=incorrect)
    )
    assert instructor.get_status_and_total("repaired") == ("graded", "28")
    assert instructor.get_status_and_total("later") == ("needs attention", "28")
    instructor.set_manual_grade("later", 1, "test_sigmoid", "02_sigmoid")
    instructor.run_grade()
    assert instructor.get_status_and_total("later") == ("graded", "29")


def test_export_of_other_assignment_is_rejected_and_not_stored(instructor):
    instructor.run_grade(instructor.write_submissions("class", a=NotebookSet()))
    notebook = {"cells": [create_code_cell("model = DecisionTreeClassifier()")], "metadata": {}}
    files = {"trees.ipynb": json.dumps(notebook).encode()}
    other_export = instructor.write_submissions("other", a=files, b=files, c={"essay.pdf": b"%PDF"})
    assert "another assignment's download" in instructor.run_grade(
        other_export, expect_failure=True
    )
    instructor.run_grade()
    assert instructor.get_totals() == {"a": "30"}
    assert instructor.get_notes("a") == ""


def test_id_reused_for_other_student_is_rejected(instructor):
    def write_export(name):
        return write_moodle_zip(
            instructor.download_directory / "d.zip",
            [SampleStudent("41", name, NotebookSet().to_bytes())],
        )

    sheet = write_moodle_sheet(
        instructor.download_directory / "s.csv",
        [SampleStudent("41", "Zoë O'Lee"), SampleStudent("42", "Bo")],
    )
    assert '"Team 1"' in instructor.run_grade(
        write_export("Team 1"), "--sheet", sheet, expect_failure=True
    )
    instructor.run_grade(write_export("Zoe OLee"), "--sheet", sheet)
    output = instructor.run_grade(write_export("Ann OLee"), expect_failure=True)
    assert '"Ann OLee" under the id 41' in output
    assert "--renamed 41" in output
    instructor.run_grade(write_export("Ann OLee"), "--renamed", "41")
    instructor.run_grade(write_export("Ann OLee"))

    canvas_export = write_canvas_zip(
        instructor.download_directory / "d.zip",
        [SampleStudent("41", "Zoë", NotebookSet().to_bytes())],
    )
    assert "this class is from Moodle" in instructor.run_grade(canvas_export, expect_failure=True)


def test_forget_removes_misattributed_submission(instructor):
    instructor.run_grade(
        instructor.write_submissions(
            "class", a=NotebookSet(), b=NotebookSet(sigmoid=MIRRORED_SIGMOID)
        )
    )
    assert "no student c" in instructor.run_grade("--forget", "a", "c", expect_failure=True)
    instructor.run_grade("--forget", "a")
    assert instructor.get_totals() == instructor.export_scores() == {"b": "28"}
    instructor.run_grade(instructor.write_submissions("right", a=NotebookSet(propagate=NO_AVERAGE)))
    assert instructor.get_totals() == {"a": "28", "b": "28"}
