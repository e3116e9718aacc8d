"""LightGBM's trees, from its text format, which is twenty times quicker to get than its JSON."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ....base.validation.tables import TableValues
from .structure import Ensemble, Tree, link_of, set_bits, with_codes

# The bits of a split's "decision_type".
_CATEGORICAL = 1
_MISSING_LEFT = 2
_ZERO_IS_MISSING = 4
_NAN_IS_MISSING = 8


def read_lightgbm(model: BaseEstimator, X: TableValues) -> Ensemble:
    """The trees of a fitted ``LGBMClassifier`` or ``LGBMRegressor``."""
    booster = model.booster_
    all_trees, _, _ = booster.model_to_string().partition("\nend of trees")
    texts = all_trees.split("\nTree=")[1:]
    n_outputs = booster.num_model_per_iteration()
    trees = [_read_tree(text, number % n_outputs) for number, text in enumerate(texts)]
    is_double = isinstance(X, pd.DataFrame) or X.dtype == float
    values = with_codes(X, booster.pandas_categorical or [], float if is_double else np.float32)
    return Ensemble(trees, values, link_of(model, model.objective_))


def _read_tree(text: str, output: int) -> Tree:
    """LightGBM numbers splits and leaves apart. Here the leaves follow the splits."""
    lines = dict(line.split("=") for line in text.splitlines() if "=" in line)

    def field(name: str, dtype: type = int) -> np.ndarray:
        return np.array(lines.get(name, "").split(), dtype)

    decision = field("decision_type")
    if (decision & _ZERO_IS_MISSING).any() or lines.get("is_linear") == "1":
        raise NotImplementedError
    n_splits = len(decision)
    threshold = field("threshold", float)
    by_category = (decision & _CATEGORICAL) > 0
    # Where NaN is not treated as missing, it counts as zero.
    missing_left = np.where(decision & _NAN_IS_MISSING, decision & _MISSING_LEFT, threshold >= 0)
    missing_left[by_category] = 0
    bitsets = np.split(field("cat_threshold"), field("cat_boundaries")[1:])
    categories = {}
    for node in np.flatnonzero(by_category):
        categories[int(node)] = set_bits(bitsets[int(threshold[node])])

    def with_leaves(of_splits: np.ndarray) -> np.ndarray:
        return np.concatenate([of_splits, np.full(n_splits + 1, -1)])

    def children(name: str) -> np.ndarray:
        child = field(name)  # Leaf j is written as ~j.
        return with_leaves(np.where(child < 0, n_splits + ~child, child))

    return Tree(
        left=children("left_child"),
        right=children("right_child"),
        feature=with_leaves(field("split_feature")),
        threshold=with_leaves(threshold),
        missing_left=with_leaves(missing_left) > 0,
        cover=np.concatenate([field("internal_count"), field("leaf_count")]),
        value=np.concatenate([np.zeros(n_splits), field("leaf_value", float)])[:, None],
        output=output,
        categories=categories,
    )
