"""Test reading students and their files from each LMS's export."""

import os
import random
import stat
import sys
import tracemalloc
import zipfile
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.errors import CourseError
from helpers.instructor.lms import export_reader
from helpers.instructor.lms.export_reader import open_export
from helpers.instructor.submissions import limits
from helpers.instructor.submissions.names import sanitize_id
from helpers.instructor.submissions.reader import fingerprint_listing, read_submission_files
from helpers.parsing import MAX_SCRIPT_BYTES
from helpers.parsing.file_filter import SubmissionFiles
from tests.support.lms_samples import (
    EXPORT_WRITERS,
    SUBMISSION_TIME,
    SampleStudent,
    create_zip,
    write_blackboard_zip,
    write_brightspace_zip,
    write_canvas_quiz_zip,
    write_canvas_zip,
    write_directory,
    write_gradescope_zip,
    write_legacy_zip,
    write_moodle_zip,
    write_nbgrader_collection,
    write_zip,
)

FILENAME = "02_sigmoid.ipynb"
OLD_NOTEBOOK, NEW_NOTEBOOK = b'{"cells": ["old"]}', b'{"cells": ["new"]}'
EIGHT_NOTEBOOKS = {f"0{lesson}.ipynb": OLD_NOTEBOOK for lesson in range(1, 9)}
EDGE_CASE_NAMES = [
    "Same Name",
    "Same Name",
    "O'Test-Sample, Zoë",
    "学生 一",
    "under_score",
    "Team_7",
    "Dash - Dash",
    "Late",
    "=1+1 <script> (a)",
]
WRITER_CASES = [
    *EXPORT_WRITERS.items(),
    ("Moodle", partial(write_moodle_zip, separator="_/")),
    ("Moodle", partial(write_moodle_zip, separator="_")),
    *(
        ("Blackboard", partial(write_blackboard_zip, attempt_word=word))
        for word in ("Versuch", "Tentative", "尝试")
    ),
    ("Brightspace", partial(write_brightspace_zip, separator=" - ")),
]
MULTI_ATTEMPT_WRITERS = [
    write_blackboard_zip,
    write_brightspace_zip,
    partial(write_brightspace_zip, separator=" - "),
]


def read_export(path):
    """Return the export at `path`, and its submitted files by student id."""
    with open_export(path) as export:
        return export, {
            submission.attempt.student: read_submission_files(submission.files)
            for submission in export.submissions
        }


def list_attempts(export):
    return [submission.attempt for submission in export.submissions]


def parse_attempt_time(attempt):
    return datetime.fromisoformat(attempt.time) if attempt.time else None


def read_single_submission(tmp_path, files):
    """Return the submission read from `files`, asserting that a classmate's is unaffected."""
    entries = {f"a/{name}": data for name, data in files.items()}
    _, submissions = read_export(
        write_zip(tmp_path / "class.zip", entries | {f"b/{FILENAME}": NEW_NOTEBOOK})
    )
    assert submissions["b"] == SubmissionFiles({FILENAME: NEW_NOTEBOOK})
    return submissions["a"]


@pytest.mark.parametrize("packaging", ["zip", "unpacked", "wrapped", "zipped again"])
@pytest.mark.parametrize(
    ("lms_name", "write_export"), [*WRITER_CASES, ("Gradescope", write_gradescope_zip)]
)
def test_students_are_distinguished_by_id(tmp_path, lms_name, write_export, packaging):
    students = [
        SampleStudent(str(4001 + index), name, {FILENAME: b"%d" % index, "2024_a - b.pdf": b""})
        for index, name in enumerate(EDGE_CASE_NAMES)
    ]
    path = write_export(tmp_path / "download.zip", students)
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    if packaging in ("wrapped", "zipped again"):
        entries = {f"week 3/{name}": data for name, data in entries.items()}
        entries |= {"__MACOSX/week 3/._x": b"", ".DS_Store": b"", "week 3/.DS_Store": b""}
    if packaging != "zip":
        path = (write_zip if packaging == "zipped again" else write_directory)(
            tmp_path / "new", entries
        )

    export, submissions = read_export(path)

    assert (export.lms_name, export.unmatched_files) == (lms_name, [])
    assert submissions == {
        student.id: SubmissionFiles({FILENAME: student.files[FILENAME]}, ["2024_a - b.pdf"])
        for student in students
    }
    assert all(attempt.name and not attempt.notes for attempt in list_attempts(export))


