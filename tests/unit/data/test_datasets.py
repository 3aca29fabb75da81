"""The dataset setting, HDF5 pairs, and the cat download against a loopback server."""

import contextlib
import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_equal

from helpers.data import cats, download
from helpers.datasets import (
    SETTING_FILE,
    Dataset,
    choose_learning_rate,
    load_dataset,
    read_data_setting,
    save_dataset,
    use_dataset,
)
from helpers.descent import Descent
from helpers.errors import CourseError

IMAGES = np.random.default_rng(0).integers(256, size=(6, 5, 4, 3), dtype=np.uint8)
SMALL_DATASET = Dataset(
    IMAGES[:4], np.array([[0, 1, 1, 0]]), IMAGES[4:], np.array([[1, 0]]), ("crème", "猫")
)


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LOGREG_DATA", raising=False)
    monkeypatch.setenv("LOGREG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(cats, "MIRRORS", ())


@pytest.fixture
def dataset_directory(tmp_path):
    save_dataset(SMALL_DATASET, tmp_path / "mes données")
    return tmp_path / "mes données"


def test_default_dataset_is_coats():
    train_x, train_y, test_x, test_y, classes = load_dataset()
    assert (train_x.shape, train_y.shape) == ((209, 28, 28, 3), (1, 209))
    assert (test_x.shape, test_y.shape) == ((500, 28, 28, 3), (1, 500))
    assert (train_x.dtype, train_y.dtype, classes) == (np.uint8, np.int64, ("pullover", "coat"))
    assert (train_x == train_x[..., :1]).all()


def test_loading_coats_is_silent_and_imports_no_other_reader():
    code = (
        "import sys, helpers.datasets; assert 'h5py' not in sys.modules;"
        "helpers.load_dataset(); assert not {'requests', 'PIL', 'tqdm'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_save_dataset_round_trips_and_is_deterministic(dataset_directory):
    assert_equal(load_dataset(dataset_directory), SMALL_DATASET)
    save_dataset(load_dataset(dataset_directory), "again")
    assert {path.name: path.read_bytes() for path in Path("again").iterdir()} == {
        path.name: path.read_bytes() for path in dataset_directory.iterdir()
    }


def test_load_dataset_expands_tilde(dataset_directory, monkeypatch):
    monkeypatch.setenv("HOME", str(dataset_directory.parent))
    monkeypatch.setenv("USERPROFILE", str(dataset_directory.parent))
    assert_equal(load_dataset(f"~/{dataset_directory.name}"), SMALL_DATASET)


@pytest.mark.parametrize("name", [Path("cats"), "./coats"])
def test_directory_can_have_built_in_dataset_name(name):
    save_dataset(SMALL_DATASET, name)
    assert_equal(load_dataset(name), SMALL_DATASET)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line", ["{}", "\r\n {} \r\n\r\n", '"{}"\r\n', "'{}'", "{}/"])
def test_setting_accepts_encodings_quotes_and_whitespace(dataset_directory, encoding, line):
    Path(SETTING_FILE).write_bytes(line.format(dataset_directory.name).encode(encoding))
    assert_equal(load_dataset(), SMALL_DATASET)


@pytest.mark.parametrize(("text", "source"), [("", "coats"), ("\n", "coats"), ("Cats\n", "cats")])
def test_setting_resolves_built_in_name(text, source):
    Path(SETTING_FILE).write_text(text)
    assert read_data_setting() == source


def test_setting_path_is_relative_to_setting_file(dataset_directory):
    (dataset_directory / SETTING_FILE).write_text("pets")
    assert read_data_setting(dataset_directory) == dataset_directory / "pets"


@pytest.mark.parametrize("has_work_variable", [True, False])
def test_subdirectory_uses_work_directory_setting(
    dataset_directory, monkeypatch, has_work_variable
):
    work_directory, expected_classes = (
        Path("work").absolute(),
        load_dataset(dataset_directory).classes,
    )
    (work_directory / "week 1").mkdir(parents=True)
    (work_directory / "dataset.txt").write_text(str(dataset_directory), "utf-8")
    monkeypatch.chdir(work_directory / "week 1")
    assert load_dataset().classes != expected_classes  # an unrelated dataset.txt is ignored
    if has_work_variable:
        monkeypatch.setenv("LOGREG_WORK", str(work_directory))
    else:
        (work_directory / "02_sigmoid.ipynb").touch()
    assert load_dataset().classes == expected_classes
    use_dataset("coats")
    assert (work_directory / "dataset.txt").read_text() == "coats\n"


def test_source_precedence_is_argument_then_variable_then_file(dataset_directory, monkeypatch):
    Path(SETTING_FILE).write_text("nowhere")
    monkeypatch.setenv("LOGREG_DATA", str(dataset_directory))
    assert load_dataset().classes == SMALL_DATASET.classes
    assert load_dataset("coats").classes == ("pullover", "coat")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"dogs", r"(?s)'dogs'.*coats, cats or a folder.*change dataset.txt"),
        (b"~nobody-has-this-name", "no data set or folder"),
        (b"coats\ncats", "several lines"),
        ("données".encode("cp1252"), "as UTF-8"),
        (b"dataset.txt", "is a file"),
    ],
)
def test_invalid_setting_raises_error(content, message):
    Path(SETTING_FILE).write_bytes(content)
    with pytest.raises(CourseError, match=message):
        load_dataset()


