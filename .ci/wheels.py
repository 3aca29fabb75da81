"""Verify that the course and its handout install without a compiler, wherever they may be started.

Each is locked as `uv run` would lock it. Then every locked package must have a wheel for every
platform, on every Python that the project admits.
"""

import itertools
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet

from helpers.instructor.release.handout import render_pyproject

PLATFORMS = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "aarch64-manylinux_2_28",
    "x86_64-manylinux_2_28",
]
PYTHONS = [f"3.{minor}" for minor in range(14, 100)]
PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


def run_uv(command: str, directory: str) -> None:
    subprocess.run(["uv", "--quiet", *command.split()], cwd=directory, check=True)


def verify_wheels(project: str) -> None:
    metadata = tomllib.loads(project)["project"]
    pythons = list(SpecifierSet(metadata["requires-python"]).filter(PYTHONS))
    if PYTHONS[-1] in pythons:
        sys.exit(f"{metadata['name']} admits Pythons that do not exist yet, and so have no wheels.")
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "pyproject.toml").write_text(project, encoding="utf-8")
        run_uv("export --no-emit-project --no-hashes -o locked.txt", directory)
        for python, platform in itertools.product(pythons, PLATFORMS):
            install = "pip install --dry-run --no-deps --no-build --target unused -r locked.txt"
            run_uv(f"{install} --python-version {python} --python-platform {platform}", directory)
            print(f"{metadata['name']}: wheels for Python {python} on {platform}", flush=True)


if __name__ == "__main__":
    verify_wheels(PYPROJECT.read_text(encoding="utf-8"))
    verify_wheels(render_pyproject(fingerprint="0"))
