"""Multiple-choice questions in plain HTML, in which each choice expands to show its feedback."""

import tomllib
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from helpers.errors import CourseError
from helpers.palette import GREEN, ORANGE
from helpers.widgets.notes import Note, render_callout, render_details, render_text

# One file for each lesson. A question has one correct choice, and every choice has feedback.
QUESTIONS_DIRECTORY = Path(__file__).with_name("questions")


def _render_choice(letter: str, choice: dict[str, Any]) -> str:
    status, colour = ("✓ Right.", GREEN) if choice.get("correct") else ("✗ Not quite.", ORANGE)
    feedback = render_callout(f"<b>{status}</b> {render_text(choice['feedback'])}", colour)
    return render_details(f"<b>{letter}.</b> {render_text(choice['text'])}", feedback)


def load_questions() -> dict[str, Any]:
    """Load the questions of every lesson, and return them by name."""
    questions: dict[str, Any] = {}
    for path in sorted(QUESTIONS_DIRECTORY.glob("[!.]*.toml")):
        questions |= tomllib.loads(path.read_text(encoding="utf-8"))
    return questions


def quiz(name: str) -> Note:
    """Return the multiple-choice question called `name`. Raise `CourseError` if there is none."""
    questions = load_questions()
    if name not in questions:
        raise CourseError(f"There is no question {name!r}. There are: {', '.join(questions)}.")
    question, choices = questions[name]["question"], questions[name]["choices"]
    lines = [f"{ascii_uppercase[i]}. {choice['text']}" for i, choice in enumerate(choices)]
    heading = f"<p><b>Quick question.</b> {render_text(question)}</p>"
    markup = heading + "".join(map(_render_choice, ascii_uppercase, choices, strict=False))
    return Note("\n".join([question, *lines]), markup)