@pytest.mark.parametrize(("lms_name", "write_export"), WRITER_CASES)
def test_unmatched_files_are_reported(tmp_path, lms_name, write_export):
    students = [
        SampleStudent(student_id, "Sample", {"work.zip": create_zip({FILENAME: NEW_NOTEBOOK})})
        for student_id in "45"
    ]
    path = write_export(tmp_path / "download.zip", students)
    with zipfile.ZipFile(path, "a") as archive:
        for name in ("lost.ipynb", "misc/x.ipynb", "../up_4_5_x.ipynb"):
            archive.writestr(name, OLD_NOTEBOOK)

    export, submissions = read_export(path)

    assert export.lms_name == lms_name
    assert sorted(export.unmatched_files) == ["../up_4_5_x.ipynb", "lost.ipynb", "misc/"]
    assert submissions == dict.fromkeys(
        "45", SubmissionFiles({f"work.zip/{FILENAME}": NEW_NOTEBOOK})
    )


@pytest.mark.parametrize(
    ("entry", "student"),
    [
        ("sample_41_text.html", "41"),
        ("sample_LATE_41_link.html", "41"),
        ("Sample_41_assignsubmission_onlinetext/onlinetext.html", "41"),
        ("Sample_41_assignsubmission_onlinetext_onlinetext.html", "41"),
        ("Week 3_user41_attempt_2025-09-30-13-05-00.txt", "user41"),
    ],
)
def test_text_only_submission_is_listed(tmp_path, entry, student):
    _, submissions = read_export(write_zip(tmp_path / "download.zip", {entry: b"see my link"}))
    assert (submissions[student].files, len(submissions[student].other_paths)) == ({}, 1)


def test_canvas_late_and_anonymous_filenames_are_parsed(tmp_path):
    entries = {
        f"sample_LATE_41_900_{FILENAME}": NEW_NOTEBOOK,
        f"anon_aB3x9_901_{FILENAME}": NEW_NOTEBOOK,
        f"LATE_anon_1234z_902_{FILENAME}": NEW_NOTEBOOK,
        f"anon_43_904_{FILENAME}": NEW_NOTEBOOK,
        "sample_42_903_2024_sigmoid.ipynb": NEW_NOTEBOOK,
    }
    export, _ = read_export(write_zip(tmp_path / "download.zip", entries))
    is_late_by_id = {
        attempt.student: attempt.notes == ["late"] for attempt in list_attempts(export)
    }
    assert is_late_by_id == {
        "41": True,
        "42": False,
        "anon_aB3x9": False,
        "anon_1234z": True,
        "43": False,
    }
    assert {attempt.time for attempt in list_attempts(export)} == {""}


def test_canvas_quiz_uploads_are_separated_by_user_id(tmp_path):
    students = [
        SampleStudent(str(998 + index), name, {FILENAME: b"%d" % index})
        for index, name in enumerate(["Lee, Ann", "Lee, Ann", "Roe-Doe, Zoë", "学生, 一"])
    ]
    export, submissions = read_export(write_canvas_quiz_zip(tmp_path / "quiz.zip", students))
    assert (export.lms_name, export.unmatched_files) == ("Canvas", [])
    assert submissions == {student.id: SubmissionFiles(student.files) for student in students}
    assert {attempt.name for attempt in list_attempts(export)} == {"lee_ann", "roe-doe_zo", ""}


def test_canvas_assignment_file_named_like_quiz_upload_keeps_its_owner(tmp_path):
    files = {"hw1_question_2_3_a.ipynb": NEW_NOTEBOOK}
    _, submissions = read_export(
        write_canvas_zip(tmp_path / "download.zip", [SampleStudent("4001", "Lee, Ann", files)])
    )
    assert submissions == {"4001": SubmissionFiles(files)}


