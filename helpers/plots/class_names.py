"""Class names for figures: short, distinct, and in a font that has their characters."""

import functools
import os.path
from collections.abc import Sequence
from pathlib import Path

from helpers.plots.canvas import load_matplotlib

MAX_NAME_LENGTH = 16
REGULAR_FONT_WEIGHT = 400  # neither light nor bold


def format_class_names(classes: Sequence[str]) -> list[str]:
    """Return a short, distinct display name for each of `classes`.

    Call this before `create_canvas`, because it may add a fallback font.
    """
    names = [_truncate_name(name) for name in classes]
    if len(set(names)) < len(names):  # They share a prefix, so show where they differ.
        prefix_length = len(os.path.commonprefix(list(classes)))
        names = [_truncate_name("…" + name[max(prefix_length - 4, 0) :]) for name in classes]
    if not all(map(_ensure_font, "".join(names))):
        return [f"class {label}" for label in range(len(classes))]
    return [name.replace("$", r"\$") for name in names]  # A $ would start a formula.


def _truncate_name(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"


@functools.cache
def _ensure_font(character: str) -> bool:
    """Return whether a font has `character`, and add it to matplotlib's fallbacks if needed."""
    load_matplotlib()
    from matplotlib import font_manager, rcParams
    from matplotlib.font_manager import FontProperties

    def has_glyph(font_path: str) -> bool:
        return (
            Path(font_path).is_file()
            and font_manager.get_font(font_path).get_char_index(ord(character)) > 0
        )

    families = rcParams["font.family"]
    if any(has_glyph(font_manager.findfont(FontProperties(family=[name]))) for name in families):
        return True
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_last_resort = "lastresort" in font.name.lower().replace(
            " ", ""
        )  # has placeholder glyphs
        if font.weight == REGULAR_FONT_WEIGHT and not is_last_resort and has_glyph(font.fname):
            rcParams["font.family"] = [*families, font.name]
            return True
    return False
