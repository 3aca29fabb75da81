"""Stubs for plotting libraries. Calling one draws nothing; reading a value from one is an event."""

import dis
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from helpers.execution.kernel.events import record_event
from helpers.execution.protocol import EventType


def define_conversion(value: Any) -> Callable[..., Any]:
    """Return a special method that records an event, and returns the fixed `value`."""

    def convert(self: Stub, *_: Any) -> Any:
        record_event(EventType.STUB_VALUE, self._library)
        return value

    return convert


class Stub:
    """A stand-in for any object of a stubbed library.

    Attributes, calls and arithmetic return it.
    """

    last_called: Stub | None = None

    def __init__(self, library: str) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Stub:
        if name.startswith("_"):  # Python, NumPy and IPython probe for these
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> Stub:
        Stub.last_called = self
        return self

    def __iter__(self) -> Iterator[Stub]:
        caller = sys._getframe(1)
        instruction = next(
            s for s in dis.get_instructions(caller.f_code) if s.offset == caller.f_lasti
        )
        # In `(line,) = plot(...)`, the caller's bytecode gives the item count.
        return iter(
            [self] * (instruction.argval if instruction.opname == "UNPACK_SEQUENCE" else len(self))
        )

    def __exit__(self, *_: Any) -> None:
        pass

    def __format__(self, specification: str) -> str:
        return repr(self)

    __getitem__ = __setitem__ = __enter__ = __neg__ = __call__
    __add__ = __radd__ = __sub__ = __rsub__ = __call__
    __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __call__
    __len__ = __index__ = define_conversion(1)
    __float__ = define_conversion(1.0)
    __bool__ = __lt__ = __le__ = __gt__ = __ge__ = define_conversion(True)
    __eq__ = __contains__ = __instancecheck__ = define_conversion(False)
    __hash__ = object.__hash__


class StubModule(ModuleType):
    """A module in which every public attribute is a `Stub`."""

    def __getattr__(self, name: str) -> Stub:
        if name == "__all__" and not any(key[0] != "_" for key in vars(self)):
            record_event(EventType.STUB_VALUE, self.__name__)  # `import *` gets no names
        stub: Stub = getattr(Stub(self.__name__), name)
        return stub
