"""Detect from its source that an answer or a test needs a feature that WebAssembly lacks.

There, NumPy's default integers have 32 bits, and it never reports a floating-point error. Neither
causes an event that could be recorded.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from helpers.instructor.sandbox.wasm.image import GUEST_PACKAGES
from helpers.parsing import Lesson

COMMENT_PATTERN = re.compile(r'"""[\s\S]*?"""|#.*')
# An array of integers overflows silently, but only if the code also makes large numbers.
INTEGER_ARRAY_PATTERN = re.compile(
    r"[(=,] *['\"]?(np\.)?u?(int|int_|intp|long)['\"]? *[,)]|arange\(|array\(\[? *\d"
)
LARGE_NUMBER_PATTERN = re.compile(
    r"\*\* *(?!2\b)\w|<<|prod\(|power\(|\de\+?\d|(?<![.\d])\d[\d_]{4}"
)
INT32_ERROR_PATTERN = re.compile(
    r"bounds for u?int32|int64'\) to dtype\('u?int32|C long|C ssize_t|index-sized"
)
FLOATING_POINT_ERROR_PATTERN = re.compile(
    r"FloatingPointError|RuntimeWarning|seterrcall|= *['\"]raise['\"]|filter\w*\(['\"]error['\"]\)"
)
REVIEW_ADVICE = (
    "which this sandbox lacks: mark it by hand, or grade on Linux with `--sandbox bubblewrap`"
)


def find_difference(source: str, messages: str) -> str:
    """Describe the missing feature that `source` may rely on, or return "" if there is none.

    `messages` are its error messages, if it failed.
    """
    code = COMMENT_PATTERN.sub("", source)
    if FLOATING_POINT_ERROR_PATTERN.search(code):
        return f"NumPy's floating-point errors, {REVIEW_ADVICE}"
    may_overflow = (
        messages and INTEGER_ARRAY_PATTERN.search(code) and LARGE_NUMBER_PATTERN.search(code)
    )
    if may_overflow or (INT32_ERROR_PATTERN.search(messages) and "int32" not in code):
        return f"integers of 64 bits, {REVIEW_ADVICE}"
    return ""


def describe_missing_wasm_packages(lessons: list[Lesson], files: list[str]) -> Iterator[str]:
    """Yield a warning for each package that a test in `lessons` imports and wasm lacks.

    Modules among the released `files` count as available.
    """
    available_packages = {*sys.stdlib_module_names, *GUEST_PACKAGES, "IPython", "helpers"}
    available_packages |= {PurePosixPath(name.partition("/")[0]).stem for name in files}
    for test in [test for lesson in lessons for test in lesson.tests]:
        for package in sorted(
            {name.partition(".")[0] for name in test.imports} - available_packages
        ):
            yield (
                f"The test {test.key} needs {package}, which the wasm sandbox lacks. "
                "Grade on Linux, with bubblewrap."
            )
