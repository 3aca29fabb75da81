"""Error handling for plots and widgets that call a student's function."""

import contextlib
import traceback
from collections.abc import Iterator

import numpy as np
from IPython.utils.capture import capture_output

from helpers.errors import CourseError


@contextlib.contextmanager
def guard_student_code() -> Iterator[None]:
    """Suppress the block's output, and convert its exceptions to a short `CourseError`.

    Without this, a slider would repeat the student's printed output at every change.
    """
    try:
        with capture_output(), np.errstate(all="ignore"):
            yield
    except CourseError:
        raise
    except NotImplementedError as error:
        function_name = traceback.extract_tb(error.__traceback__)[-1].name
        raise CourseError(
            f"This cell needs your {function_name}, which is not written yet. "
            "Write it and pass its check, then run this cell again."
        ) from None
    except Exception as error:
        raise CourseError(
            f"This cell stopped with {type(error).__name__}: {error}\n"
            "If it uses a function of yours, pass that function's check, then run it again."
        ) from error
