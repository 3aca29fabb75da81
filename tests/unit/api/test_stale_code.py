"""In a notebook, the function that is checked may be older than the one on the screen."""

import subprocess
import sys

from tests.support.students import CORRECT_SIGMOID, MIRRORED_SIGMOID

CHECK = "with helpers.example('sigmoid'):\n    assert sigmoid(1) > 0.5\nhelpers.check(sigmoid)"
SYNTAX_ERROR = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z)"
HELPER = "def scale():\n    return 1"
NOTEBOOK = """
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

shell = InteractiveShell.instance(config=Config(HistoryManager={{"enabled": False}}))
shell.kernel = "as in a notebook"
for cell in {cells!r}:
    shell.run_cell(cell, store_history=True)
    print("NEXT CELL")
"""


def test_check_reports_stale_definition():
    cells = [
        "import helpers, numpy as np",
        SYNTAX_ERROR,
        CHECK,
        MIRRORED_SIGMOID,
        CHECK,
        CHECK,
        MIRRORED_SIGMOID,
        CHECK,
    ]
    cells += [SYNTAX_ERROR, CHECK, CORRECT_SIGMOID, CHECK, SYNTAX_ERROR, CHECK]
    cells += [HELPER, f"{MIRRORED_SIGMOID} * scale()", CHECK, HELPER, CHECK]
    script = NOTEBOOK.format(cells=cells)
    output = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8")
    outputs = [
        text for cell, text in zip(cells, output.split("NEXT CELL"), strict=False) if cell is CHECK
    ]
    unparsed, wrong, not_rerun, rerun, broken, correct, outdated, _, helper_rerun = outputs
    assert "mirror image" in helper_rerun and "same version" not in helper_rerun
    assert "Python cannot read it" in unparsed
    assert "mirror image" in wrong and "line 2:" in wrong and "same version" not in wrong
    assert "same version as at the last check" in not_rerun and "same version" not in rerun
    assert "Python cannot read it" in broken and "mirror image" not in broken
    assert correct.strip() == "sigmoid passes."
    assert "Your latest has a syntax error" in outdated
