"""`logreg release`, `site`, `grade`, `exam` and `build`. This module is not in a handout."""

import argparse
import dataclasses
from pathlib import Path

from helpers.cli.student import DATA_HELP, AddCommand
from helpers.errors import CourseError

MAX_OPTION_VALUE = 10_000
DEFAULT_VARIANT_COUNT = 30


def run_release(args: argparse.Namespace) -> int:
    """Make or refresh one homework's course folder, with the handout for students in it."""
    from helpers.instructor.release import release_course

    print(
        release_course(args.course, args.data, args.lessons, args.previous_course, args.gradescope)
    )
    return 0


def run_site(args: argparse.Namespace) -> int:
    """Build the course as a static site, on which students need nothing but a browser."""
    from helpers.instructor.site import build_site

    directory = args.output_directory
    build_site(directory, args.course, has_plots=not args.no_plots)
    print(f"The site is in {directory.resolve()}. Put that folder on any host that has HTTPS.")
    print(f'To try it: python -m http.server --bind 127.0.0.1 --directory "{directory}"')
    return 0


def run_grade(args: argparse.Namespace) -> int:
    """Grade a class: grades.csv, feedback pages, a class page and nbgrader's gradebook."""
    from helpers.instructor.pipeline import GradeOptions, run_pipeline

    options = {field.name: getattr(args, field.name) for field in dataclasses.fields(GradeOptions)}
    lines = []
    try:
        for line in run_pipeline(GradeOptions(**options)):
            # A filename may contain terminal control codes.
            lines.append("".join(filter(str.isprintable, line)) + "\n")
    finally:  # printed last, so that a closed pipe cannot interrupt the run
        print("".join(lines), end="")
    return 0


def run_exam(args: argparse.Namespace) -> int:
    """Write a 20-minute test on the lessons that are set, for paper, Moodle and Canvas."""
    if args.oral:
        from helpers.instructor.oral import write_oral_exam

        print(f"The oral exam is in {write_oral_exam(args.course)}. It holds the answers.")
    else:
        from helpers.instructor.exam import write_exam

        print(write_exam(args.course, args.variant_count or DEFAULT_VARIANT_COUNT))
    return 0


def run_build(args: argparse.Namespace) -> int:
    """Rebuild solutions/ and notebooks/ from lessons/, in a source checkout."""
    if not any(Path("lessons").glob("*.md")):
        raise CourseError("There are no lessons/ here. Run this in a source checkout.")
    from helpers.instructor.build import build_notebooks

    stale_count = 0
    for path in build_notebooks(Path(), args.check, args.lesson):
        print(f"{path} is out of date: run `logreg build`" if args.check else f"built {path}")
        stale_count += 1
    return int(args.check and stale_count > 0)


def parse_positive_int(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_OPTION_VALUE:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a whole number from 1 to {MAX_OPTION_VALUE}"
        )
    return int(text)


def add_instructor_commands(add_command: AddCommand) -> None:
    """Register the instructors' and maintainers' subcommands with `add_command`."""
    add_release_arguments(add_command("release", run_release))
    add_site_arguments(add_command("site", run_site))
    add_grade_arguments(add_command("grade", run_grade))
    add_exam_arguments(add_command("exam", run_exam))
    add_build_arguments(add_command("build", run_build))


def add_release_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("course", type=Path, metavar="DIR", help="the course folder; nothing in it is lost")
    add("--lessons", help="which to set, such as 5-8 or 0,2,4-6 (a new folder's default: 1-8)")
    add("--data", help=f"what the class works on: {DATA_HELP}")
    add("--gradescope", action="store_true", help="also write DIR/gradescope.zip, an autograder")
    add(
        "--from",
        dest="previous_course",
        type=Path,
        metavar="OLD",
        help="start from this course folder's source and settings, without its students",
    )


def add_site_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "output_directory",
        type=Path,
        metavar="OUT",
        help="a new folder, or one that holds this site already",
    )
    add("--course", type=Path, metavar="DIR", help="publish this class's handout: no solutions")
    add(
        "--no-plots",
        action="store_true",
        help="leave out plots and sliders, where matplotlib for the browser cannot be fetched",
    )


def add_grade_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument

    def add_list_option(
        option: str, dest: str, metavar: str, help_text: str, item_type: type = str
    ) -> None:
        add(
            option,
            dest=dest,
            type=item_type,
            nargs="+",
            action="extend",
            default=[],
            metavar=metavar,
            help=help_text,
        )

    add(
        "submissions",
        type=Path,
        nargs="?",
        metavar="SUBMISSIONS",
        help="a folder a student, or an LMS's ZIP; without it, what is stored is graded",
    )
    add("--course", type=Path, required=True, metavar="DIR", help="course folder; made if new")
    add_list_option(
        "--marks", "marks_paths", "FILE", "filled-in copies of the course's marks.csv", Path
    )
    add("--sheet", type=Path, metavar="CSV", help="Canvas export or Moodle worksheet to fill in")
    add("--column", metavar="NAME", help="the assignment's column in a Canvas export; remembered")
    add("--overwrite", action="store_true", help="also replace grades that were entered in the LMS")
    add_list_option(
        "--forget", "deleted_ids", "ID", "first remove these students' stored attempts and marks"
    )
    add_list_option(
        "--renamed", "renamed_ids", "ID", "accept a new name for these Moodle participants"
    )
    add(
        "--jobs",
        dest="worker_count",
        type=parse_positive_int,
        metavar="N",
        help="students graded at once (default: every core)",
    )
    add(
        "--seconds",
        dest="cpu_timeout",
        type=parse_positive_int,
        metavar="N",
        help="CPU time an exercise (10); remembered",
    )
    add(
        "--scheduler",
        dest="scheduler_address",
        metavar="ADDRESS",
        help="grade on this Dask cluster",
    )
    add_exclusive = command.add_mutually_exclusive_group().add_argument
    add_exclusive(
        "--sandbox", choices=["bubblewrap", "wasm"], help="default: the faster that works here"
    )
    add_exclusive(
        "--unconfined", action="store_true", help="run students' code with all your own rights"
    )


def add_exam_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("course", type=Path, metavar="DIR", help="the course folder")
    add_exclusive = command.add_mutually_exclusive_group().add_argument
    add_exclusive(
        "--variants",
        dest="variant_count",
        type=parse_positive_int,
        metavar="N",
        help=f"how many different papers (default: {DEFAULT_VARIANT_COUNT})",
    )
    add_exclusive(
        "--oral", action="store_true", help="instead, questions on each graded student's own code"
    )


def add_build_arguments(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("lesson", nargs="?", default="", help="only the lessons whose names start so, such as 04")
    add("--check", action="store_true", help="change nothing; fail if out of date")
