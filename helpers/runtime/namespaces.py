"""Run a solution in its own namespace, so that two solutions' helpers cannot collide."""

from collections.abc import Mapping
from types import CodeType
from typing import Any

import numpy as np

from helpers.runtime.introspection import Function


class ChainedGlobals(dict[str, Any]):
    """Globals that look up any other name in `shared` when it is read."""

    shared: Mapping[str, Any]

    def __missing__(self, name: str) -> Any:
        return self.shared[name]


def load_function(name: str, code: str | CodeType, shared: Mapping[str, Any]) -> Function:
    """Run `code` with access to `np` and `shared`, and return its function `name`."""
    namespace = ChainedGlobals(np=np, __name__=shared.get("__name__", "solution"))
    namespace.shared = shared
    exec(code, namespace)
    function: Function = namespace[name]
    return function
