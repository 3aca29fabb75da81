"""Selecting lessons with --lessons, and starting a new term with --from."""

import ast
import itertools
import re
import shutil
import zipfile

import pytest
from nbgrader.api import Gradebook

from helpers.errors import CourseError
from helpers.exercises import EXERCISES
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.release.release import release_course
from helpers.instructor.release.source import parse_lessons
from helpers.instructor.settings import read_settings
from tests.support.solutions import split_solution


def read_handout(course):
    with zipfile.ZipFile(course / "handout.zip") as archive:
        return {
            name.partition("/")[2]: archive.read(name).decode(errors="ignore")
            for name in archive.namelist()
        }


def list_supplied_functions(files):
    module = ast.parse(files.get("helpers/student/supplied.py", ""))
    return {node.name for node in module.body if isinstance(node, ast.FunctionDef)}


def list_notebooks(files):
    return sorted(name.removeprefix("notebooks/") for name in files if name.endswith(".ipynb"))


@pytest.fixture(scope="module")
def partial_release(tmp_path_factory):
    course = tmp_path_factory.mktemp("homework") / "hw"
    return course, release_course(course, lessons="2,5-6")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("5-8", {5, 6, 7, 8}), ("03", {3}), ("1, 4 – 5", {1, 4, 5}), ("2 1 2", {1, 2})],
)
def test_parse_lessons_accepts_numbers_and_ranges(text, expected):
    assert parse_lessons(text) == expected


@pytest.mark.parametrize("text", ["", "8-5", "1-99", "5-", "five", "1-99999999999"])
def test_invalid_selection_is_rejected_before_course_is_created(text, tmp_path):
    with pytest.raises(CourseError, match="--lessons cannot use"):
        release_course(tmp_path / "hw", lessons=text)
    assert not (tmp_path / "hw").exists()


def test_default_release_has_eight_lessons_and_no_supplied_functions(released):
    files = read_handout(released)
    assert [int(name[:2]) for name in list_notebooks(files)] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert not list_supplied_functions(files)


def test_only_required_unassigned_functions_are_supplied(partial_release):
    course, output = partial_release
    files = read_handout(course)
    assert list_supplied_functions(files) == {
        "flatten",
        "standardize",
        "initialize_with_zeros",
        "propagate",
    }
    assert all(
        name in output and name in files["README.md"] for name in list_supplied_functions(files)
    )
    assert "for 11 points" in output
    for name in ["sigmoid", "optimize", "predict"]:
        last_line = split_solution(name)[1].splitlines()[-1].strip()
        assert not any(last_line in text for text in files.values())


def test_no_solution_contains_another_solution():
    lines = {name: set(split_solution(name)[1].splitlines()) for name in EXERCISES}
    for name, other_name in itertools.permutations(lines, 2):
        assert not lines[name] <= lines[other_name], (name, other_name)


def test_links_and_readme_refer_only_to_assigned_lessons(partial_release):
    files = read_handout(partial_release[0])
    first, second, last = list_notebooks(files)
    assert set(re.findall(r"\d\d_\w+\.ipynb", files["README.md"])) == {first, second, last}
    links = {
        name: re.findall(r"\]\((\w+\.ipynb)", files[f"notebooks/{name}"])
        for name in list_notebooks(files)
    }
    assert second in links[first] and last in links[second]
    assert {link for targets in links.values() for link in targets} <= {first, second, last}
    assert "last notebook of this homework" in files[f"notebooks/{last}"]


def test_lessons_can_change_until_submission_exists(partial_release, tmp_path):
    course = shutil.copytree(partial_release[0], tmp_path / "hw")
    removed_content = (course / "source/logreg/06_predict.ipynb").read_bytes()
    release_course(course, lessons="1-2")
    expected = ["01_preprocessing.ipynb", "02_sigmoid.ipynb"]
    assert list_notebooks(read_handout(course)) == expected
    assert sorted(path.name for path in (course / "release/logreg").iterdir()) == expected
    assert (course / "replaced/06_predict-1.ipynb").read_bytes() == removed_content

    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        gradebook.add_student("a")
        gradebook.add_submission("logreg", "a")
    with pytest.raises(CourseError, match="lessons cannot change"):
        release_course(course, lessons="1-3")
    assert sorted(path.name for path in (course / "source/logreg").iterdir()) == expected


def test_new_term_keeps_edits_and_omits_student_data(partial_release, tmp_path):
    previous_root, new_root = (
        shutil.copytree(partial_release[0], tmp_path / "old"),
        tmp_path / "new",
    )
    lesson = previous_root / "source/logreg/02_sigmoid.ipynb"
    lesson.write_bytes(lesson.read_bytes().replace(b'"points": 2', b'"points": 5'))
    (previous_root / "source/logreg/rubric.md").write_text("custom")
    with (previous_root / "nbgrader_config.py").open("a") as config_file:
        config_file.write("# custom\n")
    (previous_root / "settings.toml").write_text(
        'due = "2020-01-01 12:00"\ntime_zone = "UTC"\npercent_off_per_day = 5\n'
        "[extensions]\nformer-student = 2\n"
    )
    with Gradebook(f"sqlite:///{previous_root}/gradebook.db") as gradebook:
        gradebook.add_student("former-student")

    output = release_course(new_root, previous_root=previous_root)

    assert "for 14 points" in output and "No due time is set" in output
    assert list_notebooks(read_handout(new_root)) == list_notebooks(read_handout(previous_root))
    assert (new_root / "source/logreg/rubric.md").read_text() == "custom"
    assert "# custom" in (new_root / "nbgrader_config.py").read_text()
    assert (read_settings(new_root).due, read_settings(new_root).deduction_per_day) == (None, 0.05)
    all_content = b"".join(path.read_bytes() for path in new_root.rglob("*") if path.is_file())
    assert b"former-student" not in all_content
    assert CourseDirectory(previous_root).load_secret().encode() not in all_content


def test_from_option_requires_existing_course_and_new_directory(released, tmp_path):
    with pytest.raises(CourseError, match="is not one"):
        release_course(tmp_path / "new", previous_root=tmp_path / "mistyped")
    assert not any(tmp_path.iterdir())
    with pytest.raises(CourseError, match="a course already"):
        release_course(released, previous_root=released)