def test_canvas_keeps_every_file_and_attachment_id(tmp_path):
    files = {FILENAME: OLD_NOTEBOOK, "02_sigmoid-1.ipynb": NEW_NOTEBOOK}
    export, submissions = read_export(
        write_canvas_zip(tmp_path / "download.zip", [SampleStudent("41", "Both", files)])
    )
    assert submissions["41"].files == files
    assert list_attempts(export)[0].attachments == {
        "880001": FILENAME,
        "880002": "02_sigmoid-1.ipynb",
    }


@pytest.mark.parametrize("write_export", MULTI_ATTEMPT_WRITERS)
def test_every_attempt_is_listed_with_its_time(tmp_path, write_export):
    # The times are 7:05 AM, 10:05 AM and 1:05 PM, which sort differently as text.
    student = SampleStudent(
        "41",
        "Sample",
        {"essay.pdf": b""},
        earlier_attempts=[EIGHT_NOTEBOOKS, {FILENAME: NEW_NOTEBOOK}],
    )
    with open_export(write_export(tmp_path / "download.zip", [student])) as export:
        actual = [
            (
                submission.attempt.student,
                parse_attempt_time(submission.attempt),
                read_submission_files(submission.files),
            )
            for submission in export.submissions
        ]
    assert actual == [
        ("41", SUBMISSION_TIME - timedelta(hours=6), SubmissionFiles(EIGHT_NOTEBOOKS)),
        ("41", SUBMISSION_TIME - timedelta(hours=3), SubmissionFiles({FILENAME: NEW_NOTEBOOK})),
        ("41", SUBMISSION_TIME, SubmissionFiles(other_paths=["essay.pdf"])),
    ]
    assert export.unmatched_files == []


def test_moodle_default_group_identifies_group_export(tmp_path):
    directories = ["Team A_4_assignsubmission_file", "Default group_assignsubmission_file"]
    export, _ = read_export(
        write_zip(
            tmp_path / "d.zip",
            {f"{directory}/{FILENAME}": NEW_NOTEBOOK for directory in directories},
        )
    )
    groups = [(attempt.student, attempt.is_group) for attempt in list_attempts(export)]
    assert groups == [("4", True), ("Default group", True)]


def test_gradescope_team_submission_is_assigned_to_each_member(tmp_path):
    solo_student = SampleStudent("007", "Alone", {FILENAME: OLD_NOTEBOOK})
    team = [SampleStudent("41", "First", {FILENAME: NEW_NOTEBOOK}), SampleStudent("", "No id")]
    export, submissions = read_export(
        write_gradescope_zip(tmp_path / "export.zip", [solo_student], [team])
    )
    assert [
        (attempt.student, attempt.email, attempt.is_group) for attempt in list_attempts(export)
    ] == [
        ("007", "user007@example.org", False),
        ("41", "user41@example.org", True),
        ("user@example.org", "user@example.org", True),
    ]
    assert [files.files[FILENAME] for files in submissions.values()] == [
        OLD_NOTEBOOK,
        NEW_NOTEBOOK,
        NEW_NOTEBOOK,
    ]
    assert parse_attempt_time(list_attempts(export)[0]) == SUBMISSION_TIME.replace(
        microsecond=861687, tzinfo=UTC
    )


def test_gradescope_metadata_may_contain_document_markers(tmp_path):
    entry = "submission_{0}:\r\n  :submitters:\r\n  - :sid: '{0}'\r\n...\r\n"
    entries = {f"submission_{number}/{FILENAME}": NEW_NOTEBOOK for number in "123"}
    entries["submission_metadata.yml"] = (entry.format(1) + entry.format(2)).encode()
    export, submissions = read_export(write_zip(tmp_path / "export.zip", entries))
    assert (list(submissions), export.unmatched_files) == (["1", "2"], ["submission_3/"])


@pytest.mark.parametrize("metadata", [b"", b"a: [", b"submission_1: text", b"\xff"])
def test_invalid_gradescope_metadata_is_rejected(tmp_path, metadata):
    entries = {f"e/submission_1/{FILENAME}": NEW_NOTEBOOK, "e/submission_metadata.yml": metadata}
    with pytest.raises(CourseError, match="submission_metadata.yml is damaged"):
        read_export(write_zip(tmp_path / "export.zip", entries))


