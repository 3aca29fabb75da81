"""Use a course's own exercises in a notebook that runs inside its directory.

That is a source notebook which the instructor edits, or one that stock nbgrader runs.
"""

from pathlib import Path

from helpers.exercises import activate_exercises
from helpers.installation import HAS_SOLUTIONS

COURSE_MARKER, SOURCE_PATTERN = ".logreg/course.json", "source/logreg/[!.]*.ipynb"

_is_course_active = False


def activate_enclosing_course() -> None:
    """Activate the saved exercises of the course around the current directory, if there is one."""
    global _is_course_active
    if not HAS_SOLUTIONS:
        return
    from helpers.exercises.private import (
        load_built_in_exercises,
        load_course_exercises,
        read_exercise_files,
    )

    directory = Path.cwd()
    root = next((p for p in [directory, *directory.parents] if (p / COURSE_MARKER).exists()), None)
    if root:
        sources = {
            path.stem: path.read_text("utf-8-sig") for path in sorted(root.glob(SOURCE_PATTERN))
        }
        activate_exercises(load_course_exercises(sources, read_exercise_files(root)).values())
    elif _is_course_active:
        activate_exercises(load_built_in_exercises().values())
    _is_course_active = root is not None
