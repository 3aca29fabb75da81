"""The classic cat dataset. Its licence is unclear, so it is downloaded, not shipped."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from helpers.data.cache import get_cache_directory
from helpers.data.descent_inputs import Array
from helpers.data.download import DownloadError, download_file, has_checksum
from helpers.errors import CourseError

CHECKSUMS = {
    "train_catvnoncat.h5": "fbe56ab67c3ae28d564e3a644189117976d6b31af0a3ce9bb17dbf22908af242",
    "test_catvnoncat.h5": "6a9d39ce52fa85953c5834695b8534a30ed8cfd54971fb2f080b5a24d002b951",
}
TRAIN_SHAPE = (64 * 64 * 3, 209)
TRAIN_LABELS_CHECKSUM = "60a85e950df52e91e89c8c3f4f4c42b9bb4b69eb97914b3c51ebd9d7711f1ae5"
MIRRORS = (
    "https://raw.githubusercontent.com/Hiren2002/Logistic-Regression/"
    "a6139a838a0e624f4ab923377df0c5d3386fdf1f/datasets/",
    "https://raw.githubusercontent.com/ramakris/coursera-deeplearning/"
    "c79617ebb9ff38e765e821f80352adee93f19357/Improving-DeepNN/datasets/",
)
DOWNLOAD_ERROR_TEMPLATE = """\
Could not download {name}.
{causes}
Check your connection and try again, or put {files} in a directory and use it as the data \
set. The coats set needs no download."""


def download_cats() -> Path:
    """Download any cat file that is missing or corrupt, and return their cache directory."""
    directory = get_cache_directory() / "cats"
    for file_name, checksum in CHECKSUMS.items():
        try:
            download_file(
                [mirror + file_name for mirror in MIRRORS], checksum, directory / file_name
            )
        except DownloadError as error:
            message = DOWNLOAD_ERROR_TEMPLATE.format(
                name=file_name, causes=error, files=" and ".join(CHECKSUMS)
            )
            raise CourseError(message) from None
    return directory


def verify_cat_checksums(paths: Iterable[Path]) -> None:
    """Raise `CourseError` if one of `paths` has a cat file's name but a different checksum.

    Such a file would not reproduce the published results.
    """
    for path in paths:
        checksum = CHECKSUMS.get(path.name)
        if checksum and not has_checksum(path, checksum):
            raise CourseError(
                f"{path} is not the published cat file: its checksum differs. Replace it with a "
                "fresh copy or, if you changed it on purpose, give it another name."
            )


def is_cat_training_set(X: Array, Y: Array) -> bool:
    """Return whether `X` has the shape of the cats' flattened training set, and `Y` its labels."""
    checksum = hashlib.sha256(Y.astype("uint8").tobytes()).hexdigest()
    return X.shape == TRAIN_SHAPE and checksum == TRAIN_LABELS_CHECKSUM
