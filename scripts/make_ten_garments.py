"""Rebuild the ten garments from Fashion-MNIST, as Debian's dataset-fashion-mnist installs it."""

import argparse
from pathlib import Path

import numpy as np

from helpers.data.shipped import GARMENTS_FILE, Array
from scripts.make_coats import DEBIAN_DIRECTORY, read_idx

CLASSES = ["T-shirt", "trousers", "pullover", "dress", "coat"]
CLASSES += ["sandal", "shirt", "trainer", "bag", "boot"]


def load_split(source_directory: Path, split: str, count: int) -> tuple[Array, Array]:
    """Return `count` half-size images of each class in `split`, as columns, and their labels."""
    images = read_idx(source_directory / f"{split}-images-idx3-ubyte.gz", 16).reshape(
        -1, 14, 2, 14, 2
    )
    labels = read_idx(source_directory / f"{split}-labels-idx1-ubyte.gz", 8).astype(np.int64)
    class_indexes = [np.flatnonzero(labels == label)[:count] for label in range(len(CLASSES))]
    indexes = np.sort(np.concatenate(class_indexes))
    downsampled = images[indexes].mean(axis=(2, 4)).round().astype(np.uint8)
    return downsampled.reshape(len(indexes), -1).T, labels[indexes].reshape(1, -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source_directory", nargs="?", type=Path, default=DEBIAN_DIRECTORY)
    source_directory = parser.parse_args().source_directory
    X_train, Y_train = load_split(source_directory, "train", 150)
    X_test, Y_test = load_split(source_directory, "t10k", 50)
    np.savez_compressed(
        GARMENTS_FILE,
        X_train=X_train,
        Y_train=Y_train,
        X_test=X_test,
        Y_test=Y_test,
        classes=CLASSES,
    )


if __name__ == "__main__":
    main()
