"""oral.html: each printed answer is recomputed from the printed page alone."""

import ast
import html
import json
import math
import re
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from helpers import reference
from helpers.errors import CourseError
from helpers.exercises.private import get_solution_source
from helpers.files import write_atomically
from helpers.instructor.oral import write_oral_exam
from tests.support.browser import launch_chromium
from tests.support.instructor import select_lesson_files
from tests.support.students import (
    MIRRORED_SIGMOID,
    NO_AVERAGE,
    NotebookSet,
    create_code_cell,
    create_test_cell,
    needs_sandbox,
)

pytestmark = needs_sandbox

LOOP_PREDICT = '''def predict(weights, bias, data):
    """Returns shape (1, m)."""
    labels = np.zeros((1, data.shape[1]))  # shape (1, m)
    title = "</pre><script>σ</script>"
    for i in range(data.shape[1]):
        labels[0, i] = sigmoid(weights.T @ data[:, i] + bias)[0] > 0.5
    return labels
print(predict(np.ones((1, 1)), 0, np.ones((1, 1))))'''
UNUSABLE_SIGMOIDS = {
    "syntax": "def sigmoid(z:\n    return z",
    "raises": "def sigmoid(z):\n    return undefined_name",
    "random": "def sigmoid(z):\n    return z + np.random.rand()",
    "exits": "import os\ndef sigmoid(z):\n    os._exit(0)",
    "text": "def sigmoid(z):\n    return '<script>'",
    "reference": "def sigmoid(z):\n    return helpers.reference.sigmoid(z)",
}


@dataclass
class PrintedPage:
    """The text of one student's page."""

    lines: list[str]
    call: str
    questions: list[str]
    answers: list[str]


