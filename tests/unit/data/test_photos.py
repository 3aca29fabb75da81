"""Reading a single photo, and loading a directory of images as a dataset."""

import io
import os
import shutil
import struct
import unicodedata
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from PIL import ExifTags, Image, ImageOps

from helpers.data import image_directory
from helpers.data.photos import MAX_ERROR_COUNT, read_photo, read_photos
from helpers.datasets import load_dataset
from helpers.errors import CourseError

pytestmark = pytest.mark.filterwarnings("error")
ORANGE, GREY, WHITE = (200, 100, 50), (100, 100, 100), (255, 255, 255)


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGREG_CACHE", str(tmp_path / "cache"))


def encode_image(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


def create_solid_image(mode, colour):
    return Image.new(mode, (90, 70), colour)


def create_quadrant_image():
    colours = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), WHITE]], np.uint8)
    return Image.fromarray(colours).resize((403, 301), Image.Resampling.NEAREST)


def write_image(directory, name, colour):
    (directory / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (20 + colour[1], 90), colour).save(directory / name)


@pytest.fixture
def pets_directory(tmp_path):
    """Return a directory of 20 cats and 10 dogs. Red encodes the class, and green the index."""
    directory = tmp_path / "my pets"
    for label, (name, count) in enumerate([("cats", 20), ("Dogs", 10)]):
        for i in range(count):
            write_image(directory, f"{name}/é{i}.png", (label, i, 0))
    return directory


def get_image_ids(images):
    return [(red, green) for red, green, _ in images[:, 0, 0].tolist()]


@pytest.mark.parametrize(
    ("image", "format", "options", "colour"),
    [
        *[
            (create_solid_image("RGB", ORANGE), format, {}, ORANGE)
            for format in ("JPEG", "PNG", "BMP", "WEBP")
        ],
        (create_solid_image("RGB", ORANGE), "JPEG", {"progressive": True}, ORANGE),
        (create_solid_image("RGB", ORANGE).convert("CMYK"), "JPEG", {}, ORANGE),
        (create_solid_image("RGB", ORANGE).quantize(), "GIF", {}, ORANGE),
        (create_solid_image("RGB", ORANGE).quantize(), "PNG", {"transparency": 0}, WHITE),
        (create_solid_image("RGB", ORANGE), "PNG", {"transparency": ORANGE}, WHITE),
        (create_solid_image("L", 100), "JPEG", {}, GREY),
        (create_solid_image("1", 1), "PNG", {}, WHITE),
        (create_solid_image("I;16", 100 * 257), "PNG", {}, GREY),
        (create_solid_image("I;16B", 100 * 257), "TIFF", {}, GREY),
        (create_solid_image("RGBA", (*ORANGE, 0)), "PNG", {}, WHITE),
        (create_solid_image("RGBA", (*ORANGE, 255)), "PNG", {}, ORANGE),
        (create_solid_image("LA", (0, 155)), "PNG", {}, GREY),
    ],
)
def test_read_photo_preserves_colour_in_every_mode(image, format, options, colour):
    pixels = read_photo(encode_image(image, format, **options), (8, 12))
    assert (pixels.shape, pixels.dtype) == ((8, 12, 3), np.uint8)
    assert_allclose(pixels.astype(int), np.full((8, 12, 3), colour), atol=3)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(10))
def test_read_photo_applies_exif_orientation(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(
        Image.open(encode_image(create_quadrant_image(), "PNG", exif=exif))
    )
    pixels = read_photo(encode_image(create_quadrant_image(), format, exif=exif), (20, 30))
    assert np.abs(pixels - np.asarray(upright.resize((30, 20)), float)).mean() < 5


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
@pytest.mark.parametrize("bit_depth", [8, 10, 12, 14, 16])
def test_read_photo_scales_16_bit_grey_by_its_used_bit_depth(format, bit_depth):
    samples = (np.array([[0, 100, 255]]) << (bit_depth - 8)).astype(np.uint16)
    pixels = read_photo(encode_image(Image.fromarray(samples), format), (1, 3))
    assert pixels[..., 0].tolist() == [[0, 100, 255]]


@pytest.mark.parametrize("bit_depth", [12, 16])
def test_read_photo_scales_16_bit_colour_by_its_used_bit_depth(bit_depth):
    samples = (np.array(ORANGE) << (bit_depth - 8)).astype(">u2")
    chunks = [  # Pillow cannot write 16-bit RGB.
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"\0" + samples.tobytes()),
        b"IEND",
    ]
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
    assert_allclose(read_photo(io.BytesIO(png), (1, 1))[0, 0].astype(int), ORANGE, atol=15)


