"""Stub the plotting libraries on a site built with --no-plots, so that cells do not fail."""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from helpers.errors import CourseError

NO_PLOTS_MESSAGE = (
    "This site has no plots or sliders. The lesson's page for reading shows the picture."
)


class PlotsUnavailableError(CourseError):
    """Raised when code calls a library that the site does not include."""


class MissingModuleStub(ModuleType):
    """A module stub that returns itself for every attribute, and raises when it is called."""

    def __getattr__(self, name: str) -> MissingModuleStub:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> Any:
        raise PlotsUnavailableError(NO_PLOTS_MESSAGE)


class PyplotStub(MissingModuleStub):
    """A stub for cells that use pyplot directly. Calls are no-ops, and `show` prints a notice."""

    def __call__(self, *_: Any, **__: Any) -> PyplotStub:
        return self

    def get_fignums(self) -> list[int]:
        return []

    def show(self) -> None:
        print(NO_PLOTS_MESSAGE)


def install_plot_stubs() -> None:
    """Stub PIL and matplotlib, and wrap every function that `plots` and `widgets` export."""
    sys.modules["PIL"] = MissingModuleStub("PIL")
    sys.modules["matplotlib"] = sys.modules["matplotlib.pyplot"] = PyplotStub("matplotlib")
    from helpers import plots, widgets

    for package in [plots, widgets]:
        for name in package.__all__:
            setattr(package, name, suppress_plot_errors(getattr(package, name)))


def suppress_plot_errors(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` to print a notice and return None if it needs a missing library."""

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except ModuleNotFoundError as error:
            if not str(error.name).startswith("matplotlib"):
                raise
        except PlotsUnavailableError:
            pass
        print(NO_PLOTS_MESSAGE)
        return None

    return wrapper
