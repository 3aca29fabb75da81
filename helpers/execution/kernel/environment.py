"""The environment in which a notebook runs: its modules, and a `helpers` that displays nothing."""

import builtins
import contextlib
import importlib
import itertools
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, MutableMapping
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.utils.capture import capture_output as capture_display

import helpers
from helpers.execution.kernel.events import monitor_exceptions
from helpers.execution.kernel.shell import get_shell
from helpers.execution.kernel.stubs import Stub, StubModule
from helpers.runtime import capture_output, preserve_state, restrict_io, silence_output

MISSING = object()
DISPLAY_FUNCTIONS = ["check", "hint", "solution", "status", "use_dataset"]


@contextlib.contextmanager
def patch_dict(mapping: MutableMapping[str, Any], values: dict[str, Any]) -> Iterator[None]:
    """Set `values` in `mapping` until the context exits. Changes to other keys are kept."""
    original_values = {name: mapping.get(name, MISSING) for name in values}
    mapping.update(values)
    try:
        yield
    finally:
        for name, value in original_values.items():
            if value is MISSING:
                mapping.pop(name, None)
            else:
                mapping[name] = value


def patch_helpers(**values: Any) -> contextlib.AbstractContextManager[None]:
    """Return a context manager that sets `values` as attributes of the `helpers` package."""
    return patch_dict(vars(helpers), values)


@contextlib.contextmanager
def enter_notebook(main_module: ModuleType, get_dependency: Callable[[str], Any]) -> Iterator[None]:
    """Install `main_module` as `__main__`, with display and input disabled, in the context.

    `get_dependency` replaces `helpers.earlier`.
    """

    @contextlib.contextmanager
    def run_example(*_: Any, **__: Any) -> Iterator[None]:
        with silence_output(), preserve_state(vars(main_module)):
            yield

    shell, directory = get_shell(), str(Path.cwd())
    packages = {name: StubModule(f"helpers.{name}") for name in ["plots", "widgets"]}
    functions = {name: Stub(f"helpers.{name}") for name in DISPLAY_FUNCTIONS}
    modules = {module.__name__: module for module in [main_module, *packages.values()]}
    with (
        patch_helpers(earlier=get_dependency, example=run_example, **packages, **functions),
        patch_dict(sys.modules, modules),
        patch_dict(vars(builtins), {"input": shell.simulate_input, "breakpoint": shell.do_nothing}),
        patch_dict(vars(os), {"system": shell.run_os_system}),
        patch_dict(vars(tempfile), {"tempdir": directory}),
        shell.use_namespace(main_module),
        allow_imports_from(directory),
        monitor_exceptions(directory),
        contextlib.chdir(directory),  # restores it if a cell changes directory
        capture_output(),
        warnings.catch_warnings(),
    ):
        warnings.showwarning = shell.do_nothing
        yield


def write_files(files: dict[str, bytes]) -> None:
    """Write `files` to the current directory, and invalidate the cached imports of them."""
    for name, content in files.items():
        path = Path(name).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if getattr(sys.modules.get(path.stem), "__file__", None) == str(path):
            del sys.modules[path.stem]
    if files:
        importlib.invalidate_caches()


@contextlib.contextmanager
def allow_imports_from(directory: str) -> Iterator[None]:
    """Make the modules in `directory` importable, without shadowing an installed package."""
    path, module_count = list(sys.path), len(sys.modules)
    sys.path[:] = [*filter(None, path), directory]
    try:
        yield
    finally:
        sys.path[:] = path
        sys.path_importer_cache.pop(directory, None)
        new_modules = itertools.islice(
            reversed(sys.modules), max(len(sys.modules) - module_count, 0)
        )
        for name in list(new_modules):
            if str(getattr(sys.modules[name], "__file__", "")).startswith(directory + os.sep):
                del sys.modules[name]


@contextlib.contextmanager
def isolate_from_host(working_directory: Path) -> Iterator[None]:
    """Protect the host's Jupyter kernel from a notebook that runs inside the context.

    Writes are restricted to `working_directory`. Displays, figures and the random state are
    discarded.
    """
    get_shell()  # creating it writes outside `working_directory`
    with (
        contextlib.chdir(working_directory),
        restrict_io(working_directory),
        capture_display(stdout=False, stderr=False),  # what `display` would show
        close_new_figures(),
        preserve_state({}),  # the random state
    ):
        yield


@contextlib.contextmanager
def close_new_figures() -> Iterator[None]:
    """Close the figures created in the context, or Jupyter would show them under its cell."""

    def get_figure_numbers() -> set[int]:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return set(pyplot.get_fignums()) if pyplot else set()

    initial_figures = get_figure_numbers()
    try:
        yield
    finally:
        for figure_number in get_figure_numbers() - initial_figures:
            sys.modules["matplotlib.pyplot"].close(figure_number)