@pytest.mark.parametrize(
    ("timestamp", "time"),
    [
        ("2025-09-30 13:05:00.000000 UTC", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30 15:05:00.000000 +0200\n", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30T13:05:00", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30 15:05:00.000000 Europe/Vienna\r\n", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30 10:05:00 America/Argentina/Buenos_Aires", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30 13:05:00 Etc/UTC", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30 15:05:00.000000 CEST", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-09-30 06:05:00.000000 PDT", SUBMISSION_TIME.replace(tzinfo=UTC)),
        ("2025-11-02 01:30:00.000000 EST", datetime(2025, 11, 2, 6, 30, tzinfo=UTC)),
        ("2025-09-30 13:05:00.000000 CST", None),
        ("2025-09-30 13:05:00.000000 Europe/Nowhere", None),
    ],
)
def test_nbgrader_collection_provides_time_and_receipt(tmp_path, timestamp, time):
    path = write_nbgrader_collection(
        tmp_path / "submitted", [SampleStudent("a", "", {FILENAME: NEW_NOTEBOOK})], timestamp
    )
    write_directory(path, {"a/another assignment/x.ipynb": OLD_NOTEBOOK})
    export, submissions = read_export(path)
    (attempt,) = list_attempts(export)
    assert (attempt.login, parse_attempt_time(attempt), bool(attempt.notes)) == (
        "a",
        time,
        not time,
    )
    assert attempt.receipt == {"timestamp.txt": timestamp, "submission_secret.txt": "secret-of-a"}
    assert submissions["a"] == SubmissionFiles({f"logreg/{FILENAME}": NEW_NOTEBOOK})


def test_timestamp_inside_student_zip_is_ignored(tmp_path):
    student_zip = create_zip({"logreg/timestamp.txt": b"2001-01-01 00:00:00 UTC"})
    export, _ = read_export(
        write_directory(tmp_path, {"a.zip": student_zip, "b/w.zip": student_zip})
    )
    assert [attempt.time for attempt in list_attempts(export)] == ["", ""]


def test_blackboard_usernames_may_contain_underscores(tmp_path):
    students = [
        SampleStudent(f"s_{student_id}", "Sample", {FILENAME: NEW_NOTEBOOK})
        for student_id in ("a_b", "c_b")
    ]
    _, submissions = read_export(write_blackboard_zip(tmp_path / "download.zip", students))
    assert list(submissions) == ["s_a_b", "s_c_b"]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Sep 20, 2024 1205 AM", datetime(2024, 9, 20, 0, 5)),
        ("Sep 20, 2024 105 PM", datetime(2024, 9, 20, 13, 5)),
        ("Dec 31, 2024 11:59 PM", datetime(2024, 12, 31, 23, 59)),
        ("10 September 2024 0001", datetime(2024, 9, 10, 0, 1)),
        ("1 mei 2024 1035", datetime(2024, 5, 1, 10, 35)),
        ("3 mars 2024 10_35", datetime(2024, 3, 3, 10, 35)),
        ("1.5.2024 1035", None),
    ],
)
def test_brightspace_time_is_parsed_unless_ambiguous(tmp_path, text, time):
    export, submissions = read_export(
        write_zip(tmp_path / "d.zip", {f"4-9 - A - {text}/{FILENAME}": NEW_NOTEBOOK})
    )
    (attempt,) = list_attempts(export)
    assert (parse_attempt_time(attempt), bool(attempt.notes)) == (time, not time)
    assert submissions["4"] == SubmissionFiles({FILENAME: NEW_NOTEBOOK})


@pytest.mark.parametrize("write_entries", [write_directory, write_zip])
def test_plain_export_accepts_directory_or_zip_per_student(tmp_path, write_entries):
    entries = {
        f"Sample, Zoë/logreg/{FILENAME}": NEW_NOTEBOOK,
        "b.c.zip": create_zip({FILENAME: OLD_NOTEBOOK}),
        "lost.ipynb": OLD_NOTEBOOK,
    }
    export, submissions = read_export(write_entries(tmp_path / "class", entries))
    assert (export.lms_name, export.unmatched_files) == ("folders", ["lost.ipynb"])
    assert submissions == {
        "Sample, Zoë": SubmissionFiles({f"logreg/{FILENAME}": NEW_NOTEBOOK}),
        "b.c": SubmissionFiles({f"b.c.zip/{FILENAME}": OLD_NOTEBOOK}),
    }


