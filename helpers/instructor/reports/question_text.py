"""Extract a written question's prompt, rubric and model answer from the course's notebooks."""

import json
import re
from pathlib import Path

from helpers.parsing import Assignment, Question

SOLUTION_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*$", re.MULTILINE)
UP_TO_LAST_HEADING = re.compile(r"(?sm)\A.*^#+ [^\n]*\n+(?=\S)")
EDITING_HINT = " Double-click the next cell to write your answer."


def read_prompts(release_directory: Path, assignment: Assignment) -> dict[str, str]:
    """Return the prompt of each written question in `assignment`, by key.

    The prompt is the nearest Markdown cell above the answer. It is read from `release_directory`,
    because the source notebook may contain a mark scheme.
    """
    prompts = {}
    for lesson in {question.lesson for question in assignment.questions if question.is_written}:
        path, prompt = release_directory / f"{lesson}.ipynb", ""
        for cell in json.loads(path.read_bytes())["cells"] if path.exists() else []:
            metadata = cell["metadata"].get("nbgrader", {})
            if cell["cell_type"] == "markdown" and not metadata.get("solution"):
                prompt = UP_TO_LAST_HEADING.sub("", "".join(cell["source"])).replace(
                    EDITING_HINT, ""
                )
            if metadata.get("task") or (metadata.get("grade") and metadata.get("solution")):
                prompts[f"{lesson}/{metadata['grade_id']}"] = prompt
    return prompts


def get_rubric_and_model_answer(question: Question, assignment: Assignment) -> tuple[str, str]:
    """Return the rubric and the model answer of `question` from its lesson in `assignment`."""
    lesson = next(lesson for lesson in assignment.lessons if lesson.name == question.lesson)
    index = [cell.id for cell in lesson.cells].index(question.name)
    rubric = lesson.notebook["cells"][index]["metadata"].get("rubric", "")
    return str(rubric), SOLUTION_MARKER.sub("", lesson.cells[index].source).strip()
