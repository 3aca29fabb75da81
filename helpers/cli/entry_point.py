"""Parse the command line, run the subcommand, and turn its errors into exit codes."""

import argparse
import io
import sys

from helpers.cli.student import CommandHandler, add_student_commands
from helpers.errors import CheckerError, CourseError
from helpers.installation import HAS_SOLUTIONS


def create_parser() -> argparse.ArgumentParser:
    """Return the parser of every subcommand that this installation has."""
    parser = argparse.ArgumentParser(
        "logreg", description="Learn logistic regression by writing it."
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add_command(name: str, handler: CommandHandler) -> argparse.ArgumentParser:
        command = subparsers.add_parser(name, help=handler.__doc__, description=handler.__doc__)
        command.set_defaults(handler=handler)
        return command

    add_student_commands(add_command)
    if HAS_SOLUTIONS:  # a handout lacks this module
        from helpers.cli.instructor import add_instructor_commands

        add_instructor_commands(add_command)
    return parser


def main(argv: list[str] | None = None) -> int:
    """Run the subcommand that `argv` names, and return its exit code."""
    argv = sys.argv[1:] if argv is None else argv
    separator_index = argv.index("--") if argv[:1] == ["start"] and "--" in argv else len(argv)
    defaults = argparse.Namespace(jupyter_options=argv[separator_index + 1 :])
    args = create_parser().parse_args(argv[:separator_index], defaults)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy terminal cannot encode every name
    # nbformat would import this optional part of jsonschema, which takes over a second.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        return int(args.handler(args))
    except (CourseError, CheckerError) as error:
        print(f"logreg: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        cause = f"cannot use {error.filename}: {error.strerror}" if error.filename else error
        print(f"logreg: {cause}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("logreg: stopped.", file=sys.stderr)
        return 130
