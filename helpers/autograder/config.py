"""The configuration that all submissions to one assignment share."""

from dataclasses import dataclass, field

from helpers.execution import Executor
from helpers.parsing import NotebookMatcher


@dataclass(frozen=True)
class GraderConfig:
    """The lessons to grade, the executor that runs them, and the private data for their tests."""

    matcher: NotebookMatcher
    executor: Executor
    solutions: dict[str, str]  # source code by exercise; a handout has only a few
    secret: str = ""  # seeds the hidden cases
    private_files: dict[str, bytes] = field(default_factory=dict)  # for the hidden tests
    is_trusted: bool = False  # whether the submission is the instructor's, who may see secrets
