"""Test `logreg exam`, by solving its papers and importing its question banks."""

import json
import re
import shutil
import time
import zipfile

import pytest
from bs4 import BeautifulSoup

from helpers.exercises.private import load_course_exercises, read_exercise_files
from helpers.installation import SOLUTIONS
from helpers.instructor.site.content import load_class_content
from helpers.parsing import read_sources
from tests.integration.release.test_own_exercises import IMPORTS, write_exercise
from tests.support.browser import launch_chromium
from tests.support.exam_solver import ORACLES, mark_choices
from tests.support.instructor import run_logreg_in_process
from tests.support.quiz_importers import import_canvas_qti, import_moodle_xml

FILENAMES = ["canvas-qti.zip", "key.html", "moodle.xml", "papers.html"]
OWN_SOLUTION = """\
def row_shares(counts, floor):
    kept = np.where(counts < floor, 0, counts) + 1
    totals = kept.sum(axis=1, keepdims=True)
    return kept / totals"""
OWN_INPUTS = """\
def make_inputs(rng):
    sizes = [(2, 3), (3, 2), (4, 6)]
    return [{"counts": rng.random(size) * 9, "floor": int(rng.integers(2, 6))} for size in sizes]"""
OWN_MISTAKES = """\
[[mistake]]
id = "<b>percent</b>"
message = "<script>alert(1)</script> & ]]> \\u0001"
changes = [{ "kept / totals" = "kept / totals * 100" }]"""


def create_course(root, pattern, secret="secret"):
    """Return `root`, with the built-in lessons that match `pattern` as its source."""
    (root / "source/logreg").mkdir(parents=True)
    for path in SOLUTIONS.glob(f"{pattern}.ipynb"):
        shutil.copy(path, root / "source/logreg")
    (root / ".logreg").mkdir()
    (root / ".logreg/course.json").write_text(json.dumps({"format": 2, "secret": secret}))
    return root


def read_page(root, name):
    return BeautifulSoup((root / "exam" / name).read_text("utf-8"), "html.parser")


def read_key(root):
    rows = read_page(root, "key.html").select("#letters > tr")
    return [[cell.text for cell in row.select("td")] for row in rows]


def solve_papers(root, oracles=ORACLES):
    """Return the correct letters of each paper, from papers.html alone."""
    exercises = load_course_exercises(
        read_sources(root / "source/logreg"), read_exercise_files(root)
    )

    def solve(section):
        code, data, *_ = [block.text for block in section.select("pre")] + [""]
        name = re.search(r"def (\w+)|= (\w+)\(.*\Z", code)
        prompt = re.sub("</?code>", "`", section.select("p")[-1].decode_contents())
        choices = [node.text for node in section.select("li code")]
        marks = mark_choices(exercises[name[1] or name[2]], code, data, prompt, choices, oracles)
        return "".join(letter for letter, mark in zip("ABCD", marks, strict=True) if mark)

    papers = read_page(root, "papers.html").select("article")
    return [list(map(solve, paper.select("section"))) for paper in papers]


@pytest.fixture(scope="module")
def exam_course(tmp_path_factory):
    root = create_course(tmp_path_factory.mktemp("exam"), "0[1-8]_*")
    output = run_logreg_in_process("exam", root, "--variants", 4)
    assert "Minutes: 20" in output
    assert sorted(re.findall(r"\d\. (\d\d)_", output)) == [f"0{n}" for n in range(1, 9)]
    return root


def test_key_matches_solved_papers(exam_course):
    assert sorted(path.name for path in (exam_course / "exam").iterdir()) == FILENAMES
    assert [len(letters) for letters in read_key(exam_course)] == [8] * 4
    assert solve_papers(exam_course) == read_key(exam_course)


def test_key_names_mistake_of_each_distractor(exam_course):
    choices = read_page(exam_course, "key.html").select("section p")
    assert len(choices) == 4 * 8 * 4
    assert all("✓ Correct" in choice.text or choice.i for choice in choices)


