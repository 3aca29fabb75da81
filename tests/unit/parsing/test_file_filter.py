"""`status`, `submit` and `grade` read the same files."""

import pytest

from helpers.instructor.submissions.reader import filter_ignored_nodes, read_submission_files
from helpers.instructor.submissions.tree import list_directory
from helpers.parsing import MAX_SCRIPT_BYTES
from helpers.student.work_directory import list_saved_files, read_work_files
from tests.support.students import NotebookSet

NOTEBOOK = NotebookSet().to_bytes()["02_sigmoid.ipynb"]


@pytest.mark.parametrize(
    ("name", "content", "is_read"),
    [
        ("Lesson 2.1 sigmoid", NOTEBOOK, True),
        ("sigmoid.final", NOTEBOOK, True),
        ("SIGMOID.IPYNB", b"damaged", True),
        ("sigmoid.ipynb.txt", b"damaged", True),
        (".sigmoid.ipynb", NOTEBOOK, True),
        ("tools.py", b"#" * 300_000, True),
        ("TOOLS.PY", b"x = 1", True),
        ("huge.py", b"#" * (MAX_SCRIPT_BYTES + 1), False),
        ("._02_sigmoid.ipynb", NOTEBOOK, False),
        (".ipynb_checkpoints/02_sigmoid.ipynb", NOTEBOOK, False),
        ("02_sigmoid.ipynb - Colab.pdf", b"%PDF", False),
        ("notes.txt", b"text", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_student_and_instructor_read_the_same_files(tmp_path, name, content, is_read):
    NotebookSet(pattern="01_*").transform_file(name, lambda _: content).save(tmp_path)
    submission = read_submission_files(
        [(node, node.name) for node in filter_ignored_nodes(list_directory(tmp_path))]
    )
    assert submission.files == read_work_files(list_saved_files(tmp_path))
    assert (name in submission.files) == is_read
