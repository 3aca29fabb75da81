"""Pack a student's work: the course's notebooks, and the modules that they import."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from helpers.files import create_zip, write_atomically
from helpers.parsing import SubmittedNotebook
from helpers.student.progress import Progress, get_progress
from helpers.student.work_directory import SIBLING_PREFIX, find_work_files

MODULE_USAGE_PATTERN = (
    r"\bfrom\s+{0}\b|(^|[;:])\s*import\b[^#\n]*\b{0}\b|(%run\b.*|_module\(.){0}\b|\b{0}\.py\b"
)


@dataclass
class SubmissionArchive:
    """The path and contents of a submission.zip. `str` gives the summary for the student."""

    path: Path
    packed_files: list[str]
    omitted_files: list[str]  # other notebooks and scripts in the same directories

    def __str__(self) -> str:
        lines = ["Packed:", *(f"  {name}" for name in self.packed_files)]
        if self.omitted_files:
            lines.append("Left out, as no lesson uses them:")
            lines += [f"  {name}" for name in self.omitted_files]
        return "\n".join([*lines, "", f"Hand in {self.path.resolve()}"])


def pack_submission(directory: Path, with_results: bool) -> SubmissionArchive:
    """Write submission.zip in `directory`, and return its path and file list.

    If `with_results` is true, grade the work and add any other notebook that may earn points.
    """
    progress, paths = get_progress(directory), find_work_files(directory)
    notebooks = select_lesson_notebooks(progress)
    for lesson in progress.config.matcher.lessons if with_results else []:
        results = [
            progress.grade_question(lesson, question) for question in lesson.autograded_questions
        ]
        notebooks += [
            result.notebook
            for result in results
            if result.notebook and (result.passed or result.points or result.failing_dependency)
        ]
    names = {name for notebook in notebooks for name in list_required_files(notebook)}
    names |= {
        unreadable.path for unreadable in progress.discovery.unreadable_files if unreadable.lessons
    }

    files: dict[str, bytes] = {}
    for name in sorted(names):
        files[name.replace(SIBLING_PREFIX, "_/", 1)] = paths[name].read_bytes()
    archive_path = directory / "submission.zip"
    write_atomically(archive_path, create_zip(files))
    directories = {PurePosixPath(name).parent for name in names}
    omitted_files = [
        name
        for name in sorted(paths.keys() - names)
        if PurePosixPath(name).parent in directories and not name.startswith(SIBLING_PREFIX)
    ]
    return SubmissionArchive(archive_path, sorted(names), omitted_files)


def select_lesson_notebooks(progress: Progress) -> list[SubmittedNotebook]:
    """Return the lesson notebooks in `progress`, except unedited ones in the sibling directory."""
    matcher = progress.config.matcher
    return [
        notebook
        for lesson in matcher.lessons
        for notebook in progress.discovery.notebooks_by_lesson.get(lesson.name, [])
        if not notebook.path.startswith(SIBLING_PREFIX)
        or progress.get_notebook(lesson, notebook).plan.student_indexes
        or any(matcher.find_written_answer(lesson, cell, notebook) for cell in lesson.written_cells)
    ]


def list_required_files(notebook: SubmittedNotebook) -> list[str]:
    """Return `notebook`'s file, and the modules beside it that it imports, also indirectly."""
    modules: list[str] = []
    sources = [cell.source for cell in notebook.content.cells if cell.cell_type == "code"]
    for source in sources:  # grows as imported modules are found
        for name, module_source in notebook.modules.items():
            pattern = MODULE_USAGE_PATTERN.format(re.escape(PurePosixPath(name).stem))
            if name not in modules and re.search(pattern, source, re.MULTILINE):
                modules.append(name)
                sources.append(module_source)
    path = PurePosixPath(notebook.path)
    return [notebook.path, *(str(path.with_name(name)) for name in modules)]
