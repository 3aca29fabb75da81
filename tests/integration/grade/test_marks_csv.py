"""Exporting written answers to marks.csv, and importing their manual grades."""

from html import escape

import pytest
from PIL import Image

from tests.support.instructor import (
    ESSAY_CELL_ID,
    create_essay_submission,
    create_image,
    write_csv_rows,
)
from tests.support.lms_samples import write_zip
from tests.support.students import edit_source, needs_sandbox

pytestmark = needs_sandbox

ESSAY_TEXTS = {"ann": "It memorises.", "bo": '=1+1, "σ";\nand a second line, très long'}


@pytest.fixture
def instructor_with_essays(instructor):
    instructor.run_grade(
        instructor.write_submissions(
            "1", **{name: create_essay_submission(text) for name, text in ESSAY_TEXTS.items()}
        )
    )
    return instructor


def fill_row(instructor, text, points, comment=""):
    (row,) = [row for row in instructor.read_pending_rows() if text in row["answer"]]
    return row | {"points": points, "comment": comment}


def import_marks(instructor, *files, **options):
    paths = [
        write_csv_rows(instructor.download_directory / f"{index}.csv", rows, **options)
        for index, rows in enumerate(files)
    ]
    return instructor.run_grade("--marks", *paths)


def write_workbook(path, sheets):
    """Write a minimal OpenDocument spreadsheet with the rows of `sheets` to `path`."""

    def render_cell(value):
        value_type = f'"float" office:value="{value}"' if isinstance(value, float) else '"string"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={value_type}>{text}</table:table-cell>"

    body = ""
    for index, rows in enumerate(sheets):
        lines = [
            "".join(map(render_cell, cells)) for cells in [rows[0], *(row.values() for row in rows)]
        ]
        table = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
        body += f'<table:table table:name="{index}">{table}</table:table>'
    files = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}
    files |= {"content.xml": f"<office:spreadsheet>{body}</office:spreadsheet>"}
    return write_zip(path, files | {"META-INF/manifest.xml": "<manifest:manifest/>"})


def test_marks_csv_is_anonymous_and_includes_rubric_and_model_answer(instructor):
    edit_source(
        instructor.course,
        lambda source: source.get_cell(ESSAY_CELL_ID)["metadata"].update(rubric="1 for why."),
    )
    instructor.run_grade(
        instructor.write_submissions("1", student_one=create_essay_submission("=1+1"))
    )
    (row,) = instructor.read_pending_rows()
    assert (row["question"], row["answer"], row["out of"]) == (ESSAY_CELL_ID, "'=1+1", "2")
    assert row["rubric"] == "1 for why." and len(row["model answer"]) > 50
    assert "SOLUTION" not in row["model answer"] and "student_one" not in str(row)


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("utf-8", ";"), ("utf-16", "\t")]
)
def test_partial_files_from_two_graders_are_imported(instructor_with_essays, encoding, delimiter):
    first_row = fill_row(instructor_with_essays, "memorises", "1,5", "Très bien,\nmerci.")
    second_row = fill_row(instructor_with_essays, "second line", " 0 ")
    first_row, second_row = (
        {key: text.encode(encoding, "replace").decode(encoding) for key, text in row.items()}
        for row in (first_row, second_row)
    )
    minimal_row = {"Points": second_row["points"], "marker": "B", "ID": second_row["id"]}
    import_marks(
        instructor_with_essays, [first_row], [minimal_row], encoding=encoding, delimiter=delimiter
    )
    assert (
        instructor_with_essays.get_totals()
        == instructor_with_essays.export_scores()
        == {"ann": "31.5", "bo": "30"}
    )
    assert (
        "Très bien," in instructor_with_essays.read_feedback("ann")
        and instructor_with_essays.read_pending_rows() == []
    )


def test_workbook_with_one_sheet_per_grader_is_imported(instructor_with_essays):
    sheets = [
        [fill_row(instructor_with_essays, "memorises", 1.5)],
        [fill_row(instructor_with_essays, "second line", 2.0)],
    ]
    instructor_with_essays.run_grade(
        "--marks", write_workbook(instructor_with_essays.download_directory / "marks.ods", sheets)
    )
    assert instructor_with_essays.get_totals() == {"ann": "31.5", "bo": "32"}


def test_marks_csv_edited_in_place_is_imported_and_backed_up(instructor_with_essays):
    rows = [
        fill_row(instructor_with_essays, "memorises", "2"),
        fill_row(instructor_with_essays, "second line", "good"),
    ]
    edited_content = write_csv_rows(instructor_with_essays.course / "marks.csv", rows).read_bytes()
    assert 'line 3: "good" is not a number from 0 to 2' in instructor_with_essays.run_grade()
    assert instructor_with_essays.get_totals() == {"ann": "32", "bo": "30"}
    assert (instructor_with_essays.course / "replaced/marks-1.csv").read_bytes() == edited_content


