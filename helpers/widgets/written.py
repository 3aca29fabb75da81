"""Model answers to the written questions, for students who work without an instructor."""

import json
import os

from helpers.errors import CourseError
from helpers.installation import HAS_SOLUTIONS, SOLUTIONS
from helpers.widgets.notes import Note, render_callout, render_details, render_text


def model_answer(name: str) -> Note:
    """Return the model answer and rubric of the written question `name`, collapsed.

    In a handout or under nbgrader, return a notice instead of the answer.
    """
    # nbgrader runs a student's notebook beside the solutions, and sends back what it printed.
    if not HAS_SOLUTIONS or "NBGRADER_EXECUTION" in os.environ:
        text = "Your instructor will read this answer. Remember to save the notebook."
        return Note(text, render_callout(text))
    for path in sorted(SOLUTIONS.glob("[!.]*.ipynb")):
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["id"] == name and "rubric" in cell["metadata"]:
                answer = render_callout(render_text("".join(cell["source"])))
                rubric = render_callout(
                    f"<b>Mark your own.</b> {render_text(cell['metadata']['rubric'])}"
                )
                title = "Written yours? Compare it with a model answer."
                return Note(title, render_details(title, answer + rubric))
    raise CourseError(f"There is no written question {name!r}.")
