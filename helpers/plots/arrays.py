"""Small arrays drawn as grids of numbers."""

import numpy as np

from helpers.palette import PALE_BLUE, PALE_GREY, PALE_ORANGE
from helpers.plots.canvas import Array, Axes, create_canvas, show_canvas


def draw_grid(axes: Axes, values: Array, colours: Array, font_size: float = 11) -> None:
    """Draw the 2-D array `values` on `axes` as a table, with text of `font_size`.

    `colours` holds RGB values from 0 to 255, and broadcasts to (rows, columns, 3).
    """
    fill_colours = np.broadcast_to(colours, (*values.shape, 3)) / 255
    axes.pcolormesh(fill_colours, edgecolors="white", linewidth=1.5)
    for (row, column), value in np.ndenumerate(values):
        axes.text(column + 0.5, row + 0.5, f"{value:g}", ha="center", va="center", size=font_size)
    axes.set(xticks=[], yticks=[], ylim=(len(values), 0), frame_on=False)


def broadcast(left: Array, right: Array) -> None:
    """Show how NumPy broadcasts `left` and `right` to subtract them. Repeated entries are grey."""
    difference = left - right
    shape = np.atleast_2d(difference).shape
    canvas, (*operand_axes, result_axes) = create_canvas(3, height=0.8 + 0.45 * shape[0])
    for axes, array, sign in zip(operand_axes, (left, right), ("", "−"), strict=True):
        row_count, column_count = np.atleast_2d(array).shape
        colours = np.full((*shape, 3), PALE_GREY)
        colours[:row_count, :column_count] = PALE_BLUE
        draw_grid(axes, np.broadcast_to(array, shape), colours)
        axes.set_title(f"shape {array.shape}")
        axes.set_ylabel(sign, rotation=0, size=20, va="center", labelpad=14)
    draw_grid(result_axes, difference.reshape(shape), np.array(PALE_ORANGE))
    result_axes.set_title(f"shape {difference.shape}")
    result_axes.set_ylabel("=", rotation=0, size=20, va="center", labelpad=14)
    show_canvas(
        canvas, f"Shape {left.shape} minus shape {right.shape} gives shape {difference.shape}."
    )


def sums_along_axes(X: Array) -> None:
    """Draw the small matrix `X` twice: with its column sums, and with its row sums."""
    n, m = X.shape
    canvas, (left_axes, right_axes) = create_canvas(2, height=1.2 + 0.45 * n, widths=(m, m + 1))
    for axes, axis, colour, direction in [
        (left_axes, 0, PALE_BLUE, "↓ down each column"),
        (right_axes, 1, PALE_ORANGE, "→ along each row"),
    ]:
        table = np.concatenate([X, X.sum(axis, keepdims=True)], axis)
        colours = np.full((*table.shape, 3), colour)
        colours[:n, :m] = PALE_GREY
        draw_grid(axes, table, colours)
        axes.set(title=f"X.sum(axis={axis})", xlabel=direction, ylim=(n + 1, 0))
    show_canvas(canvas, f"Summing along axis 0 leaves {m} column sums; axis 1 leaves {n} row sums.")
