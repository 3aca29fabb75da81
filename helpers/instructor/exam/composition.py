"""Choose an exam's templates, and draw each variant's questions from the course's secret."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from helpers.exercises.private.questions import Template
from helpers.files import compute_digest
from helpers.questions import Question

QUESTION_COUNT, MINUTES_PER_QUESTION = 8, 2.5
# The kinds' target frequencies, in the order in which they appear on a paper.
KIND_WEIGHTS = {"shape": 1, "by hand": 4, "faulty line": 2, "cost curve": 2, "which bug": 1}


@dataclass(frozen=True)
class Exam:
    """`variants` holds one question for each of `templates`, in order, for each paper."""

    id: str  # identifies the course and the mix, so that a paper is matched with its key
    templates: list[Template]
    variants: list[list[Question]]

    @property
    def minutes(self) -> int:
        return round(len(self.templates) * MINUTES_PER_QUESTION)


def create_rng(*pieces: object) -> Generator:
    return np.random.default_rng(int(compute_digest("exam", *map(str, pieces)), 16))


def select_templates(lessons: dict[Template, str], secret: str) -> list[Template]:
    """Return up to QUESTION_COUNT keys of `lessons`, spread over its values and the kinds."""
    candidates = sorted(lessons, key=lambda template: compute_digest(secret, template.name))
    selected: list[Template] = []

    def compute_priority(template: Template) -> tuple[float, ...]:
        exercise = template.subject.exercise
        same_exercise = [other for other in selected if other.subject is template.subject]
        kind_count = sum(other.kind == template.kind for other in selected)
        return (
            # A question that prints a solution would answer another on the same exercise.
            sum(other.shows_solution or template.shows_solution for other in same_exercise),
            sum(lessons[other] == lessons[template] for other in selected),
            len(same_exercise),
            bool(exercise.rules_package),  # an instructor's own exercises come first
            (kind_count + 1) / KIND_WEIGHTS[template.kind],
        )

    while candidates and len(selected) < QUESTION_COUNT:
        template = min(candidates, key=compute_priority)
        candidates.remove(template)
        if template.suits_exams():
            selected.append(template)
    kinds = list(KIND_WEIGHTS)
    return sorted(selected, key=lambda template: (kinds.index(template.kind), lessons[template]))


def compose_exam(lessons: dict[Template, str], secret: str, variant_count: int) -> Exam:
    """Return `variant_count` variants on the templates in `lessons`.

    A variant depends on `secret` and its index, so a larger `variant_count` only adds variants.
    """
    templates = select_templates(lessons, secret)
    variants = [
        [
            template.draw_exam_question(create_rng(secret, template.name, index))
            for template in templates
        ]
        for index in range(variant_count)
    ]
    return Exam(compute_digest("exam", secret, repr(variants[0]))[:6], templates, variants)
