"""A widget that explains a matrix product, one column at a time."""

import numpy as np

from helpers.palette import ORANGE, PALE_BLUE, PALE_GREY, PALE_ORANGE
from helpers.plots.arrays import draw_grid
from helpers.plots.canvas import Array, create_canvas
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider


def matrix_product(row: Array, X: Array) -> InteractiveFigure:
    """Return a widget that selects a column of `X`, and shows its entry of `row @ X`."""
    (n, m), product = X.shape, row @ X
    canvas, panels = create_canvas(3, height=0.8 + 0.45 * n, widths=(n, m, m))
    tables = [(row, PALE_BLUE, ""), (X, PALE_GREY, "@"), (product, PALE_ORANGE, "=")]
    for axes, (table, colour, sign) in zip(panels, tables, strict=True):
        draw_grid(axes, table, np.array(colour))
        margin = (n - len(table)) / 2
        axes.set(title=f"shape {table.shape}", xlim=(0, table.shape[1]))
        axes.set_ylim(len(table) + margin, -margin)
        axes.set_ylabel(sign, rotation=0, size=18, va="center", labelpad=14)
    outlines = [
        axes.plot([], [], color=ORANGE, linewidth=3, clip_on=False)[0] for axes in panels[1:]
    ]

    def update(column: int) -> str:
        for outline, height in zip(outlines, (n, 1), strict=True):
            outline.set_data(column + np.array([0, 1, 1, 0, 0]), [0, 0, height, height, 0])
        terms = [f"({u:g} × {v:g})" for u, v in zip(row[0], X[:, column], strict=True)]
        return f"Column {column}: {' + '.join(terms)} = {product[0, column]:g}."

    alt_text = "A row times a table, with one column and the entry that it gives marked."
    return InteractiveFigure(
        canvas, outlines, update, [create_slider("column", range(m), initial_value=0)], alt_text
    )
