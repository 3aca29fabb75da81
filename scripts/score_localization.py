"""Measure how often a failed check marks a faulty line first, and how long the check takes."""

import argparse
import statistics
import time
from collections import Counter, defaultdict

from helpers.checker import CheckResult
from scripts.localization_corpus import (
    BATCHES,
    FaultyAnswer,
    check_and_localize,
    define_function,
    has_helpers,
    iter_faulty_answers,
    use_batch_exercises,
)

FIRST, LATER = "faulty line first", "faulty line later"
MISS, NO_LINE = "only correct lines", "no line"
CALLED_CORRECT = "faulty line called correct"


def classify_result(answer: FaultyAnswer, result: CheckResult) -> str:
    """Return where `result` marks a faulty line of `answer`."""
    labels = [number in answer.faulty_lines for number, _ in result.marked_lines]
    if any(labels):
        return FIRST if labels[0] else LATER
    return MISS if labels else NO_LINE


def score_batch(batch: str, verbose: bool) -> None:
    """Print the figures for `batch`. With `verbose`, also print each answer that is not FIRST."""
    counts_by_group = defaultdict[str, Counter[str]](Counter)
    durations_ms, line_counts = [], []
    for answer in iter_faulty_answers(batch):
        function = define_function(answer.exercise, answer.source)
        start = time.process_time()
        result = check_and_localize(answer.exercise, function)
        durations_ms.append(1000 * (time.process_time() - start))
        if result.passed:
            continue  # the two mistakes cancel
        line_counts.append(len(result.marked_lines))
        outcomes = [classify_result(answer, result)]
        if any(row[1] in answer.faulty_lines for row in result.correct_variables):
            outcomes.append(CALLED_CORRECT)
        style = "with helpers" if has_helpers(answer.source) else "without helpers"
        mistakes = f"{answer.mistake_count} at a time"
        for group in ["all", mistakes, f"{mistakes}, {style}"]:
            counts_by_group[group].update(outcomes)
        if verbose and outcomes != [FIRST]:
            print(f"--- {outcomes}: {answer.faulty_lines}\n{answer.source}{result}")

    for group, counts in sorted(counts_by_group.items()):
        total = counts.total() - counts[CALLED_CORRECT]
        rates = [
            f"{outcome} {counts[outcome]} ({counts[outcome] / total:.1%})"
            for outcome in (FIRST, LATER, MISS, NO_LINE, CALLED_CORRECT)
        ]
        print(f"{batch}, {group}: {total} answers; {', '.join(rates)}")
    median_ms, max_ms = statistics.median(durations_ms), max(durations_ms)
    print(f"{batch}: {statistics.mean(filter(None, line_counts)):.2f} lines per message")
    print(f"{batch}: median {median_ms:.0f} ms of CPU, maximum {max_ms:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("batches", nargs="*", default=list(BATCHES))
    parser.add_argument(
        "-v",
        "--verbose",
        action="store_true",
        help="print each answer whose first line is not faulty",
    )
    options = parser.parse_args()
    for batch in options.batches:
        with use_batch_exercises(batch):
            score_batch(batch, options.verbose)


if __name__ == "__main__":
    main()
