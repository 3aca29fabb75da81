"""Fetch matplotlib and its dependencies from Pyodide's distribution.

No other source has WebAssembly builds of them.
"""

import json
import os
from pathlib import Path
from typing import Any

from helpers.data import DownloadError, download_file, has_checksum
from helpers.errors import CourseError
from helpers.instructor.toolchain import PYODIDE_VERSION, fetch_pyodide, get_pyodide_directory

DISTRIBUTION_VARIABLE = "LOGREG_PYODIDE"  # a directory or URL that overrides DISTRIBUTION_URL
DISTRIBUTION_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
UNUSED_DEPENDENCIES = {"fonttools", "pytz"}  # matplotlib needs them only for PDFs and time zones

FETCH_ERROR_TEMPLATE = """\
Cannot get {name} for the browser, which the lessons' plots need.
{cause}
Nothing was built. Retry with a network connection, or unpack the full distribution of Pyodide \
{version} and set {variable} to its directory. To build a site without plots and sliders, \
add --no-plots."""


def read_lock_file() -> dict[str, Any]:
    """Return the parsed pyodide-lock.json, which lists the distribution's packages."""
    lock: dict[str, Any] = json.loads((fetch_pyodide() / "pyodide-lock.json").read_bytes())
    return lock


def fetch_plotting_wheels() -> list[Path]:
    """Return the wheels of matplotlib and its dependencies, with the NumPy it was built against."""
    packages, names = read_lock_file()["packages"], ["matplotlib"]
    for name in names:
        names += [dependency for dependency in packages[name]["depends"] if dependency not in names]
    return [fetch_wheel(packages[name]) for name in names if name not in UNUSED_DEPENDENCIES]


def fetch_wheel(package: dict[str, Any]) -> Path:
    """Return the path of the checksum-verified wheel for `package`, an entry of the lock file."""
    file_name, checksum = package["file_name"], package["sha256"]
    source = os.environ.get(DISTRIBUTION_VARIABLE) or DISTRIBUTION_URL
    try:
        if "://" in source:
            path = get_pyodide_directory() / "distribution" / file_name
            download_file([f"{source.rstrip('/')}/{file_name}"], checksum, path)
        elif not has_checksum(path := Path(source).expanduser() / file_name, checksum):
            raise DownloadError(f"  {path} is missing, or has the wrong checksum.")
    except DownloadError as error:
        message = FETCH_ERROR_TEMPLATE.format(
            name=package["name"],
            cause=error,
            version=PYODIDE_VERSION,
            variable=DISTRIBUTION_VARIABLE,
        )
        raise CourseError(message) from None
    return Path(path)
