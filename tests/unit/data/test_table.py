"""Reading a student's CSV file, and converting its columns."""

import subprocess
import sys

import numpy as np
import pytest

from helpers.data import read_table, validate_independent_rows
from helpers.errors import CourseError

CSV_TEXT = """\
espèce,température,poids,guéri
Adélie,-1.5,3750,oui
Manchot à crête,0.25,NA,non
Adélie,12,1200.5,non
Manchot à crête,2e-3,980,oui
"""
EUROPEAN_TEXT = CSV_TEXT.replace(",", ";").replace(".", ",")


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "own.csv").write_bytes(text.encode(encoding))
        return read_table(str(tmp_path / "own.csv"), **options)

    return read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CSV_TEXT, "utf-8"),
        (CSV_TEXT, "utf-8-sig"),
        (CSV_TEXT.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CSV_TEXT.replace("\n", "\r"), "utf-8"),
        (CSV_TEXT.replace("é", "e\u0301").replace(",", " , "), "utf-8"),
        (CSV_TEXT.replace("3750", '"3,750"').replace("-", "−"), "utf-8"),
        ("Mesures,,,\n\n" + CSV_TEXT.replace("\n", ",,\n,,,,,\n\n"), "utf-8"),
        (CSV_TEXT.replace("poids", "POIDS"), "utf-8"),
        (EUROPEAN_TEXT, "cp1252"),
        ("sep=;\n" + EUROPEAN_TEXT.replace("3750", "3.750").replace("1200", "1\u202f200"), "utf-8"),
        *[(CSV_TEXT.replace("NA", marker), "utf-8") for marker in ["", "#N/A", "NaN", "?", "."]],
    ],
)
def test_saved_variant_gives_same_columns(read_text, text, encoding):
    table = read_text(text, encoding)
    assert table.get_numbers("température").tolist() == [-1.5, 0.25, 12, 0.002]
    assert table.get_categories("espèce") == ["Adélie", "Manchot à crête"] * 2
    assert table.get_labels("guéri", "oui").tolist() == [[1, 0, 0, 1]]
    assert table.drop_missing(["poids"]).get_numbers("poids").tolist() == [3750, 1200.5, 980]


@pytest.mark.parametrize(
    ("cells", "method", "arguments", "message"),
    [
        ("1 2 3kg", "get_numbers", ["x"], 'line 4: the column "x" has "3kg", which is not a'),
        ("1.5 2,5 3.5", "get_numbers", ["x"], 'line 3: the column "x" has "2,5", which is not a'),
        ("1 1e999", "get_numbers", ["x"], "not a number"),
        ("1 +", "get_numbers", ["x"], "not a number"),
        ("7 1,250", "get_numbers", ["x"], 'line 3: .* "1,250", which can be read in two ways'),
        ("1 NA", "get_numbers", ["x"], "line 3: .* has no value"),
        ("5 5", "get_numbers", ["x"], 'is "5" in every row'),
        ("1 2", "get_numbers", ["y"], 'no column "y". Its columns are: "id", "x"'),
        ("NA ?", "drop_missing", [["x"]], '"x" has no value in any row'),
        ("Yes no yes", "get_categories", ["x"], 'line 4: .* both "Yes" and "yes"'),
        (" ".join(map(str, range(21))), "get_categories", ["x"], "21 categories"),
        ("a b c", "get_labels", ["x", "a"], r"3 values \(a \| b \| c\), but an outcome needs two"),
        ("a b", "get_labels", ["x", 1], r'has no "1". Its values are: a \| b'),
    ],
)
def test_unusable_column_error_names_cause(read_text, cells, method, arguments, message):
    table = read_text("id;x\n" + "".join(f"row;{cell}\n" for cell in cells.split()))
    with pytest.raises(CourseError, match=message):
        getattr(table, method)(*arguments)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "two or more column titles"),
        ("x,y\n", "with data below it"),
        ("x,y\n1,5,2\n", "line 2: it has more cells"),
        ("x,x\n1,2\n", "more than once"),
        ("PK\x03\x04", "is a workbook"),
    ],
)
def test_malformed_file_error_names_cause(read_text, text, message):
    with pytest.raises(CourseError, match=message):
        read_text(text).get_numbers("x")


def test_missing_file_error_names_path(tmp_path):
    with pytest.raises(CourseError, match="absent.csv cannot be read"):
        read_table(tmp_path / "absent.csv")


def test_decimal_option_resolves_ambiguous_column(read_text):
    text = "note;x\n1,5;1.250\nfine;7\n"  # a text column is no evidence of the separator
    assert read_text(text, decimal=".").get_numbers("x").tolist() == [1.25, 7]
    assert read_text(text, decimal=",").get_numbers("x").tolist() == [1250, 7]
    with pytest.raises(CourseError, match="two ways"):
        read_text(text).get_numbers("x")
    with pytest.raises(CourseError, match="decimal is ';'"):
        read_text(text, decimal=";")


def test_numeric_outcome_accepts_number_as_positive_value(read_text):
    assert read_text("x,y\n5,0\n6,1\n").get_labels("y", 1).tolist() == [[0, 1]]


def test_linear_dependence_is_detected_at_any_scale():
    x = np.array([1.0, 4, 2, 8, 5])
    validate_independent_rows(np.array([x**0, x * 1e-9, x**2 * 1e9]), ["one", "a", "b"])
    with pytest.raises(CourseError, match=r'"fahrenheit" is a linear .*\(one, celsius\)'):
        validate_independent_rows(
            np.array([x**0, x, 1.8 * x + 32]), ["one", "celsius", "fahrenheit"]
        )
    with pytest.raises(CourseError, match="2 examples are too few for 2 coefficients"):
        validate_independent_rows(np.eye(2), ["a", "b"])


def test_built_in_table_loads_without_chardet():
    code = (
        "import sys; sys.modules['chardet'] = None\n"
        "from helpers.data.shipped import load_penguins; print(len(load_penguins()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "344"
