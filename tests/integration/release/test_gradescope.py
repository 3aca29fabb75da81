"""The autograder in a replica of Gradescope's directories, tested against its specification."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

from helpers.data.cache import get_cache_directory
from helpers.files import create_zip
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.gradescope import run
from helpers.instructor.gradescope.package import deserialize_job, write_package
from tests.support.students import FULL_POINTS, MIRRORED_SIGMOID, NO_AVERAGE, POINTS, NotebookSet

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]

MAX_MEMORY_BYTES = 768 * 2**20
SIGMOID_BODY = "return 1 / (1 + np.exp(-z))"
NUMBER = int | float
RESULT_SCHEMA = {"score": NUMBER, "output": str, "output_format": str, "tests": list}
TEST_SCHEMA = {"score": NUMBER, "max_score": NUMBER, "name": str, "status": str, "output": str}
TEST_SCHEMA |= {"output_format": str, "visibility": str, "tags": list}


@pytest.fixture(scope="module")
def autograder(released, tmp_path_factory):
    """Build the autograder as Gradescope builds its image, but with the download cache filled."""
    root = tmp_path_factory.mktemp("autograder")
    course = shutil.copytree(released, tmp_path_factory.mktemp("instructor") / "course")
    write_package(CourseDirectory(course))
    with zipfile.ZipFile(course / "gradescope.zip") as archive:
        archive.extractall(root / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(mode)
    (root / "source/cache").symlink_to(get_cache_directory())
    environment = os.environ | {"AUTOGRADER": str(root)}
    subprocess.run(["bash", root / "source/setup.sh"], env=environment, cwd="/", check=True)
    return root


def run_autograder(root, files):
    """Grade `files` in `root`, assert the results' schema and the memory limit, and return them."""
    for directory_name in ["submission", "results"]:
        shutil.rmtree(root / directory_name, ignore_errors=True)
        (root / directory_name).mkdir()
    for name, content in files.items():
        (root / "submission" / name).write_bytes(content)
    environment = {"AUTOGRADER": str(root), "PATH": os.defpath}
    with psutil.Popen(["./run_autograder"], cwd=root, env=environment) as process:
        peak_bytes = 0
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak_bytes = max(
                    peak_bytes,
                    sum(child.memory_info().rss for child in process.children(recursive=True)),
                )
            time.sleep(0.05)
    print(f"at most {peak_bytes >> 20} MB")
    assert process.returncode == 0 and peak_bytes < MAX_MEMORY_BYTES

    results = json.loads((root / "results/results.json").read_bytes())
    assert all(isinstance(value, RESULT_SCHEMA[key]) for key, value in results.items())
    for test in results.get("tests", []):
        assert all(isinstance(value, TEST_SCHEMA[key]) for key, value in test.items())
        assert 0 <= test["score"] <= test["max_score"]
        assert test["status"] == ("passed" if test["score"] == test["max_score"] else "failed")
        assert (test["output_format"], test["visibility"]) == ("text", "visible")
    assert results["score"] == sum(test["score"] for test in results.get("tests", []))
    return results


def index_tests_by_exercise(results):
    return {test["name"].rpartition(" ")[2]: test for test in results["tests"]}


def test_results_contain_score_and_diagnostic_per_exercise(autograder):
    submission = NotebookSet(sigmoid=MIRRORED_SIGMOID, propagate=NO_AVERAGE, predict=None)
    results = run_autograder(autograder, {"submission.zip": create_zip(submission.to_bytes())})
    tests = index_tests_by_exercise(results)
    assert {name: test["max_score"] for name, test in tests.items()} == POINTS
    assert results["score"] == FULL_POINTS - 2 - 2 - 3
    assert "mirror image" in tests["sigmoid"]["output"]
    assert "average over m" in tests["propagate"]["output"]
    assert "not attempted" in tests["predict"]["output"]
    assert "Written answers" in results["output"]


def test_answer_cannot_open_private_files_or_exhaust_memory(autograder):
    paths = ["source/course.json", "source/helpers/reference.py", "results/results.json"]
    answer_source = f"""
opened_files = []
for path in {[str(autograder / path) for path in paths]}:
    for mode in "ra":
        try:
            opened_files.append(open(path, mode))
        except OSError:
            pass
allocations = []
try:
    for name in "abcd":
        open(name, "wb").write(b"x" * 15 * 2**20)
    while True:
        allocations.append(b"x" * 2**22)
except MemoryError:
    allocations.clear()
def sigmoid(z):
    assert not opened_files
    {SIGMOID_BODY}
"""
    submission = NotebookSet(pattern="0[12]_*", sigmoid=answer_source)
    large_output = {"output_type": "stream", "name": "stdout", "text": "x" * 60 * 2**20}
    submission.get_cell("flatten")["outputs"] = [large_output]
    assert (
        index_tests_by_exercise(run_autograder(autograder, submission.to_bytes()))["sigmoid"][
            "score"
        ]
        == 2
    )


def test_corrupt_notebook_is_reported_and_fails_only_its_exercise(autograder):
    submission = NotebookSet(pattern="0[12]_*").transform_file(
        "02_sigmoid.ipynb", lambda data: data[:3000]
    )
    results = run_autograder(
        autograder, submission.to_bytes() | {"more.zip": b"PK\x03\x04 and no more"}
    )
    tests = index_tests_by_exercise(results)
    assert (results["score"], tests["sigmoid"]["tags"]) == (3, ["needs attention"])
    assert "Not graded: 02_sigmoid.ipynb" in tests["sigmoid"]["output"]
    assert "more.zip" in results["output"]


@pytest.mark.parametrize(
    ("files", "expected_message"),
    [
        ({}, "the submission is empty"),
        ({"work.pdf": b"%PDF"}, "none of the files is a notebook"),
        ({"big.ipynb": b"{" * 65 * 2**20}, "larger than 64 MB"),
    ],
    ids=["empty", "a PDF", "too large"],
)
def test_ungradable_upload_scores_zero_with_message(autograder, files, expected_message):
    results = run_autograder(autograder, files)
    assert results["score"] == 0 and expected_message in results["output"]


def test_grader_crash_leaves_fallback_result(autograder):
    job_path = autograder / "source/course.json"
    moved_path = job_path.rename(job_path.with_name("moved"))
    try:
        assert "could not finish" in run_autograder(autograder, {})["output"]
    finally:
        moved_path.rename(job_path)


def test_exercises_after_timeout_are_flagged(autograder, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "GRADING_TIMEOUT", 0)
    job = deserialize_job((autograder / "source/course.json").read_text("utf-8"), [autograder])
    test = index_tests_by_exercise(run.grade_directory(job, NotebookSet().save(tmp_path)))["model"]
    assert test["tags"] == ["needs attention"] and "used up all the time" in test["output"]
