"""The student versions of the assigned notebooks, and their dependencies on unassigned lessons."""

import functools
import re
from pathlib import Path

import nbformat

from helpers.exercises import EXERCISES
from helpers.exercises.private import get_solution_source

EARLIER_CALL_PATTERN = re.compile(r"""\bearlier\(\s*["'](\w+)""")
CALL_PATTERN = re.compile(r"(?<![\w.])(\w+)\(")
DEFINITION_PATTERN = re.compile(r"^def (\w+)", flags=re.MULTILINE)
TITLE_PATTERN = re.compile(r"^# +(.+)", flags=re.MULTILINE)
# A link to a notebook. After a label in bold, such as **Next:**, it is a navigation link.
LINK_PATTERN = re.compile(
    r"(?P<label>\*\*[^*\n]+:\*\* )?\[(?P<text>[^\]\n]+)\]\((?P<file>[\w-]+\.ipynb)(#[^)]*)?\)"
)
NEXT_LINK_TEMPLATE = "**Next:** [{title}]({file})"
LAST_NOTEBOOK_TEXT = "This is the last notebook of this homework."
SUPPLIED_MODULE_HEADER = '''\
"""Functions from lessons that this homework does not set. `helpers.earlier` hands them out."""

import numpy as np
'''


class StudentNotebooks:
    """The generated student notebooks in `directory`, whose tests check `checked_names`."""

    def __init__(self, directory: Path, checked_names: set[str]) -> None:
        self.directory, self.checked_names = directory, checked_names
        paths = sorted(directory.glob("*.ipynb"))
        self.by_filename = {path.name: nbformat.read(path, as_version=4) for path in paths}

    @functools.cached_property
    def titles(self) -> dict[str, str]:
        """Each notebook's first heading, or else its file stem, by file name."""
        titles = {}
        for filename, notebook in self.by_filename.items():
            markdown_sources = [
                cell.source for cell in notebook.cells if cell.cell_type == "markdown"
            ]
            heading = TITLE_PATTERN.search("\n".join(markdown_sources))
            titles[filename] = heading[1].strip() if heading else Path(filename).stem
        return titles

    @functools.cached_property
    def supplied_functions(self) -> list[str]:
        """The unassigned exercises that the notebooks depend on, directly or transitively."""
        cells = [cell for notebook in self.by_filename.values() for cell in notebook.cells]
        code_cells = [cell for cell in cells if cell.cell_type == "code"]
        answer_cells = [
            cell for cell in code_cells if cell.metadata.get("nbgrader", {}).get("solution")
        ]
        assigned_names = {
            name for cell in answer_cells for name in DEFINITION_PATTERN.findall(cell.source)
        }
        assigned_names |= self.checked_names  # a stub need not name its function
        assigned_names |= {cell.metadata.nbgrader.get("grade_id") for cell in answer_cells}
        required_names = {
            name for cell in code_cells for name in EARLIER_CALL_PATTERN.findall(cell.source)
        }
        supplied_functions = []
        for name in reversed(EXERCISES):  # a solution calls only earlier exercises
            if name in required_names and name not in assigned_names:
                supplied_functions.append(name)
                required_names.update(CALL_PATTERN.findall(get_solution_source(name)))
        return supplied_functions[::-1]

    def render_supplied_module(self) -> str:
        """Return the source of a module with the solutions of `supplied_functions`.

        An assigned function stays undefined there: `helpers.earlier` injects the student's version.
        """
        functions = [get_solution_source(name).strip() + "\n" for name in self.supplied_functions]
        return "\n\n".join([SUPPLIED_MODULE_HEADER, *functions])

    def repair_links(self) -> None:
        """Rewrite the links to unassigned lessons, and save the notebooks."""
        for filename, notebook in self.by_filename.items():
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = LINK_PATTERN.sub(
                        functools.partial(self.rewrite_link, filename), cell.source
                    )
            nbformat.write(notebook, self.directory / filename)

    def rewrite_link(self, filename: str, link: re.Match[str]) -> str:
        """Return the replacement for `link` in the notebook `filename`."""
        if link["file"] in self.by_filename:
            return link[0]
        if not link["label"]:
            return link["text"]
        next_filename = min((name for name in self.by_filename if name > filename), default=None)
        return (
            NEXT_LINK_TEMPLATE.format(title=self.titles[next_filename], file=next_filename)
            if next_filename
            else LAST_NOTEBOOK_TEXT
        )
