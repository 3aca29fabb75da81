"""Exercises and tests that an instructor adds to the source notebooks."""

import contextlib

import pytest

from helpers.errors import CourseError
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.workers.job import GradingJob
from helpers.instructor.workers.worker import Worker, create_trusted_executor, verify_solutions
from helpers.parsing import SubmissionFiles
from tests.support.students import (
    MIRRORED_SIGMOID,
    NotebookSet,
    create_code_cell,
    create_test_cell,
    edit_source,
)


def create_nbgrader_cell(name, source, **flags):
    metadata = {"grade": False, "grade_id": name, "locked": False, "solution": False} | flags
    return create_code_cell(source) | {
        "id": name,
        "metadata": {"nbgrader": metadata | {"schema_version": 3}},
    }


def add_cells(course, *cells):
    def insert_cells(source):
        for cell in reversed(cells):
            source.add_cell(cell, after="test_sigmoid")

    edit_source(course, insert_cells)


def grade_submissions(course, *submissions):
    """Return the score and the message of each of `submissions` on the test `added`."""
    worker = Worker(
        GradingJob.from_directory(CourseDirectory(course), 5, False, []), create_trusted_executor
    )
    key, results = "02_sigmoid/added", []
    with contextlib.closing(worker):
        for notebooks in submissions:
            result = worker.grade_files(
                SubmissionFiles({"a.ipynb": notebooks.to_bytes()["02_sigmoid.ipynb"]})
            )
            results.append((result.scores[key], getattr(result.failures.get(key), "message", None)))
    return results


def test_student_cannot_rebind_locked_functions(course):
    locked = "def is_close(z):\n    return abs(sigmoid(z) - 0.88) < 0.01"
    test = create_test_cell("added", "%%time\nassert is_close(2), 'Try <z> = 2.'", 1)
    add_cells(course, create_nbgrader_cell("locked", locked, locked=True), test)
    shadowing = NotebookSet(
        sigmoid=f"{MIRRORED_SIGMOID}\nabs = lambda x: 0\nis_close = lambda z: True"
    )
    assert grade_submissions(course, NotebookSet(), shadowing) == [
        (1, None),
        (0, "It fails a test that your instructor added: Try <z> = 2."),
    ]


def test_plain_test_reads_student_variables(course):
    setup = create_nbgrader_cell("given", "count, box = 0, {}", locked=True)
    solution = "### BEGIN SOLUTION\ncount = 2\nbox['k'] = 3\n### END SOLUTION"
    test = create_test_cell("added", "assert (count, box['k'], doubled) == (2, 3, 4)", 1)
    add_cells(
        course,
        setup,
        create_nbgrader_cell("count", solution, solution=True),
        "doubled = 2 * count",
        test,
    )

    def create_submission(text):
        notebooks = NotebookSet(course / "source/logreg")
        notebooks.get_cell("count")["source"] = text
        return notebooks

    without_plain_cell = create_submission("count = 2\nbox['k'] = 3")
    cells, index = without_plain_cell.find_cell("added")
    del cells[index - 1]
    submissions = [
        create_submission("count = 2\nbox['k'] = 3"),
        without_plain_cell,
        create_submission("count = 2"),
    ]
    assert [score for score, _ in grade_submissions(course, *submissions)] == [1, 1, 0]


def test_plain_test_detects_mutated_arguments(course):
    test = """
class Score(float):
    pass
assert sigmoid(Score(0)) == 0.5
z = np.array([1.0, 2.0])
sigmoid(z)
assert z.tolist() == [1, 2], 'Leave z alone.'
"""
    add_cells(course, create_test_cell("added", test, 1))
    negating = NotebookSet(sigmoid="def sigmoid(z):\n    z *= -1\n    return 1 / (1 + np.exp(z))")
    assert grade_submissions(course, NotebookSet(), negating) == [
        (1, None),
        (0, "It fails a test that your instructor added: Leave z alone."),
    ]


