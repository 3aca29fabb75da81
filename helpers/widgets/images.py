"""Widgets that show dataset images and uploaded photos."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import numpy as np

from helpers.errors import CourseError
from helpers.palette import GREY
from helpers.plots.arrays import draw_grid
from helpers.plots.canvas import CLASS_COLOURS, Array, create_canvas
from helpers.plots.class_names import format_class_names
from helpers.plots.images import IMAGES_PER_ROW, ImageGrid
from helpers.widgets.interactive_figure import InteractiveFigure, create_slider

IMAGES_PER_PAGE = 2 * IMAGES_PER_ROW
PHOTO_SIDE = 224
CHANNELS = ("red", "green", "blue")
SAMPLE_IMAGE = np.array(
    [
        [[230, 159, 0], [86, 180, 233], [0, 158, 115]],
        [[240, 228, 66], [190, 190, 190], [204, 121, 167]],
    ],
    np.uint8,
)


def browse(images: Array, Y: Array, classes: Sequence[str]) -> InteractiveFigure:
    """Return a widget that pages through `images`, captioned by their labels `Y` and `classes`."""
    names = format_class_names(classes)
    grid = ImageGrid(2 if len(images) > IMAGES_PER_ROW else 1, images.shape[1:])
    labels = Y.ravel().astype(int)

    def update(page: int) -> str:
        indices = range(len(images))[(page - 1) * IMAGES_PER_PAGE : page * IMAGES_PER_PAGE]
        captions = [f"{labels[i]}: {names[labels[i]]}" for i in indices]
        grid.set_images(images[indices], captions)
        return f"Pictures {indices[0]} to {indices[-1]}, each below its label."

    pages = np.arange(np.ceil(len(images) / IMAGES_PER_PAGE), dtype=int) + 1
    alt_text = f"A page of pictures, each labelled {classes[0]} or {classes[1]}."
    dynamic_artists = [grid.image, *grid.captions]
    return InteractiveFigure(
        grid.canvas,
        dynamic_artists,
        update,
        [create_slider("page", pages, initial_value=1)],
        alt_text,
    )


def picture_to_column() -> InteractiveFigure:
    """Return a widget that maps each entry of a flattened image back to its pixel and channel."""
    height, width, _ = SAMPLE_IMAGE.shape
    canvas, (left_axes, middle_axes, right_axes) = create_canvas(
        3, height=3.8, widths=(2.6, 4.5, 1.2)
    )
    left_axes.imshow(SAMPLE_IMAGE, extent=(0, width, height, 0))
    left_axes.set(title="a 2 × 3 picture", xlabel="column", ylabel="row")
    left_axes.set_xticks(np.arange(width) + 0.5, map(str, range(width)))
    left_axes.set_yticks(np.arange(height) + 0.5, map(str, range(height)))

    # Each value gets a paler shade of its pixel's colour.
    shades = np.repeat(SAMPLE_IMAGE.reshape(-1, 3), 3, axis=0) * 0.5 + 127
    draw_grid(
        middle_axes, SAMPLE_IMAGE.reshape(height, -1), shades.reshape(height, -1, 3), font_size=9
    )
    middle_axes.set(title=f"its numbers, shape {SAMPLE_IMAGE.shape}", aspect="equal")
    middle_axes.set_xticks(np.arange(3 * width) + 0.5, list("RGB" * width))
    draw_grid(right_axes, SAMPLE_IMAGE.ravel()[:, np.newaxis], shades[:, np.newaxis], font_size=9)
    right_axes.set(title="its column", ylabel="entry")
    pixel_offsets = np.arange(0, SAMPLE_IMAGE.size, 3)
    right_axes.set_yticks(pixel_offsets + 0.5, map(str, pixel_offsets))
    outlines = [
        axes.plot([], [], color="black", linewidth=3, clip_on=False)[0]
        for axes in (left_axes, middle_axes, right_axes)
    ]

    def update(entry: int) -> str:
        row, column, channel = map(int, np.unravel_index(entry, SAMPLE_IMAGE.shape))
        corners = [(column, row), (3 * column + channel, row), (0, entry)]
        for outline, (x, y) in zip(outlines, corners, strict=True):
            outline.set_data([x, x + 1, x + 1, x, x], [y, y, y + 1, y + 1, y])
        return (
            f"Entry {entry} of the column is picture[{row}, {column}, {channel}]: "
            f"the {CHANNELS[channel]} value of the pixel in row {row}, column {column}."
        )

    controls = [create_slider("entry", range(SAMPLE_IMAGE.size), initial_value=4)]
    alt_text = "A picture of 2 by 3 pixels, its 18 numbers, and the same numbers in one column."
    return InteractiveFigure(canvas, outlines, update, controls, alt_text)


def classify_photo(
    probability: Callable[[Array], float], example: Array, classes: Sequence[str]
) -> InteractiveFigure:
    """Return an upload widget that shows a photo, the model's input and its prediction.

    `probability` maps an image to the probability of `classes[1]`. The photo is converted to the
    format of the image `example`, which is shown until the first upload.
    """
    from helpers.data import convert_to_garment, is_garment, read_photo, read_thumbnail

    names = format_class_names(classes)
    canvas, (left_axes, middle_axes, right_axes) = create_canvas(3, height=2.4, widths=(1, 1, 1.5))
    photo_artist = left_axes.imshow(example, extent=(-1, 1, -1, 1))
    left_axes.set(title="the photo", xlim=(-1, 1), ylim=(-1, 1))
    left_axes.set_axis_off()
    input_artist = middle_axes.imshow(example, interpolation="nearest")
    middle_axes.set_title("what the model sees")
    middle_axes.set_axis_off()
    bars = right_axes.barh([0, 1], [0, 0], color=CLASS_COLOURS, height=0.6)
    right_axes.axvline(0.5, color=GREY, linestyle=":")
    right_axes.set(xlabel="probability", xlim=(0, 1))
    right_axes.set_yticks([0, 1], names)

    def read_upload(upload: Any) -> tuple[Array, Array]:
        file = io.BytesIO(upload["content"])
        file.name = upload["name"]
        photo = read_thumbnail(file, PHOTO_SIDE)
        if is_garment(example):
            return photo, convert_to_garment(photo)
        return photo, read_photo(file, example.shape[:2])

    def update(uploads: Sequence[Any]) -> str:
        try:
            photo, image = read_upload(uploads[0]) if uploads else (example, example)
        except CourseError as error:
            return f"{error} The picture above is still the one before."
        a = float(probability(image))
        height, width = np.divide(photo.shape[:2], max(photo.shape[:2]))
        photo_artist.set(data=photo, extent=(-width, width, -height, height))
        input_artist.set_data(image)
        bars[0].set_width(1 - a)
        bars[1].set_width(a)
        name = uploads[0]["name"] if uploads else "A picture from the test set"
        return f"{name}: the model says {classes[int(a > 0.5)]}, {max(a, 1 - a):.1%} sure."

    button = ipywidgets.FileUpload(
        description="Choose a photo", accept="image/*", layout={"width": "200px"}
    )
    alt_text = (
        f"A picture beside the probabilities of {classes[0]} and {classes[1]} that it is given."
    )
    return InteractiveFigure(
        canvas, [input_artist, photo_artist, *bars], update, [button], alt_text
    )
