import pytest

from helpers.student import course, earlier_answers


@pytest.fixture
def work_directory(tmp_path, monkeypatch):
    (tmp_path / "my wörk").mkdir()
    monkeypatch.chdir(tmp_path / "my wörk")
    return tmp_path / "my wörk"


@pytest.fixture
def handout_installation(monkeypatch, released):
    """Simulate a handout, which has the eight core lessons and no solutions."""
    monkeypatch.setattr(course, "HAS_SOLUTIONS", False)
    monkeypatch.setattr(earlier_answers, "HAS_SOLUTIONS", False)
    monkeypatch.setattr(course, "NOTEBOOKS", released / "release/logreg")
    course.load_solution_sources.cache_clear()
    course.get_matcher.cache_clear()
    yield
    course.load_solution_sources.cache_clear()
    course.get_matcher.cache_clear()
