"""Download Deno and Pyodide, which the WebAssembly sandbox and the site both need."""

from helpers.instructor.toolchain.deno import fetch_deno, get_deno_environment
from helpers.instructor.toolchain.pyodide import (
    KERNEL_PACKAGES,
    PYODIDE_CORE_FILES,
    PYODIDE_PYTHON_VERSION,
    PYODIDE_STDLIB_ARCHIVE,
    PYODIDE_VERSION,
    fetch_npm_files,
    fetch_pyodide,
    fetch_wheels,
    get_pyodide_directory,
    read_archives,
)

__all__ = [
    "KERNEL_PACKAGES",
    "PYODIDE_CORE_FILES",
    "PYODIDE_PYTHON_VERSION",
    "PYODIDE_STDLIB_ARCHIVE",
    "PYODIDE_VERSION",
    "fetch_deno",
    "fetch_npm_files",
    "fetch_pyodide",
    "fetch_wheels",
    "get_deno_environment",
    "get_pyodide_directory",
    "read_archives",
]