def test_conflicting_grades_are_reported_until_resolved(instructor_with_essays):
    first_row, second_row = (
        fill_row(instructor_with_essays, "memorises", "1"),
        fill_row(instructor_with_essays, "memorises", "2"),
    )
    assert "has different marks: 1 and 2" in import_marks(
        instructor_with_essays, [first_row], [second_row], [first_row]
    )
    assert instructor_with_essays.get_status_and_total("ann")[0] == "needs attention"

    resolving_row = fill_row(instructor_with_essays, "memorises", "1.5")
    assert "different marks" in resolving_row["note"]
    import_marks(instructor_with_essays, [resolving_row])
    import_marks(instructor_with_essays, [first_row], [second_row])
    assert instructor_with_essays.get_status_and_total("ann") == ("graded", "31.5")


def test_formgrader_and_marks_csv_share_manual_grades(instructor_with_essays):
    row = fill_row(instructor_with_essays, "memorises", "1")
    instructor_with_essays.set_manual_grade("ann", 2)
    assert "has different marks: 1 and 2" in import_marks(instructor_with_essays, [row])
    instructor_with_essays.set_manual_grade("ann", 0.5)
    import_marks(instructor_with_essays, [row])
    assert instructor_with_essays.get_status_and_total("ann") == ("graded", "30.5")


def test_cleared_grade_is_requested_again(instructor_with_essays):
    first_row = fill_row(instructor_with_essays, "memorises", "1")
    import_marks(instructor_with_essays, [first_row])
    instructor_with_essays.set_manual_grade("ann", None)
    import_marks(instructor_with_essays, [first_row])
    assert instructor_with_essays.get_status_and_total("ann") == ("to mark", "30")
    import_marks(instructor_with_essays, [fill_row(instructor_with_essays, "memorises", "1")])
    assert instructor_with_essays.get_status_and_total("ann") == ("graded", "31")


def test_grade_for_deleted_attempt_is_rejected(instructor_with_essays):
    row = fill_row(instructor_with_essays, "memorises", "2")
    instructor_with_essays.run_grade(
        instructor_with_essays.write_submissions(
            "2", ann=create_essay_submission("It generalises badly.")
        ),
        "--forget",
        "ann",
    )
    assert "Not taken" in import_marks(instructor_with_essays, [row])
    assert instructor_with_essays.get_status_and_total("ann") == ("to mark", "30")


def test_grade_is_never_applied_to_different_answer(instructor_with_essays):
    row, other_row = (
        fill_row(instructor_with_essays, "memorises", "1"),
        fill_row(instructor_with_essays, "second line", "2"),
    )
    instructor_with_essays.run_grade(
        instructor_with_essays.write_submissions(
            "2", ann=create_essay_submission("It generalises badly.")
        )
    )
    output = import_marks(
        instructor_with_essays, [row, other_row | {"answer": row["answer"]}, row | {"id": "m1"}]
    )
    assert "line 2: taken, but that student's other text still waits" in output
    assert "line 3: the answer is not the text" in output and 'line 4: the id "m1"' in output
    assert [
        instructor_with_essays.get_status_and_total(student_id) for student_id in ESSAY_TEXTS
    ] == [
        ("to mark", "31"),
        ("to mark", "30"),
    ]


def test_file_without_required_columns_is_rejected(instructor_with_essays):
    path = write_csv_rows(
        instructor_with_essays.download_directory / "other.csv", [{"student": "ann", "grade": "2"}]
    )
    assert 'lacks the columns "id" and "points"' in instructor_with_essays.run_grade(
        "--marks", path, expect_failure=True
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "ascii"])
@pytest.mark.parametrize(
    "texts",
    [
        ("Модель запоминает обучающие примеры.", "Нужно остановить обучение раньше."),
        ("模型记住了训练集，所以测试误差会上升。", "应该提前停止训练。"),
        ("मॉडल डेटा रट लेता है", "प्रशिक्षण जल्दी रोकें"),
    ],
    ids=["Russian", "Chinese", "Hindi"],
)
def test_swapped_answers_are_rejected_in_any_script(instructor, texts, encoding):
    instructor.run_grade(
        instructor.write_submissions(
            "1", ann=create_essay_submission(texts[0]), bo=create_essay_submission(texts[1])
        )
    )
    rows = [fill_row(instructor, text, "1") for text in texts]
    for row in rows:
        row["answer"] = row["answer"].encode(encoding, "replace").decode(encoding)
    swapped = [
        row | {"answer": other["answer"]} for row, other in zip(rows, rows[::-1], strict=True)
    ]
    assert import_marks(instructor, swapped).count("the answer is not the text") == 2
    assert instructor.get_totals() == {"ann": "30", "bo": "30"}
    import_marks(instructor, rows)
    assert instructor.get_totals() == {"ann": "31", "bo": "31"}


