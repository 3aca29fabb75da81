"""Fit the weights of the clues to answers whose faulty lines are known, and write weights.toml.

Run `python -m tests.answers.fit` after changing a clue. Name batches to leave them out, so that
`python -m tests.answers` can score them as unseen.
"""

import ast
import random
import sys

import numpy as np
from scipy.optimize import minimize

from helpers.checker.localization.dataflow import SYMPTOMS, ErrorFlow
from helpers.checker.localization.edits import (
    Stock,
    exchanged,
    of_the_whole,
    places_in,
    replacing,
    reworked,
)
from helpers.checker.localization.features import suspects_in
from helpers.checker.localization.localizer import in_plain_sight
from helpers.checker.localization.ranking import WEIGHTS
from helpers.checker.localization.replay import Workbench
from helpers.checker.localization.trace import Trace
from helpers.exercises import EXERCISES
from helpers.exercises.cases import get_cases
from helpers.runtime.output import silence_output
from helpers.runtime.timeouts import ExecutionTimeout, enforce_timeout
from tests.support.localization import (
    BATCHES,
    FaultyAnswer,
    changed_lines,
    flawed_answers,
    inquired,
    load_styles,
)
from tests.support.students import ANSWERS, define_function

MUTANT = 0.25  # how much a random slip counts, beside a mistake that someone thought likely
BY_SYMPTOM = 0.5  # how far a clue's weights may differ between symptoms
PENALTY = 1.0
HEAD = f"""# How much each clue counts against a line. Made by `python -m tests.answers.fit`.
# The columns are the symptoms: {", ".join(SYMPTOMS)}.
"""


def mutants(exercise, source, rng):
    """A right answer with one random slip in it: two tries for each of its statements."""
    source = ast.unparse(ast.parse(source))
    bench = Workbench(define_function(exercise, source), EXERCISES[exercise])
    statements = [each for each in bench.statements if not each.only_reports]
    if not bench.has_source or len(statements) < 4:
        return
    with silence_output():
        trace = Trace(bench, get_cases(exercise).inputs[0], False)
    stock = Stock(trace.variables, EXERCISES[exercise].value_names)
    for statement in rng.choices(
        statements, [1 + each.complexity**0.5 for each in statements], k=2 * len(statements)
    ):
        variants = reworked if rng.random() < 0.8 else exchanged
        places = places_in(statement)
        edits = [replacing(*place, new) for place in places for new in variants(place[2], stock)]
        edits = list(of_the_whole(statement)) if rng.random() < 0.15 or not edits else edits
        mutant = edited(source, bench.definitions[statement.function], rng.choice(edits or [None]))
        if len(faulty := changed_lines(source, mutant)) == 1 and "pass" not in mutant.split():
            yield FaultyAnswer(exercise, mutant, faulty, 1)


def edited(source, definition, edit):
    if edit is None or definition.decorator_list or definition.col_offset:
        return source
    lines = source.splitlines()
    with edit.applied():
        lines[definition.lineno - 1 : definition.end_lineno] = [ast.unparse(definition)]
    return "\n".join(lines)


def examined(answer):
    """The symptom, and each line's clues with whether it is faulty. None, if it takes no clues."""
    try:
        function = define_function(answer.exercise, answer.source)
        with enforce_timeout(1):
            _, inquiry = inquired(answer.exercise, function)
    except SyntaxError, ExecutionTimeout:
        return None
    if not inquiry:
        return None
    with silence_output():
        trace = Trace(Workbench(function, EXERCISES[answer.exercise]), inquiry["inputs"][0], False)
        if in_plain_sight(trace, inquiry) is not None:
            return None
        flow = ErrorFlow(trace, inquiry)
        lines = [(each.clues, each.line in answer.faulty) for each in suspects_in(flow)]
    return (flow.symptom, lines) if any(is_faulty for _, is_faulty in lines) else None


def examples(batches):
    for batch in batches:
        for answer in flawed_answers(batch):
            if found := examined(answer):
                yield *found, 1 / answer.mistakes
    rng = random.Random(0)
    for right in [a for a in ANSWERS if a["right"]] + [s for b in batches for s in load_styles(b)]:
        for answer in mutants(right["exercise"], right["source"], rng):
            # Random slips crash far more often than students' do.
            if (found := examined(answer)) and (found[0] != "crash" or rng.random() < 0.5):
                yield *found, MUTANT


def fitted(examples):
    """A row of weights for each clue: those that make the faulty lines likeliest."""
    names = list(examples[0][1][0][0])
    rows = [(i, *line) for i, (_, lines, _) in enumerate(examples) for line in lines]
    answer = np.array([i for i, _, _ in rows])
    clues = np.array([list(each.values()) for _, each, _ in rows], float)
    is_faulty = np.array([each for _, _, each in rows])
    symptom = np.array([SYMPTOMS.index(each) for each, _, _ in examples])[answer]
    importance = np.array([each for _, _, each in examples])
    # A rare clue can be a strong one, so its weight is held back less.
    scale = ((clues != 0).mean(axis=0).clip(0.005) / 0.1) ** -0.2
    sharing = np.hstack([np.ones((len(SYMPTOMS), 1)), BY_SYMPTOM * np.eye(len(SYMPTOMS))])

    def table(flat):
        return sharing @ flat.reshape(-1, len(names)) * scale

    def cost_and_gradient(flat):
        odds = np.exp((clues * table(flat)[symptom]).sum(axis=1))
        chance = odds / np.bincount(answer, odds)[answer]
        found = np.bincount(answer, chance * is_faulty)
        error = importance[answer] * (chance - chance * is_faulty / found[answer])
        gradient = (sharing[symptom] * error[:, None]).T @ clues * scale
        cost = -importance @ np.log(found) + PENALTY * flat @ flat / 2
        return cost, gradient.ravel() + PENALTY * flat

    start = np.zeros(sharing.shape[1] * len(names))
    best = minimize(cost_and_gradient, start, jac=True, method="L-BFGS-B").x
    return dict(zip(names, table(best).T, strict=True))


def written(weights):
    rows = {name: ", ".join(f"{each:5.2f}" for each in row) for name, row in weights.items()}
    return HEAD + "".join(f"{name:<28} = [{row}]\n" for name, row in rows.items())


if __name__ == "__main__":
    batches = [batch for batch in BATCHES if batch not in sys.argv[1:]]
    WEIGHTS.write_text(written(fitted(list(examples(batches)))), "utf-8")
