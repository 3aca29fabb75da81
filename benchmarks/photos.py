"""Benchmark `load_dataset` on a directory of JPEGs against a plain Pillow loop."""

import io
import os
import tempfile
import timeit
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageOps

from benchmarks.timing import Measurement
from helpers.datasets import load_dataset

PHOTO_COUNT = 2000
UNIQUE_PHOTO_COUNT = 20  # encoding is slow, so contents repeat; every file is still decoded
IMAGE_SIZES = [(1600, 1200), (1200, 1600), (2048, 1536), (1024, 768)]


def run_benchmarks() -> list[Measurement]:
    """Return the loading times with a cold cache and with a warm one."""
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        patch.dict(os.environ, LOGREG_CACHE=str(Path(temporary_directory, "cache"))),
        redirect_stdout(io.StringIO()),
    ):
        directory = Path(temporary_directory, "photos")
        write_photos(directory)
        cold_seconds, warm_seconds = timeit.repeat(
            lambda: load_dataset(directory), number=1, repeat=2
        )
        baseline_seconds = timeit.timeit(lambda: load_with_pillow(directory), number=1)
    return [
        Measurement(
            f"load {PHOTO_COUNT:,} photos, first time",
            cold_seconds,
            "plain Pillow loop",
            baseline_seconds,
        ),
        Measurement(
            f"load {PHOTO_COUNT:,} photos, again",
            warm_seconds,
            "plain Pillow loop",
            baseline_seconds,
        ),
    ]


def write_photos(directory: Path) -> None:
    jpegs = [generate_jpeg(seed) for seed in range(UNIQUE_PHOTO_COUNT)]
    for index in range(PHOTO_COUNT):
        path = directory / ("cats", "dogs")[index % 2] / f"IMG_{index:04}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpegs[index % UNIQUE_PHOTO_COUNT])


def generate_jpeg(seed: int) -> bytes:
    """Return a JPEG of multi-scale noise from `seed`. Like a photo, it has ~2 bits per pixel."""
    rng = np.random.default_rng(seed)
    width, height = IMAGE_SIZES[seed % len(IMAGE_SIZES)]
    pixels = np.zeros((height, width, 3))
    for scale, weight in (200, 0.5), (30, 0.25), (6, 0.15), (2, 0.1):
        noise = rng.integers(256, size=(height // scale, width // scale, 3), dtype=np.uint8)
        pixels += weight * np.asarray(Image.fromarray(noise).resize((width, height)))
    buffer = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def load_with_pillow(directory: Path) -> None:
    images = []
    for path in sorted(directory.glob("*/*.jpg")):
        with Image.open(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            images.append(np.asarray(image.convert("RGB").resize((64, 64))))
    np.stack(images)
