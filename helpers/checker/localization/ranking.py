"""Rank the candidate lines with a small network, and mark a few if they are likely enough.

It has one hidden layer, as in lesson 13, and a softmax over the lines, as in lesson 12.
"""

import functools
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from helpers.checker.comparison import are_equal
from helpers.checker.localization.dataflow import ErrorFlow, Symptom
from helpers.checker.localization.features import iter_candidates
from helpers.checker.localization.repair_features import Features
from helpers.checker.localization.request import MAX_MARKED_LINE_COUNT
from helpers.checker.localization.statements import SourceStatement

type FloatArray = NDArray[np.float64]

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
OUTPUT_ROW_NAME = "hidden_units"  # the row with their weights in the logit
# Bounds on the total probability of the marked lines.
TARGET_PROBABILITY = 0.995  # from here on, no further line is marked
MIN_PROBABILITY = 0.5  # below this, no line is marked


class MarkedLine(NamedTuple):
    """A line to show to the student as possibly faulty."""

    statement: SourceStatement
    line_number: int


@functools.cache
def load_weights() -> dict[str, list[float]]:
    """Return the rows of weights.toml, by feature name."""
    return tomllib.loads(WEIGHTS_FILE.read_text("utf-8"))


def add_symptom(features: Features, symptom: Symptom) -> Features:
    """Return `features` with a one-hot encoding of `symptom`."""
    return features | {f"is_{other}": other is symptom for other in Symptom}


def compute_logits(X: FloatArray, weights: FloatArray, output_weights: FloatArray) -> FloatArray:
    """Return the logit of each row of features in `X`.

    Column 0 of `weights` adds to the logit directly, and each other column feeds a ReLU unit.
    """
    Z = X @ weights
    logits: FloatArray = Z[:, 0] + Z[:, 1:].clip(0) @ output_weights
    return logits


def rank_lines(flow: ErrorFlow) -> dict[MarkedLine, float]:
    """Return the probability that each candidate line of `flow` is faulty, highest first."""
    candidates, rows = list(iter_candidates(flow)), load_weights()
    features = [add_symptom(candidate.features, flow.symptom) for candidate in candidates]
    logits = compute_logits(
        np.array([list(line.values()) for line in features], float),
        np.array([rows[name] for name in features[0]]),
        np.array(rows[OUTPUT_ROW_NAME]),
    )
    odds = np.exp(logits - logits.max())
    return {
        MarkedLine(candidates[index].statement, candidates[index].line_number): odds[index]
        / odds.sum()
        for index in np.argsort(-odds, kind="stable")
    }


def select_likely_lines(flow: ErrorFlow) -> list[MarkedLine]:
    """Return the lines of `flow` to mark, likeliest first, or none if the ranking is uncertain."""
    selected: dict[MarkedLine, float] = {}
    for line, probability in rank_lines(flow).items():
        if len(selected) < MAX_MARKED_LINE_COUNT and sum(selected.values()) < TARGET_PROBABILITY:
            selected[line] = probability
    lines = list(selected)
    if sum(selected.values()) < MIN_PROBABILITY or is_omission(flow, lines[0]):
        return []
    return lines


def is_omission(flow: ErrorFlow, best_line: MarkedLine) -> bool:
    """Return whether `best_line` only returns an argument, which suggests a missing line."""
    returns_argument = (
        flow.producer.statement.is_signature
        and flow.symptom is not Symptom.UNRETURNED_VALUE
        and not any(are_equal(flow.expected, value) for value in flow.request["arguments"].values())
    )
    statement = best_line.statement
    return returns_argument and statement is flow.failure_statement and statement.is_forwarding
