"""Ungraded checks of the steps towards an exercise. A failure never stops the notebook."""

import inspect
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from helpers.checker.localization import record_passing_function
from helpers.errors import CourseError
from helpers.installation import HAS_SOLUTIONS
from helpers.palette import GREEN, GREY, ORANGE
from helpers.widgets.notes import Note, render_callout, render_details, render_text

STEPS_FILE = Path(__file__).with_suffix(".toml")
TOLERANCE = 2e-3  # The stored numbers have three decimals.


def step(name: str, function: Callable[..., Any]) -> Note:
    """Test the student's `function` on the example of the step `name`, and return feedback."""
    steps = tomllib.loads(STEPS_FILE.read_text(encoding="utf-8"))
    if name not in steps:
        raise CourseError(f"There is no step {name!r}. There are: {', '.join(steps)}.")
    colour, message = _evaluate_step(function, steps[name])
    if colour == ORANGE and (dependency_name := _find_failing_dependency(function, steps)):
        message = (
            f"✗ It calls `{dependency_name}`, which does not pass yet. Finish that step first."
        )
    markup = render_callout(render_text(message), colour)
    if colour == GREEN:
        record_passing_function(function)
    else:
        hint = steps[name]["hint"]
        if HAS_SOLUTIONS:
            hint += ' `helpers.solution("propagate")` shows all the steps together.'
        markup += render_details("A hint", render_callout(render_text(hint)))
    return Note(message, markup)


def _find_failing_dependency(function: Callable[..., Any], steps: dict[str, Any]) -> str | None:
    """Return the name of a failing function of `steps` that `function` calls, or None."""
    if not inspect.isfunction(function):
        return None
    for spec in steps.values():
        name: str | None = spec.get("function")
        if name in function.__code__.co_names and name != function.__name__:
            dependency = function.__globals__.get(str(name))
            if dependency is None or _evaluate_step(dependency, spec)[0] != GREEN:
                return name
    return None


def _evaluate_step(function: Callable[..., Any], spec: dict[str, Any]) -> tuple[str, str]:
    """Call `function` on the inputs in `spec`, and return a status colour and a message."""
    inputs_text = ", ".join(f"`{name} = {value}`" for name, value in spec["inputs"].items())
    expected_text = f"For {inputs_text} the result should be `{spec['expected']}`."
    arguments = [
        np.array(value) if isinstance(value, list) else value for value in spec["inputs"].values()
    ]
    try:
        result = function(*arguments)
        if result is ...:
            return GREY, f"Not tried yet: replace the three dots. {expected_text}"
        if result is None:
            return ORANGE, f"✗ Your function returns nothing. It needs a `return`. {expected_text}"
        result = np.asarray(result, float)
    except Exception as error:
        return ORANGE, f"✗ It stopped with `{type(error).__name__}: {error}`. {expected_text}"

    def is_close_to(values: Any) -> bool:
        return result.shape == np.shape(values) and np.allclose(result, values, atol=TOLERANCE)

    if is_close_to(spec["expected"]):
        return GREEN, f"✓ Right. For {inputs_text} it gives `{spec['expected']}`."
    expected_shape = np.shape(spec["expected"])
    causes = [mistake["message"] for mistake in spec["mistakes"] if is_close_to(mistake["result"])]
    if result.shape != expected_shape:
        causes.append(f"Its shape is `{result.shape}`, and should be `{expected_shape}`.")
    actual_text = f"Yours is `{result.round(3).tolist()}`."
    return ORANGE, " ".join(["✗ Not yet.", *causes, expected_text, actual_text])
