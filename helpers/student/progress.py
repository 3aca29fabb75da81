"""Grade the notebooks that are saved in a student's work directory."""

import atexit
import contextlib
import functools
import tempfile
from dataclasses import replace
from pathlib import Path

from helpers.api import create_placeholder
from helpers.autograder import Grader, GraderConfig, QuestionResult
from helpers.checker import ENDLESS_LOOP, NOT_ATTEMPTED, OUT_OF_MEMORY, STOPPED, UNFINISHED
from helpers.datasets import load_dataset, read_data_setting
from helpers.errors import CourseError
from helpers.execution import (
    DEFAULT_TIMEOUT,
    Definition,
    Executor,
    Resources,
    create_local_executor,
    is_resource,
)
from helpers.exercises import EXERCISES
from helpers.files import list_files
from helpers.installation import NOTEBOOKS
from helpers.parsing import Lesson, Question
from helpers.runtime import Function
from helpers.student import course
from helpers.student.added_exercises import find_added_lessons
from helpers.student.passes import PassCache
from helpers.student.work_directory import find_work_files, read_work_files

# A function with one of these cannot return a result, or would hang or end the lesson's kernel.
UNUSABLE_DIAGNOSTIC_IDS = (NOT_ATTEMPTED, UNFINISHED, STOPPED, ENDLESS_LOOP, OUT_OF_MEMORY)


def get_progress(directory: Path) -> Progress:
    """Return the progress in `directory`. It is reused until a file changes."""
    paths = find_work_files(directory.resolve())
    file_stats = {name: path.stat() for name, path in paths.items()}
    file_versions = [
        (file_stat.st_mtime_ns, file_stat.st_size) for file_stat in file_stats.values()
    ]
    return create_progress(tuple(paths.items()), read_data_setting(directory), tuple(file_versions))


@functools.lru_cache(maxsize=1)
def create_progress(
    paths: tuple[tuple[str, Path], ...], data_source: str | Path, file_versions: object
) -> Progress:
    """Create the progress for `paths` and `data_source`. `file_versions` is only a cache key."""
    return Progress(
        read_work_files(dict(paths)), *get_executor(data_source), PassCache(str(data_source))
    )


@functools.cache
def get_executor(data_source: str | Path) -> tuple[Executor, Resources]:
    """Return the shared local executor and its resources for the dataset `data_source`."""
    directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    files = {
        name: path.read_bytes() for name, path in list_files(NOTEBOOKS).items() if is_resource(name)
    }
    dataset = None
    with contextlib.suppress(CourseError):  # the lesson's setup cell reports an invalid dataset
        dataset = load_dataset(data_source)
    resources = Resources(Path(directory.name))
    resources.save(dataset, files)
    executor = create_local_executor(resources.directory, DEFAULT_TIMEOUT)
    atexit.register(directory.cleanup)
    atexit.register(executor.close)
    return executor, resources


class Progress(Grader):
    """A grader that can also load the student's functions into this process."""

    def __init__(
        self,
        files: dict[str, bytes],
        executor: Executor,
        resources: Resources,
        pass_cache: PassCache,
    ) -> None:
        matcher = course.get_matcher()
        matcher = matcher.add_lessons(find_added_lessons(matcher, files))
        super().__init__(GraderConfig(matcher, executor, course.load_solution_sources()), files)
        self.resources, self.pass_cache = resources, pass_cache
        self.student_functions: dict[str, Function | None] = {}

    def grade_question(self, lesson: Lesson, question: Question) -> QuestionResult:
        """Return the result of `question` in `lesson`, from the pass cache if possible."""
        if question not in self.results:
            run_grader = functools.partial(super().grade_question, lesson, question)
            notebooks = self.discovery.notebooks_by_lesson.get(lesson.name, [])
            self.results[question] = self.pass_cache.get_or_grade(
                run_grader, question, notebooks, self.get_definition
            )
        return self.results[question]

    def get_definition(self, exercise: str) -> Definition | None:
        """Return the definition of `exercise` if it passes, or is usable and has no solution."""
        result = self.grade_exercise(exercise)
        if not result or result.passed or exercise in self.config.solutions:
            return super().get_definition(exercise)
        failures = result.failures
        if not result.definition or any(
            failure.diagnostic_id in UNUSABLE_DIAGNOSTIC_IDS for failure in failures
        ):
            return None
        failed_parts = [
            part
            for part in EXERCISES[exercise].parts
            if not all(failure.parts.get(part) for failure in failures)
        ]
        cause = result.failing_dependency if result.is_waiting else exercise
        return replace(
            result.definition,
            failed_parts=failed_parts or list(EXERCISES[exercise].parts),
            cause=cause,
        )

    def load_student_function(
        self, name: str, dependencies: dict[str, Function]
    ) -> Function | None:
        """Return the student's function `name` bound to `dependencies`, if it has a definition."""
        # Imported lazily: it loads IPython, which `logreg status` does not need.
        from helpers.execution.kernel import isolate_from_host, load_definition

        def get_dependency(dependency: str) -> Function:
            return dependencies.get(dependency) or create_placeholder(EXERCISES[dependency])

        if name not in self.student_functions:
            self.student_functions[name] = None
            if definition := self.get_definition(name):
                with (
                    tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory,
                    isolate_from_host(Path(temporary_directory)),
                ):
                    self.student_functions[name] = load_definition(
                        definition, get_dependency, self.resources, DEFAULT_TIMEOUT
                    )
        return self.student_functions[name]
