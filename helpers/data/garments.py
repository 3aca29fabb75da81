"""Conversion of a photo to the coats dataset's format: a light greyscale garment on black."""

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from helpers.data.photos import Pixels

IMAGE_SIDE = 28
BACKGROUND_TOLERANCE = 16  # A pixel within this distance of the background level is background.


def is_garment(image: Pixels) -> bool:
    """Return whether `image` has Fashion-MNIST's format: 28 by 28 pixels, and greyscale."""
    return image.shape[:2] == (IMAGE_SIDE, IMAGE_SIDE) and bool(np.all(image == image[..., :1]))


def convert_to_garment(photo: Pixels) -> Pixels:
    """Return `photo` in Fashion-MNIST's format.

    Set a uniform background of any brightness to black, crop to the foreground, and centre it.
    """
    greyscale = np.asarray(Image.fromarray(photo).convert("L"), float)
    border = np.concatenate([greyscale[0], greyscale[-1], greyscale[:, 0], greyscale[:, -1]])
    background = np.median(border)
    background_deviation = np.median(np.abs(border - background))  # caused by uneven lighting
    contrast = np.abs(greyscale - background)
    contrast[contrast < BACKGROUND_TOLERANCE + background_deviation] = 0
    garment = Image.fromarray(contrast.astype(np.uint8))
    denoised = garment.filter(ImageFilter.MedianFilter(3))
    garment = garment.crop(denoised.getbbox())

    scale = IMAGE_SIDE / max(garment.size)
    width, height = (max(1, round(scale * side)) for side in garment.size)
    padded = Image.new("L", (IMAGE_SIDE, IMAGE_SIDE))
    resized = garment.resize((width, height), Image.Resampling.LANCZOS)
    padded.paste(resized, ((IMAGE_SIDE - width) // 2, (IMAGE_SIDE - height) // 2))
    return np.array(ImageOps.autocontrast(padded).convert("RGB"))