@pytest.mark.parametrize("write_entries", [write_directory, write_zip])
def test_listing_fingerprint_changes_only_with_files(tmp_path, write_entries):
    def compute_fingerprints():
        with open_export(tmp_path / "class") as export:
            return [fingerprint_listing(submission.files) for submission in export.submissions]

    entries = {f"a/work/{FILENAME}": OLD_NOTEBOOK, f"b/{FILENAME}": OLD_NOTEBOOK}
    write_entries(tmp_path / "class", entries)
    initial_fingerprints = compute_fingerprints()
    assert all(initial_fingerprints) and compute_fingerprints() == initial_fingerprints
    write_entries(tmp_path / "class", entries | {f"a/work/{FILENAME}": NEW_NOTEBOOK + b" "})
    assert compute_fingerprints()[0] != initial_fingerprints[0]


def test_empty_directory_is_empty_submission(tmp_path):
    (tmp_path / "a").mkdir()
    assert read_export(tmp_path)[1] == {"a": SubmissionFiles()}


@pytest.mark.parametrize("write_entries", [write_directory, write_zip])
@pytest.mark.parametrize(
    ("directories", "students"),
    [
        (["a"], ["a"]),
        (["a/logreg"], ["a"]),
        (["a/notebooks", "a/solutions"], ["a"]),
        (["a/old", "a/v2"], ["a"]),
        (["a/01_preprocessing", "a/02_sigmoid"], ["a"]),
        (["a", "a/x", "a/y"], ["a"]),
        (["week 3/a", "week 3/b/logreg"], ["a", "b"]),
        (["submitted/a/logreg"], ["a"]),
    ],
)
def test_single_student_directory_is_not_unwrapped(tmp_path, write_entries, directories, students):
    _, submissions = read_export(
        write_entries(
            tmp_path / "class",
            {f"{directory}/{FILENAME}": NEW_NOTEBOOK for directory in directories},
        )
    )
    assert list(submissions) == students


def test_files_are_classified_as_notebooks_other_or_ignored(tmp_path):
    notebooks = {
        "A.IPYNB": b"",
        "b.ipynb.txt": b"",
        "c.json": b'{\n "cells": []}',
        "d": b'{"nbformat": 4}',
        "e.zip": NEW_NOTEBOOK,
        "f.py": b"def sigmoid(z): ...",
    }
    other_files = {"a.ipynb - Colab.pdf": b"", "notes.txt": b"cells", "x.json": b"{}"}
    other_files |= {
        "y.docx": create_zip({"a.ipynb": OLD_NOTEBOOK}),
        "z.py": b"#" * (MAX_SCRIPT_BYTES + 1),
    }
    ignored_paths = [
        ".ipynb_checkpoints/a-checkpoint.ipynb",
        "__MACOSX/._a.ipynb",
        "._a.ipynb",
        "__pycache__/a.pyc",
        ".venv/a.ipynb",
        "env/pyvenv.cfg",
        "env/Lib/a.ipynb",
        "x/site-packages/a.ipynb",
        "handout/helpers/cli.py",
        "handout/helpers/datasets.py",
    ]
    submission = read_single_submission(
        tmp_path, notebooks | other_files | dict.fromkeys(ignored_paths, OLD_NOTEBOOK)
    )
    assert submission == SubmissionFiles(notebooks, list(other_files))


def test_outputs_in_nested_zip_are_stripped_in_bounded_memory(tmp_path):
    image_data = random.Random(0).randbytes(12 * limits.MB).hex().encode()
    notebook = b'\xef\xbb\xbf{"cells": [{"outputs": ["' + image_data + b'"]}]}'
    student_zip = create_zip({"a.json": notebook}, zipfile.ZIP_STORED)
    export = tmp_path / "class.zip"
    export.write_bytes(create_zip({"a/w.zip": student_zip}, zipfile.ZIP_STORED))
    tracemalloc.start()
    _, submissions = read_export(export)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert submissions["a"].files == {"w.zip/a.json": b'{"cells": [{"outputs": []}]}'}
    assert submissions["a"].notes == ["w.zip/a.json holds 24 MB of output, which was cut"]
    assert peak < 8 * limits.MB


