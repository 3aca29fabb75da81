"""Loading, saving and selecting the course's dataset: coats, cats or a directory."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from helpers import data  # Its readers load on first use, as h5py and Pillow are slow to import.
from helpers.errors import CourseError
from helpers.files import write_atomically
from helpers.installation import get_started_directory

SETTING_FILE = "dataset.txt"
SETTING_VARIABLE = "LOGREG_DATA"
BUILT_IN_NAMES = ("coats", "cats")
CLASSIC_LEARNING_RATE = 0.005
COATS_DIRECTORY = Path(__file__).parent / "data" / "coats"


class Dataset(NamedTuple):
    """A two-class image dataset, split into a training set and a test set.

    `train_x` and `test_x` have shape (m, height, width, 3), and `train_y` and `test_y` have shape
    (1, m). `classes[label]` is the name of a label.
    """

    train_x: NDArray[np.uint8]
    train_y: NDArray[np.int64]
    test_x: NDArray[np.uint8]
    test_y: NDArray[np.int64]
    classes: tuple[str, str]

    @property
    def summary(self) -> str:
        """Return the sizes of both sets and the class names, as a phrase for a message."""
        sizes = f"{self.train_y.size} training and {self.test_y.size} test pictures"
        return f"{sizes} of {self.classes[0]} (label 0) and {self.classes[1]} (label 1)"


def load_dataset(source: str | Path | None = None) -> Dataset:
    """Load and return the dataset `source`: "coats", "cats" or the path of a directory.

    If `source` is None, load the configured dataset. A directory holds two subdirectories of
    images, or the files train_*.h5 and test_*.h5.
    """
    if source is not None:
        return _load_source(resolve_source(source))
    configured_source = read_data_setting(find_setting_directory())
    try:
        return _load_source(configured_source)
    except CourseError as error:
        setting_name = SETTING_VARIABLE if os.environ.get(SETTING_VARIABLE) else SETTING_FILE
        raise CourseError(f"{error}\nTo use another data set, change {setting_name}.") from error


def use_dataset(source: str | Path) -> None:
    """Configure every lesson in the work directory to load `source`, until the next call.

    `source` is "coats", "cats" or the path of a directory.
    """
    if override := os.environ.get(SETTING_VARIABLE):
        raise CourseError(
            f"{SETTING_VARIABLE} is set to {override}, which overrides {SETTING_FILE}. "
            "Unset it, and start JupyterLab again."
        )
    dataset = load_dataset(source)  # Raises before an invalid source is saved.
    save_data_setting(source, find_setting_directory())
    print(f"The lessons now use {dataset.summary}. Run this notebook again from the top.")


def choose_learning_rate(X: ArrayLike, Y: ArrayLike) -> float:
    """Return a learning rate for the training examples `X`, of shape (n, m), and their labels `Y`.

    It is 0.005, or less if that is needed for every step to lower the cost. The cats always get
    0.005, the rate of their published results, at which the cost oscillates and then settles.
    """
    features, labels, *_ = data.validate_sets(X, Y, None, None)
    if data.is_cat_training_set(features, labels):
        return CLASSIC_LEARNING_RATE
    # A lower bound on 2/L, with the trace for the largest eigenvalue. On images the two are close.
    safe_rate = 8 / (np.linalg.norm(features) ** 2 / labels.size + 1)
    return min(CLASSIC_LEARNING_RATE, float(f"{0.9 * safe_rate:.2g}"))


def find_setting_directory() -> Path:
    """Return the directory for dataset.txt: the current one, or the work directory above it."""
    current_directory = Path.cwd()
    if (current_directory / SETTING_FILE).exists():
        return current_directory
    if started_directory := get_started_directory():
        return started_directory
    for directory in current_directory.parents[:2]:
        if (directory / SETTING_FILE).exists() and any(directory.glob("*.ipynb")):
            return directory
    return current_directory


def save_data_setting(source: str | Path, work_directory: Path) -> None:
    """Write `source` to dataset.txt in `work_directory`.

    A path inside `work_directory` is stored as a relative path, so that it survives a move.
    """
    resolved_source, root = resolve_source(source), work_directory.absolute()
    if isinstance(resolved_source, Path) and resolved_source.is_relative_to(root):
        resolved_source = f"./{resolved_source.relative_to(root).as_posix()}"
    try:
        write_atomically(work_directory / SETTING_FILE, f"{resolved_source}\n".encode())
    except OSError as error:
        raise CourseError(f"Cannot write {SETTING_FILE} ({error}).") from error


def save_dataset(dataset: Dataset, folder: str | Path) -> None:
    """Write `dataset` to the directory `folder` as two HDF5 files that `load_dataset` can read."""
    directory = Path(folder).expanduser()
    directory.mkdir(parents=True, exist_ok=True)
    data.write_hdf5_split(directory, "train", dataset.train_x, dataset.train_y, dataset.classes)
    data.write_hdf5_split(directory, "test", dataset.test_x, dataset.test_y, dataset.classes)


def read_data_setting(work_directory: Path = Path()) -> str | Path:
    """Return the source set in LOGREG_DATA, or else in dataset.txt in `work_directory`.

    The default is "coats".
    """
    if override := os.environ.get(SETTING_VARIABLE):
        return resolve_source(override)
    source = _read_setting_file(work_directory / SETTING_FILE) or "coats"
    return resolve_source(source, work_directory)


def resolve_source(source: str | Path, relative_to: Path = Path()) -> str | Path:
    """Return `source` as "coats", "cats" or an absolute path, resolved against `relative_to`.

    A `Path` always means a directory, even if it has a built-in dataset's name.
    """
    if not isinstance(source, str | Path) or not str(source).strip():
        raise CourseError(f"{source!r} names no data set. Choose coats, cats or a directory.")
    if isinstance(source, str):
        source = source.strip().strip("\"'“”")  # "Copy as path" adds quotes.
        if source.lower() in BUILT_IN_NAMES:
            return source.lower()
    # Path.expanduser would raise on a directory with a name such as "~old".
    return (relative_to / os.path.expanduser(source)).absolute()  # noqa: PTH111


def _read_setting_file(path: Path) -> str:
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))  # Notepad saves UTF-8 or UTF-16.
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise CourseError(
            f"Cannot read {path.absolute()} ({error}). Save it again as UTF-8 text."
        ) from error
    if len(text.strip().splitlines()) > 1:
        raise CourseError(
            f"{path.absolute()} has several lines. Keep just one: coats, cats or a directory."
        )
    return text.strip()


def _load_source(source: str | Path) -> Dataset:
    if source == "coats":
        source = COATS_DIRECTORY
    elif source == "cats":
        source = data.download_cats()
    directory = Path(source)
    try:
        if directory.is_file():
            raise CourseError(
                f"{directory} is a file. Pass the data's directory; extract a ZIP first."
            )
        if not directory.is_dir() and re.search(r"[\x00-\x1f]", str(directory)):
            raise CourseError(
                f"The path {str(directory)!r} contains a control character, which Python makes "
                'from a backslash in a string. Put an r before the quotes: r"C:\\new\\pets".'
            )
        if not directory.is_dir():
            raise CourseError(
                f"There is no data set or folder called {directory.name!r} "
                f"(looked for {directory}). Choose coats, cats or a folder that exists."
            )
        if hdf5_paths := data.find_hdf5_pair(directory):
            dataset = Dataset(*data.read_hdf5_pair(*hdf5_paths))
            data.verify_cat_checksums(hdf5_paths)
            return dataset

        return Dataset(*data.read_image_directory(directory))
    except OSError as error:
        raise CourseError(
            f"Cannot read {directory} ({error}). Check its read permission."
        ) from error
