"""Generate synthetic submissions from the test fixtures' correct and incorrect answers."""

import json
import random
import tomllib
from pathlib import Path
from typing import Any

from helpers.installation import NOTEBOOKS, SOLUTIONS

ANSWERS: list[dict[str, Any]] = [
    answer
    for path in sorted(Path(__file__).parents[1].glob("tests/fixtures/answers/*.toml"))
    for answer in tomllib.loads(path.read_text("utf-8"))["answer"]
]


def write_submission(directory: Path, student_index: int, correct_fraction: float) -> None:
    """Write the eight core notebooks, with their saved plots, to `directory`.

    Each answer is correct with probability `correct_fraction`. `student_index` seeds the choice,
    and is added to each answer as a comment so that no two students have identical source.
    """
    rng = random.Random(student_index)
    directory.mkdir(parents=True)
    for path in sorted(NOTEBOOKS.glob("0[1-8]_*.ipynb")):
        notebook = json.loads(path.read_bytes())
        solution = json.loads((SOLUTIONS / path.name).read_bytes())
        outputs = {cell["id"]: cell.get("outputs", []) for cell in solution["cells"]}
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["outputs"] = outputs.get(cell["id"], [])
            is_correct = rng.random() < correct_fraction
            candidates = [
                answer
                for answer in ANSWERS
                if (answer["exercise"], answer["right"]) == (cell["id"], is_correct)
            ]
            if candidates:
                comment = f"# student {student_index}"
                source = rng.choice(candidates)["source"].replace("):\n", f"):  {comment}\n")
                cell["source"] = f"{source}\n{comment}"
        (directory / path.name).write_text(json.dumps(notebook, indent=1), "utf-8")
