"""The sandbox's image: the files of its Python, and a snapshot of that Python's memory.

Neither contains data of a course or a student, so the snapshot is created once and cached.
"""

import importlib.metadata
import re
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from helpers.data import get_cache_directory
from helpers.files import compute_digest, list_files
from helpers.installation import list_student_files
from helpers.instructor.toolchain import (
    KERNEL_PACKAGES,
    PYODIDE_PYTHON_VERSION,
    PYODIDE_STDLIB_ARCHIVE,
    fetch_pyodide,
    fetch_wheels,
    read_archives,
)

WASM_DIRECTORY = Path(__file__).parent
SITE_PACKAGES_PATH = f"/lib/python{PYODIDE_PYTHON_VERSION}/site-packages"
STANDARD_LIBRARY_PATH = f"/lib/python{PYODIDE_PYTHON_VERSION.replace('.', '')}.zip"
GUEST_PACKAGES = ["numpy", "ipywidgets", "comm", *KERNEL_PACKAGES]
MAX_SNAPSHOT_COUNT = 3  # two versions of the course may be in use


def collect_guest_files() -> dict[str, bytes]:
    """Return the content of each file in the sandbox, by absolute path.

    Of `helpers`, only the files of a handout are included.
    """
    site_packages = read_archives(fetch_wheels(GUEST_PACKAGES))
    for package, files in {
        "helpers": list_student_files(),
        "guest": list_files(WASM_DIRECTORY / "guest"),
    }.items():
        site_packages |= {f"{package}/{name}": path.read_bytes() for name, path in files.items()}
    site_packages["guest/pyplot.txt"] = read_pyplot_names()
    standard_library = {
        STANDARD_LIBRARY_PATH: (fetch_pyodide() / PYODIDE_STDLIB_ARCHIVE).read_bytes()
    }
    return standard_library | {
        f"{SITE_PACKAGES_PATH}/{name}": content for name, content in site_packages.items()
    }


def read_pyplot_names() -> bytes:
    """Return pyplot's public names for its stub, from its source, as importing it is slow."""
    source = importlib.metadata.distribution("matplotlib").locate_file("matplotlib/pyplot.py")
    names = re.findall(rb"^def ([a-z]\w*)", Path(str(source)).read_bytes(), re.MULTILINE)
    return b" ".join([*names, b"cm", b"rcParams", b"style"])


def list_host_scripts() -> dict[str, Path]:
    """Return the paths of the JavaScript modules that Deno runs, by file name."""
    return list_files(WASM_DIRECTORY / "host") | {
        "pyodide.asm.mjs": fetch_pyodide() / "pyodide.asm.mjs"
    }


def load_snapshot(files: dict[str, bytes], create_snapshot: Callable[[], bytes]) -> bytes:
    """Return the cached snapshot for `files`.

    If it is missing or corrupt, call `create_snapshot` and cache the result.
    """
    script_sources = [path.read_bytes() for path in list_host_scripts().values()]
    cache_directory = get_cache_directory() / "sandbox"
    path = cache_directory / f"{compute_digest(*script_sources, *files, *files.values())[:32]}.zip"
    cache_directory.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_directory / "lock"):  # the other workers wait for the first
        try:
            with zipfile.ZipFile(path) as archive:  # its CRC detects corruption
                return archive.read("memory")
        except FileNotFoundError, zipfile.BadZipFile:
            print("Preparing the sandbox. This is needed only once.", file=sys.stderr)
            snapshot = create_snapshot()
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("memory", snapshot)
        paths_by_age = sorted(
            cache_directory.glob("*.zip"), key=lambda entry: entry.stat().st_mtime
        )
        for stale_path in paths_by_age[:-MAX_SNAPSHOT_COUNT]:
            stale_path.unlink()
    return snapshot