@pytest.mark.parametrize("name", ["w.ipynb", "w.zip.txt", "w"])
def test_zip_is_detected_by_content(tmp_path, name):
    assert read_single_submission(
        tmp_path, {name: create_zip({FILENAME: NEW_NOTEBOOK})}
    ) == SubmissionFiles({f"{name}/{FILENAME}": NEW_NOTEBOOK})


def test_script_limit_does_not_exclude_notebooks(tmp_path):
    submission = read_single_submission(
        tmp_path, {f"{index}.py": b"" for index in range(1100)} | {"z.ipynb": NEW_NOTEBOOK}
    )
    assert (submission.files["z.ipynb"], len(submission.files), submission.errors) == (
        NEW_NOTEBOOK,
        limits.MAX_SCRIPT_COUNT + 1,
        [],
    )


def test_notebook_in_virtual_environment_root_is_read(tmp_path):
    submission = read_single_submission(
        tmp_path, {"pyvenv.cfg": b"", "lib/a.ipynb": OLD_NOTEBOOK, FILENAME: NEW_NOTEBOOK}
    )
    assert submission == SubmissionFiles({FILENAME: NEW_NOTEBOOK})


def test_zip_with_virtual_environment_is_read(tmp_path):
    files = {f"work/.venv/lib/{index}.py": b"" for index in range(30_000)} | {
        f"work/{FILENAME}": NEW_NOTEBOOK
    }
    submission = read_single_submission(tmp_path, {"w.zip": create_zip(files, zipfile.ZIP_STORED)})
    assert submission == SubmissionFiles({f"w.zip/work/{FILENAME}": NEW_NOTEBOOK})


@pytest.mark.parametrize(
    ("raw_name", "expected_name"),
    [
        (b"work\\logreg\\a", "work/logreg/a"),
        ("Übung".encode(), "Übung"),
        ("Übung".encode("cp437"), "Übung"),
        ("과제/김철수".encode("cp949"), "과제/김철수"),
        ("ćwiczenia/Paweł".encode("cp852"), "ćwiczenia/Paweł"),
        ("作业/王喆".encode("gbk"), "作业/王喆"),
        ("課題の成績表".encode("cp932"), "課題の成績表"),  # ends in 0x5C, a backslash
        (b"../../up", "up"),
        (b"/etc/./a", "etc/a"),
    ],
)
def test_names_in_student_zip_are_decoded_and_normalized(tmp_path, raw_name, expected_name):
    placeholder = "Q" * len(raw_name)
    archive = create_zip({f"{placeholder}.ipynb": NEW_NOTEBOOK}).replace(
        placeholder.encode(), raw_name
    )
    assert read_single_submission(tmp_path, {"w.zip": archive}) == SubmissionFiles(
        {f"w.zip/{expected_name}.ipynb": NEW_NOTEBOOK}
    )


@pytest.mark.parametrize(
    ("encoding", "students"),
    [
        ("utf-8", ["김철수", "Zoë", "王喆"]),
        ("cp949", ["김철수", "이영희", "정우진"]),
        ("cp852", ["Łukasz Żółć", "Paweł Wójcik", "Małgorzata Dąbrowska"]),
        ("cp437", ["Müller", "José", "François"]),
        ("cp866", ["Иванов", "Петрова Анна"]),
        ("cp932", ["山田太郎", "佐藤"]),
        ("cp950", ["陳大文", "林志明"]),
        ("gbk", ["王喆", "张伟", "李娜"]),
    ],
)
def test_student_ids_are_decoded_without_recorded_encoding(tmp_path, encoding, students):
    entries = {f"{student}/{FILENAME}": NEW_NOTEBOOK for student in students}
    export, submissions = read_export(write_legacy_zip(tmp_path / "class.zip", entries, encoding))
    assert submissions == dict.fromkeys(students, SubmissionFiles({FILENAME: NEW_NOTEBOOK}))
    assert ["not in UTF-8" in text for text in export.warnings] == [True] * (encoding != "utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject non-UTF-8 names")
