"""Rebuild the coats set from Fashion-MNIST, as Debian's dataset-fashion-mnist installs it."""

import argparse
import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from helpers.datasets import COATS_DIRECTORY, Dataset, save_dataset

DEBIAN_DIRECTORY = Path("/usr/share/datasets/fashion-mnist")
PULLOVER, COAT = 2, 4


def read_idx(path: Path, header_size: int) -> NDArray[np.uint8]:
    """Return the bytes of the gzipped IDX file at `path` that follow its `header_size`."""
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header_size)


def load_split(
    source_directory: Path, split: str, count: int
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Return the first `count` coats and pullovers of `split`, as RGB images, and their labels."""
    images = read_idx(source_directory / f"{split}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28, 1)
    class_ids = read_idx(source_directory / f"{split}-labels-idx1-ubyte.gz", 8)
    indexes = np.flatnonzero(np.isin(class_ids, (PULLOVER, COAT)))[:count]
    labels = (class_ids[indexes] == COAT).astype(np.int64)
    return images[indexes].repeat(3, axis=3), labels.reshape(1, -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source_directory", nargs="?", type=Path, default=DEBIAN_DIRECTORY)
    source_directory = parser.parse_args().source_directory
    train = load_split(source_directory, "train", 209)  # As many as the cat set has.
    test = load_split(source_directory, "t10k", 500)
    save_dataset(Dataset(*train, *test, ("pullover", "coat")), COATS_DIRECTORY)


if __name__ == "__main__":
    main()
