"""The exercises of a handout, which has their descriptions and visible cases but no solutions."""

import functools
import json
from dataclasses import dataclass

from helpers.checker import ExerciseSpec, TestCases, deserialize_cases
from helpers.exercises.description import create_spec
from helpers.installation import PACKAGE

# Relative to the package. Only a handout has these files.
STORED_SPECS, STORED_CASES = "exercises/specs.json", "exercises/cases/{name}.json.gz"


@dataclass(frozen=True)
class StoredExercise:
    """An exercise whose cases are read from a file."""

    spec: ExerciseSpec

    def get_cases(self, secret: str | None) -> TestCases:
        """Return the visible cases, whatever `secret` is."""
        return read_cases(self.spec.name)


@functools.cache
def read_cases(name: str) -> TestCases:
    return deserialize_cases((PACKAGE / STORED_CASES.format(name=name)).read_bytes())


def load_stored_exercises() -> list[StoredExercise]:
    """Return the handout's exercises. A sandbox has none, as each request brings its specs."""
    path, specs = PACKAGE / STORED_SPECS, dict[str, ExerciseSpec]()
    for description in json.loads(path.read_bytes()) if path.exists() else []:
        specs[description["name"]] = create_spec(description, specs)
    return list(map(StoredExercise, specs.values()))