def test_gbk_directory_name_is_decoded(tmp_path):
    write_directory(tmp_path, {os.fsdecode("王喆".encode("gbk")) + f"/{FILENAME}": NEW_NOTEBOOK})
    write_directory(tmp_path, {f"Zoë/{FILENAME}": NEW_NOTEBOOK})
    export, submissions = read_export(tmp_path)
    assert submissions == dict.fromkeys(["王喆", "Zoë"], SubmissionFiles({FILENAME: NEW_NOTEBOOK}))
    assert "not in UTF-8" in export.warnings[0]


def test_duplicate_zip_entries_are_both_read(tmp_path):
    archive = create_zip({"a.ipynb": OLD_NOTEBOOK, "b.ipynb": NEW_NOTEBOOK}).replace(
        b"b.ipynb", b"a.ipynb"
    )
    assert list(read_single_submission(tmp_path, {"w.zip": archive}).files.values()) == [
        OLD_NOTEBOOK,
        NEW_NOTEBOOK,
    ]


def patch_central_directory(archive, offset, value):
    """Return `archive` with `value` at `offset` in its first central directory record."""
    start = archive.index(b"PK\x01\x02") + offset
    return archive[:start] + value + archive[start + len(value) :]


def create_nested_zip(depth):
    return create_zip(
        {"w.zip": create_nested_zip(depth - 1)} if depth > 1 else {FILENAME: OLD_NOTEBOOK}
    )


def create_symlink_zip():
    link = zipfile.ZipInfo(FILENAME)
    link.external_attr = stat.S_IFLNK << 16
    return create_zip({link: b"../b"})


INVALID_ARCHIVES = {
    "cut short": ("w.zip", create_nested_zip(1)[:-30]),
    "damaged": ("w.zip", patch_central_directory(create_nested_zip(1), 16, b"\0\0\0\0")),
    "overlap": ("w.zip", patch_central_directory(create_nested_zip(1), 20, b"\0\0\1\0")),
    "password": ("w.zip", patch_central_directory(create_nested_zip(1), 8, b"\1")),
    "128 MB a file": (
        "w.zip",
        patch_central_directory(create_nested_zip(1), 24, (2**30).to_bytes(4, "little")),
    ),
    "another method": ("w.zip", create_zip({FILENAME: OLD_NOTEBOOK}, zipfile.ZIP_BZIP2)),
    "symbolic link": ("w.zip", create_symlink_zip()),
    "3 ZIPs inside each other": ("w.zip", create_nested_zip(4)),
    "40 nested folders": ("w.zip", create_zip({"x/" * 2000 + FILENAME: OLD_NOTEBOOK})),
    "is empty": ("w.zip", b""),
    "not a ZIP": ("w.zip", b"hello"),
    "RAR": ("w.zip", b"Rar!\x1a\x07"),
    "only ZIP is read": ("w.7z", b""),
}


@pytest.mark.parametrize("expected_error", INVALID_ARCHIVES)
def test_invalid_archive_does_not_affect_other_files(tmp_path, expected_error):
    name, archive = INVALID_ARCHIVES[expected_error]
    submission = read_single_submission(tmp_path, {name: archive, "loose.ipynb": NEW_NOTEBOOK})
    (error,) = submission.errors
    assert error.startswith(name) and expected_error in error
    assert submission.files == {"loose.ipynb": NEW_NOTEBOOK}


def test_randomly_corrupted_zips_do_not_raise(tmp_path):
    rng = random.Random(0)
    entries = {}
    for student in range(1000):
        archive = bytearray(create_zip({f"é/{FILENAME}": OLD_NOTEBOOK, "notes.txt": b"a"}))
        for _ in range(3):
            archive[rng.randrange(len(archive))] = rng.randrange(256)
        entries[f"{student}.zip"] = bytes(archive)
    _, submissions = read_export(write_zip(tmp_path / "class.zip", entries))
    assert len(submissions) == 1000
    assert {data for files in submissions.values() for data in files.files.values()} == {
        OLD_NOTEBOOK
    }