@pytest.mark.parametrize("source", ["", " ", 5, ["coats"]])
def test_empty_or_non_string_source_raises_error(source):
    with pytest.raises(CourseError, match="coats, cats or a directory"):
        load_dataset(source)


def test_missing_test_file_raises_error(dataset_directory):
    (dataset_directory / "test_set.h5").unlink()
    with pytest.raises(CourseError, match=r"one test_\*.h5, but it has train_set.h5"):
        load_dataset(dataset_directory)


def test_two_training_files_raise_error(dataset_directory):
    (dataset_directory / "train_old.h5").touch()
    with pytest.raises(CourseError, match="train_old.h5"):
        load_dataset(dataset_directory)


@pytest.mark.parametrize(
    "corrupt",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"<html>Sign in</html>"],
)
def test_corrupt_file_error_names_file(dataset_directory, corrupt):
    path = dataset_directory / "test_set.h5"
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(CourseError, match="test_set.h5: it is truncated"):
        load_dataset(dataset_directory)


def replace_hdf5_key(path, key, values):
    with h5py.File(path, "r+") as file:
        del file[key]
        if values is not None:
            file[key] = values


@pytest.mark.parametrize(
    ("key", "values", "message"),
    [
        ("test_set_x", None, "has no test_set_x"),
        ("test_set_x", SMALL_DATASET.test_x / 255, "float64"),
        ("test_set_x", SMALL_DATASET.test_x[..., 0], r"\(2, 5, 4\)"),
        ("test_set_x", SMALL_DATASET.test_x[:, :2], "same data set"),
        ("test_set_y", [0, 1, 1], "2 images but 3 labels"),
        ("test_set_y", [1, 2], "other than 0 and 1"),
        ("list_classes", [b"a", b"b", b"c"], "3 classes"),
        ("list_classes", [b"a", b"b"], "same data set"),
    ],
)
def test_invalid_hdf5_contents_raise_error(dataset_directory, key, values, message):
    replace_hdf5_key(dataset_directory / "test_set.h5", key, values)
    with pytest.raises(CourseError, match=message):
        load_dataset(dataset_directory)


def test_load_dataset_accepts_float_labels_and_string_names(dataset_directory):
    replace_hdf5_key(dataset_directory / "test_set.h5", "test_set_y", [[1.0], [0.0]])
    replace_hdf5_key(dataset_directory / "test_set.h5", "list_classes", list(SMALL_DATASET.classes))
    assert_equal(load_dataset(dataset_directory), SMALL_DATASET)


def test_cat_file_with_wrong_checksum_raises_error(dataset_directory):
    (dataset_directory / "train_set.h5").rename(dataset_directory / "train_catvnoncat.h5")
    with pytest.raises(CourseError, match="not the published cat file"):
        load_dataset(dataset_directory)


