"""Decoding of photos into small, upright RGB arrays."""

import os
import re
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from tqdm import tqdm

from helpers.errors import CourseError

Photo = str | Path | BinaryIO
Pixels = NDArray[np.uint8]

MAX_ERROR_COUNT = 10
TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)  # The EXIF orientations that swap height and width.
SENSOR_BIT_DEPTHS = (8, 10, 12, 14, 16)
RGB_16_BIT_RAW_MODE = re.compile(r"RGB;16[BLN]")


class DecodedPhoto(NamedTuple):
    """A photo's `pixels`. For a 16-bit file, `bit_depth` is the depth that was scaled to 255."""

    pixels: Pixels
    bit_depth: int | None


def read_photo(photo: Photo, size: tuple[int, int]) -> Pixels:
    """Read `photo`, a path or a binary file, and return it upright as a (height, width, 3) array.

    `size` is (height, width). The aspect ratio is not preserved.
    """
    # Pillow warns about invalid metadata and large photos, both harmless here.
    with warnings.catch_warnings(action="ignore"):
        return _decode_photo(photo, size).pixels


def read_thumbnail(photo: Photo, max_side: int) -> Pixels:
    """Read `photo` like `read_photo`, but keep its aspect ratio and scale it to `max_side`."""
    with warnings.catch_warnings(action="ignore"):
        return _decode_photo(photo, (max_side, max_side), keep_aspect_ratio=True).pixels


def read_photos(paths: Sequence[Path], size: tuple[int, int]) -> Pixels:
    """Read `paths` in parallel at `size`, and return an (m, height, width, 3) array.

    All 16-bit files share one scale, so a dark one stays darker than the others.
    Raise one `CourseError` that names the unreadable files.
    """
    images = np.empty((len(paths), *size, 3), np.uint8)
    bit_depths: dict[int, int] = {}
    error_messages = []

    def read_image_or_error(path: Path) -> DecodedPhoto | str:
        try:
            return _decode_photo(path, size)
        except CourseError as error:
            return str(error)

    # Threads suffice, as Pillow releases the GIL while it decodes. A browser has no threads.
    pool = ThreadPoolExecutor(os.cpu_count())
    map_function = map if sys.platform == "emscripten" else pool.map
    with warnings.catch_warnings(action="ignore"):
        try:
            results = map_function(read_image_or_error, paths)
            # A notebook shows stderr as an error.
            progress = tqdm(results, "Reading pictures", len(paths), leave=False, file=sys.stdout)
            for index, result in enumerate(progress):
                if isinstance(result, str):
                    error_messages.append(result)
                else:
                    images[index] = result.pixels
                    if result.bit_depth:
                        bit_depths[index] = result.bit_depth
                if len(error_messages) == MAX_ERROR_COUNT:
                    error_messages.append("There may be more.")
                    break
        finally:
            pool.shutdown(cancel_futures=True)  # An interrupt must not wait for the queue.
    if error_messages:
        raise CourseError("\n".join(error_messages))
    max_bit_depth = max(bit_depths.values(), default=0)
    for index, bit_depth in bit_depths.items():
        images[index] >>= max_bit_depth - bit_depth
    return images


def _decode_photo(
    photo: Photo, size: tuple[int, int], keep_aspect_ratio: bool = False
) -> DecodedPhoto:
    if isinstance(photo, str | Path):
        name = photo = os.path.expanduser(photo)  # noqa: PTH111 (Path's raises on "~old.jpg")
    else:
        name = getattr(photo, "name", "that file")
    try:
        with Image.open(photo) as image:
            return _resize_image(image, *size, keep_aspect_ratio)
    except FileNotFoundError:
        reason = "there is no such file. Check its path."
    except UnidentifiedImageError:
        reason = "it is damaged, or in a format such as an iPhone's HEIC. Export it as JPEG."
    except Image.DecompressionBombError:
        reason = "it has too many pixels. Save a smaller copy."
    except Exception as error:  # Pillow's decoders raise many error types on a corrupt file.
        reason = f"{error}. Replace it or remove it."
    raise CourseError(f"Cannot read {name}: {reason}")


def _resize_image(
    image: ImageFile.ImageFile, height: int, width: int, keep_aspect_ratio: bool
) -> DecodedPhoto:
    max_side = max(height, width)
    image.draft(
        None, (max_side, max_side)
    )  # A JPEG can be decoded at as little as 1/8 of its size.
    image_8_bit, bit_depth = _load_as_8_bit(image)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    size = (height, width) if orientation in TRANSPOSED_ORIENTATIONS else (width, height)
    if keep_aspect_ratio:
        scale = max_side / max(image.size)
        size = max(1, round(scale * image.width)), max(1, round(scale * image.height))
    resized = _convert_to_rgb(image_8_bit).resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
    # Only the orientation is passed on: exif_transpose fails on some cameras' other tags.
    resized.info.clear()
    resized.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(resized, in_place=True)
    return DecodedPhoto(np.array(resized), bit_depth)


def _load_as_8_bit(image: ImageFile.ImageFile) -> tuple[Image.Image, int | None]:
    """Load `image`, and return it with 8-bit samples, and its bit depth if it had 16-bit ones.

    Cameras store 10, 12 or 14 bits in 16, so use the smallest depth that holds every sample.
    """
    is_rgb_16_bit = any(RGB_16_BIT_RAW_MODE.search(str(tile.args)) for tile in image.tile)
    image.load()
    if is_rgb_16_bit:  # Pillow keeps only the high byte.
        samples = np.asarray(image).astype(np.uint16) << 8
    elif image.mode.startswith("I"):
        samples = np.asarray(image, np.int32).clip(0, 2**16 - 1).astype(np.uint16)
    else:
        return image, None
    used_bit_count = int(samples.max()).bit_length()
    bit_depth = min(depth for depth in SENSOR_BIT_DEPTHS if depth >= used_bit_count)
    return Image.fromarray((samples >> (bit_depth - 8)).astype(np.uint8)), bit_depth


def _convert_to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise ValueError("its pixels are floating-point numbers, which have no fixed white")
    if image.has_transparency_data:
        background = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(background, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
