"""Read notebooks, scripts and the assignment, and plan which cells run. Nothing is run here."""

from helpers.parsing.assignment import (
    LESSON_NUMBER_PATTERN,
    Assignment,
    get_lesson_name,
    read_assignment,
)
from helpers.parsing.cells import Cell, compute_cell_id, read_cell, read_notebook
from helpers.parsing.file_filter import (
    MAX_SCRIPT_BYTES,
    SNIFF_BYTES,
    FileType,
    SubmissionFiles,
    classify_file,
    find_ignored_names,
    is_document,
    is_system_file,
)
from helpers.parsing.images import (
    FILENAME_DIGEST_LENGTH,
    Image,
    find_images,
    replace_images,
    split_images,
    truncate_text,
)
from helpers.parsing.lessons import Lesson, Question, ScoredCell, read_lesson, read_sources
from helpers.parsing.matcher import NotebookMatcher, SubmittedNotebook
from helpers.parsing.names import ANY_NAME, find_bound_names, guess_bound_names, has_definition
from helpers.parsing.outputs import strip_outputs
from helpers.parsing.plans import CellMatcher, ExecutionPlan, build_plan, list_replaceable_cells
from helpers.parsing.steps import CheckStep, CodeStep, Test

__all__ = [
    "ANY_NAME",
    "FILENAME_DIGEST_LENGTH",
    "LESSON_NUMBER_PATTERN",
    "MAX_SCRIPT_BYTES",
    "SNIFF_BYTES",
    "Assignment",
    "Cell",
    "CellMatcher",
    "CheckStep",
    "CodeStep",
    "ExecutionPlan",
    "FileType",
    "Image",
    "Lesson",
    "NotebookMatcher",
    "Question",
    "ScoredCell",
    "SubmissionFiles",
    "SubmittedNotebook",
    "Test",
    "build_plan",
    "classify_file",
    "compute_cell_id",
    "find_bound_names",
    "find_ignored_names",
    "find_images",
    "get_lesson_name",
    "guess_bound_names",
    "has_definition",
    "is_document",
    "is_system_file",
    "list_replaceable_cells",
    "read_assignment",
    "read_cell",
    "read_lesson",
    "read_notebook",
    "read_sources",
    "replace_images",
    "split_images",
    "strip_outputs",
    "truncate_text",
]