class MirrorHandler(BaseHTTPRequestHandler):
    """A request handler whose behaviour is selected by the first segment of the URL path."""

    def do_GET(self):
        self.server.requests.append(self.path)
        _, behaviour, name = self.path.split("/")
        body = b"<html>Sign in</html>" if behaviour == "corrupt" else self.server.files[name]
        self.send_response(404 if behaviour == "missing" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if behaviour == "truncated" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def start_mirrors(monkeypatch):
    """Return a function that serves files from one mirror per behaviour, and logs the requests."""

    def configure_mirrors(files, *behaviours):
        server.files, server.requests = files, []
        mirrors = [f"http://127.0.0.1:{server.server_port}/{name}/" for name in behaviours]
        monkeypatch.setattr(cats, "MIRRORS", mirrors)
        return server.requests

    with HTTPServer(("127.0.0.1", 0), MirrorHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield configure_mirrors
        server.shutdown()


@pytest.fixture
def fake_cat_files(dataset_directory, monkeypatch):
    """Return small files by name, with their checksums patched in for the cat files'."""
    files = {
        name: (dataset_directory / name.replace("catvnoncat", "set")).read_bytes()
        for name in cats.CHECKSUMS
    }
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    monkeypatch.setattr(cats, "CHECKSUMS", checksums)
    return files


def test_cats_download_once_with_empty_stderr(start_mirrors, fake_cat_files, capfd):
    requests = start_mirrors(fake_cat_files, "good", "missing")
    assert_equal(load_dataset("cats"), SMALL_DATASET)
    assert_equal(load_dataset("cats"), SMALL_DATASET)
    assert requests == [f"/good/{name}" for name in fake_cat_files]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("behaviour", ["missing", "corrupt", "truncated"])
def test_download_falls_back_to_second_mirror(start_mirrors, fake_cat_files, behaviour):
    start_mirrors(fake_cat_files, behaviour, "good")
    assert_equal(load_dataset("cats"), SMALL_DATASET)


def test_corrupt_cached_file_is_downloaded_again(start_mirrors, fake_cat_files):
    start_mirrors(fake_cat_files, "good")
    (cats.download_cats() / "test_catvnoncat.h5").write_bytes(b"oops")
    assert_equal(load_dataset("cats"), SMALL_DATASET)


def test_failed_download_reports_all_causes_and_writes_no_file(start_mirrors, fake_cat_files):
    start_mirrors(fake_cat_files, "missing", "corrupt")
    with pytest.raises(CourseError, match="(?s)404.*wrong checksum.*Check your connection"):
        load_dataset("cats")
    assert not list(Path("cache").glob("cats/*"))


def test_download_from_unresponsive_server_times_out(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as unresponsive_socket:
        monkeypatch.setattr(
            cats, "MIRRORS", [f"http://127.0.0.1:{unresponsive_socket.getsockname()[1]}/"]
        )
        monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.05)
        with pytest.raises(CourseError, match="timed out"):
            load_dataset("cats")


def test_unwritable_cache_raises_error(start_mirrors, fake_cat_files):
    start_mirrors(fake_cat_files, "good")
    Path("cache").touch()
    with pytest.raises(CourseError, match="set LOGREG_CACHE"):
        load_dataset("cats")


@pytest.mark.skipif(not os.environ.get("LOGREG_TEST_CATS"), reason="LOGREG_TEST_CATS is not set")
def test_published_cat_files_match_pinned_checksums(start_mirrors, request):
    dataset_directory = request.config.invocation_params.dir / os.environ["LOGREG_TEST_CATS"]
    start_mirrors(
        {name: (dataset_directory / name).read_bytes() for name in cats.CHECKSUMS}, "good"
    )
    dataset = load_dataset("cats")
    assert (dataset.train_x.shape, dataset.test_y.shape) == ((209, 64, 64, 3), (1, 50))
    assert dataset.classes == ("non-cat", "cat")
    assert_equal(load_dataset(dataset_directory), dataset)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_load_dataset_reads_file_that_is_already_open(tmp_path, mode):
    coats = load_dataset("coats")
    save_dataset(coats, tmp_path)
    with h5py.File(tmp_path / "train_set.h5", mode):
        assert np.array_equal(load_dataset(tmp_path).train_x, coats.train_x)


def test_use_dataset_saves_only_valid_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_dataset(load_dataset("coats")._replace(classes=("no", "yes")), "my sét")
    use_dataset("my sét")
    with pytest.raises(CourseError, match="no data set or folder"):
        use_dataset("dgos")
    assert load_dataset().classes == ("no", "yes")
    use_dataset("coats")
    assert load_dataset().classes == ("pullover", "coat")
    monkeypatch.setenv("LOGREG_DATA", "coats")
    with pytest.raises(CourseError, match="overrides dataset.txt"):
        use_dataset("my sét")


@pytest.mark.parametrize("name", ["./cats", "my sets/one"])
def test_use_dataset_path_survives_moving_work_directory(tmp_path, monkeypatch, name):
    save_dataset(SMALL_DATASET, tmp_path / "work" / name)
    with contextlib.chdir(tmp_path / "work"):
        use_dataset(name)
    monkeypatch.chdir((tmp_path / "work").rename(tmp_path / "moved"))
    assert_equal(load_dataset(), SMALL_DATASET)


def test_windows_path_without_raw_prefix_gets_advice():
    with pytest.raises(CourseError, match="Put an r before the quotes"):
        use_dataset("D:\new\birds")
    assert not Path(SETTING_FILE).exists()


@pytest.mark.parametrize("shape", [cats.TRAIN_SHAPE, (12288, 3), (5000, 40)])
def test_learning_rate_for_bright_images_is_just_below_safe_rate(shape):
    X = np.random.default_rng(0).uniform(0.6, 1, shape)
    Y = np.arange(shape[1]).reshape(1, -1) % 2
    assert 0.8 < choose_learning_rate(X, Y) / Descent(X, Y).safe_rate < 1
    assert choose_learning_rate(0 * X, Y) == 0.005
