"""Restore the variables and random state that a student's code changes."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np


@contextlib.contextmanager
def preserve_state(variables: dict[str, Any]) -> Iterator[None]:
    """Restore `variables` and the state of both random generators after the block."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with preserve_variables(variables):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextlib.contextmanager
def preserve_variables(variables: dict[str, Any]) -> Iterator[None]:
    """Restore the bindings in `variables` after the block."""
    saved = dict(variables)
    try:
        yield
    finally:
        for name in variables.keys() - saved.keys():
            del variables[name]
        variables.update(saved)
