"""The class page's lists of answers that equal another student's, or the published one."""

import re

import pytest

from helpers.exercises.private import get_solution_source
from helpers.installation import SOLUTIONS
from helpers.instructor.reports.matching_answers import contains_model_answer, contains_solution
from helpers.instructor.reports.normalization import normalize_code
from helpers.parsing import Cell, read_assignment
from tests.support.instructor import ESSAY_CELL_ID, create_essay_submission, select_lesson_files
from tests.support.students import ANSWERS, MIRRORED_SIGMOID, NotebookSet, needs_sandbox

SOURCE_CELLS = {
    cell.id: cell for lesson in read_assignment(SOLUTIONS).lessons for cell in lesson.cells
}
MODEL_ANSWER = re.sub(r".* SOLUTION.*", "", SOURCE_CELLS[ESSAY_CELL_ID].source).strip()
RENAMED_PROPAGATE = re.sub(
    r"\b(A|m)\b", r"my_\1", get_solution_source("propagate").replace("\n", "  # mine\n\n")
)


def read_section(instructor, title):
    return instructor.read_class_page().partition(f"<h2>{title}</h2>")[2].partition("<h2>")[0]


def read_groups(instructor, title):
    return re.findall(r"</summary>\n<p>(.*?)</p>", read_section(instructor, title))


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (
            "def f(z):\n  a = z+1\n  return a",
            'def f(x):\n\t"Doc."\n\tb=(x + 1) # c\n\treturn b',
            True,
        ),
        ("def f(X):\n  return [i for i in X]", "def f(i):\n  return [X for X in i]", True),
        ("def f(z:\n  a = z+1 # c\n  return a", "def f( z :\n    b = z + 1\n    return b", True),
        ("def f(a, b):\n  return a - b", "def f(a, b):\n  return b - a", False),
        ("def f(z):\n  return sigmoid(z)", "def f(z):\n  return softmax(z)", False),
        ("def f(z):\n  return z.sum(axis=1)", "def f(z):\n  return z.sum(keepdims=1)", False),
        ("def f(z):\n  return {'dw': z}", "def f(z):\n  return {'db': z}", False),
        ("x = " + "1+" * 600 + "1", "y = " + "1 + " * 600 + "1", True),
        ("x = 0x" + "f" * 5000, "x = 0x" + "e" * 5000, False),
    ],
    ids=range(9),
)
def test_code_comparison_ignores_only_spacing_comments_and_variable_names(first, second, is_same):
    assert (normalize_code(first) == normalize_code(second)) == is_same


def test_independent_correct_answers_do_not_match_solution():
    answers = [answer for answer in ANSWERS if answer.get("right")]
    assert len(answers) > 200
    for answer in answers:
        assert not contains_solution(answer["source"], SOURCE_CELLS[answer["exercise"]]), answer


def test_model_answer_matches_with_any_one_word_changed():
    words, cell = MODEL_ANSWER.split(), SOURCE_CELLS[ESSAY_CELL_ID]
    for index in range(len(words)):
        text = " ".join(["I think:", *words[:index], "banana", *words[index + 1 :]])
        assert contains_model_answer(text, cell)
    assert not contains_model_answer(" ".join(sorted(words)), cell)
    assert not contains_model_answer(SOURCE_CELLS["written_learning_rate"].source, cell)
    assert not contains_model_answer("It overfits.", Cell("markdown", "It overfits."))


@needs_sandbox
def test_class_page_lists_groups_with_ordinary_mistakes_last(instructor):
    sigmoids = {
        "a1": MIRRORED_SIGMOID,
        "a2": "def sigmoid(t):\n  # mine\n  return 1/(1+np.exp( t ))",
        "b1": "def sigmoid(z):\n    s = np.cos(z) * 0.37\n    return s + (z < 2)",
        "b2": "def sigmoid(x):\n    out = np.cos(x)*0.37\n\n    return out + (x<2)",
        "c": "def sigmoid(z):\n    return 1 - 1 / (1 + np.exp(-z))",
        "blank1": None,
        "blank2": None,
    }
    submissions = {
        name: select_lesson_files("02", NotebookSet(sigmoid=source))
        for name, source in sigmoids.items()
    }
    essays = {"e1": "It <b>memorises</b>.", "e2": "it  <b>Memorises</b> .", "e3": "It forgets."}
    essays["model"] = MODEL_ANSWER.replace("accidents", "quirks")
    for name, text in essays.items():
        submissions[name] = select_lesson_files("07", create_essay_submission(text))
    submissions["renamed"] = select_lesson_files("04", NotebookSet(propagate=RENAMED_PROPAGATE))
    submissions["short"] = select_lesson_files("02", NotebookSet())
    instructor.run_grade(instructor.write_submissions("1", **submissions))

    assert read_groups(instructor, "The same wrong code") == ["b1; b2", "a1; a2"]
    assert read_groups(instructor, "The same written answer") == ["e1; e2"]
    assert "It &lt;b&gt;memorises" in read_section(instructor, "The same written answer")
    published = read_section(instructor, "The same as the published answer")
    assert f"<b>model</b>: model, {ESSAY_CELL_ID}<" in published
    assert "<b>renamed</b>: propagate<" in published and "<b>short</b>" not in published

    instructor.run_grade("--forget", "b1")
    assert read_groups(instructor, "The same wrong code") == ["a1; a2"]