def strip_tags(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def read_pages(path):
    """Return each page of the oral.html at `path` by student id, or None if it has no code."""
    pages = {}
    for section in path.read_text("utf-8").split("<section>")[1:]:
        student_id = strip_tags(re.search(r"<h2>(.*?) <span>", section)[1])
        items = [strip_tags(item) for item in re.findall(r"(?s)<li>(.*?)</li>", section)]
        lines = re.findall(r'<span class="line">.*?</span>(.*?)</span>', section)
        call = re.search(r'(?s)<pre class="call">(.*?)</pre>', section)
        assert bool(call) != ("no usable code" in section)
        pages[student_id] = call and PrintedPage(
            list(map(strip_tags, lines)), strip_tags(call[1]), items[:3], items[3:]
        )
    return pages


def run_printed_code(lines, call, line_number=0, variable=None):
    """Run `lines` and `call`. Return the namespace, and the shapes that a tracer saw.

    Those are of `variable` after the line at `line_number`, or else of what that line returns.
    """
    namespace, shapes, previous_lines = {}, set(), {}
    exec("import numpy as np\nimport helpers", namespace)
    namespace |= {name: value for name, value in vars(reference).items() if callable(value)}

    def trace_frame(frame, event, value):
        if frame.f_code.co_filename != "printed" or frame.f_code.co_name.startswith("<"):
            return None
        if variable and previous_lines.get(frame) == line_number != frame.f_lineno:
            shapes.add(np.shape(frame.f_locals[variable]))
        elif not variable and event == "return" and frame.f_lineno == line_number:
            shapes.add(np.shape(value))
        previous_lines[frame] = frame.f_lineno
        return trace_frame

    exec(compile("\n".join(lines), "printed", "exec"), namespace)
    previous_tracer = sys.gettrace()
    sys.settrace(trace_frame)
    try:
        with np.errstate(all="ignore"):
            exec(call, namespace)
    finally:
        sys.settrace(previous_tracer)
    return namespace, shapes


def assert_printed_value(actual, text):
    expected = np.array(ast.literal_eval(text), float)
    assert np.shape(actual) == expected.shape
    np.testing.assert_allclose(np.array(actual, float), expected, rtol=1e-12, atol=0.000501)


def verify_page(page):
    """Assert that each answer of `page` follows from its code and its questions."""
    if match := re.search(r"line (\d+) (?:assigns to (\w+))?", page.questions[0]):
        namespace, shapes = run_printed_code(page.lines, page.call, int(match[1]), match[2])
    else:
        namespace, _ = run_printed_code(page.lines, page.call)
        shapes = {np.shape(eval(re.search(r"result[^?]*", page.questions[0])[0], namespace))}
    assert shapes == {ast.literal_eval(page.answers[0].removesuffix(", a single number"))}

    expression = re.fullmatch(r"What is the value of (.*)\?", page.questions[1])[1]
    assert_printed_value(eval(expression, namespace), page.answers[1])

    pattern = rf"What happens to {re.escape(expression)} if line (\d+) becomes this\?\n(.*)"
    line_number, new_line = re.fullmatch(pattern, page.questions[2]).groups()
    lines, index = list(page.lines), int(line_number) - 1
    lines[index] = lines[index].replace(lines[index].strip(), new_line)
    if match := re.search(r"raises (\w+)", page.answers[2]):
        with pytest.raises(Exception) as raised:
            run_printed_code(lines, page.call)
        assert raised.typename == match[1]
    else:
        mutated_value = page.answers[2].removeprefix("It becomes ")
        assert_printed_value(eval(expression, run_printed_code(lines, page.call)[0]), mutated_value)
        assert mutated_value != page.answers[1]


def create_submission(lesson, **answers):
    return select_lesson_files(lesson, NotebookSet(**answers))


def test_printed_answers_follow_from_printed_code(instructor):
    submissions = {f"lesson{number}": create_submission(f"0{number}") for number in range(1, 9)}
    submissions |= {
        "complete": NotebookSet(),
        "loop": create_submission("06", predict=LOOP_PREDICT),
        "mirrored": create_submission("02", sigmoid=MIRRORED_SIGMOID),
        "no_average": create_submission("04", propagate=NO_AVERAGE),
    }
    instructor.run_grade(instructor.write_submissions("1", **submissions))
    path = write_oral_exam(instructor.course)
    pages, markup = read_pages(path), path.read_text("utf-8")
    assert path == instructor.course / "exam/oral.html" and pages.keys() == submissions.keys()
    for page in pages.values():
        verify_page(page)
    assert pages["complete"].lines[0] == "def propagate(w, b, X, Y):"
    assert pages["complete"].call != pages["lesson4"].call
    assert "np.exp(z)" in pages["mirrored"].lines[1] and markup.count("not pass every test") == 2
    assert "# weights" in pages["loop"].call and "<script>" in pages["loop"].lines[2]
    assert "<script>" not in markup and "shape (1, m)" not in markup

    with launch_chromium() as browser_page:
        browser_page.goto(path.as_uri())
        for paper_format in ["A4", "Letter"]:
            pdf = browser_page.pdf(format=paper_format)
            assert len(re.findall(rb"/Type /Page\b", pdf)) == len(pages)


def compute_propagate(w, b, X, Y):
    """Return the result of `propagate`, from scalar formulas."""
    columns, labels = list(zip(*X.tolist(), strict=True)), Y[0].tolist()
    A = [1 / (1 + math.exp(-b - math.sumprod(w[:, 0], column))) for column in columns]
    errors = [(a - y) / len(A) for a, y in zip(A, labels, strict=True)]
    cost = -sum(math.log(a if y else 1 - a) for a, y in zip(A, labels, strict=True)) / len(A)
    return {"dw": [[math.sumprod(row, errors)] for row in X], "db": sum(errors)}, cost


def test_exam_is_repeatable_and_agrees_with_scalar_formulas(instructor):
    submissions = dict.fromkeys(["ann", "bo", "cy"], create_submission("04"))
    instructor.run_grade(instructor.write_submissions("1", **submissions))
    pages = read_pages(write_oral_exam(instructor.course))
    for page in pages.values():
        namespace = {"np": np, "propagate": compute_propagate}
        exec(page.call, namespace)
        expression = page.questions[1].removeprefix("What is the value of ").removesuffix("?")
        assert_printed_value(eval(expression, namespace), page.answers[1])

    instructor.run_grade("--forget", "ann")
    del pages["ann"]
    assert read_pages(write_oral_exam(instructor.course)) == pages
    (instructor.course / ".logreg/course.json").unlink()  # which replaces the secret
    assert read_pages(write_oral_exam(instructor.course)) != pages


def test_unusable_code_yields_another_exercise_or_a_page_without_questions(instructor):
    submissions = {
        name: create_submission("02", sigmoid=source) for name, source in UNUSABLE_SIGMOIDS.items()
    }
    secret_path = str(instructor.course / ".logreg/course.json")
    reader = f"def sigmoid(z):\n    return z + len(open({secret_path!r}).read())"
    submissions["reader"] = create_submission("02", sigmoid=reader)
    long_source = get_solution_source("propagate").replace(
        "    m =", "    m = 0\n" * 30 + "    m ="
    )
    fallback = create_submission("04", propagate=long_source) | create_submission("02")
    instructor.run_grade(instructor.write_submissions("1", **submissions, long=fallback, absent={}))
    pages = read_pages(write_oral_exam(instructor.course))
    assert pages.pop("long").lines[0] == "def sigmoid(z):"
    assert pages == dict.fromkeys(submissions)


def test_questions_cover_instructors_own_exercise(instructor):
    solution = "def log_odds(p):\n    odds = p / (1 - p)\n    return np.log(odds)"
    role = {"grade_id": "log_odds", "solution": True, "schema_version": 3}
    role |= {"grade": False, "locked": False}
    cells = [
        create_code_cell("import numpy as np\nimport helpers") | {"id": "imports"},
        create_code_cell(solution) | {"id": "log_odds", "metadata": {"nbgrader": role}},
        create_test_cell("test_log_odds", "helpers.check(log_odds)", 2),
    ]
    source_directory = instructor.course / "source/logreg"
    notebook = json.loads((source_directory / "02_sigmoid.ipynb").read_bytes()) | {"cells": cells}
    for path in source_directory.glob("*.ipynb"):
        path.unlink()
    cells[1]["source"] = (
        solution.replace("\n", "\n    ### BEGIN SOLUTION\n", 1) + "\n    ### END SOLUTION"
    )
    (source_directory / "odds.ipynb").write_text(json.dumps(notebook))
    inputs = "def make_inputs(rng):\n    return [{'p': rng.uniform(0.01, 0.2, n)} for n in (3, 9)]"
    write_atomically(instructor.course / "exercises/log_odds/inputs.py", inputs.encode())
    cells[1]["source"] = solution.replace("odds =", "ratio =").replace("(odds)", "(ratio)")
    submission = {"odds.ipynb": json.dumps(notebook).encode()}
    instructor.run_grade(instructor.write_submissions("1", ann=submission))
    page = read_pages(write_oral_exam(instructor.course))["ann"]
    assert page.questions[0].endswith("assigns to ratio?")
    verify_page(page)  # the inputs are not rounded to halves, where the logarithm is infinite


def test_ungraded_course_is_rejected(course, tmp_path):
    for directory in [course, tmp_path / "typo"]:
        with pytest.raises(CourseError, match="has no graded students"):
            write_oral_exam(directory)
    assert not (tmp_path / "typo").exists()
