"""Datasets stored as train_*.h5 and test_*.h5, with the layout of the classic cat files."""

import io
import struct
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from helpers.errors import CourseError

if sys.platform == "emscripten":  # In a browser, use a small pure-Python reader.
    import pyfive as h5py
else:
    import h5py

Images = NDArray[np.uint8]
Labels = NDArray[np.int64]
ClassNames = tuple[str, str]


def find_hdf5_pair(directory: Path) -> tuple[Path, Path] | None:
    """Return the paths of the training and test files in `directory`, or None if it has neither.

    Raise `CourseError` unless there is exactly one of each.
    """
    train_paths, test_paths = (
        sorted(directory.glob("train_*.h5")),
        sorted(directory.glob("test_*.h5")),
    )
    if not train_paths and not test_paths:
        return None
    if len(train_paths) != 1 or len(test_paths) != 1:
        file_names = ", ".join(path.name for path in train_paths + test_paths)
        raise CourseError(
            f"{directory} should hold one train_*.h5 and one test_*.h5, but it has {file_names}. "
            "Add the missing file, or remove the extra ones."
        )
    return train_paths[0], test_paths[0]


def read_hdf5_pair(
    train_path: Path, test_path: Path
) -> tuple[Images, Labels, Images, Labels, ClassNames]:
    """Read the files `train_path` and `test_path`, and return the fields of a `Dataset`."""
    train_x, train_y, classes = _read_split(train_path, "train")
    test_x, test_y, test_classes = _read_split(test_path, "test")
    if (train_x.shape[1:], classes) != (test_x.shape[1:], test_classes):
        raise CourseError(
            f"{train_path} has {train_x.shape[1:]} images of {classes}, but {test_path.name} has "
            f"{test_x.shape[1:]} images of {test_classes}. Use two files of the same data set."
        )
    return train_x, train_y, test_x, test_y, classes


def write_hdf5_split(
    directory: Path, split: str, x: Images, y: Labels, classes: ClassNames
) -> None:
    """Write images `x`, labels `y` and `classes` to the HDF5 file for `split` in `directory`.

    `split` is "train" or "test". The same data always gives the same bytes.
    """
    if sys.platform == "emscripten":
        raise CourseError("A data set cannot be saved in a browser. Use its image directory.")
    arrays: dict[str, NDArray[np.generic]] = {
        f"{split}_set_x": x,
        f"{split}_set_y": y.ravel(),
        "list_classes": np.array([name.encode() for name in classes]),
    }
    with h5py.File(directory / f"{split}_set.h5", "w") as file:
        for key, values in arrays.items():
            # Chunks of whole images compress far better than h5py's default chunks.
            chunks = (min(len(values), 64), *values.shape[1:])
            file.create_dataset(
                key, data=values, chunks=chunks, compression="gzip", track_times=False
            )


def _read_split(path: Path, split: str) -> tuple[Images, Labels, ClassNames]:
    def create_error(reason: str) -> CourseError:
        return CourseError(f"Cannot use {path}: {reason}. Replace it with an intact copy.")

    keys = [f"{split}_set_x", f"{split}_set_y", "list_classes"]
    try:
        # Read from memory to avoid locking or mapping the file. A network drive or a notebook
        # that has it open may deny a lock, and browser storage cannot be memory-mapped.
        with io.BytesIO(path.read_bytes()) as buffer, h5py.File(buffer) as file:
            if missing_keys := [key for key in keys if not isinstance(file.get(key), h5py.Dataset)]:
                raise create_error(f"it has no {' or '.join(missing_keys)}")
            x, y, class_names = (np.asarray(file[key][...]) for key in keys)
    except PermissionError:
        raise
    except (OSError, RuntimeError, struct.error) as error:
        raise create_error("it is truncated, corrupt or not an HDF5 file") from error

    if x.dtype != np.uint8 or x.ndim != 4 or x.shape[3] != 3 or x.size == 0:
        raise create_error(f"its images are {x.dtype} {x.shape}, not uint8 (m, height, width, 3)")
    if y.size != len(x):
        raise create_error(f"it has {len(x)} images but {y.size} labels")
    if not np.isin(y, (0, 1)).all():
        raise create_error("it has labels other than 0 and 1")
    if class_names.size != 2:
        raise create_error(f"it names {class_names.size} classes, not 2")
    class_0, class_1 = (name.decode(errors="replace") for name in class_names.astype(bytes).ravel())
    return x, y.astype(np.int64).reshape(1, -1), (class_0, class_1)
