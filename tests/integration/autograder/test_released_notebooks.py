"""Notebooks that students saved from an earlier release, graded against today's lessons."""

import contextlib
import tarfile

import pytest

from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.workers.job import GradingJob
from helpers.instructor.workers.worker import Worker, create_trusted_executor
from helpers.parsing import SubmissionFiles
from tests.support.paths import FIXTURES
from tests.support.students import FULL_POINTS, POINTS, NotebookSet

WRITTEN_ANSWER = "The test cost would rise."


@pytest.fixture(scope="module", params=["format_1", "format_2"], ids=["0.1.0", "0.2.0"])
def old_notebooks(request, tmp_path_factory):
    """Return the directory of the blank notebooks that an earlier release handed out."""
    directory, prefix = tmp_path_factory.mktemp(request.param), "course/.logreg/release/logreg"
    with tarfile.open(FIXTURES / f"{request.param}.tar.xz") as archive:
        members = [member for member in archive if member.name.startswith(prefix)]
        archive.extractall(directory, members, filter="data")
    return directory / prefix


@pytest.fixture(scope="module")
def grade_notebooks(released):
    job = GradingJob.from_directory(CourseDirectory(released), 30, False, [])
    with contextlib.closing(Worker(job, create_trusted_executor)) as worker:
        yield lambda notebooks: worker.grade_files(SubmissionFiles(notebooks.to_bytes()))


def test_blank_notebooks_are_recognised_and_not_attempted(old_notebooks, grade_notebooks):
    result = grade_notebooks(NotebookSet(old_notebooks, **dict.fromkeys(POINTS)))
    assert len(result.lessons) == 8 and set(result.scores.values()) == {0}
    assert not any(result.answers.values())


def test_solved_notebooks_get_full_points_and_keep_written_answer(old_notebooks, grade_notebooks):
    result = grade_notebooks(NotebookSet(old_notebooks, written_overfitting=WRITTEN_ANSWER))
    assert sum(filter(None, result.scores.values())) == FULL_POINTS
    assert result.answers["07_model/written_overfitting"] == WRITTEN_ANSWER
    assert not result.review_reasons and not any(result.added_cells.values())
