"""Remove instructor-only content from the directories that nbgrader generates for students.

Each course keeps a copy of this file for its nbgrader_config.py to run, so that Formgrader's
buttons withhold the same content as `logreg release`. It imports nothing from `helpers`, because a
hub's nbgrader may be installed in another environment.
"""

import functools
import html
import json
import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme
from traitlets import import_item

ASSIGNMENT = "logreg"
DATASET_SETTING_FILE = "dataset.txt"

QUOTED_STRING = re.compile(r"""(?=["'`]([^"'`\n]+)["'`])""")
OPEN_CALL_ARGUMENT = re.compile(
    r"""\b(?:open|Path|\w+_dataset|listdir|scandir|walk|path\.join)\(r?["'](.+?)["']"""
)
LINK_TARGET = re.compile(r"\]\(<?([^)>\"\n]+?)[ >]*[)\"]")
IMPORTED_MODULES = re.compile(r"^\s*(?:from ([\w.]+) import|import ([\w., ]+))", flags=re.MULTILINE)
SHELL_LINE = re.compile(r"^\s*[%!].*", flags=re.MULTILINE)
FILE_PATTERN = re.compile(r"\w/|\.[a-zA-Z]\w*$")  # "{x}/{y}" would match every file
IMPORT_STATEMENT = re.compile(r"^[ \t]*(?:from \S+ )?import (?:\([^)]*|.*)", flags=re.MULTILINE)
MARKDOWN_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")

# Allow-lists: editors and extensions keep outputs, earlier sources and comments under other keys.
PUBLIC_NOTEBOOK_METADATA = {"kernelspec", "language_info", "title", "authors", "rise", "toc"}
PUBLIC_CELL_METADATA = {
    *["nbgrader", "tags", "editable", "deletable", "jupyter", "slideshow"],
    *["format", "raw_mimetype"],
}
CHECK_RESULT_PREFIX = '<div class="verdict '


def read_notebook(path: Path) -> Any:
    return json.loads(path.read_bytes())


def find_references(directory: Path) -> set[str]:
    """Return the paths and glob patterns that the notebooks in `directory` refer to.

    References in the modules that they import from `directory` are included, recursively.
    """
    references: set[str] = set()
    for notebook_path in directory.glob("*.ipynb"):
        for cell in read_notebook(notebook_path)["cells"]:
            text = "".join(cell["source"])
            references |= (
                find_code_references(text)
                if cell["cell_type"] == "code"
                else find_markdown_references(text)
            )
    if (directory / DATASET_SETTING_FILE).exists():
        dataset_path = (
            (directory / DATASET_SETTING_FILE).read_text("utf-8-sig", errors="replace").strip()
        )
        references |= {DATASET_SETTING_FILE, normalize_reference(dataset_path)}
    unread_modules = set(directory.rglob("*.py"))
    while imported_modules := {
        path for path in unread_modules if is_referenced(path.relative_to(directory), references)
    }:
        unread_modules -= imported_modules
        for module in imported_modules:
            references |= find_code_references(module.read_text("utf-8", errors="replace"))
    return references


def find_code_references(text: str) -> set[str]:
    """Return the paths and glob patterns in the code `text`.

    A bare word, such as "model", counts as a path only where it is opened.
    """
    literals = QUOTED_STRING.findall(text) + " ".join(SHELL_LINE.findall(text)).split()
    paths = [
        literal for literal in literals if "." in literal or "/" in literal
    ] + OPEN_CALL_ARGUMENT.findall(text)
    for package, modules in IMPORTED_MODULES.findall(text):
        for module in [package] if package else modules.split(","):
            name = re.split(r"[. ]", module.strip())[0]
            paths += [f"{name}.py", f"{name}/*.py"]
    return set(map(normalize_reference, paths))


def find_markdown_references(text: str) -> set[str]:
    """Return the file paths in the Markdown `text`. A bare word never refers to a directory."""
    paths = QUOTED_STRING.findall(text) + [unquote(link) for link in LINK_TARGET.findall(text)]
    return {normalize_reference(path) for path in paths if "." in path and "*" not in path}


def normalize_reference(path: str) -> str:
    """Return `path` in POSIX form with format fields as `*`, or "" if it would match too much."""
    path = re.sub(r"\\+", "/", path).removeprefix("./").rstrip("/")
    pattern = re.sub(r"\{.*?\}", "*", path)
    return pattern if FILE_PATTERN.search(pattern) or "*" not in pattern else ""


