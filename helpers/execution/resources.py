"""The dataset and files released with the notebooks, stored for a kernel to read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from helpers import datasets
from helpers.datasets import Dataset
from helpers.errors import CourseError
from helpers.files import list_files, write_atomically


def is_resource(name: str) -> bool:
    """Return whether the released file `name` is neither a lesson nor part of the dataset."""
    return not (name.endswith((".ipynb", ".h5")) or name == datasets.SETTING_FILE)


def select_mentioned_files(
    names: Iterable[str], text: str, read_file: Callable[[str], bytes]
) -> dict[str, bytes]:
    """Return the content, by name, of the files in `names` that `text` mentions.

    A file that a selected module mentions is selected too. `read_file` returns a file's content.
    """
    selected_files: dict[str, bytes] = {}
    stems = {name: PurePosixPath(name.partition("/")[0]).stem for name in names}
    while new_names := [
        name for name in stems if name not in selected_files and stems[name] in text
    ]:
        selected_files |= {name: read_file(name) for name in new_names}
        modules = [selected_files[name] for name in new_names if name.endswith(".py")]
        text = "\n".join(module.decode(errors="replace") for module in modules)
    return selected_files


@dataclass(frozen=True)
class Resources:
    """A directory that holds a course's dataset and released files."""

    directory: Path

    def save(self, dataset: Dataset | None, files: dict[str, bytes]) -> None:
        """Write `dataset` and `files`, which maps relative paths to content, to the directory."""
        # Every run can memory-map .npy files without reading them.
        for name, array in dataset._asdict().items() if dataset else []:
            np.save(self.directory / name, array)
        for name, content in files.items():
            write_atomically(self.directory / "files" / name, content)

    def load_dataset(self, source: str | Path | None = None) -> Dataset:
        """Return the dataset `source`, or the saved dataset if `source` is None."""
        if source is not None:
            return datasets.load_dataset(source)
        if not (self.directory / "classes.npy").exists():
            raise CourseError("The course's dataset is not available in this run.")
        *arrays, classes = (
            np.asarray(np.load(self.directory / f"{name}.npy", mmap_mode="c"))
            for name in Dataset._fields
        )
        return Dataset._make([*arrays, tuple(classes.tolist())])

    def read_mentioned_files(self, sources: Iterable[str]) -> dict[str, bytes]:
        """Return the files that the code in `sources` mentions, by relative path."""
        if not (self.directory / "files").is_dir():
            return {}
        paths = list_files(self.directory / "files")
        return select_mentioned_files(
            paths, "\n".join(sources), lambda name: paths[name].read_bytes()
        )
