"""Maintain a course's nbgrader_config.py, which the instructor owns except for a few lines."""

from pathlib import Path

from helpers.files import write_atomically, write_if_absent
from helpers.instructor.course_directory import CourseDirectory

CONFIG_FILE = "nbgrader_config.py"
DEFAULT_CONFIG = b"""\
from pathlib import Path

c = get_config()
c.CourseDirectory.course_id = Path(__file__).resolve().parent.name
c.Execute.timeout = 120
"""
WITHHOLD_SCRIPT = ".logreg/withhold.py"
WITHHOLD_CONFIG = f"""
# Added by logreg; keep these lines last. They give the hidden tests their secret, and keep those
# tests and your own files out of what nbgrader makes for students.
import pathlib, runpy
logreg_root = pathlib.Path(__file__).absolute().parent
runpy.run_path(str(logreg_root / "{WITHHOLD_SCRIPT}"))["set_up"](get_config(), logreg_root)
""".encode()


def write_nbgrader_config(course_directory: CourseDirectory) -> None:
    """Install withhold.py in `course_directory`, and make its nbgrader_config.py call it.

    The configuration is created if it is absent; otherwise the call is appended to it once.
    """
    write_atomically(
        course_directory.root / WITHHOLD_SCRIPT,
        Path(__file__).with_name("withhold.py").read_bytes(),
    )
    path = course_directory.root / CONFIG_FILE
    write_if_absent(path, DEFAULT_CONFIG)
    if WITHHOLD_SCRIPT.encode() not in path.read_bytes():
        with path.open("ab") as config_file:
            config_file.write(WITHHOLD_CONFIG)


def copy_nbgrader_config(source: CourseDirectory, destination: CourseDirectory) -> None:
    """Copy nbgrader_config.py and any header notebooks from `source` to `destination`.

    Existing files are not overwritten.
    """
    header_paths = source.source.parent.glob("*.ipynb")  # the configuration may refer to them
    for path in [source.root / CONFIG_FILE, *header_paths]:
        if path.exists():
            write_if_absent(destination.root / path.relative_to(source.root), path.read_bytes())