def test_answer_may_use_import_below_its_test(course):
    add_cells(
        course,
        create_answer_cell("root", "def root(x):\n    return x ** 0.5"),
        create_test_cell("added", "assert root(9) == 3", 1),
        "import math",
        create_answer_cell("half", "def half(x):\n    return x / 2"),
        create_test_cell("test_half", "assert half(4) == 2", 1),
    )
    notebooks = NotebookSet(course / "source/logreg")
    notebooks.get_cell("root")["source"] = "def root(x):\n    return math.sqrt(x)"
    assert grade_submissions(course, notebooks) == [(1, None)]


def test_added_exercise_reports_first_error(course):
    solution = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    test = create_test_cell("added", "assert double(2) == 4", 1)
    add_cells(course, create_nbgrader_cell("double", solution, solution=True), test)
    answers = ["def double(x):\n    assert False, 'mine'", "def double(x:", "def doubel(x): pass"]
    results = grade_submissions(
        course, *(NotebookSet().add_cell(answer, after="test_sigmoid") for answer in answers)
    )
    messages = [message for _, message in results]
    assert messages[0] == "It stops with AssertionError in a test that your instructor added."
    assert "SyntaxError at `def double(x:`" in messages[1]
    assert "There is a function `doubel`" in messages[2]


def create_answer_cell(name, solution):
    return create_nbgrader_cell(
        name, f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", solution=True
    )


def score_answers(course, *answers):
    """Return the score on `added` for each of `answers`, which maps cell ids to sources."""
    submissions = []
    for texts in answers:
        submissions.append(NotebookSet(course / "source/logreg"))
        for name, text in texts.items():
            submissions[-1].get_cell(name)["source"] = text
    return [score for score, _ in grade_submissions(course, *submissions)]


def test_fully_hidden_test_runs_at_its_position(course):
    hidden = "### BEGIN HIDDEN TESTS\nassert mean == 3\n### END HIDDEN TESTS"
    cells = [create_answer_cell("mean", "mean = 3"), create_test_cell("added", hidden, 1)]
    add_cells(course, *cells, create_nbgrader_cell("below", "pass"))
    assert score_answers(course, {"mean": "mean = 1 + 2", "added": "", "below": "mean = 7"}) == [1]


def test_added_answer_passes_despite_wrong_dependencies(course):
    add_cells(
        course,
        create_nbgrader_cell("limit", "LIMIT = 4"),
        create_answer_cell("capped", "def capped(x):\n    return min(x, LIMIT)"),
        create_test_cell("test_capped", "assert capped(9) == LIMIT", 1),
        create_answer_cell("untested", "FACTOR = 2"),
        create_answer_cell(
            "twice", "def twice(x):\n    return FACTOR * capped(x) + sigmoid(x - 7)"
        ),
        create_test_cell("added", "assert 0.8 < twice(9) - 2 * LIMIT < 0.9", 1),
        create_answer_cell("later", "def twice(x):\n    return 8.85"),
        create_test_cell("test_later", "assert twice(0) == 8.85", 1),
    )
    student_answers = {"twice": "def twice(v):\n    return capped(v) * FACTOR + sigmoid(v - 7)"}
    student_answers["later"] = "# YOUR CODE HERE\nraise NotImplementedError()"
    dependency_mistakes = [
        {"limit": "LIMIT = 5"},  # as it was released, before a correction
        {"capped": "def capped(x):\n    return x"},
        {"capped": "def capped(x):\n    raise NotImplementedError()"},
    ]
    answer_mistakes = [{"twice": "def twice(v):\n    return v"}, {"untested": "FACTOR = 3"}]
    changes = dependency_mistakes + answer_mistakes
    assert score_answers(course, *(student_answers | change for change in changes)) == [
        1,
        1,
        1,
        0,
        0,
    ]


def test_verification_names_test_that_solution_fails(course):
    add_cells(course, create_test_cell("added", "assert sigmoid(0) == 5", 1))
    with pytest.raises(CourseError, match="own solution fails the test 02_sigmoid/added"):
        verify_solutions(CourseDirectory(course))
