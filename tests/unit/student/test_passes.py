"""Test that a pass is cached across kernels until one of its inputs changes."""

import pytest

from helpers.autograder import Grader
from helpers.student import progress
from helpers.student.passes import CACHE_FILE_VARIABLE
from tests.support.students import MIRRORED_SIGMOID, NotebookSet


@pytest.fixture
def grade_in_new_kernel(tmp_path, monkeypatch):
    """Yield a function that saves notebooks and returns (sigmoid passes, sigmoid was regraded)."""
    monkeypatch.setenv(CACHE_FILE_VARIABLE, str(tmp_path / ".passes.json"))
    graded_questions, grade_question = [], Grader.grade_question

    def spy_grade_question(self, lesson, question, *arguments):
        graded_questions.append(question.name)
        return grade_question(self, lesson, question, *arguments)

    def grade_sigmoid(notebooks):
        notebooks.save(tmp_path)
        progress.create_progress.cache_clear()
        graded_questions.clear()
        function = progress.get_progress(tmp_path).load_student_function("sigmoid", {})
        return bool(function) and function(0) == 0.5, "sigmoid" in graded_questions

    monkeypatch.setattr(Grader, "grade_question", spy_grade_question)
    yield grade_sigmoid
    progress.create_progress.cache_clear()


def test_cache_hits_only_for_unchanged_passing_answer(grade_in_new_kernel, tmp_path):
    assert grade_in_new_kernel(NotebookSet()) == (True, True)
    assert grade_in_new_kernel(NotebookSet()) == (True, False)
    assert grade_in_new_kernel(NotebookSet(sigmoid=MIRRORED_SIGMOID)) == (False, True)
    assert grade_in_new_kernel(NotebookSet(sigmoid=MIRRORED_SIGMOID)) == (False, True)
    (tmp_path / ".passes.json").write_text('{"sigmoid": ')
    assert grade_in_new_kernel(NotebookSet()) == (True, True)
