"""Hypothesis strategies for anything that an answer might return."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

KEYS = st.sampled_from(["w", "b", "dw", "db", "costs", "learning_rate", 0.5, 0.1, "kind", None])
SHAPES = st.sampled_from([(2, 1), (1, 3), (2, 3), (24, 2)]) | array_shapes(min_dims=0, min_side=0)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.sampled_from([0, 10**400, -(10**400), "text", 1j, print, {1}])
    | arrays(st.sampled_from([float, np.uint8, bool, "U2", np.float16]), SHAPES),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.tuples(inner, inner, inner)
        | st.dictionaries(KEYS, inner)
    ),
    max_leaves=8,
)