def test_16_bit_files_share_one_scale_and_8_bit_files_keep_theirs(tmp_path):
    paths = [tmp_path / f"{name}.png" for name in ("bright", "dark", "8-bit")]
    for path, mode, value in zip(paths, ["I;16", "I;16", "L"], [4095, 160, 7], strict=True):
        create_solid_image(mode, value).save(path)
    assert read_photos(paths, (1, 1))[:, 0, 0, 0].tolist() == [255, 10, 7]


def test_read_photo_ignores_corrupt_exif():
    file = encode_image(
        create_solid_image("RGB", ORANGE), "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xffnonsense"
    )
    assert_allclose(read_photo(file, (1, 1))[0, 0].astype(int), ORANGE, atol=3)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "damaged"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (encode_image(create_quadrant_image(), "JPEG").read()[:1500], "truncated"),
        (encode_image(create_quadrant_image(), "PNG").read()[:300], "truncated"),
        (encode_image(create_solid_image("F", 0.5), "TIFF").read(), "floating-point"),
    ],
    ids=["empty", "HEIC", "truncated JPEG", "truncated PNG", "float"],
)
def test_unreadable_photo_error_names_file(tmp_path, contents, message):
    (tmp_path / "me.jpg").write_bytes(contents)
    with pytest.raises(CourseError, match=f"me.jpg: .*{message}"):
        read_photo(tmp_path / "me.jpg", (8, 8))
    with pytest.raises(CourseError, match=f"that file: .*{message}"):
        read_photo(io.BytesIO(contents), (8, 8))


def test_missing_photo_error_names_file(tmp_path):
    with pytest.raises(CourseError, match="me.jpg: there is no such file"):
        read_photo(str(tmp_path / "me.jpg"), (8, 8))


def test_read_photo_suppresses_size_warning_and_rejects_decompression_bomb(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5000)
    assert read_photo(encode_image(create_solid_image("L", 0), "PNG"), (8, 8)).shape == (8, 8, 3)
    with pytest.raises(CourseError, match="too many pixels"):
        read_photo(encode_image(create_quadrant_image(), "PNG"), (8, 8))


def test_split_is_stratified_and_uses_each_image_once(pets_directory, capsys):
    train_x, train_y, test_x, test_y, classes = load_dataset(pets_directory)
    assert classes == ("cats", "Dogs")
    assert (train_x.shape, test_x.shape) == ((24, 64, 64, 3), (6, 64, 64, 3))
    assert (train_y.sum(), test_y.sum()) == (8, 2)
    assert train_y.tolist() == [train_x[:, 0, 0, 0].tolist()]
    assert test_y.tolist() == [test_x[:, 0, 0, 0].tolist()]
    assert len(set(get_image_ids(train_x) + get_image_ids(test_x))) == 30
    assert [part.sum() for part in np.split(train_y[0], 4)] == [2, 2, 2, 2]
    output = capsys.readouterr()
    assert ("Reading pictures" in output.out, output.err) == (True, "")


def test_split_is_independent_of_file_order_and_unicode_form(pets_directory, tmp_path):
    for file in sorted(pets_directory.glob("*/*"), reverse=True):
        copy_path = (
            tmp_path / "mac" / unicodedata.normalize("NFD", str(file.relative_to(pets_directory)))
        )
        copy_path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy_path)
    assert_equal(load_dataset(tmp_path / "mac"), load_dataset(pets_directory))


def test_hidden_and_non_image_files_are_ignored(pets_directory):
    expected = load_dataset(pets_directory)
    for name in ".DS_Store", "._é1.png", "Thumbs.db", "notes.txt", "clip.MOV":
        (pets_directory / name).write_text("clutter")
        (pets_directory / "cats" / name).write_text("clutter")
    for name in "__MACOSX/cats", ".git", "cats/.ipynb_checkpoints", "cats/@eaDir", ".":
        write_image(pets_directory, f"{name}/a.jpg", GREY)
    (pets_directory / "empty").mkdir()
    assert_equal(load_dataset(pets_directory), expected)


def test_nested_directories_and_uppercase_suffixes_are_included(pets_directory):
    for name in "IMG_1.JPG", "2024/summer/a.Jpeg", "album.png/b.PNG":
        write_image(pets_directory / "Dogs", name, GREY)
    dataset = load_dataset(pets_directory)
    assert dataset.train_y.sum() + dataset.test_y.sum() == 13


