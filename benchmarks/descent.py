"""Benchmark `helpers.descend`, including its setup, against `helpers.reference.optimize`."""

import os
import timeit

import numpy as np

from benchmarks.timing import Measurement
from helpers import reference
from helpers.datasets import load_dataset
from helpers.descent import descend
from helpers.reference import Array

FEATURE_COUNT = 64 * 64 * 3
LEARNING_RATE = 0.001
REPEAT_COUNT = 3
IMAGE_AND_STEP_COUNTS = [
    (50, 5),
    (50, 2000),
    (1000, 5),
    (1000, 500),
    (5000, 5),
    (5000, 100),
    (20_000, 20),
]


def run_benchmarks() -> list[Measurement]:
    """Return a measurement for the cats dataset, and one for each of `IMAGE_AND_STEP_COUNTS`."""
    if cats_directory := os.environ.get("LOGREG_TEST_CATS"):
        cats = load_dataset(cats_directory)
        X = reference.standardize(reference.flatten(cats.train_x))
        measurements = [compare_with_reference("cats", X, cats.train_y, 2000)]
    else:
        measurements = [compare_with_reference("209 random pictures", *generate_dataset(209), 2000)]
    for m, step_count in IMAGE_AND_STEP_COUNTS:
        measurements.append(
            compare_with_reference(f"{m:,} random pictures", *generate_dataset(m), step_count)
        )
    return measurements


def generate_dataset(m: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    return rng.random((m, FEATURE_COUNT)).T, rng.integers(2, size=(1, m))


def compare_with_reference(name: str, X: Array, Y: Array, step_count: int) -> Measurement:
    w, b = reference.initialize_with_zeros(len(X))
    descend_times, reference_times = [], []
    for _ in range(REPEAT_COUNT):  # interleaved, so that a load spike affects both
        descend_times.append(
            timeit.timeit(lambda: descend(X, Y, LEARNING_RATE, step_count), number=1)
        )
        reference_times.append(
            timeit.timeit(
                lambda: reference.optimize(w, b, X, Y, step_count, LEARNING_RATE), number=1
            )
        )
    label = f"descend, {name}, {step_count:,} steps"
    return Measurement(label, min(descend_times), "textbook loop", min(reference_times))
