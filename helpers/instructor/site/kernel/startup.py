"""Start the kernel before JupyterLite mounts the student's work directory.

After the mount, every access to that directory is a slow request to the browser's storage.
"""

import gc
import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .output_limiter import install_output_limiter
from .plot_stubs import install_plot_stubs

WORK_DIRECTORY = "/drive"
# The first cell needs these. They load while the student reads the lesson's introduction.
PRELOADED_MODULES = ["helpers.student", "helpers.plots", "helpers.widgets"]
TERMINAL_STUB: Any = SimpleNamespace(embed=None)
PIP_DISABLED_MESSAGE = "Nothing can be installed on this site. The lessons need only what is here."


def start_kernel() -> None:
    """Configure the environment and the IPython shell, and import `PRELOADED_MODULES`."""
    gc.disable()  # imports create almost no garbage, so collecting would only waste time
    fingerprint = Path(__file__).with_name("fingerprint.txt").read_text()
    os.environ["LOGREG_WORK"] = WORK_DIRECTORY
    os.environ["LOGREG_CACHE"] = f"{WORK_DIRECTORY}/.cache"
    os.environ["LOGREG_PASSES"] = f"{WORK_DIRECTORY}/.passes-{fingerprint}.json"
    install_piplite_stub()
    sys.modules["IPython.terminal.embed"] = TERMINAL_STUB  # avoids importing 200 unused modules
    kernel = importlib.import_module("pyodide_kernel")
    kernel.ipython_shell.Completer.use_jedi = False  # the built-in completer needs no library
    install_output_limiter(kernel)
    if not importlib.util.find_spec("matplotlib"):
        install_plot_stubs()
    for module_name in PRELOADED_MODULES:
        importlib.import_module(module_name)
    sys.path[:] = [*filter(None, sys.path), ""]  # search the slow work directory last
    kernel.ipython_shell.events.register("pre_run_cell", invalidate_import_cache)
    gc.freeze()
    gc.enable()


def invalidate_import_cache(_: object) -> None:
    """Drop the current directory's cached finder, so that new modules can be imported.

    The finder relies on the directory's mtime, which a new file does not update in JupyterLite.
    """
    sys.path_importer_cache.pop(str(Path.cwd()), None)


def install_piplite_stub() -> None:
    """Replace piplite, which JupyterLite configures in every kernel and uses to expand `%pip`."""

    async def get_transformed_code(arguments: list[str]) -> str:
        return f"print({PIP_DISABLED_MESSAGE!r})\n"

    piplite: Any = SimpleNamespace(get_transformed_code=get_transformed_code)
    piplite.piplite = piplite.cli = piplite
    sys.modules |= dict.fromkeys(["piplite", "piplite.piplite", "piplite.cli"], piplite)
