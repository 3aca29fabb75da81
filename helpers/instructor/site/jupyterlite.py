"""Configure and build JupyterLite, the serverless JupyterLab in which students work."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from helpers.errors import CourseError
from helpers.files import compute_digest, list_files, write_atomically
from helpers.instructor.site.content import FileContents
from helpers.instructor.site.python_bundle import find_installed_file
from helpers.instructor.toolchain import PYODIDE_VERSION, fetch_npm_files

STATIC_DIRECTORY = Path(__file__).with_name("static")
PYODIDE_DIRECTORY = f"pyodide-{PYODIDE_VERSION}"
FFLATE_VERSION = "0.8.4"
LOADER_NAME = "python.js"  # the one file in static/ that is published beside Pyodide
# An allow-list: other installed extensions, such as nbgrader's, require a server.
EXTENSIONS = ["jupyterlite-pyodide-kernel", "jupyterlab-widgets"]
# JupyterLite installs each of these in a new kernel, unless it is told that Pyodide has loaded it.
SKIPPED_PACKAGES = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
HEAD_TEMPLATE = """\
<link rel="stylesheet" href="../{toolbar_directory}/toolbar.css">
<script type="module" src="../{toolbar_directory}/toolbar.js"
  data-python="../{pyodide_directory}/pyodide.asm.wasm"></script>
</head>"""

SETTINGS_OVERRIDES = {
    "@jupyterlab/notebook-extension:tracker": {
        # Each kernel uses hundreds of megabytes, so eight would exhaust a school laptop's memory.
        "kernelShutdown": True,
        # An instructor's notebook names a local kernel, and may have no `language_info`.
        "autoStartDefaultKernel": True,
    },
}


def build_jupyterlite(
    output_directory: Path, files: FileContents, python_bundle: FileContents
) -> None:
    """Build JupyterLite in `output_directory`, with `python_bundle` as its runtime.

    `files` are the initial contents of each student's work directory.
    """
    with tempfile.TemporaryDirectory() as project_directory:
        for name, data in files.items():
            write_atomically(Path(project_directory, "files", name), data)
        write_atomically(
            Path(project_directory, "jupyter-lite.json"), json.dumps(create_page_config()).encode()
        )
        write_atomically(
            Path(project_directory, "config.json"),
            json.dumps(create_build_config(output_directory)).encode(),
        )
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--config=config.json"]
        process = subprocess.run(command, cwd=project_directory, capture_output=True)
        if process.returncode:
            output = (process.stdout + process.stderr).decode(errors="replace")[-2000:]
            raise CourseError(f"The JupyterLite build failed:\n{output}")
    for name, data in (python_bundle | read_static_files(LOADER_NAME)).items():
        write_atomically(output_directory / PYODIDE_DIRECTORY / name, data)


def create_build_config(output_directory: Path) -> dict[str, Any]:
    return {
        "LiteBuildConfig": {
            "output_dir": str(output_directory),
            "apps": ["lab"],
            "no_sourcemaps": True,
            "no_unused_shared_packages": True,
            "ignore_sys_prefix": True,
            "federated_extensions": [
                str(find_installed_file(package, "labextensions/*/*/package.json").parent)
                for package in EXTENSIONS
            ],
        }
    }


def create_page_config() -> dict[str, Any]:
    """Return the contents of jupyter-lite.json.

    The storage name keeps its default, derived from the URL, so courses on one host are isolated.
    """
    kernel_settings = {
        "pyodideUrl": f"./{PYODIDE_DIRECTORY}/{LOADER_NAME}",
        "loadPyodideOptions": {"packages": SKIPPED_PACKAGES},
    }
    return {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": {
            "appName": "Logistic regression",
            "exposeAppInBrowser": True,
            "settingsOverrides": SETTINGS_OVERRIDES,
            "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel_settings},
            # Open tabs are not restored on a later visit, as each would start a kernel.
            "enableMemoryStorage": True,
            "workspacesStorageDrivers": ["memoryStorageDriver"],
            "contentsStorageDrivers": ["asyncStorage"],
        },
    }


def install_toolbar(output_directory: Path, outline_module: bytes) -> str:
    """Add the toolbar to the JupyterLite in `output_directory`, and return its subdirectory's name.

    `outline_module` describes the lessons. The index page's script is in that subdirectory too.
    """
    names = sorted(list_files(STATIC_DIRECTORY).keys() - {LOADER_NAME})
    files = read_static_files(*names) | {"outline.js": outline_module}
    # The hash in the name prevents a browser from mixing cached files of two versions.
    toolbar_directory = f"toolbar-{compute_digest(*files.values())[:8]}"
    for name, data in files.items():
        write_atomically(output_directory / toolbar_directory / name, data)
    page_path = output_directory / "lab" / "index.html"
    head = HEAD_TEMPLATE.format(
        toolbar_directory=toolbar_directory, pyodide_directory=PYODIDE_DIRECTORY
    )
    html = page_path.read_text("utf-8").replace("</head>", head, 1)
    page_path.write_text(html, "utf-8")
    return toolbar_directory


def read_static_files(*names: str) -> FileContents:
    """Return the files in static/ with these `names`, and fflate, the ZIP library they import."""
    script_path, license_path = fetch_npm_files(
        "fflate", FFLATE_VERSION, ["esm/browser.js", "LICENSE"]
    )
    paths = {"fflate.js": script_path, "fflate-LICENSE.txt": license_path}
    paths |= {name: STATIC_DIRECTORY / name for name in names}
    return {name: path.read_bytes() for name, path in paths.items()}
