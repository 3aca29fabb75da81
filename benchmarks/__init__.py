"""Benchmarks, with their baselines. Run `python -m benchmarks` in a checkout."""
