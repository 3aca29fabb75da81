"""The exceptions that are shown without a traceback."""


class CourseError(Exception):
    """An error that the user can fix. Its message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        # IPython prints these lines in place of the traceback.
        return [str(self)]


class CheckerError(Exception):
    """A bug in the course's own code. It says nothing about the student's answer."""
