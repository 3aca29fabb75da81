"""Canvas creation, axis formatting and display, shared by every plot."""

import base64
import functools
import html
import importlib
import io
import signal
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import display
from numpy.typing import NDArray
from PIL import Image

from helpers.palette import BLUE, ORANGE

if TYPE_CHECKING:
    from matplotlib.artist import Artist as Artist
    from matplotlib.axes import Axes as Axes
    from matplotlib.text import Text as Text
else:  # matplotlib is not loaded until something is drawn
    Artist = Axes = Text = Any

Array = NDArray[Any]
Canvas = Any  # matplotlib's FigureCanvasAgg, whose methods have no annotations

CLASS_COLOURS = (BLUE, ORANGE)
SCREEN_DPI = 90
PIXEL_RATIO = 1.4  # rendered pixels per CSS pixel


@functools.cache
def load_matplotlib() -> None:
    """Import matplotlib, and defer any `KeyboardInterrupt` until the import has finished.

    The import is slow, so it waits for the first plot. An interrupted import leaves matplotlib
    broken until the kernel restarts.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    interrupts = []
    if is_main_thread:
        previous_handler = signal.signal(
            signal.SIGINT, lambda *interrupt: interrupts.append(interrupt)
        )
    try:
        importlib.import_module("matplotlib.figure")
        importlib.import_module("matplotlib.backends.backend_agg")
    finally:
        if is_main_thread:
            signal.signal(signal.SIGINT, previous_handler)
    if interrupts:
        raise KeyboardInterrupt


def create_canvas(
    panel_count: int = 1, height: float = 3.2, widths: Sequence[float] | None = None
) -> tuple[Canvas, list[Axes]]:
    """Return a canvas that is `height` inches tall, and its row of `panel_count` axes.

    `widths` gives their relative widths. The background is white, to be legible on dark themes.
    """
    load_matplotlib()
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.1)
    figure = Figure((8, height), SCREEN_DPI * PIXEL_RATIO, facecolor="white", layout=layout)
    panels = list(figure.subplots(1, panel_count, squeeze=False, width_ratios=widths)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return FigureCanvasAgg(figure), panels


def set_log_scale(axes: Axes, axis_name: str) -> None:
    """Make the axis `axis_name` ("x" or "y") of `axes` logarithmic, with decimal tick labels."""
    axes.set(**{f"{axis_name}scale": "log"})
    axis = axes.xaxis if axis_name == "x" else axes.yaxis
    axis.set_major_formatter(lambda value, _: format_decimal(value))
    axis.set_minor_formatter("")


def format_decimal(value: float) -> str:
    """Format `value` with two significant digits and no exponent."""
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def create_mime_bundle(canvas: Canvas, alt_text: str, compression: int = 6) -> dict[str, str]:
    """Return the pixels of `canvas` as a Jupyter MIME bundle, described by `alt_text`.

    `compression` is the PNG compression level, from 0 to 9.
    """
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    buffer = io.BytesIO()
    image.save(buffer, "png", compress_level=compression)
    png_base64 = base64.b64encode(buffer.getvalue()).decode()
    width, height = (round(side / PIXEL_RATIO) for side in image.size)
    # JupyterLab drops the alt text of a plain image/png output, so the image is also sent as HTML.
    image_tag = (
        f'<img alt="{html.escape(alt_text)}" width="{width}" height="{height}" '
        f'style="max-width: 100%; height: auto" src="data:image/png;base64,{png_base64}">'
    )
    return {"text/html": image_tag, "image/png": png_base64, "text/plain": alt_text}


def show_canvas(canvas: Canvas, alt_text: str) -> None:
    """Render `canvas`, and display it in the notebook with `alt_text`."""
    canvas.draw()
    display(create_mime_bundle(canvas, alt_text), raw=True)
