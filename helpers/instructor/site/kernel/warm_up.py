"""Run typical lesson code, and write bytecode for every module that it imports.

Compilation would dominate the kernel's startup time. The bytecode must match Pyodide's Python
version, so this module runs in Pyodide at build time.
"""

import functools
import importlib.util
import marshal
import os
import sys
import zipimport
from pathlib import Path
from typing import Any

from .startup import start_kernel

SITE_PACKAGES, STANDARD_LIBRARY = Path(__file__).parents[1], Path("/standard_library")
# Tracebacks need these sources. Those of other packages would add megabytes to the download.
PACKAGES_WITH_SOURCES = ["helpers", "numpy"]
# PEP 552: a hash-based .pyc that is never validated against its source.
UNCHECKED_PYC_HEADER = (1).to_bytes(4, "little") + bytes(8)

LESSON_CODE = """
import numpy.linalg, numpy.random, pygments.formatters.terminal256, pygments.lexers.python
import helpers, importlib.readers, stack_data
for name in helpers.__all__:
    getattr(helpers, name)
helpers.load_dataset("coats")
helpers.status()
"""
PLOT_CODE = """
import contourpy, helpers.data.photos, matplotlib.pyplot, matplotlib_inline.backend_inline
helpers.widgets.finished_model()
helpers.plots.course_map()
"""


def run_warm_up() -> None:
    """Start the kernel, run the lesson code, and compile `helpers` and every imported module."""
    enable_bytecode_cache()
    code = LESSON_CODE + PLOT_CODE if importlib.util.find_spec("matplotlib") else LESSON_CODE
    try:
        start_kernel()
        # There is no front end to receive comm messages.
        sys.modules["pyodide_kernel"].ipython_shell.send_comm = lambda *_: None
        del os.environ["LOGREG_WORK"]
        exec(code, {})
    finally:
        sys.stderr, sys.excepthook = sys.__stderr__, sys.__excepthook__  # undo the kernel's hooks
    specs: list[Any] = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
    for path in SITE_PACKAGES.glob("helpers/**/*.py"):
        specs.append(importlib.util.spec_from_file_location(path.stem, path))
    for source, spec in {spec.origin: spec for spec in specs if spec and spec.origin}.items():
        if source.endswith(".py"):
            write_bytecode(Path(source), spec)


def enable_bytecode_cache() -> None:
    """Cache compiled code, so that `write_bytecode` does not compile each module again."""
    sys.dont_write_bytecode, sys.pycache_prefix = False, "/tmp/bytecode"
    zipimport_module: Any = zipimport
    zipimport_module._compile_source = functools.cache(zipimport_module._compile_source)


def write_bytecode(source: Path, spec: Any) -> None:
    """Write the .pyc for `source`, using the loader in `spec`. Delete a source that is unneeded."""
    code = spec.loader.get_code(spec.name)
    if not source.is_relative_to(SITE_PACKAGES):
        path = STANDARD_LIBRARY / source.relative_to(spec.loader.archive).with_suffix(".pyc")
    elif source.relative_to(SITE_PACKAGES).parts[0] in PACKAGES_WITH_SOURCES:
        path = source.parent / "__pycache__" / f"{source.stem}.{sys.implementation.cache_tag}.pyc"
    else:
        path = source.with_suffix(".pyc")
        source.unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(importlib.util.MAGIC_NUMBER + UNCHECKED_PYC_HEADER + marshal.dumps(code))
