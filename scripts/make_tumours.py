"""Rebuild the table of tumours from scikit-learn's copy of the Wisconsin diagnostic set."""

import numpy as np
from sklearn.datasets import load_breast_cancer  # type: ignore[import-untyped]

from helpers.data.shipped import TUMOURS_FILE


def main() -> None:
    source = load_breast_cancer()
    is_malignant = source.target_names[source.target] == "malignant"
    header = ",".join([*source.feature_names, "malignant"])
    rows = np.column_stack([source.data, is_malignant])
    np.savetxt(TUMOURS_FILE, rows, fmt="%.10g", delimiter=",", header=header, comments="")


if __name__ == "__main__":
    main()