@pytest.mark.parametrize(
    ("limit_name", "value", "expected_error"),
    [
        ("MAX_ENTRY_COUNT", 7, "limit of 7 files"),
        ("MAX_ENTRY_COUNT", 9, "limit of 9 files"),
        ("MAX_NOTEBOOK_COUNT", 7, "limit of 7 notebooks"),
        ("MAX_TOTAL_NOTEBOOK_BYTES", 100, "of notebooks a student"),
        ("MAX_TOTAL_ZIP_BYTES", 100, "of ZIPs a student"),
    ],
)
def test_exceeded_submission_limit_is_reported(
    tmp_path, monkeypatch, limit_name, value, expected_error
):
    monkeypatch.setattr(limits, limit_name, value)
    assert (
        expected_error
        in read_single_submission(tmp_path, {"w.zip": create_zip(EIGHT_NOTEBOOKS)}).errors[0]
    )


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and named pipes")
def test_links_and_pipes_are_not_opened(tmp_path):
    write_directory(tmp_path, {"a/own.ipynb": OLD_NOTEBOOK, f"b/{FILENAME}": NEW_NOTEBOOK})
    (tmp_path / "a/folder").symlink_to(tmp_path / "b")
    (tmp_path / "a/link.ipynb").symlink_to(tmp_path / "b" / FILENAME)
    os.mkfifo(tmp_path / "a/pipe.ipynb")
    (tmp_path / "c").symlink_to(tmp_path / "b")
    _, submissions = read_export(tmp_path)
    assert submissions["a"].files == {"own.ipynb": OLD_NOTEBOOK}
    assert [error.split()[0] for error in submissions["a"].errors] == [
        "folder",
        "link.ipynb",
        "pipe.ipynb",
    ]
    assert submissions["c"] == SubmissionFiles(
        errors=["c is a symbolic link, which is not followed"]
    )


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        (None, "does not exist"),
        (b"Student,ID", "is not a ZIP"),
        (create_nested_zip(1)[:-30], "cut short"),
        (create_zip({}), "holds no student's submission"),
        (create_nested_zip(1), f"only files such as {FILENAME}"),
        (create_zip(EIGHT_NOTEBOOKS), "limit of 7 files"),
    ],
    ids=range(6),
)
def test_invalid_export_is_rejected(tmp_path, monkeypatch, content, expected_error):
    monkeypatch.setattr(export_reader, "MAX_EXPORT_ENTRY_COUNT", 7)
    if content is not None:
        (tmp_path / "download.zip").write_bytes(content)
    with pytest.raises(CourseError, match=expected_error):
        read_export(tmp_path / "download.zip")


def test_directory_containing_only_lms_zip_is_rejected(tmp_path):
    write_canvas_zip(tmp_path / "submissions.zip", [SampleStudent("41", "Sample", EIGHT_NOTEBOOKS)])
    with pytest.raises(CourseError, match="submissions.zip itself"):
        read_export(tmp_path)


@settings(derandomize=True, database=None, deadline=None)
@given(st.sets(st.text("./\\\0\n\udcff_a") | st.text("é", min_size=99, max_size=300), max_size=8))
def test_sanitized_ids_are_valid_and_distinct(students):
    ids = {sanitize_id(student) for student in students}
    assert len(ids) == len(students)
    for student_id in ids:
        assert (
            student_id.strip(".")
            and len(student_id.encode()) <= 200
            and not set(student_id) & set("/\\\0")
        )


@pytest.mark.parametrize(("separator", "expected_suffix"), [("/", ""), ("_/", "_"), ("_", "_")])
def test_moodle_feedback_directory_matches_export_format(tmp_path, separator, expected_suffix):
    students = [SampleStudent("41", "Zoë_Sample", {FILENAME: NEW_NOTEBOOK})]
    export, _ = read_export(write_moodle_zip(tmp_path / "download.zip", students, separator))
    assert (
        list_attempts(export)[0].moodle_directory
        == f"Zoë Sample_41_assignsubmission_file{expected_suffix}"
    )