def is_referenced(file: Path, references: set[str]) -> bool:
    """Return whether `references` matches `file` or one of its parent directories."""
    if any(path.as_posix() in references for path in [file, *file.parents[:-1]]):
        return True
    return any(fnmatchcase(file.as_posix(), path) for path in references if "*" in path)


def contains_name(text: str, name: str) -> bool:
    """Return whether `text` contains the whole `name`, literally or escaped as in a link."""
    pattern = rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)"
    return any(
        name in variant and re.search(pattern, variant) for variant in [text, unescape_links(text)]
    )


@functools.lru_cache(maxsize=4)  # called with the same two texts for every file of a course
def unescape_links(text: str) -> str:
    return unquote(html.unescape(MARKDOWN_ESCAPE.sub("", text)))


def iterate_strings(value: Any) -> Iterator[str]:
    """Yield every string in the JSON `value`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_strings(item)


def collect_text(directory: Path, references: set[str]) -> str:
    """Return the text of the cells, cell metadata and referenced modules in `directory`.

    `references` selects the modules. The last lines are `NAME.py` for each name in an import
    statement.
    """
    texts = []
    for notebook_path in directory.glob("*.ipynb"):
        for cell in read_notebook(notebook_path)["cells"]:
            texts += ["".join(cell["source"]), *iterate_strings(cell["metadata"])]
    for module in directory.rglob("*.py"):
        if is_referenced(module.relative_to(directory), references):
            texts.append(module.read_text("utf-8", errors="replace"))
    imported_names = re.findall(r"\w+", " ".join(IMPORT_STATEMENT.findall("\n".join(texts))))
    return "\n".join([*texts, *(f"{name}.py" for name in imported_names)])


def find_required_files(source_directory: Path, release_directory: Path) -> set[Path]:
    """Return the files in `source_directory` that the notebooks in `release_directory` refer to.

    A directory or glob pattern does not include a file that only hidden text refers to.
    """
    public_references, references = (
        find_references(release_directory),
        find_references(source_directory),
    )
    hidden_references = references - public_references
    public_text, source_text = (
        collect_text(release_directory, public_references),
        collect_text(source_directory, references),
    )

    def is_private_name(name: str) -> bool:
        is_in_source = contains_name(source_text, name)
        return name in hidden_references or (is_in_source and not contains_name(public_text, name))

    def is_required(file: Path) -> bool:
        names = [file.name, *(directory.as_posix() for directory in file.parents[:-2])]
        is_hidden = is_referenced(file, hidden_references) or any(map(is_private_name, names))
        return file.as_posix() in public_references or (
            is_referenced(file, public_references) and not is_hidden
        )

    return set(filter(is_required, list_supporting_files(source_directory)))


def list_supporting_files(directory: Path) -> list[Path]:
    """Return the relative paths of all files in `directory` that are not notebooks."""
    files = (path for path in directory.rglob("*") if path.is_file() and path.suffix != ".ipynb")
    return [path.relative_to(directory) for path in files]


def remove_supporting_files(
    source_directory: Path, directory: Path, retained_files: set[Path]
) -> None:
    """Delete from `directory` the supporting files of `source_directory`, except `retained_files`.

    nbgrader copies every file beside the source notebooks. Empty subdirectories are deleted too.
    """
    for file in set(list_supporting_files(source_directory)) - retained_files:
        (directory / file).unlink(missing_ok=True)
    for path in sorted(directory.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def clean_release(source_directory: Path, release_directory: Path) -> None:
    """Remove private metadata and unreferenced files of `source_directory` from
    `release_directory`.
    """
    for path in release_directory.glob("*.ipynb"):
        notebook = read_notebook(path)
        retain_keys(notebook["metadata"], PUBLIC_NOTEBOOK_METADATA)
        for cell in notebook["cells"]:
            remove_private_data(cell)
        path.write_bytes(json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n")
    remove_supporting_files(
        source_directory,
        release_directory,
        retained_files=find_required_files(source_directory, release_directory),
    )


def remove_private_data(cell: Any) -> None:
    """Remove the private metadata, attachments and outputs of `cell`.

    nbgrader removes private regions from a cell's source, but not the data that belongs to them.
    """
    retain_keys(cell["metadata"], PUBLIC_CELL_METADATA)
    source, attachments = "".join(cell["source"]), cell.pop("attachments", {})
    retain_keys(
        attachments, {name for name in attachments if contains_name(source, f"attachment:{name}")}
    )
    if attachments:
        cell["attachments"] = attachments
    metadata = cell["metadata"].get("nbgrader", {})
    if cell.get("outputs") and any(map(metadata.get, ["solution", "grade", "task"])):
        cell["outputs"] = []  # present only if the course has disabled ClearOutput


def retain_keys(mapping: dict[str, Any], keys: set[str]) -> None:
    for key in mapping.keys() - keys:
        del mapping[key]


class HideTestsInFeedback(ClearHiddenTests):  # type: ignore[misc]
    """A preprocessor that removes hidden tests, and outputs that could reveal them, from feedback.

    A traceback quotes the hidden lines, and an answer may print the hidden inputs.
    """

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        is_logreg_assignment = resources["nbgrader"]["assignment"] == ASSIGNMENT
        is_test = cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("grade")
        if is_logreg_assignment and is_test and self._remove_hidden_test_region(cell):
            cell.outputs = list(filter(is_test_result, cell.outputs))
            for output in cell.outputs:
                if output.output_type == "error" and output.ename != "CheckFailed":
                    output.traceback = [f"{output.ename}: {output.evalue}"]
        return cell, resources


def is_test_result(output: Any) -> bool:
    """Return whether `output` is an exception or the result that `helpers.check` displays."""
    markup = output.get("data", {}).get("text/html", "")
    return bool(output.output_type == "error" or markup.startswith(CHECK_RESULT_PREFIX))


class HideMarkSchemeInFeedback(ClearMarkScheme):  # type: ignore[misc]
    """A preprocessor that removes the mark scheme that autograding restores in a task cell."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> tuple[Any, Any]:
        is_logreg_assignment = resources["nbgrader"]["assignment"] == ASSIGNMENT
        is_task = cell.metadata.get("nbgrader", {}).get("task")
        if (
            is_logreg_assignment
            and is_task
            and self._remove_mark_scheme_region(cell)
            and "outputs" in cell
        ):
            cell.outputs = []
        return cell, resources


