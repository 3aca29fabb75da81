"""A cache of passing answers that persists across Jupyter kernels.

In a browser, regrading every earlier answer would delay each lesson by seconds. A site sets
LOGREG_PASSES to the cache's path, and changes it whenever its lessons or checks change. If the
variable is unset, nothing is cached.
"""

import contextlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from helpers.autograder import QuestionResult
from helpers.execution import Definition, NotebookCode
from helpers.files import compute_digest
from helpers.parsing import Question, SubmittedNotebook

CACHE_FILE_VARIABLE = "LOGREG_PASSES"


class PassCache:
    """Store the definitions of the answers that passed on `dataset`."""

    def __init__(self, dataset: str) -> None:
        self.dataset, self.path = dataset, os.environ.get(CACHE_FILE_VARIABLE)
        self.entries: dict[str, Any] = {}
        if self.path:
            with contextlib.suppress(OSError, ValueError):  # the cache is optional
                self.entries = json.loads(Path(self.path).read_bytes())

    def get_or_grade(
        self,
        run_grader: Callable[[], QuestionResult],
        question: Question,
        notebooks: list[SubmittedNotebook],
        get_definition: Callable[[str], Definition | None],
    ) -> QuestionResult:
        """Return the cached pass for `question`, or else the result of `run_grader`.

        The cache key covers `notebooks`, the dataset, and the dependencies' definitions from
        `get_definition`.
        """
        if not self.path or len(notebooks) != 1:
            return run_grader()
        (notebook,) = notebooks
        dependencies = list(map(get_definition, question.dependencies))
        key = compute_digest(
            repr((notebook.content.cells, notebook.modules, dependencies, self.dataset))
        )
        entry = self.entries.get(question.name)
        if entry and entry["key"] == key:
            definition_fields = entry["definition"]
            definition = Definition(
                **definition_fields | {"code": NotebookCode(**definition_fields["code"])}
            )
            return QuestionResult(
                question,
                {},
                notebook,
                definition=definition,
                failing_dependency=entry.get("failing_dependency", ""),
            )
        result = run_grader()
        is_only_answer = result.notebook is notebook and not result.selection_note
        passing = result.definition if result.passed else None
        if passing and not passing.code.skipped_positions and is_only_answer:
            self.entries[question.name] = {
                "key": key,
                "definition": asdict(passing),
                "failing_dependency": result.failing_dependency,
            }
            with contextlib.suppress(OSError):
                Path(self.path).write_text(json.dumps(self.entries), "utf-8")
        return result
