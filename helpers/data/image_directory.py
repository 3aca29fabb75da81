"""Datasets stored as two subdirectories of images: discovery, train/test split and caching."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from helpers.data.cache import get_cache_directory
from helpers.data.hdf5 import ClassNames, Images, Labels
from helpers.data.photos import read_photos
from helpers.errors import CourseError

IMAGE_SIZE = (64, 64)
CACHE_VERSION = 2  # Increment it whenever a file would be decoded to different pixels.
TEST_FRACTION = 0.2
MIN_CLASS_SIZE = 2  # One for training and one for testing.
MAX_IMAGE_COUNT = 20_000  # The lessons hold these as 2 GB of floats.
MAX_ENTRY_COUNT = 100_000  # Files and directories of any type, in one subdirectory.

JPEG_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif"}
SUPPORTED_SUFFIXES = JPEG_SUFFIXES | {".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"}
# Formats that Pillow cannot read. Skipping them would silently shrink the dataset.
RAW_SUFFIXES = {".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw"}
UNSUPPORTED_SUFFIXES = RAW_SUFFIXES | {".heic", ".heif", ".hif", ".jxl"}
IMAGE_SUFFIXES = SUPPORTED_SUFFIXES | UNSUPPORTED_SUFFIXES
IGNORED_PREFIXES = (".", "__MACOSX", "@eaDir")  # Hidden files and thumbnail directories.
SPLIT_NAME_PATTERN = re.compile(r"(?i)(?<![a-z])(train|test|valid|(val|dev)(?![a-z]))")
EXPECTED_LAYOUT = "one subdirectory of images for each of two classes, such as cats and dogs"


def read_image_directory(directory: Path) -> tuple[Images, Labels, Images, Labels, ClassNames]:
    """Read the two class subdirectories of `directory`, and return the fields of a `Dataset`."""
    paths_by_class = _find_images(directory)
    _validate_classes(directory, paths_by_class)
    class_0, class_1 = sorted(paths_by_class, key=_get_class_sort_key)
    notice = ""
    if _is_negation(class_1, class_0):
        class_0, class_1 = class_1, class_0
        notice = f"Label 0 is {class_0}, and label 1 is {class_1}. Before 0.3.0 it was the reverse."
    train_0, test_0 = _split_paths(paths_by_class[class_0], directory)
    train_1, test_1 = _split_paths(paths_by_class[class_1], directory)
    train_paths, train_y = _interleave_classes(train_0, train_1)
    test_paths, test_y = _interleave_classes(test_0, test_1)
    images = _read_images_cached(train_paths + test_paths, directory, notice)
    train_x, test_x = images[: len(train_paths)], images[len(train_paths) :]
    return train_x, train_y, test_x, test_y, (class_0, class_1)


def _get_class_sort_key(name: str) -> tuple[bool, str, str]:
    """Return a key that sorts `name` alphabetically (é with e), but "not cat" before "cat"."""
    is_negative = re.match(r"(?i)no[nt]?[ _-]", name)
    return not is_negative, unicodedata.normalize("NFD", name).casefold(), name


def _is_negation(name: str, other_name: str) -> bool:
    """Return whether `name` is `other_name` after "no", "non" or "not", as in NonCat and cats."""
    stem, other_stem = (
        re.sub(r"[\W_]", "", text.casefold()).removesuffix("s") for text in (name, other_name)
    )
    return stem in {prefix + other_stem for prefix in ("no", "non", "not")}


def _find_images(directory: Path) -> dict[str, list[Path]]:
    """Return the image paths at any depth in each subdirectory of `directory` that has some."""
    paths_by_class: dict[str, list[Path]] = {}
    image_count = 0
    for subdirectory in directory.iterdir():
        if subdirectory.name.startswith(IGNORED_PREFIXES) or not subdirectory.is_dir():
            continue
        for entry_count, path in enumerate(_walk_directory(subdirectory), start=1):
            if path.suffix.lower() in UNSUPPORTED_SUFFIXES:
                raise CourseError(
                    f"Cannot read {path}: {path.suffix[1:].upper()} images are not supported. "
                    "Export it, and any like it, as JPEG, and move the originals out."
                )
            if path.suffix.lower() in SUPPORTED_SUFFIXES and not path.is_dir():
                paths_by_class.setdefault(_normalize_name(subdirectory.name), []).append(path)
                image_count += 1
            if image_count > MAX_IMAGE_COUNT or entry_count > MAX_ENTRY_COUNT:
                raise CourseError(
                    f"{directory} is too large: the limits are {MAX_IMAGE_COUNT:,} images in "
                    f"total and {MAX_ENTRY_COUNT:,} files in a subdirectory. Use a smaller subset."
                )
    return paths_by_class


def _walk_directory(directory: Path) -> Iterator[Path]:
    # Path.rglob would enter hidden directories, and silently skip unreadable ones.
    for path in directory.iterdir():
        if path.suffix == ".icloud" and Path(path.stem).suffix.lower() in IMAGE_SUFFIXES:
            raise CourseError(
                f"{directory / path.stem.removeprefix('.')} is only in iCloud. "
                "In the Finder, choose Download Now for the whole folder."
            )
        if not path.name.startswith(IGNORED_PREFIXES):
            yield path
            if path.is_dir() and not path.is_symlink():
                yield from _walk_directory(path)


def _validate_classes(directory: Path, paths_by_class: dict[str, list[Path]]) -> None:
    names = sorted(paths_by_class)
    if len(names) != 2:
        hint = f" Are the classes inside {directory / names[0]}?" if len(names) == 1 else ""
        raise CourseError(
            f"{directory} should hold {EXPECTED_LAYOUT}. "
            f"Its subdirectories with images: {', '.join(names) or 'none'}.{hint}"
        )
    if _is_split_layout(paths_by_class):
        raise CourseError(
            f"{' and '.join(names)} in {directory} look like a split, not like "
            f"classes. The course makes its own split: use a directory with {EXPECTED_LAYOUT}."
        )
    for name, paths in paths_by_class.items():
        if len(paths) < MIN_CLASS_SIZE:
            raise CourseError(
                f"{directory / name} has too few images ({len(paths)}). Each class needs at least "
                f"{MIN_CLASS_SIZE}, and dozens to learn anything. Add more."
            )


def _is_split_layout(paths_by_class: dict[str, list[Path]]) -> bool:
    """Return whether the two keys of `paths_by_class` name dataset splits instead of classes.

    One matching name is not enough: "car" and "train" are valid classes.
    """
    name_matches = [SPLIT_NAME_PATTERN.search(name) for name in paths_by_class]
    first_parents, second_parents = (
        {path.parent.name for path in paths} for paths in paths_by_class.values()
    )
    return all(name_matches) or (any(name_matches) and first_parents == second_parents)


def _normalize_name(name: str) -> str:
    """Return `name` in Unicode NFC, because macOS may store é as e and a combining accent."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _hash_text(text: str) -> str:
    return hashlib.sha256(_normalize_name(text).encode()).hexdigest()


