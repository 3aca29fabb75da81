"""Run the benchmarks, and print their times and baselines as a Markdown table."""

import argparse
import importlib
import os

GROUPS = ["student", "sliders", "descent", "photos", "grading", "large", "site"]


def format_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--only", choices=GROUPS, nargs="+", default=GROUPS)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # rarely set, and it slows every startup
    groups = parser.parse_args().only
    print("| What | Time | Baseline | Its time | Speed-up |\n|---|--:|---|--:|--:|")
    for group in groups:
        for measurement in importlib.import_module(f"benchmarks.{group}").run_benchmarks():
            label, seconds, baseline, baseline_seconds = measurement
            comparison = "| |"
            if baseline:
                speedup = baseline_seconds / seconds
                comparison = f"{baseline} | {format_duration(baseline_seconds)} | {speedup:.1f}x"
            print(f"| {label} | {format_duration(seconds)} | {comparison} |", flush=True)


if __name__ == "__main__":
    main()
