"""Build the handout ZIP: notebooks, data, and the `helpers` package without any solution."""

import importlib.metadata
import json
import re
import sys

from helpers.exercises.private import Exercises, serialize_exercises
from helpers.exercises.private.questions import build_practice_pool
from helpers.files import compute_digest, create_zip, list_files
from helpers.installation import MATERIAL, list_student_files
from helpers.instructor.release.notebooks import StudentNotebooks
from helpers.instructor.workers import update_case_cache
from helpers.questions import PRACTICE_POOL, serialize_pool

HANDOUT_DIRECTORY = "logreg-handout"
# The dependencies that student code imports. `list_dependencies` adds NumPy.
STUDENT_DEPENDENCIES = [
    *["h5py", "ipython", "ipywidgets", "jupyterlab", "lazy-loader", "markupsafe", "matplotlib"],
    *["chardet", "nbformat", "pillow", "platformdirs", "requests", "threadpoolctl", "tqdm"],
]
INTEL_MAC_MARKER = "sys_platform == 'darwin' and platform_machine == 'x86_64'"
NOT_INTEL_MAC_MARKER = "sys_platform != 'darwin' or platform_machine != 'x86_64'"
PLATFORM_MARKERS = [
    "sys_platform == 'win32' and platform_machine == 'AMD64'",
    "sys_platform == 'darwin' and platform_machine == 'arm64'",
    INTEL_MAC_MARKER,
    "sys_platform == 'linux' and platform_machine == 'aarch64'",
    "sys_platform == 'linux' and platform_machine == 'x86_64'",
]
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"

README_TEMPLATE = """\
# Logistic regression, by writing it

Unzip this folder and install [uv](https://docs.astral.sh/uv/getting-started/installation/).
Then, in a terminal in this folder:

```sh
uv run logreg start
```

The first run installs what the course needs. JupyterLab opens on your own copy of these
notebooks, in `logreg-work/`:

{lessons}

Take them in order: each uses the functions that you wrote in the ones before, so save as you go.
Run the same command to carry on another day.{supplied}

| Command | Does |
|---|---|
| `uv run logreg status` | shows which exercises pass, and what to do next |
| `uv run logreg reset {first}` | gives a fresh copy of that notebook, and keeps your old one |
| `uv run logreg submit` | packs your work into `logreg-work/submission.zip`: hand that in |

Without uv: `pip install .` with Python {python}, then the same commands without `uv run`.

## Other editors

For VS Code, install its Python and Jupyter extensions, and run `uv run logreg start` once; Ctrl+C
stops JupyterLab. Open this folder in VS Code, and then a notebook in `logreg-work/`. Click
**Select Kernel**, then **Python Environments**, and choose `.venv`. Save before you go on: later
lessons, `status` and `submit` read the saved files.

Colab cannot run the checks. To work without an install, ask your instructor for the course's site.

## Credit

The exercise's idea comes from deeplearning.ai. The built-in pictures are from Fashion-MNIST
(Zalando SE, MIT licence; see `helpers/data/coats/LICENSE`).
"""

SUPPLIED_FUNCTIONS_TEMPLATE = "\n\nFunctions from other lessons come with this homework: {names}."

PYPROJECT_TEMPLATE = """\
[project]
name = "logreg-handout"
version = "{version}"
# The Python and the NumPy that your work is graded with.
requires-python = "=={python}.*"
dependencies = {dependencies}
scripts.logreg = "helpers.cli:main"

[tool.uv]
# Choose versions that need no compiler on any of these computers.
no-build = true
no-binary-package = ["logreg-handout"]
required-environments = {platforms}

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[tool.hatch.build.targets.wheel]
bypass-selection = true
force-include.helpers = "helpers"
force-include.notebooks = "helpers/material/notebooks"
"""


def build_handout(notebooks: StudentNotebooks, exercises: Exercises) -> bytes:
    """Return the handout ZIP for `notebooks`, with the visible cases of `exercises`."""
    files = {
        "README.md": render_readme(notebooks).encode(),
        "LICENSE": (MATERIAL / "LICENSE").read_bytes(),
    }
    for name, path in list_files(notebooks.directory).items():
        files[f"notebooks/{name}"] = path.read_bytes()
    for name, path in list_student_files().items():
        files[f"helpers/{name}"] = path.read_bytes()
    update_case_cache()
    for name, content in serialize_exercises(exercises.values()).items():
        files[f"helpers/{name}"] = content
    # A renamed notebook still passes its original name to `show_practice`.
    text = "".join(name + files[f"notebooks/{name}"].decode() for name in notebooks.titles)
    pool = build_practice_pool(item for item in exercises.values() if item.spec.lesson in text)
    files[f"helpers/{PRACTICE_POOL}"] = serialize_pool(pool)
    if notebooks.supplied_functions:
        files["helpers/student/supplied.py"] = notebooks.render_supplied_module().encode()
    files["pyproject.toml"] = render_pyproject(compute_digest(*files, *files.values())).encode()
    return create_zip({f"{HANDOUT_DIRECTORY}/{name}": content for name, content in files.items()})


def render_readme(notebooks: StudentNotebooks) -> str:
    names = ", ".join(f"`{name}`" for name in notebooks.supplied_functions)
    return README_TEMPLATE.format(
        lessons="\n".join(
            f"- `{filename}`: {title}" for filename, title in notebooks.titles.items()
        ),
        supplied=SUPPLIED_FUNCTIONS_TEMPLATE.format(names=names) if names else "",
        first=min(notebooks.titles).removesuffix(".ipynb"),
        python=PYTHON_VERSION,
    )


def render_pyproject(fingerprint: str) -> str:
    """Return the handout's pyproject.toml.

    `fingerprint` is part of the version, so that a corrected handout is reinstalled.
    """
    return PYPROJECT_TEMPLATE.format(
        version=f"{importlib.metadata.version('logreg-course')}+{fingerprint[:8]}",
        python=PYTHON_VERSION,
        dependencies=json.dumps(list_dependencies(), indent=4),
        platforms=json.dumps(PLATFORM_MARKERS, indent=4),
    )


def list_dependencies() -> list[str]:
    """Return the handout's requirements, with NumPy pinned to the grader's minor version."""
    requirements = importlib.metadata.requires("logreg-course") or []
    student_requirements = [
        requirement
        for requirement in requirements
        if re.split(r"[^\w-]", requirement)[0] in STUDENT_DEPENDENCIES
    ]
    numpy_version = importlib.metadata.version("numpy")
    minor_version = ".".join(numpy_version.split(".")[:2])
    # Libraries are dropping Intel Mac wheels, so accept an older NumPy on that platform.
    return [
        *student_requirements,
        f"numpy=={minor_version}.*; {NOT_INTEL_MAC_MARKER}",
        f"numpy>=2.0,<={numpy_version}; {INTEL_MAC_MARKER}",
    ]
