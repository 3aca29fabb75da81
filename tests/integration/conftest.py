import pytest

from helpers.instructor.pipeline import stages
from tests.support.instructor import CachingGrader, Instructor


@pytest.fixture(scope="session")
def grader():
    """Yield a CachingGrader that all tests share."""
    caching_grader = CachingGrader()
    with caching_grader.pool:
        yield caching_grader


@pytest.fixture
def instructor(course, tmp_path, grader, monkeypatch):
    """Return an Instructor whose commands autograde with the cached `grader`."""
    monkeypatch.setattr(stages, "open_local_pool", grader.open_pool)
    return Instructor(course, tmp_path)
