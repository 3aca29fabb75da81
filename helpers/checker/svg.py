"""Draw small figures of a wrong answer as SVG, since matplotlib is too slow to import."""

from typing import Any

import numpy as np
from markupsafe import Markup

from helpers.checker.comparison import has_same_structure, is_finite
from helpers.palette import ORANGE, SKY_BLUE
from helpers.runtime import is_number

SVG = Markup('<svg role="img" aria-label="{}" width="330" height="{}">{}</svg>')
TEXT = Markup('<text x="{}" y="{}" font-size="12" fill="currentColor">{}</text>')
SQUARE = Markup('<rect x="{}" y="{}" width="{size}" height="{size}" fill="rgb({},{},{})"/>')
LINE = Markup(
    '<polyline points="{}" fill="none" stroke="{}" stroke-width="2.5" stroke-dasharray="{}"/>'
)
AXES = Markup('<path d="M40 5V105H235" fill="none" stroke="currentColor"/>')


def draw_image_pair(description: str, images: dict[str, Any]) -> str:
    """Return SVG of two RGB `images` of equal size, each under its key, with alt `description`."""
    elements = []
    for left, (label, image) in zip([0, 150], images.items(), strict=True):
        size = 110 // max(image.shape[:2])
        elements.append(TEXT.format(left, 12, label))
        for row, column in np.ndindex(*image.shape[:2]):
            color = np.nan_to_num(image[row, column] * 1.0).clip(0, 255).astype(int)
            elements.append(SQUARE.format(left + column * size, 20 + row * size, *color, size=size))
    return str(SVG.format(description, 24 + len(image) * size, Markup().join(elements)))


def draw_curves(x: Any, expected: Any, actual: Any, x_label: str, y_label: str) -> str:
    """Return SVG of `expected` and `actual` against `x`, or "" if they do not visibly differ."""
    if (
        not has_same_structure(actual, list(x))
        or not all(map(is_number, actual))
        or not is_finite(actual)
    ):
        return ""
    y = np.array([expected, actual], dtype=float)
    if np.allclose(y[0], y[1], atol=0.01):
        return ""
    # Clip the range, so that the expected curve stays readable.
    low, high = max(y.min(), y[0].min() - 2), min(y.max(), y[0].max() + 2)
    pixel_x = 40 + 190 * (x - x[0]) / (x[-1] - x[0])
    pixel_y = 100 - 90 * (y - low) / (high - low)
    elements = [AXES]
    for i, (label, *style) in enumerate([("expected", SKY_BLUE, "5 3"), ("yours", ORANGE, "0")]):
        points = [
            f"{left:.0f},{top:.0f}"
            for left, top in zip(pixel_x, pixel_y[i], strict=True)
            if 9 < top < 101
        ]
        legend = 36 + 20 * i
        elements.append(LINE.format(" ".join(points), *style))
        elements.append(LINE.format(f"245,{legend} 265,{legend}", *style))
        elements.append(TEXT.format(270, legend + 4, label))
    labels = [(0, 14, f"{round(high, 2):g}"), (0, 59, y_label), (0, 104, f"{round(low, 2):g}")]
    labels += [(36, 120, f"{x[0]:g}"), (125, 120, x_label), (220, 120, f"{x[-1]:g}")]
    elements += [TEXT.format(*label) for label in labels]
    description = f"Your {y_label} against {x_label}, beside the expected curve"
    return str(SVG.format(description, 126, Markup().join(elements)))
