"""Build the course, or a class's handout, as a static site that runs Python in the browser."""

from helpers.instructor.site.build import build_site

__all__ = ["build_site"]