@pytest.mark.parametrize(
    "classes",
    [("not_cat", "cat"), ("Non-cat", "cat"), ("no", "yes"), ("cat", "nose"), ("0", "1")]
    + [("Éléphants", "Zèbres"), ("car", "train"), ("train", "valley")]
    + [("noncat", "cat"), ("NotCat", "Cats"), ("nohotdog", "hot dog"), ("book", "notebook")],
)
def test_minimal_dataset_has_both_classes_in_both_splits(tmp_path, classes):
    for name in classes:
        write_image(tmp_path, f"{name}/a.png", GREY)
        write_image(tmp_path, f"{name}/b.png", GREY)
    dataset = load_dataset(tmp_path)
    assert dataset.classes == classes
    assert dataset.train_y.tolist() == dataset.test_y.tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "with images: none"),
        (["a.png", "b.png"], "with images: none"),
        (["a/1.png", "b/1.png", "c/1.png"], "with images: a, b, c"),
        (["a/1.png", "a/2.png", "b/1.png"], "b has too few"),
        (["train/a/1.png", "test/a/1.png"], "look like a split"),
        (["seg_train/1.png", "Testing Images/1.png"], "look like a split"),
        (["train/a/1.png", "holdout/a/1.png"], "look like a split"),
        (["pets/a/1.png", "pets/b/1.png"], "Are the classes inside .*pets"),
    ],
)
def test_invalid_layout_raises_error(tmp_path, names, message):
    for name in names:
        write_image(tmp_path, name, GREY)
    with pytest.raises(CourseError, match=message):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("IMG_7.HEIC", "IMG_7.HEIC.*as JPEG"),
        ("DSCF1.RAF", "DSCF1.RAF.*as JPEG"),
        (".IMG_7.jpg.icloud", "cats.IMG_7.jpg is only in iCloud"),
        (".IMG_7.HEIC.icloud", "cats.IMG_7.HEIC is only in iCloud"),
    ],
)
def test_unsupported_or_icloud_image_raises_error(pets_directory, name, message):
    (pets_directory / "cats" / name).touch()
    with pytest.raises(CourseError, match=message):
        load_dataset(pets_directory)


@pytest.mark.parametrize("file_count", [2, 3 * MAX_ERROR_COUNT])
def test_unreadable_images_are_reported_in_one_error(pets_directory, file_count):
    for i in range(file_count):
        (pets_directory / f"cats/broken{i}.jpg").touch()
    with pytest.raises(CourseError) as error:
        load_dataset(pets_directory)
    assert str(error.value).count("broken") == min(file_count, MAX_ERROR_COUNT)


@pytest.mark.parametrize("limit_name", ["MAX_IMAGE_COUNT", "MAX_ENTRY_COUNT"])
def test_limits_are_checked_before_decoding(pets_directory, monkeypatch, limit_name):
    monkeypatch.setattr(image_directory, limit_name, 15)
    monkeypatch.delattr(image_directory, "read_photos")
    with pytest.raises(CourseError, match="too large.* 15 "):
        load_dataset(pets_directory)


def test_second_load_uses_cache(pets_directory, monkeypatch):
    expected = load_dataset(pets_directory)
    monkeypatch.delattr(image_directory, "read_photos")
    assert_equal(load_dataset(pets_directory), expected)


def test_reversed_labels_are_announced_once_and_match_images_despite_old_cache(
    pets_directory, monkeypatch, capsys
):
    (pets_directory / "Dogs").rename(pets_directory / "noncat")
    with monkeypatch.context() as old_release:
        old_release.setattr(image_directory, "_is_negation", lambda *_: False)
        old_release.setattr(image_directory, "CACHE_VERSION", 1)
        assert load_dataset(pets_directory).classes == ("cats", "noncat")
    load_dataset(pets_directory)
    dataset = load_dataset(pets_directory)
    assert capsys.readouterr().out.count("Label 0 is noncat, and label 1 is cats") == 1
    assert dataset.summary.endswith("noncat (label 0) and cats (label 1)")
    assert_equal(dataset.train_y[0], dataset.train_x[:, 0, 0, 0] == 0)  # a cat's red is 0


def test_modified_image_invalidates_cache(pets_directory):
    load_dataset(pets_directory)
    write_image(pets_directory, "cats/é3.png", (0, 99, 0))
    dataset = load_dataset(pets_directory)
    assert (0, 99) in get_image_ids(dataset.train_x) + get_image_ids(dataset.test_x)


def test_corrupt_or_unwritable_cache_is_ignored(pets_directory, tmp_path, monkeypatch):
    expected = load_dataset(pets_directory)
    (cache_path,) = tmp_path.glob("cache/pictures/*")
    for size in 5000, 0:
        os.truncate(cache_path, size)
        assert_equal(load_dataset(pets_directory), expected)
    monkeypatch.setenv("LOGREG_CACHE", str(cache_path))
    assert_equal(load_dataset(pets_directory), expected)
