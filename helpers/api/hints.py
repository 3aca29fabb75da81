"""`hint` and `solution`: help for a student who is stuck."""

from collections import Counter

from markupsafe import Markup

from helpers.api.course_source import activate_enclosing_course
from helpers.checker import display_output, render_box, render_text
from helpers.exercises import find_exercise
from helpers.installation import HAS_SOLUTIONS

_shown_counts: Counter[str] = Counter()


def hint(name: str) -> None:
    """Display the next hint for the exercise `name`. After the last, start again."""
    activate_enclosing_course()
    spec = find_exercise(getattr(name, "__name__", name))
    hint_number = _shown_counts[spec.name] % len(spec.hints) + 1
    _shown_counts[spec.name] += 1
    title, text = f"Hint {hint_number} of {len(spec.hints)}.", spec.hints[hint_number - 1]
    if hint_number < len(spec.hints):
        text += " Run this again for the next."
    elif HAS_SOLUTIONS:
        text += f' `helpers.solution("{spec.name}")` shows a worked answer.'
    display_output(
        f"{title} {text}", render_box(Markup("<b>{}</b> {}").format(title, render_text(text)))
    )


def solution(name: str) -> None:
    """Display the solution of the exercise `name`, unless this is a graded class's handout."""
    activate_enclosing_course()
    spec = find_exercise(getattr(name, "__name__", name))
    if HAS_SOLUTIONS:
        from helpers.exercises.private import get_solution_source

        source = get_solution_source(spec.name)
        display_output(source, render_box(Markup("<pre>{}</pre>").format(source)))
    else:
        text = f'Solutions are withheld in a graded course. Try helpers.hint("{spec.name}").'
        display_output(text, render_box(render_text(text)))
