"""Undo a student's changes to the libraries that a plain test relies on."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

ALWAYS_PROTECTED_PACKAGES = ("builtins", "numpy")
# The kernel itself replaces parts of these.
UNPROTECTED_PACKAGES = {"helpers", "sys", "warnings", "__main__"}


class LibraryAttribute(NamedTuple):
    """The original `value` of the attribute `name` of a module, class or function in `package`."""

    package: str
    owner: Any
    name: str
    value: Any


class LibrarySnapshot:
    """The functions, classes, submodules and constants of some packages, as they were imported."""

    def __init__(self, module_names: list[str]) -> None:
        for name in ["numpy.testing", *module_names]:
            if name.partition(".")[0] not in UNPROTECTED_PACKAGES:
                with contextlib.suppress(Exception):  # the cell that imports it will report that
                    importlib.import_module(name)
        packages = {name.partition(".")[0] for name in [*ALWAYS_PROTECTED_PACKAGES, *module_names]}
        self.modules = {
            name: module
            for name, module in sys.modules.items()
            if name.partition(".")[0] in packages - UNPROTECTED_PACKAGES and module is not None
        }
        self.attributes = [
            LibraryAttribute(name.partition(".")[0], *attribute)
            for name, module in self.modules.items()
            for attribute in list_attributes(module)
        ]

    def restore(self) -> list[LibraryAttribute]:
        """Restore each attribute that was replaced or deleted, and return those attributes."""
        sys.modules.update(self.modules)
        changed_attributes = [
            attribute
            for attribute in self.attributes
            if getattr(attribute.owner, attribute.name, None) is not attribute.value
        ]
        for attribute in changed_attributes:
            setattr(attribute.owner, attribute.name, attribute.value)
        return changed_attributes


def list_attributes(module: ModuleType) -> Iterator[tuple[Any, str, Any]]:
    """Yield the owner, name and value of each attribute of `module` that must be protected."""
    for name, value in list(vars(module).items()):
        if name.startswith("__") and name != "__import__":
            continue
        if callable(value) or isinstance(value, ModuleType | float):
            yield module, name, value
        if isinstance(value, FunctionType):
            yield value, "__code__", value.__code__
        elif isinstance(value, type) and value.__module__ == module.__name__:
            for method_name, method in vars(value).items():
                if isinstance(method, FunctionType):
                    yield value, method_name, method
