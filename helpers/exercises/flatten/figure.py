"""Diagnostic figure for `flatten`."""

from helpers.checker import draw_image_pair, has_same_structure
from helpers.checker.diagnostics import WrongValue


def draw_figure(wrong_value: WrongValue) -> str:
    """Return an SVG of the first image beside column 0 of `wrong_value`, or an empty string."""
    if not has_same_structure(wrong_value.actual, wrong_value.expected):
        return ""
    first_image = wrong_value.variables["images"][0]
    return draw_image_pair(
        "The first picture, beside your first column folded back into a picture",
        {
            "picture 0": first_image,
            "your column 0": wrong_value.actual[:, 0].reshape(first_image.shape),
        },
    )
