"""`helpers.earlier`, which loads a student's function from an earlier notebook."""

import functools
import sys

from helpers.api import activate_enclosing_course
from helpers.checker import is_in_notebook
from helpers.errors import CourseError
from helpers.execution.kernel import create_placeholder, is_muted
from helpers.exercises import find_exercise, list_allowed_dependencies
from helpers.installation import HAS_SOLUTIONS
from helpers.runtime import Function, load_function
from helpers.student.course import load_solution_sources
from helpers.student.progress import Progress, get_progress
from helpers.student.work_directory import find_notebook_work_directory

USING_STUDENT = "{name}: using your own, from {file}"
USING_STUDENT_MUTED = "{name}: using your own, from {file}, without its prints"
USING_SUPPLIED = "{name}: supplied with this homework"
USING_REFERENCE_FOR_FAILING = "{name}: using the reference, as yours in {file} does not pass yet"
USING_REFERENCE_FOR_BLANK = (
    "{name}: using the reference, as yours in {file} is not written and saved yet"
)
FAILING_ANSWER_ERROR = (
    "Finish {file} first: your {name} does not pass yet. Save it, then run this cell again."
)
BLANK_ANSWER_ERROR = (
    "Finish {file} first: your {name} is not written and saved yet. "
    "Save it, then run this cell again."
)


def earlier(name: str) -> Function:
    """Return the student's function `name` if it passes, or else the reference solution.

    Print which of the two is used. Raise `CourseError` if neither is available.
    """
    activate_enclosing_course()
    spec = find_exercise(name)
    progress = get_cached_progress(get_cell_execution_key())
    function, result = resolve_function(name, progress), progress.grade_exercise(name)
    if result is None and function is None:
        raise CourseError(f"{name} is not part of this homework.")
    if result and result.missing_dependency:
        return earlier(result.missing_dependency)  # raises the error for that dependency
    notebook = result.notebook if result else None
    file_name = notebook.path if notebook else f"{spec.lesson}.ipynb"
    if function is None:
        template = FAILING_ANSWER_ERROR if notebook else BLANK_ANSWER_ERROR
        raise CourseError(template.format(name=name, file=file_name))
    if result is None:
        template = USING_SUPPLIED
    elif progress.student_functions[name]:
        template = USING_STUDENT_MUTED if is_muted(function) else USING_STUDENT
    else:
        template = USING_REFERENCE_FOR_FAILING if notebook else USING_REFERENCE_FOR_BLANK
    print(template.format(name=name, file=file_name))
    return function


def get_cell_execution_key() -> object:
    """Return an object that identifies the current cell execution, or a new one outside IPython."""
    if not is_in_notebook():
        return object()
    return sys.modules["IPython"].get_ipython().last_execution_result


@functools.lru_cache(maxsize=1)
def get_cached_progress(execution_key: object) -> Progress:
    """Return the work directory's progress, cached for the cell execution `execution_key`.

    A setup cell calls `earlier` several times, and file access is slow in a browser.
    """
    return get_progress(find_notebook_work_directory())


def resolve_function(name: str, progress: Progress) -> Function | None:
    """Load `name` and its dependencies, preferring the passing answers in `progress`."""
    functions: dict[str, Function] = {}
    for exercise in [*list_allowed_dependencies(name), name]:
        student_function = progress.load_student_function(exercise, functions)
        if function := student_function or load_reference_function(exercise, functions):
            functions[exercise] = function
    return functions.get(name)


def load_reference_function(name: str, functions: dict[str, Function]) -> Function | None:
    """Return the solution `name`, or None. A supplied one takes dependencies from `functions`."""
    if HAS_SOLUTIONS:
        from helpers.exercises.private import get_solution_function

        return get_solution_function(name)
    if name not in load_solution_sources():
        return None
    dependencies = {
        dependency: functions.get(dependency) or create_placeholder(dependency)
        for dependency in list_allowed_dependencies(name)
    }
    return load_function(name, load_solution_sources()[name], dependencies)
