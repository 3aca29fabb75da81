"""Three small datasets for the optional lessons, in files that need only NumPy to read."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from helpers.data.table import Table, parse_table

Array = NDArray[Any]

TUMOURS_FILE = Path(__file__).parent / "tumours" / "tumours.csv"
GARMENTS_FILE = Path(__file__).parent / "ten_garments" / "ten_garments.npz"
PENGUINS_FILE = Path(__file__).parent / "penguins" / "penguins.csv"


class TabularDataset(NamedTuple):
    """A table of m examples: features `X`, labels `Y` and the feature `names`."""

    X: Array  # (n, m)
    Y: Array  # (1, m)
    names: list[str]  # of the n features


class GarmentDataset(NamedTuple):
    """The ten-class garment dataset, with labels from 0 to 9 that index `classes`.

    Each column of `X_train` and `X_test` is a 14 by 14 greyscale image, with values from 0 to 1.
    """

    X_train: Array
    Y_train: Array
    X_test: Array
    Y_test: Array
    classes: list[str]


def load_tumours() -> TabularDataset:
    """Load 30 measurements of 569 breast tumours. Label 1 is malignant, and 0 benign."""
    header, *lines = TUMOURS_FILE.read_text(encoding="utf-8").splitlines()
    columns = np.loadtxt(lines, delimiter=",").T  # The file has a row for each tumour.
    return TabularDataset(columns[:-1], columns[-1:].astype(int), header.split(",")[:-1])


def load_ten_garments() -> GarmentDataset:
    """Load small images of ten classes of clothing, with equally many in each class."""
    with np.load(GARMENTS_FILE) as arrays:
        sets = arrays["X_train"] / 255, arrays["Y_train"], arrays["X_test"] / 255, arrays["Y_test"]
        return GarmentDataset(*sets, arrays["classes"].tolist())


def load_penguins() -> Table:
    """Load the species, island, measurements and sex of 344 penguins, with missing values."""
    return parse_table(Path(PENGUINS_FILE.name), PENGUINS_FILE.read_text(encoding="utf-8"))
