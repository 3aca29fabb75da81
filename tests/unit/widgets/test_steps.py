"""Lesson 4's ungraded steps."""

import numpy as np
import pytest

from helpers import widgets
from helpers.reference import sigmoid

CORRECT_ANSWERS = {
    "scores": lambda w, b, X: w.T @ X + b,
    "probabilities": lambda w, b, X: sigmoid(w.T @ X + b),
    "loss": lambda a, y: -y * np.log(a) - (1 - y) * np.log(1 - a),
    "slopes": lambda X, errors: X @ errors.T / X.shape[1],
}


@pytest.mark.parametrize("name", CORRECT_ANSWERS)
def test_correct_formula_passes_and_scaled_result_fails(name):
    assert widgets.step(name, CORRECT_ANSWERS[name]).text.startswith("✓")
    assert widgets.step(
        name, lambda *arguments: 1.01 * CORRECT_ANSWERS[name](*arguments)
    ).text.startswith("✗")


@pytest.mark.parametrize(
    ("name", "answer", "expected_message"),
    [
        ("scores", lambda w, b, X: ..., "Not tried yet"),
        ("scores", lambda w, b, X: None, "needs a `return`"),
        ("scores", lambda w, b, X: "z", "ValueError"),
        ("scores", lambda w, b, X: w @ X + b, "ValueError"),
        ("scores", lambda w, b, X: w.T @ X, "bias is missing"),
        ("scores", lambda w, b, X: X.T @ w + b, "stand in a column"),
        ("scores", lambda w, b, X: w * X + b, "Its shape is `(2, 3)`"),
        ("probabilities", lambda w, b, X: w.T @ X + b, "These are the scores"),
        ("probabilities", lambda w, b, X: sigmoid(w.T @ X), "bias is missing"),
        ("probabilities", lambda w, b, X: sigmoid(w.T @ X) + b, "inside the sigmoid"),
        ("loss", lambda a, y: -CORRECT_ANSWERS["loss"](a, y), "never negative"),
        ("loss", lambda a, y: -y * np.log(a) + (1 - y) * np.log(1 - a), "second term"),
        ("loss", lambda a, y: -y * np.log(a), "y = 0 is missing"),
        ("loss", lambda a, y: -np.log(a), "1 − a"),
        ("loss", lambda a, y: CORRECT_ANSWERS["loss"](a, y) / np.log(10), "natural"),
        ("slopes", lambda X, errors: X @ errors.T, "That is the sum"),
        ("slopes", lambda X, errors: X @ errors.T / len(X), "number of features"),
        ("slopes", lambda X, errors: errors @ X.T / 3, "lie in a row"),
    ],
)
def test_incorrect_answer_returns_message_and_hint(name, answer, expected_message):
    note = widgets.step(name, answer)
    assert expected_message in note.text and "A hint" in note.markup


@pytest.mark.parametrize(
    ("namespace", "is_reported"),
    [
        ({}, True),
        ({"scores_of": lambda w, b, X: ...}, True),
        ({"scores_of": lambda w, b, X: w.T @ X}, True),
        ({"scores_of": CORRECT_ANSWERS["scores"]}, False),
    ],
)
def test_dependency_is_reported_only_if_it_fails(namespace, is_reported):
    answer = eval(
        "lambda w, b, X: sigmoid(scores_of(w, b, X)) / m", namespace | {"sigmoid": sigmoid}
    )
    message = widgets.step("probabilities", answer).text
    assert ("`scores_of`" in message, "'m' is not defined" in message) == (
        is_reported,
        not is_reported,
    )


def test_hint_omits_solution_in_handout(monkeypatch):
    assert "solution" in widgets.step("loss", lambda a, y: ...).markup
    monkeypatch.setattr("helpers.widgets.steps.HAS_SOLUTIONS", False)
    assert "solution" not in widgets.step("loss", lambda a, y: ...).markup
