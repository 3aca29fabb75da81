"""An interactive figure that redraws only its dynamic artists."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import numpy as np
from IPython.display import display
from threadpoolctl import ThreadpoolController

from helpers.errors import CourseError
from helpers.plots.canvas import Array, Artist, Canvas, create_mime_bundle, format_decimal
from helpers.plots.student_function import guard_student_code

# A widget needs its kernel, so a reopened notebook shows an error message instead of it.
# This style is saved with the static image, and hides the disconnected widget above it.
STATIC_STYLE = """<style>
.jp-OutputArea-child:has(+ * .logreg-still):not(:has(.logreg-live)),
.logreg-live.jupyter-widgets-disconnected { display: none }
</style>"""
# This style exists only while the widget does. It hides the static image, in JupyterLab and in
# other editors, and in a narrow window it wraps a slider's track onto a separate line.
LIVE_STYLE = """<style>
.jp-OutputArea-child:has(.logreg-live:not(.jupyter-widgets-disconnected)) + * .logreg-still,
.logreg-still:not(.jp-OutputArea *) { display: none }
.logreg-live { container-type: inline-size }
.logreg-live .widget-html-content { min-width: 0 }
@container (max-width: 440px) {
    .logreg-live .widget-hslider { flex-wrap: wrap; height: auto }
    .logreg-live .widget-hslider .slider-container { order: 1; flex-basis: 100%; margin: 8px }
}
</style>"""

STATIC_NOTICE = (
    "<p><i>This is a still picture. For its controls, run the lesson from the top.</i></p>"
)


class InteractiveFigure:
    """An interactive figure on `canvas`, which is redrawn when one of `controls` changes.

    `update` receives the values of `controls` in order, modifies `dynamic_artists`, and returns a
    caption. `alt_text` describes the figure.
    """

    def __init__(
        self,
        canvas: Canvas,
        dynamic_artists: Sequence[Artist],
        update: Callable[..., str],
        controls: Sequence[Any],
        alt_text: str,
    ) -> None:
        self.canvas, self.dynamic_artists, self.update = canvas, dynamic_artists, update
        self.controls, self.alt_text = controls, alt_text
        self.thread_pools = ThreadpoolController()
        self.background = self.render_background()
        self.output_widget = ipywidgets.HTML(self.render_frame(compression=1)["text/html"])
        self.container = ipywidgets.VBox(
            [*controls, self.output_widget, ipywidgets.HTML(LIVE_STYLE)]
        )
        self.container.add_class("logreg-live")
        for control in controls:
            control.observe(lambda _: self.redraw(), "value")

    def render_background(self) -> Any:
        """Render and return the static background once, as axes, ticks and labels are slow."""
        for artist in self.dynamic_artists:
            artist.set_visible(False)
        self.canvas.draw()
        for artist in self.dynamic_artists:
            artist.set_visible(True)
        return self.canvas.copy_from_bbox(self.canvas.figure.bbox)

    def render_frame(self, compression: int) -> dict[str, str]:
        """Draw the current state, and return a MIME bundle at PNG level `compression`."""
        # Small multithreaded matrix products stall when the other cores are busy.
        with guard_student_code(), self.thread_pools.limit(limits=1):
            caption = self.update(*(control.value for control in self.controls))
            self.canvas.restore_region(self.background)
            for artist in self.dynamic_artists:
                self.canvas.figure.draw_artist(artist)
        bundle = create_mime_bundle(self.canvas, self.alt_text, compression)
        bundle["text/html"] += _render_paragraph(caption)
        return bundle

    def redraw(self) -> None:
        """Show the frame for the controls' current values, or the message of a `CourseError`."""
        try:
            self.output_widget.value = self.render_frame(compression=1)["text/html"]
        except CourseError as error:  # Jupyter would show it only in its log.
            self.output_widget.value = _render_paragraph(str(error))

    def _ipython_display_(self) -> None:
        """Display the live widget, and a static image for viewers without a kernel."""
        static_bundle = self.render_frame(compression=6)
        static_bundle["text/html"] = (
            f'{STATIC_STYLE}<div class="logreg-still">'
            f"{static_bundle['text/html']}{STATIC_NOTICE}</div>"
        )
        display(self.container._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        display(static_bundle, raw=True)


def _render_paragraph(text: str) -> str:
    # A $ in a separate element cannot start a formula.
    escaped_text = html.escape(text).replace("$", "<span>$</span>")
    return f'<p style="max-width: 720px; line-height: 1.4">{escaped_text}</p>'


def create_slider(name: str, values: Sequence[float] | Array, initial_value: float) -> Any:
    """Return a slider labelled `name` over `values`, set nearest to `initial_value`."""
    options = [(_format_option(value), value) for value in np.asarray(values).round(10).tolist()]
    return ipywidgets.SelectionSlider(
        description=name,
        options=options,
        index=int(np.abs(np.asarray(values) - initial_value).argmin()),
        style={"description_width": "110px"},
        layout={"width": "520px", "max_width": "95%"},
    )


def _format_option(value: float) -> str:
    return format_decimal(value + 0.0) if abs(value) < 0.01 else f"{value:g}"