def test_similar_answers_are_distinguished_and_small_edit_is_accepted(instructor):
    texts = "这个模型已经过拟合了", "这个模型已经欠拟合了"
    instructor.run_grade(
        instructor.write_submissions(
            "1", ann=create_essay_submission(texts[0]), bo=create_essay_submission(texts[1])
        )
    )
    row = fill_row(instructor, texts[0], "2")
    assert "Not taken" in import_marks(instructor, [row | {"answer": texts[1]}])
    import_marks(instructor, [row | {"answer": texts[0] + "。"}])
    assert instructor.get_totals() == {"ann": "32", "bo": "30"}


def test_pasted_image_is_exported_until_answer_is_graded(instructor):
    for colour in ["red", "blue"]:
        instructor.run_grade(
            instructor.write_submissions(
                colour, ann=create_essay_submission(f"See {create_image(colour)}")
            )
        )
    rows = {}
    for row in instructor.read_pending_rows():
        path = row["answer"].removeprefix("See [picture: ").removesuffix("]")
        with Image.open(instructor.course / path) as image:
            rows[image.getpixel((0, 0))] = row
    assert rows.keys() == {(255, 0, 0), (0, 0, 255)}
    assert (
        "with a picture" in instructor.read_class_page()
        and "base64" not in instructor.read_class_page()
    )

    import_marks(instructor, [rows[255, 0, 0] | {"points": "1"}])
    assert instructor.get_status_and_total("ann") == ("to mark", "31")
    (path,) = instructor.course.glob("marks-pictures/*")
    path.unlink()
    instructor.run_grade()
    assert path.exists()
    import_marks(instructor, [rows[0, 0, 255] | {"points": "2"}])
    assert instructor.get_status_and_total("ann") == ("graded", "32") and not path.parent.exists()


@pytest.fixture
def instructor_with_same_essays(instructor):
    texts = {"ann": "It memorises.", "bo": "It  memorises.\n", "cy": "It memorises."}
    submissions = {name: create_essay_submission(text) for name, text in texts.items()}
    instructor.run_grade(instructor.write_submissions("1", **submissions))
    return instructor


def test_identical_answers_are_graded_once(instructor_with_same_essays):
    instructor = instructor_with_same_essays
    row = fill_row(instructor, "memorises", "1.5", "Say why.")
    assert row["note"] == "3 students gave this answer"
    assert "Rows of marks taken: 1." in import_marks(instructor, [row])
    assert instructor.get_totals() == dict.fromkeys(["ann", "bo", "cy"], "31.5")
    assert "Say why." in instructor.read_feedback("bo") and instructor.read_pending_rows() == []

    instructor.set_manual_grade("cy", 2)
    instructor.run_grade("--forget", "ann")
    assert "Rows of marks taken: 0." in import_marks(instructor, [row])
    assert instructor.get_totals() == instructor.export_scores() == {"bo": "31.5", "cy": "32"}


def test_merged_row_reaches_only_remaining_students_it_was_written_for(instructor_with_same_essays):
    instructor = instructor_with_same_essays
    row = fill_row(instructor, "memorises", "1")
    newcomer = instructor.write_submissions("2", di=create_essay_submission("It memorises."))
    instructor.run_grade(newcomer, "--forget", "ann")
    import_marks(instructor, [row])
    assert instructor.get_totals() == {"bo": "31", "cy": "31", "di": "30"}
    import_marks(instructor, [fill_row(instructor, "memorises", "2")])
    assert instructor.get_totals() == {"bo": "31", "cy": "31", "di": "32"}


def test_conflict_on_merged_row_is_resolved_with_one_row(instructor_with_same_essays):
    instructor = instructor_with_same_essays
    import_marks(instructor, *([fill_row(instructor, "memorises", points)] for points in "12"))
    assert {row["status"] for row in instructor.read_grade_rows().values()} == {"needs attention"}
    row = fill_row(instructor, "memorises", "0.5")
    assert row["note"].count("different marks: 1 and 2") == 1
    import_marks(instructor, [row])
    assert instructor.get_totals() == dict.fromkeys(["ann", "bo", "cy"], "30.5")