def test_lms_banks_match_papers_and_key(exam_course):
    groups, settings = import_canvas_qti(exam_course / "exam/canvas-qti.zip")
    assert groups == import_moodle_xml(exam_course / "exam/moodle.xml")
    assert (settings["time_limit"], settings["hide_results"]) == ("20", "always")
    papers = read_page(exam_course, "papers.html").select("article")
    variants = zip(*groups, strict=True)
    for paper, letters, questions in zip(papers, read_key(exam_course), variants, strict=True):
        for section, letter, item in zip(paper.select("section"), letters, questions, strict=True):
            assert BeautifulSoup(item.stem, "html.parser").text in section.text
            assert item.choices == [node.text for node in section.select("li code")]
            assert item.weights == [float(letter == other) for other in "ABCD"]


def test_300_variants_are_fast_and_extend_smaller_run(exam_course, tmp_path):
    root, start = create_course(tmp_path, "0[1-8]_*"), time.process_time()
    run_logreg_in_process("exam", root, "--variants", 300)
    assert time.process_time() - start < 30
    small, large = (
        (course / "exam/papers.html").read_text("utf-8").split("<article>")
        for course in (exam_course, root)
    )
    assert (large[:4], len(large)) == (small[:4], 301)


def test_other_secret_gives_other_exam(exam_course, tmp_path):
    run_logreg_in_process("exam", create_course(tmp_path, "0[1-8]_*", "other"), "--variants", 4)
    assert read_key(tmp_path) != read_key(exam_course)


def test_key_follows_changed_solution(tmp_path):
    root = create_course(tmp_path, "06_*")
    path = root / "source/logreg/06_predict.ipynb"
    path.write_text(path.read_text("utf-8").replace("where(A > 0.5", "where(A >= 0.5"), "utf-8")
    assert "predict: by hand" in run_logreg_in_process("exam", root, "--variants", 12)
    oracles = {"predict": lambda w, b, X: w.T @ X + b >= 0}
    assert solve_papers(root, oracles) == read_key(root) != solve_papers(root)
    assert "above 0.5" not in read_page(root, "papers.html").text


def test_own_exercise_gets_generic_kinds_and_its_text_stays_text(tmp_path):
    root = create_course(tmp_path, "none")
    write_exercise(root, "mine", "row_shares", IMPORTS, OWN_SOLUTION)
    (root / "exercises/row_shares/inputs.py").write_text(OWN_INPUTS)
    (root / "exercises/row_shares/mistakes.toml").write_text(OWN_MISTAKES)
    output = run_logreg_in_process("exam", root)
    assert re.findall(r"row_shares: (\w+)", output) == ["shape", "faulty", "which"]
    assert solve_papers(root) == read_key(root)
    key = read_page(root, "key.html")
    assert "<script>alert(1)</script> & ]]>" in key.text and not key.script
    assert [len(group) for group in import_moodle_xml(root / "exam/moodle.xml")] == [30] * 3


def test_exam_stays_out_of_handout_and_site(course):
    exam_id = re.match(r"Exam (\w+)", run_logreg_in_process("exam", course, "--variants", 1))[1]
    content = load_class_content(course)  # releases the course again
    with zipfile.ZipFile(course / "handout.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name, data in (files | content.files | content.package).items():
        assert not re.search(r"\bexam\b|questions\.toml|private/", name)
        assert f"xam {exam_id}".encode() not in data


@pytest.mark.parametrize(
    ("name", "message"), [("missing", "not a course directory"), (".", "check no exercise")]
)
def test_unusable_course_is_reported(tmp_path, name, message):
    root = create_course(tmp_path, "none")
    assert message in run_logreg_in_process("exam", root / name, expect_failure=True)
    assert not (root / "missing").exists() and not (root / "exam").exists()


def test_papers_fit_a4_and_letter(exam_course):
    with launch_chromium() as page:
        page.goto((exam_course / "exam/papers.html").as_uri())
        page.emulate_media(media="print")
        overflows = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).length"
        assert page.eval_on_selector_all("section, pre", overflows) == 0
        for paper_size in ["A4", "Letter"]:
            page_count = len(re.findall(rb"/Type /Page\b", page.pdf(format=paper_size)))
            assert 2 * 4 <= page_count <= 3 * 4
