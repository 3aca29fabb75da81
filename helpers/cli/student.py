"""`logreg start`, `status`, `reset` and `submit`."""

import argparse
from collections.abc import Callable
from pathlib import Path

# A handler returns the exit code. Its docstring is the subcommand's help text.
type CommandHandler = Callable[[argparse.Namespace], int]
type AddCommand = Callable[[str, CommandHandler], argparse.ArgumentParser]

DIRECTORY_HELP = "your work folder (default: this one if the lessons are here, else logreg-work)"
DATA_HELP = "coats (built in), cats (downloaded), or a folder of pictures"
RELOAD_INSTRUCTIONS = """If it is open in JupyterLab:
  1. Unsaved edits are not in that copy. To keep them, use File > Save Notebook As.
  2. Use File > Reload Notebook from Disk.
  3. Use Kernel > Restart Kernel. Until then, the kernel still holds your old functions."""


def run_start(args: argparse.Namespace) -> int:
    """Copy the notebooks to a work folder, never over your own, and open JupyterLab there."""
    from helpers.student import get_work_directory, prepare_work_directory, start_jupyterlab

    directory = get_work_directory(args.directory)
    prepare_work_directory(directory, args.data)
    print(f"Your notebooks are in {directory.resolve()}", flush=True)
    return start_jupyterlab(directory, args.data, args.jupyter_options)


def run_status(args: argparse.Namespace) -> int:
    """Show which exercises pass in your saved notebooks, and what to do next."""
    from helpers.student import find_work_root, render_status

    print(render_status(find_work_root(args.directory)))
    return 0


def run_reset(args: argparse.Namespace) -> int:
    """Get a fresh copy of one notebook. Yours is kept in the folder old/."""
    from helpers.student import reset_notebook

    notebook_path, backup_path = reset_notebook(args.notebook, args.directory)
    print(f"{notebook_path} is fresh.")
    if backup_path:
        print(f"Your old one, as you last saved it, is {backup_path}")
    print(RELOAD_INSTRUCTIONS)
    return 0


def run_submit(args: argparse.Namespace) -> int:
    """Pack your saved notebooks into one ZIP to hand in, and show what is still failing."""
    from helpers.student import find_work_root, pack_submission

    directory = find_work_root(args.directory)
    pack_submission(directory, with_results=False)  # first, in case an answer hangs the checks
    run_status(args)
    print(f"\n{pack_submission(directory, with_results=True)}")
    return 0


def add_student_commands(add_command: AddCommand) -> None:
    """Register the students' subcommands with `add_command`."""
    start = add_command("start", run_start)
    status = add_command("status", run_status)
    reset = add_command("reset", run_reset)
    submit = add_command("submit", run_submit)
    start.epilog = "Options after -- go to JupyterLab: logreg start -- --port=9000"
    start.add_argument("--data", help=f"{DATA_HELP}; the folder remembers it")
    reset.add_argument("notebook", metavar="NOTEBOOK", help="such as 2 or 02_sigmoid")
    for command in (start, status, reset, submit):
        command.add_argument("directory", nargs="?", type=Path, metavar="DIR", help=DIRECTORY_HELP)
