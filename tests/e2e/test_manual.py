"""Test the documentation's commands and links."""

import re
import shlex
import shutil
import textwrap
import tomllib

import pytest

from helpers.datasets import load_dataset, save_dataset
from tests.support.lms_samples import SampleStudent, write_canvas_sheet, write_canvas_zip
from tests.support.paths import ROOT
from tests.support.students import NotebookSet, needs_sandbox, read_grades, run_logreg

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The other pages' commands are run by the term, release and site tests.
EXECUTED_PAGES = [
    ROOT / "README.md",
    *(ROOT / f"docs/{name}.md" for name in ["students", "data", "contributing"]),
]
SKIPPED_COMMANDS = ("uv run pytest",)


def extract_code_blocks(page, language):
    """Return the dedented fenced code blocks in `language` from the Markdown file `page`."""
    pattern = rf"^( *)(`{{3,}}){language}\n(.*?)^\1\2$"
    matches = re.findall(pattern, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for *_, block in matches]


@needs_sandbox
def test_documented_commands_succeed(tmp_path, released):
    students = [SampleStudent("1234", "Made Up", NotebookSet().to_bytes())]
    write_canvas_zip(tmp_path / "submissions.zip", students)
    write_canvas_sheet(tmp_path / "gradebook.csv", students)
    save_dataset(load_dataset("coats"), tmp_path / "my-pictures")
    shutil.copytree(released, tmp_path / "my-course")
    lines = "".join(
        block for page in EXECUTED_PAGES for block in extract_code_blocks(page, "sh")
    ).splitlines()
    for line in dict.fromkeys(line for line in lines if not line.startswith(SKIPPED_COMMANDS)):
        program, *arguments = shlex.split(line.removeprefix("uv run "), comments=True)
        assert program == "logreg", line
        if "cats" not in arguments:  # that dataset needs a download
            dry_run_arguments = ["--", "--version"] if arguments[0] == "start" else []
            run_logreg(
                *arguments, *dry_run_arguments, cwd=ROOT if arguments[0] == "build" else tmp_path
            )
    assert read_grades(tmp_path / "my-course")["1234"]["total"] == "30"
    assert (tmp_path / "logreg-work/submission.zip").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_conda_environment_matches_dependencies():
    expected = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    environment_text = (
        (ROOT / "environment.yml").read_text().replace(" >=", ">=").replace("-base", "")
    )
    environment_text = environment_text.replace("python-tzdata", "tzdata")
    missing = [
        requirement for requirement in expected if f"- {requirement}\n" not in environment_text
    ]
    pip_packages = ["pyseccomp", "python-calamine"]
    assert [requirement.partition(">")[0] for requirement in missing] == pip_packages
