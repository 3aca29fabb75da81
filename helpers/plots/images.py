"""Plots that show dataset images."""

from collections.abc import Sequence

import numpy as np

from helpers.plots.canvas import Array, create_canvas, show_canvas
from helpers.plots.class_names import format_class_names

IMAGES_PER_ROW = 6


class ImageGrid:
    """A figure with `row_count` by `column_count` captioned images of shape `image_shape`.

    The images are copied into one array, which draws far faster than separate axes. Each caption
    has room for `caption_lines` lines.
    """

    def __init__(
        self,
        row_count: int,
        image_shape: Sequence[int],
        column_count: int = IMAGES_PER_ROW,
        caption_lines: int = 1,
    ) -> None:
        height, width = image_shape[:2]
        row_inches = 1.05 * min(height / width, 2)
        caption_inches = 0.1 + 0.17 * caption_lines
        self.canvas, (axes,) = create_canvas(height=row_count * (row_inches + caption_inches) + 0.1)
        top_margin = int(np.ceil(height * caption_inches / row_inches))
        side_margin = int(np.ceil(width / 8))
        cell_height, cell_width = top_margin + height, width + 2 * side_margin
        self.pixels = np.full(
            (row_count * cell_height, column_count * cell_width, 3), 255, np.uint8
        )
        corners = [
            (row * cell_height + top_margin, column * cell_width + side_margin)
            for row, column in np.ndindex(row_count, column_count)
        ]
        self.cells = [self.pixels[y : y + height, x : x + width] for y, x in corners]
        self.image = axes.imshow(self.pixels, interpolation="nearest")
        self.captions = [
            axes.text(x + width / 2, y - 1, "", ha="center", va="bottom", size=9)
            for y, x in corners
        ]
        axes.set_axis_off()

    def set_images(self, images: Sequence[Array] | Array, captions: Sequence[str]) -> None:
        """Put `images` and their `captions` in the first cells, and clear the other cells."""
        for index, (cell, text) in enumerate(zip(self.cells, self.captions, strict=True)):
            is_used = index < len(images)
            cell[:] = images[index] if is_used else 255
            text.set_text(captions[index] if is_used else "")
        self.image.set_data(self.pixels)


def columns_as_pictures(images: Array, matrices: dict[str, Array]) -> None:
    """Show the first `images`, and below them the first columns of `matrices` as images.

    `matrices` maps each matrix's name to the matrix.
    """
    indices = range(min(IMAGES_PER_ROW, len(images)))
    grid_images = [images[i] for i in indices]
    captions = [f"picture {i}" for i in indices]
    for name, matrix in matrices.items():
        grid_images += [matrix[:, i].reshape(images.shape[1:]) for i in indices]
        captions += [f"{name}[:, {i}]" for i in indices]
    grid = ImageGrid(1 + len(matrices), images.shape[1:], column_count=len(indices))
    grid.set_images(grid_images, captions)
    alt_text = (
        f"The first pictures, and below them the columns of {' and '.join(matrices)} refolded."
    )
    show_canvas(grid.canvas, alt_text)


def confident_mistakes(
    images: Array, Y: Array, probabilities: Array, classes: Sequence[str]
) -> None:
    """Show the misclassified `images` whose true class has the lowest probability.

    `Y` holds the labels, `probabilities` the probabilities of class 1, and `classes` the names.
    """
    labels, a = Y.ravel().astype(int), probabilities.ravel()
    error_indices = np.flatnonzero((a > 0.5) != labels)
    if error_indices.size == 0:
        print("There are no mistakes on these pictures.")
        return
    confidence = np.maximum(a, 1 - a)
    order = np.argsort(-confidence[error_indices], kind="stable")
    worst_indices = error_indices[order[: 2 * IMAGES_PER_ROW]]
    names = format_class_names(classes)
    captions = [
        f"is: {names[labels[i]]}\nsaid: {names[1 - labels[i]]}\n{confidence[i]:.1%} sure"
        for i in worst_indices
    ]
    row_count = 1 if len(worst_indices) <= IMAGES_PER_ROW else 2
    grid = ImageGrid(row_count, images.shape[1:], caption_lines=3)
    grid.set_images(images[worst_indices], captions)
    alt_text = (
        f"The {len(worst_indices)} most confident of {error_indices.size} mistakes, "
        "each with its true class."
    )
    show_canvas(grid.canvas, alt_text)


def weights(w: Array, images: Array, Y: Array, classes: Sequence[str]) -> None:
    """Draw the weights `w` as an image, beside the mean of `images` for each class.

    `Y` holds the labels of `images`, and `classes` the class names.
    """
    names = format_class_names(classes)
    canvas, (*class_axes, weight_axes) = create_canvas(3, height=2.7)
    for label, axes in enumerate(class_axes):
        axes.imshow(images[Y.ravel() == label].mean(axis=0) / 255, interpolation="nearest")
        axes.set(title=f"average {names[label]}", xlabel="column", ylabel="row")
    pixel_weights = w.reshape(images.shape[1:]).sum(axis=2)
    colour_limit = np.abs(pixel_weights).max() or 1
    image = weight_axes.imshow(
        pixel_weights, cmap="RdBu_r", vmin=-colour_limit, vmax=colour_limit, interpolation="nearest"
    )
    weight_axes.set(title="weights", xlabel="column", ylabel="row")
    canvas.figure.colorbar(image, ax=weight_axes, shrink=0.8, label="sum over the 3 channels")
    alt_text = (
        "The average picture of each class, and the weights as a picture: "
        f"red where light counts towards {classes[1]}, blue where it counts towards {classes[0]}."
    )
    show_canvas(canvas, alt_text)
