"""Practice questions on a lesson, from the templates that exams use."""

import os
from collections.abc import Iterator

import ipywidgets
import numpy as np
from IPython.display import display

from helpers.errors import CourseError
from helpers.installation import HAS_SOLUTIONS, PACKAGE
from helpers.palette import GREEN, ORANGE
from helpers.questions import PRACTICE_POOL, Question, deserialize_pool
from helpers.widgets.interactive_figure import LIVE_STYLE, STATIC_STYLE
from helpers.widgets.notes import Note, render_callout, render_details, render_text

MAX_FAILURE_COUNT = 20  # consecutive draws without a question
STATIC_NOTICE = "For practice questions, run this cell."


def iter_generated_questions(lesson: str) -> Iterator[Question]:
    """Yield questions on `lesson` without end, generated from the solutions."""
    from helpers.exercises import EXERCISES
    from helpers.exercises.private import get_solved_exercise
    from helpers.exercises.private.questions import list_templates

    # nbgrader runs a student's notebook beside the solutions, and saves the widgets' state in it.
    may_show_solution = "NBGRADER_EXECUTION" not in os.environ
    templates = [
        template
        for name, spec in EXERCISES.items()
        if spec.lesson == lesson
        for template in list_templates(get_solved_exercise(name))
        if may_show_solution or not template.shows_solution
    ]
    rng, failure_count = np.random.default_rng(), 0
    while templates and failure_count < MAX_FAILURE_COUNT:
        question = templates[rng.integers(len(templates))].draw_practice_question(rng)
        failure_count = 0 if question else failure_count + 1
        if question:
            yield question


def iter_stored_questions(lesson: str) -> Iterator[Question]:
    """Yield a handout's questions on `lesson` in random order, each once before any repeats."""
    path = PACKAGE / PRACTICE_POOL
    questions = deserialize_pool(path.read_bytes()).get(lesson, []) if path.exists() else []
    while questions:
        for index in np.random.default_rng().permutation(len(questions)):
            yield questions[index]


def render_question(question: Question) -> str:
    """Return `question` as HTML, in which each choice expands to show its explanation."""
    markup = question.render_stem()
    for letter, choice in zip("ABCD", question.choices, strict=True):
        status, color = ("✓ Right.", GREEN) if choice.is_correct else ("✗ Not quite.", ORANGE)
        feedback = render_callout(f"<b>{status}</b> {render_text(choice.explanation)}", color)
        markup += render_details(f"<b>{letter}.</b> {choice.render()}", feedback)
    return Note("", markup)._repr_html_()


class Practice:
    """Shows one of `questions`, and a button for the next."""

    def __init__(self, questions: Iterator[Question]) -> None:
        self.questions = questions
        self.output_widget = ipywidgets.HTML()
        self.button = ipywidgets.Button(description="Another question")
        self.button.on_click(lambda _: self.show_next_question())
        self.container = ipywidgets.VBox(
            [self.output_widget, self.button, ipywidgets.HTML(LIVE_STYLE)]
        )
        self.container.add_class("logreg-live")
        self.show_next_question()

    def show_next_question(self) -> None:
        question = next(self.questions, None)
        self.button.disabled = question is None
        self.output_widget.value = (
            render_question(question) if question else "This lesson has no practice questions here."
        )

    def _ipython_display_(self) -> None:
        """Display the live widget, and a constant notice for viewers without a kernel.

        The notice is all that is saved, so a class's static pages cannot show a solution.
        """
        markup = f'{STATIC_STYLE}<p class="logreg-still"><i>{STATIC_NOTICE}</i></p>'
        display(self.container._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        display({"text/plain": STATIC_NOTICE, "text/html": markup}, raw=True)


def show_practice(lesson: str | int) -> Practice:
    """Return a widget with random questions on `lesson`, a notebook's name or its number."""
    from helpers.exercises import EXERCISES  # in a clone, this loads the solutions

    lessons = sorted({spec.lesson for spec in EXERCISES.values()})
    key = str(lesson).removesuffix(".ipynb")
    for name in lessons:
        if name == key or name.partition("_")[0] == key.zfill(2):
            iter_questions = iter_generated_questions if HAS_SOLUTIONS else iter_stored_questions
            return Practice(iter_questions(name))
    raise CourseError(f"There is no lesson {lesson!r}. Choose from: {', '.join(lessons)}.")
