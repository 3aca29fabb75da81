"""Warm up Python on import. The host then saves its memory as the snapshot for every run."""

import functools
import sys
import zipimport

sys.stderr = open("/dev/grader", "w", buffering=1)  # noqa: PTH123, SIM115
# Python would compile each module of the standard library twice, as it is in a ZIP file.
compile_source = functools.lru_cache(1)(zipimport._compile_source)  # type: ignore[attr-defined]
zipimport._compile_source = compile_source  # type: ignore[attr-defined]

from . import tasks  # noqa: E402

tasks.warm_up_guest()
sys.stderr = sys.__stderr__
