"""The tumour, ten-garment and penguin datasets that ship with the package."""

import numpy as np
from sklearn.datasets import load_breast_cancer

from helpers import load_dataset
from helpers.data.shipped import (
    GARMENTS_FILE,
    PENGUINS_FILE,
    TUMOURS_FILE,
    load_ten_garments,
    load_tumours,
)


def test_tumours_match_scikit_learn_with_malignant_as_class_1():
    (X, Y, names), expected = load_tumours(), load_breast_cancer()
    assert np.array_equal(X.T, expected.data) and names == list(expected.feature_names)
    assert np.array_equal(Y, [expected.target_names[expected.target] == "malignant"])


def test_garment_splits_are_balanced_and_disjoint():
    X_train, Y_train, X_test, Y_test, classes = load_ten_garments()
    assert (X_train.shape, X_test.shape, len(classes)) == ((196, 1500), (196, 500), 10)
    assert set(np.bincount(Y_train[0])) == {150} and set(np.bincount(Y_test[0])) == {50}
    assert (X_train.min(), X_train.max()) == (0, 1)
    assert not {x.tobytes() for x in X_train.T} & {x.tobytes() for x in X_test.T}


def test_first_garment_coat_matches_downsampled_coats_image():
    garments, coats = load_ten_garments(), load_dataset("coats")
    small_image = garments.X_train[:, garments.Y_train[0] == garments.classes.index("coat")][:, 0]
    large_image = coats.train_x[coats.train_y[0] == 1][0, :, :, 0]
    downsampled = large_image.reshape(14, 2, 14, 2).mean(axis=(1, 3))
    assert np.allclose(255 * small_image, downsampled.ravel(), atol=0.5)


def test_datasets_ship_with_licence_files():
    assert "Creative Commons" in TUMOURS_FILE.with_name("LICENSE").read_text("utf-8")
    assert "CC0" in PENGUINS_FILE.with_name("LICENSE").read_text("utf-8")
    assert "MIT License" in GARMENTS_FILE.with_name("LICENSE").read_text("utf-8")
