"""Build the site in a temporary directory, and replace the previous build only on success."""

import importlib.util
import shutil
import tempfile
from pathlib import Path

from helpers.errors import CourseError
from helpers.files import write_atomically
from helpers.instructor.site.content import load_class_content, load_public_content
from helpers.instructor.site.jupyterlite import build_jupyterlite, install_toolbar
from helpers.instructor.site.outline import render_outline_module
from helpers.instructor.site.pages import render_pages
from helpers.instructor.site.python_bundle import build_python_bundle

LAB_DIRECTORY = "work"  # browsers store students' files under this URL, so it must never change
MANIFEST_NAME = ".logreg-site"  # lists the top-level entries that the last build wrote
HOST_CONFIG_FILES = {"CNAME"}


def build_site(output_directory: Path, course_directory: Path | None, has_plots: bool) -> None:
    """Write the static site to `output_directory`.

    The site contains the handout of `course_directory`, or the public course if that is None.
    It includes matplotlib only if `has_plots` is true.
    """
    if not all(map(importlib.util.find_spec, ["jupyterlite_core", "jupyterlite_pyodide_kernel"])):
        raise CourseError(
            "Building a site needs the extra `site`. "
            'Use `uv run --extra site logreg site`, or `pip install ".[site]"`.'
        )
    validate_output_directory(output_directory)
    content = load_class_content(course_directory) if course_directory else load_public_content()
    python_bundle = build_python_bundle(content.package, has_plots)
    with tempfile.TemporaryDirectory() as temporary_directory:
        build_directory = Path(temporary_directory).resolve()
        build_jupyterlite(build_directory / LAB_DIRECTORY, content.files, python_bundle)
        outline_module = render_outline_module(content)
        toolbar_directory = install_toolbar(build_directory / LAB_DIRECTORY, outline_module)
        pages = render_pages(content, LAB_DIRECTORY, toolbar_directory, has_plots)
        for name, data in pages.items():
            write_atomically(build_directory / name, data)
        # Without this file, GitHub Pages omits names that start with an underscore.
        write_atomically(build_directory / ".nojekyll", b"")
        publish_site(build_directory, output_directory)


def validate_output_directory(output_directory: Path) -> None:
    """Raise `CourseError` if `output_directory` is a file, or has files but no previous build."""
    if output_directory.is_file():
        raise CourseError(f"The output path {output_directory} is a file. Specify a directory.")
    names = sorted({path.name for path in output_directory.glob("[!.]*")} - HOST_CONFIG_FILES)
    if names and not (output_directory / MANIFEST_NAME).exists():
        raise CourseError(
            f"The output directory {output_directory} contains other files, such as {names[0]}, "
            "which would be published with the site. Specify a new directory."
        )


def publish_site(build_directory: Path, output_directory: Path) -> None:
    """Replace the previous build in `output_directory` with the contents of `build_directory`.

    Entries that are not in the manifest, such as .git, are preserved.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    manifest = output_directory / MANIFEST_NAME
    old_names = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    new_names = sorted(path.name for path in build_directory.iterdir())
    # List both builds first, so that the next one can clean up after an interrupted copy.
    write_atomically(manifest, "\n".join(old_names + new_names).encode())
    for path in output_directory.iterdir():
        if path.name in old_names and path.is_dir():
            shutil.rmtree(path)
        elif path.name in old_names:
            path.unlink()
    for name in new_names:
        copy = shutil.copytree if (build_directory / name).is_dir() else shutil.copyfile
        copy(build_directory / name, output_directory / name)
    write_atomically(manifest, "\n".join(new_names).encode())