def _split_paths(paths: list[Path], directory: Path) -> tuple[list[Path], list[Path]]:
    """Split one class's `paths` in `directory`, and return the training and the test paths."""
    # Unlike a seeded shuffle, a hash of the name barely changes the split when an image is added.
    paths = sorted(paths, key=lambda path: _hash_text(path.relative_to(directory).as_posix()))
    test_count = max(1, round(TEST_FRACTION * len(paths)))
    return paths[test_count:], paths[:test_count]


def _interleave_classes(
    class_0_paths: list[Path], class_1_paths: list[Path]
) -> tuple[list[Path], Labels]:
    """Interleave `class_0_paths` and `class_1_paths` evenly, and return the paths and labels.

    Any slice, such as a validation set, then has the class balance of the whole.
    """
    ordered_examples = sorted(
        ((rank + 0.5) / len(paths), label, path)
        for label, paths in enumerate((class_0_paths, class_1_paths))
        for rank, path in enumerate(paths)
    )
    labels = np.array([[label for _, label, _ in ordered_examples]], np.int64)
    return [path for _, _, path in ordered_examples], labels


def _read_images_cached(paths: list[Path], directory: Path, notice: str) -> Images:
    """Return the images at `paths`, from the cache for `directory` unless a file has changed.

    On a cache miss, print `notice` unless it is empty.
    """
    stats = [(path, path.stat()) for path in paths]
    file_metadata = [
        (str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats
    ]
    fingerprint = _hash_text(repr((CACHE_VERSION, IMAGE_SIZE, file_metadata)))
    cache_path = get_cache_directory() / "pictures" / f"{_hash_text(str(directory))}.npz"
    # The cache is optional: ignore it if it is stale, corrupt or inaccessible.
    with suppress(OSError, KeyError, ValueError, BadZipFile), cache_path.open("rb") as file:
        cached_arrays = NpzFile(file)
        if cached_arrays["state"] == fingerprint:
            return np.asarray(cached_arrays["pictures"])
    images = read_photos(paths, IMAGE_SIZE)
    if notice:
        print(notice)
    with suppress(OSError):
        cache_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        np.savez(cache_path, state=fingerprint, pictures=images)
    return images
