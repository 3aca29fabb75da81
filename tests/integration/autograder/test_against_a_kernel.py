"""On randomly generated notebooks, the grader agrees with a real Jupyter kernel."""

import os
import random

import pytest
from jupyter_client.manager import run_kernel

from helpers.exercises import EXERCISES
from helpers.student.progress import get_progress
from tests.support.sandboxes import SANDBOXES, grade_notebooks, open_worker
from tests.support.students import NotebookSet

# Each answer needs K to be 255. The surrounding cells rebind or mutate K in many ways.
ANSWERS = [
    "def standardize(X):\n    return X / K",
    "standardize = lambda X, k=K: X / k",
    "def standardize(X):\n    return X / box['k']",
    "def standardize(X):\n    return X / globals()['K']",
    "def standardize(X):\n    return X / get()",
    "def standardize(X):\n    return X / Scale.top",
    "def standardize(X):\n    return X / np.top",
    "import functools\nstandardize = functools.partial(lambda k, X: X / k, K)",
    "class Rescale:\n    def __call__(self, X):\n        return X / K\nstandardize = Rescale()",
    "def standardize(X):\n    return X / float(open('k.txt').read())",
]
SETUP = """
K = {k}
box = {{'k': {k}}}
alias = box
def get():
    return K
class Scale:
    top = {k}
np.top = {k}
with open('k.txt', 'w') as file:
    file.write('{k}')
"""
CELLS = [
    SETUP,
    "K = {k}",
    "del K",
    "for K in [1, {k}]:\n    pass",
    "[K for K in [{k}]]",
    "print(K := {k})",
    "exec('K = {k}')",
    "def set_k():\n    global K\n    K = {k}\nset_k()",
    "try:\n    1 / 0\nexcept ZeroDivisionError as K:\n    pass",
    "if K > 200:\n    K = {k}",
    "1 / 0\nK = {k}",
    "K = {k}\nundefined\nK = 7",
    "K = {k}\ndef broken(:",
    "%%time\nK = {k}",
    "%%capture\nK = {k}\nalias.update(k={k})",
    "%time K = {k}",
    "%%timeit -n1 -r1\nK = {k}",
    "    K = {k}",
    ">>> K = {k}",
    "{k}",
    "K = {k} if train_x.ndim == 4 else 7",
    "K = len(six) + {k} - 6",
    "%env TOP={k}",
    "import os\nK = int(os.environ.get('TOP', {k}))",
    "from tqdm.notebook import tqdm\nfor K in tqdm([1, {k}]):\n    pass",
    "import sys\nprint('x', file=sys.stderr)\nK = {k}",
    "import warnings\nwarnings.warn('x')\nK = {k}",
    "import pickle\nK = pickle.loads(pickle.dumps(Scale)).top",
    "import __main__\n__main__.K = {k}",
    "def f(x: Undefined): pass\nK = {k}",
    "alias['k'] = {k}",
    "box = dict(box, k={k})",
    "setattr(Scale, 'top', {k})",
    "get = lambda: {k}",
    "np.top = {k}",
    "%%writefile k.txt\n{k}",
    "def standardize(X):\n    return X / {k}",
    "saved = standardize",
    "standardize = saved",
    "del standardize",
    "standardize = standardize(np.ones(3))",
    "assert K == {k}\ndef standardize(X):\n    return X / 255",
]
SEEDS = range(int(os.environ.get("LOGREG_TEST_SEEDS", 60)))
POSITIONS = ["first", "before_answer", "after_answer", "after_tests", "last"]


def generate_notebook(seed):
    rng = random.Random(seed)

    def fill_template(template):
        return template.format(k=rng.choice([255, 255, 128]))

    row = {
        position: [fill_template(source) for source in rng.choices(CELLS, k=rng.randrange(4))]
        for position in POSITIONS
    }
    row[rng.choice(["before_answer", "before_answer", "last"])].insert(0, fill_template(SETUP))
    notebooks = NotebookSet.from_untidy_row(
        row | {"exercise": "standardize", "answer": rng.choice(ANSWERS)}
    )
    name = f"{EXERCISES['standardize'].lesson}.ipynb"
    # The lesson's plots take a kernel a second to draw, and define nothing.
    cells = [cell for cell in notebooks.files[name]["cells"] if cell["cell_type"] == "code"]
    plot_cells = [
        cell
        for cell in cells
        if any(prefix in "".join(cell["source"]) for prefix in ["plots.", "widgets."])
    ]
    notebooks.files = {name: {"cells": [cell for cell in cells if cell not in plot_cells]}}
    return notebooks


@pytest.fixture(scope="module")
def kernel():
    with run_kernel() as client:
        yield client


def passes_in_kernel(kernel, notebooks, directory):
    def run_cell(source):
        options = {"allow_stdin": False, "stop_on_error": False, "output_hook": lambda _: None}
        return kernel.execute_interactive(source, **options)["content"]["status"] == "ok"

    directory.mkdir()
    assert run_cell(
        f"%reset -f\nimport os, numpy\nos.chdir({str(directory)!r})\nvars(numpy).pop('top', 0)"
        "\nos.environ.pop('TOP', 0)"
    )
    test = notebooks.get_cell("test_standardize")
    cells = notebooks.list_cells()
    while "id" in cells[-1] and cells[-1] is not test:  # the lesson's, below all of the student's
        cells.pop()
    passed = [run_cell("".join(cell["source"])) and cell is test for cell in cells]
    return any(passed) or run_cell("".join(test["source"]))


@pytest.fixture(scope="module")
def kernel_results(kernel, tmp_path_factory):
    directory = tmp_path_factory.mktemp("kernel")
    results = [
        passes_in_kernel(kernel, generate_notebook(seed), directory / str(seed)) for seed in SEEDS
    ]
    assert len(SEEDS) / 4 < sum(results) < len(SEEDS) * 3 / 4
    return results


def test_status_agrees_with_kernel(kernel_results, tmp_path):
    for seed, expected in zip(SEEDS, kernel_results, strict=True):
        notebooks = generate_notebook(seed)
        result = get_progress(notebooks.save(tmp_path / str(seed))).grade_exercise("standardize")
        assert result.passed == expected, [cell["source"] for cell in notebooks.list_cells()]


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_sandbox_agrees_with_kernel(kernel_results, released, sandbox):
    with open_worker(released, sandbox) as worker:
        for seed, expected in zip(SEEDS, kernel_results, strict=True):
            notebooks = generate_notebook(seed)
            result = grade_notebooks(worker, notebooks)
            score = result.scores["01_preprocessing/test_standardize"]
            assert (score == 1) == expected, [cell["source"] for cell in notebooks.list_cells()]
            # The only events in these notebooks are reading k.txt or TOP before it is written.
            assert all(
                "k.txt" in reason or "'TOP'" in reason for reason in result.review_reasons
            ), seed
