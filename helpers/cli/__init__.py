"""The `logreg` command: argument parsing and printing.

Each subcommand imports what it needs when it runs, so that `--help` is instant.
"""

from helpers.cli.entry_point import main

__all__ = ["main"]
