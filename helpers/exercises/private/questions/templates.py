"""A template is one kind of question about one exercise. It gives any number of variants."""

import functools
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from helpers.exercises.private.course import Exercises
from helpers.exercises.private.exercise import SolvedExercise
from helpers.exercises.private.questions import kinds
from helpers.exercises.private.questions.subject import Subject
from helpers.exercises.private.source_notebooks import iter_checked_functions
from helpers.questions import Pool, Question
from helpers.runtime import silence_output

KINDS = {
    "by hand": kinds.ask_value,
    "shape": kinds.ask_shape,
    "faulty line": kinds.ask_faulty_line,
    "which bug": kinds.ask_bug,
    "cost curve": kinds.ask_curve,
}
KINDS_WITHOUT_SOLUTION = ("by hand", "shape")
PROBE_ATTEMPT_COUNT, MAX_ATTEMPT_COUNT = 40, 5000
POOL_VARIANT_COUNT = 25  # of each template, at most


@dataclass(frozen=True)
class Template:
    """Questions of one `kind` about the value `expression` of `subject`."""

    subject: Subject
    kind: str
    expression: str = ""

    @property
    def name(self) -> str:
        details = f" ({self.expression})" if self.expression else ""
        return f"{self.subject.exercise.name}: {self.kind}{details}"

    @property
    def shows_solution(self) -> bool:
        return self.kind not in KINDS_WITHOUT_SOLUTION

    def find_question(
        self, rng: Generator, rank: int, is_practice: bool, attempt_count: int
    ) -> Question | None:
        """Return a question whose correct choice has `rank`, or None after `attempt_count`."""
        attempt = kinds.Attempt(self.subject, self.expression, rng, rank, is_practice)
        with silence_output(), warnings.catch_warnings(action="ignore"):
            return next(filter(None, map(KINDS[self.kind], [attempt] * attempt_count)), None)

    def draw_practice_question(self, rng: Generator) -> Question | None:
        """Return a random question that is in no exam, or None if none is found quickly."""
        rank = int(rng.integers(kinds.CHOICE_COUNT))
        return self.find_question(rng, rank, True, PROBE_ATTEMPT_COUNT)

    def suits_exams(self) -> bool:
        """Return whether exam questions are found quickly for every rank of the correct choice."""
        rng, ranks = np.random.default_rng(0), [*range(kinds.CHOICE_COUNT)] * 2
        return all(self.find_question(rng, rank, False, PROBE_ATTEMPT_COUNT) for rank in ranks)

    def draw_exam_question(self, rng: Generator) -> Question:
        """Return a random question that practice never shows. `suits_exams` must hold."""
        rank = int(rng.integers(kinds.CHOICE_COUNT))
        question = self.find_question(rng, rank, False, MAX_ATTEMPT_COUNT)
        assert question, f"{self.name} gave no question in {MAX_ATTEMPT_COUNT} attempts"
        return question


@functools.lru_cache(maxsize=128)
def list_templates(exercise: SolvedExercise) -> list[Template]:
    """Return the templates of `exercise`. Some may turn out to give no question."""
    subject = Subject(exercise)
    expressions = {
        "by hand": subject.settings["by_hand"],
        "shape": subject.settings["shapes"],
        "faulty line": [""],
        "which bug": subject.settings["outputs"],
        "cost curve": subject.settings["curves"],
    }
    return [Template(subject, kind, text) for kind, texts in expressions.items() for text in texts]


def list_course_templates(sources: dict[str, str], exercises: Exercises) -> dict[Template, str]:
    """Return the templates of the `exercises` that the notebooks `sources` check, with lessons."""
    return {
        template: function.lesson
        for function in iter_checked_functions(sources)
        for template in list_templates(exercises[function.name])
    }


@functools.lru_cache(maxsize=512)
def list_pool_questions(template: Template) -> list[Question]:
    """Return distinct practice questions of `template`, from a public seed."""
    rng = np.random.default_rng(list(template.name.encode()))
    questions: dict[str, Question] = {}
    failure_count = 0
    for _ in range(POOL_VARIANT_COUNT):
        if question := template.draw_practice_question(rng):
            questions[question.code] = question
        elif (failure_count := failure_count + 1) > len(questions) + 1:
            break
    return list(questions.values())


def build_practice_pool(exercises: Iterable[SolvedExercise]) -> Pool:
    """Return the practice questions on `exercises` for a handout. None shows a solution."""
    pool: Pool = {}
    for exercise in exercises:
        for template in list_templates(exercise):
            if not template.shows_solution:
                pool.setdefault(exercise.spec.lesson, []).extend(list_pool_questions(template))
    return pool
