"""Follow the instructions in docs/contributing.md on a copy of the package."""

import re
import shutil
import subprocess
import sys
import textwrap

from tests.support.paths import ROOT
from tests.support.students import NotebookSet, needs_sandbox, read_grades, run_logreg

GUIDE_PATH = ROOT / "docs/contributing.md"
INSTRUCTIONS = GUIDE_PATH.read_text("utf-8").partition("## Add a known mistake")[2]
CODE_BLOCK = re.compile(r"^ *(`{3,})\w+\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)


@needs_sandbox
def test_guide_adds_known_mistake_and_exercise(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "helpers", tmp_path / "helpers")
    shutil.copy(ROOT / "LICENSE", tmp_path)
    code_blocks = map(textwrap.dedent, (match[2] for match in CODE_BLOCK.finditer(INSTRUCTIONS)))
    file_names = re.findall(r"(?:of|in|to)\s+`((?:helpers|lessons)/\S+)`", INSTRUCTIONS)
    for name, code_block in zip(file_names, code_blocks, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{code_block}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)

    run_logreg("build")
    run_logreg("release", "course", "--lessons", "15")
    shutil.copytree("solutions", "class/right")
    incorrect_answer = (
        "def error_rate(guesses, Y):\n    differs = guesses == Y\n    return differs.mean()"
    )
    NotebookSet(tmp_path / "notebooks", error_rate=incorrect_answer).save(tmp_path / "class/wrong")
    run_logreg("grade", "class", "--course", "course")
    assert [row["error_rate"] for row in read_grades(tmp_path / "course").values()] == ["2", "0"]

    def run_check(answer, name):
        (tmp_path / "mine.py").write_text(
            f"import helpers, numpy as np\n{answer}\nhelpers.check({name})"
        )
        return subprocess.run([sys.executable, "mine.py"], capture_output=True, text=True).stderr

    assert "line 3:   differs = guesses == Y" in run_check(incorrect_answer, "error_rate")
    tripled_answer = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z) ** 3)"
    assert "three times as steep" in run_check(tripled_answer, "sigmoid")