def set_up(config: Any, root: Path) -> None:
    """Add the secret, preprocessors and hooks to the nbgrader `config` of the course in `root`.

    nbgrader_config.py calls this. The course's other assignments are not affected.
    """
    secret = json.loads((root / ".logreg/course.json").read_bytes())["secret"]
    os.environ["LOGREG_SECRET"] = secret  # the hidden tests draw their inputs from this
    config.CourseDirectory.root = str(root)  # a copied configuration may set the old root
    source_directory = root / "source" / ASSIGNMENT
    release_directory = (
        root / config.CourseDirectory.get("release_directory", "release") / ASSIGNMENT
    )
    feedback_directory = root / config.CourseDirectory.get("feedback_directory", "feedback")

    def clean_feedback(notebook_path: Path) -> None:
        directory = feedback_directory / notebook_path.parent.parent.name / ASSIGNMENT
        remove_supporting_files(
            source_directory,
            directory,
            retained_files=set(list_supporting_files(release_directory)),
        )

    for preprocessor in [HideTestsInFeedback, HideMarkSchemeInFeedback]:
        config.GenerateFeedback.preprocessors.insert(0, preprocessor)
    add_post_convert_hook(config.GenerateFeedback, clean_feedback)
    add_post_convert_hook(
        config.GenerateAssignment,
        lambda notebook_path: clean_release(source_directory, release_directory),
    )


def add_post_convert_hook(converter_config: Any, callback: Callable[[Path], None]) -> None:
    """Make `converter_config` call `callback` with a converted notebook, before its other hook."""
    existing_hook = converter_config.get("post_convert_hook")

    def run_hooks(assignment: str, student: str, notebooks: list[str]) -> None:
        if Path(notebooks[0]).parent.name == ASSIGNMENT:
            callback(Path(notebooks[0]))
        if existing_hook:
            hook_function = (
                import_item(existing_hook) if isinstance(existing_hook, str) else existing_hook
            )
            hook_function(assignment=assignment, student=student, notebooks=notebooks)

    converter_config.post_convert_hook = run_hooks
