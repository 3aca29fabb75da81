"""Cache the built-in exercises' visible cases, which take seconds to generate."""

import contextlib
import importlib.metadata
import zipfile
from pathlib import Path

from helpers.checker import serialize_cases
from helpers.data import get_cache_directory
from helpers.exercises.private import load_built_in_exercises
from helpers.files import compute_digest, create_zip, write_atomically
from helpers.instructor.workers.job import compute_grader_version


def restore_cached_cases() -> None:
    """Give each built-in exercise its cases from the cache, unless that is missing or corrupt."""
    with (
        contextlib.suppress(OSError, KeyError, zipfile.BadZipFile),
        zipfile.ZipFile(get_cache_path()) as archive,
    ):
        for name, exercise in load_built_in_exercises().items():
            exercise.serialized_cases = archive.read(name)


def update_case_cache() -> None:
    """Give each built-in exercise its serialized cases, and cache them if they were generated."""
    restore_cached_cases()
    exercises = load_built_in_exercises().values()
    for exercise in exercises:
        if not exercise.serialized_cases:
            exercise.serialized_cases = serialize_cases(exercise.get_cases(None))
    cases = {exercise.name: exercise.serialized_cases for exercise in exercises}
    with contextlib.suppress(OSError):  # without the cache, the cases are generated again
        write_atomically(get_cache_path(), create_zip(cases))


def get_cache_path() -> Path:
    """Return the cache file for the installed versions of this package and NumPy."""
    version = compute_digest(compute_grader_version(), importlib.metadata.version("numpy"))
    return get_cache_directory() / f"cases-{version[:16]}.zip"
