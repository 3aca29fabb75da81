"""Download, verify and cache a pinned Pyodide (Python in WebAssembly) and wheels for it.

Wheels are downloaded with pip, and npm packages with Deno.
"""

import functools
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from helpers.data import get_cache_directory, has_checksum
from helpers.instructor.toolchain import deno
from helpers.instructor.toolchain.clients import create_download_error, download_wheels, run_client

PYODIDE_VERSION = "314.0.8"
PYODIDE_PYTHON_VERSION = "3.14"
WHEEL_PLATFORMS = ["pyemscripten_2026_0_wasm32", "win_amd64"]  # pyodide.sums explains Windows
PYODIDE_STDLIB_ARCHIVE = "python_stdlib.zip"
PYODIDE_CORE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    PYODIDE_STDLIB_ARCHIVE,
]
CHECKSUM_FILE = Path(__file__).with_suffix(".sums")

# The packages, other than NumPy, that are needed to run a notebook and check its answers.
KERNEL_PACKAGES = """
    markupsafe lazy_loader packaging ipython ipython_pygments_lexers asttokens decorator executing
    matplotlib_inline prompt_toolkit pure_eval pygments stack_data tqdm traitlets wcwidth
""".split()  # noqa: SIM905
# Headers, type stubs, tests and other files that are not needed at run time.
UNUSED_FILE_PATTERN = re.compile(
    r"\.(a|c|h|pyd|pyi|pxd)$|/(tests|sample_data)/|/_simd\.|_tests\.cpython"
)


def fetch_pyodide() -> Path:
    """Return the cache directory with Pyodide's core files, downloading any that are missing."""
    fetch_npm_files("pyodide", PYODIDE_VERSION, PYODIDE_CORE_FILES)
    return get_pyodide_directory()


def fetch_npm_files(package: str, version: str, files: list[str]) -> list[Path]:
    """Return the cached paths of `files` from `version` of the npm `package`."""
    fetch_files(files, functools.partial(download_from_npm, package, version))
    return [get_pyodide_directory() / file for file in files]


def fetch_wheels(packages: Iterable[str]) -> list[Path]:
    """Return the cached wheel of each of `packages`, without its dependencies.

    Each name must be spelled as in the wheel's file name.
    """
    pinned_wheels = {
        file.partition("-")[0]: file for file in read_checksums() if file.endswith(".whl")
    }
    files = [pinned_wheels[package] for package in packages]
    fetch_files(files, download_from_pypi)
    return [get_pyodide_directory() / file for file in files]


def read_archives(archives: Iterable[Path]) -> dict[str, bytes]:
    """Return the content of the files in the ZIP `archives` by name, omitting development files."""
    files = {}
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir() and not UNUSED_FILE_PATTERN.search(entry.filename):
                    files[entry.filename] = archive.read(entry)
    return files


def get_pyodide_directory() -> Path:
    """Return the cache directory of the pinned Pyodide version."""
    return get_cache_directory() / f"pyodide-{PYODIDE_VERSION}"


def read_checksums() -> dict[str, str]:
    """Return the pinned SHA-256 checksum of each file, by file name."""
    lines = [line.split() for line in CHECKSUM_FILE.read_text("utf-8").splitlines()]
    return {fields[1]: fields[0] for fields in lines if fields and fields[0] != "#"}


def fetch_files(files: list[str], download: Callable[[list[str], Path], Path]) -> None:
    """Use `download` to cache each of `files` that is missing or has the wrong checksum."""
    checksums = read_checksums()
    cache_directory = get_pyodide_directory()
    cache_directory.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(cache_directory / "lock"),  # of many workers, only the first downloads
        tempfile.TemporaryDirectory(dir=cache_directory.parent) as temporary_directory,
    ):
        missing_files = [
            file for file in files if not has_checksum(cache_directory / file, checksums[file])
        ]
        if not missing_files:
            return
        download_directory = download(missing_files, Path(temporary_directory).resolve())
        for file in missing_files:
            if not has_checksum(download_directory / file, checksums[file]):
                raise create_download_error(file, "the downloaded file has the wrong checksum.")
            (cache_directory / file).parent.mkdir(exist_ok=True)
            (download_directory / file).replace(cache_directory / file)


def download_from_npm(
    package: str, version: str, files: list[str], temporary_directory: Path
) -> Path:
    """Install `version` of `package` in `temporary_directory`, and return its directory."""
    (temporary_directory / "package.json").write_text(
        json.dumps({"dependencies": {package: version}})
    )
    (temporary_directory / "deno.json").write_text("{}")  # prevents a search of parent directories
    environment = deno.get_deno_environment(temporary_directory)
    environment["DENO_TLS_CA_STORE"] = os.environ.get("DENO_TLS_CA_STORE", "system,mozilla")
    command = [str(deno.fetch_deno()), "install", "--quiet"]
    run_client(command, temporary_directory, environment, f"{package} from npm")
    return temporary_directory / "node_modules" / package


def download_from_pypi(files: list[str], temporary_directory: Path) -> Path:
    """Download the wheels named `files` to `temporary_directory`, and return that directory."""
    checksums, requirements = read_checksums(), []
    for file in files:
        package, version, *_ = file.split("-")
        requirements.append(f"{package}=={version} --hash=sha256:{checksums[file]}")
    platforms = [f"--platform={platform}" for platform in WHEEL_PLATFORMS]
    download_wheels(
        requirements,
        temporary_directory,
        [f"--python-version={PYODIDE_PYTHON_VERSION}", *platforms],
    )
    return temporary_directory
