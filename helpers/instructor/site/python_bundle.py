"""Bundle the site's Python runtime: Pyodide, the kernel, the libraries and `helpers`."""

import importlib.metadata
import json
import os
import subprocess
import tempfile
from pathlib import Path

from helpers.errors import CourseError
from helpers.files import compute_digest, create_zip, write_atomically
from helpers.instructor.site.content import FileContents
from helpers.instructor.site.distribution import fetch_plotting_wheels, read_lock_file
from helpers.instructor.toolchain import (
    KERNEL_PACKAGES,
    PYODIDE_CORE_FILES,
    PYODIDE_STDLIB_ARCHIVE,
    fetch_deno,
    fetch_pyodide,
    fetch_wheels,
    get_deno_environment,
    read_archives,
)

KERNEL_DIRECTORY = Path(__file__).with_name("kernel")
LESSON_PACKAGES = ["chardet", "comm", "ipywidgets", "pyfive", "threadpoolctl"]
COURSE_PACKAGE_PREFIXES = ("helpers/", "course_site/")


def build_python_bundle(helpers_files: FileContents, has_plots: bool) -> FileContents:
    """Return the files that static/python.js loads.

    `helpers_files` is the `helpers` package. matplotlib is included only if `has_plots` is true.
    """
    wheels = fetch_plotting_wheels() if has_plots else fetch_wheels(["numpy"])
    wheels += fetch_wheels([*KERNEL_PACKAGES, *LESSON_PACKAGES])
    for name in ["ipykernel", "pyodide_kernel"]:
        wheels.append(find_installed_file("jupyterlite-pyodide-kernel", f"pypi/{name}-*.whl"))
    package_sources = read_archives(wheels) | collect_course_packages(helpers_files)
    packages, stdlib_bytecode = compile_packages(package_sources)

    files = {name: (fetch_pyodide() / name).read_bytes() for name in PYODIDE_CORE_FILES}
    stdlib = read_archives([fetch_pyodide() / PYODIDE_STDLIB_ARCHIVE])
    uncompiled = {name: data for name, data in stdlib.items() if f"{name}c" not in stdlib_bytecode}
    files[PYODIDE_STDLIB_ARCHIVE] = create_zip(uncompiled | stdlib_bytecode)
    # Two archives, so that a change to the course leaves the large one valid in browsers' caches.
    course_files = {
        name: data for name, data in packages.items() if name.startswith(COURSE_PACKAGE_PREFIXES)
    }
    library_files = {name: data for name, data in packages.items() if name not in course_files}
    files["course.zip"] = create_zip(course_files)
    files["libraries.zip"] = create_zip(library_files)
    # The kernel would fetch any package in the lock file as soon as a cell imported it.
    files["pyodide-lock.json"] = json.dumps(read_lock_file() | {"packages": {}}).encode()
    return files


def find_installed_file(package: str, pattern: str) -> Path:
    """Return the path of the first file of the installed `package` that matches `pattern`."""
    files = importlib.metadata.files(package) or []
    return Path(next(file for file in files if file.match(pattern)).locate()).resolve()


def collect_course_packages(helpers_files: FileContents) -> FileContents:
    """Return `helpers_files` and the `course_site` package, by their paths in site-packages."""
    files = {f"helpers/{name}": data for name, data in helpers_files.items()}
    files["course_site/fingerprint.txt"] = compute_digest(*files, *files.values())[:8].encode()
    for path in KERNEL_DIRECTORY.glob("*.py"):
        files[f"course_site/{path.name}"] = path.read_bytes()
    return files


def compile_packages(packages: FileContents) -> tuple[FileContents, FileContents]:
    """Run the warm-up in Pyodide. Return `packages` compiled, and the standard library's bytecode.

    Raise `CourseError` if the warm-up fails, since the lessons would fail too.
    """
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory).resolve()
        (root / "standard_library").mkdir()
        for name, data in packages.items():
            write_atomically(root / "packages" / name, data)
        command = [str(fetch_deno()), "run", "--no-prompt", "--no-remote", "--no-config"]
        command += ["--allow-read", "--allow-write=."]
        command += [str(KERNEL_DIRECTORY / "warm_up.mjs"), str(fetch_pyodide().resolve())]
        environment = os.environ | get_deno_environment(root)
        process = subprocess.run(command, cwd=root, env=environment, capture_output=True)
        if process.returncode:
            stderr = process.stderr.decode(errors="replace").strip()
            raise CourseError(
                f"The course does not run in Pyodide, so no site was built:\n{stderr}"
            )
        return read_all_files(root / "packages"), read_all_files(root / "standard_library")


def read_all_files(directory: Path) -> FileContents:
    """Read every file under `directory`, including hidden files and `__pycache__`."""
    paths = [path for path in sorted(directory.rglob("*")) if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}
