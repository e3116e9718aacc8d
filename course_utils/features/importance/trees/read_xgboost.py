"""XGBoost's trees, from its JSON format."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from ....base.validation.tables import TableValues
from .structure import Ensemble, Tree, link_of, with_codes


def read_xgboost(model: BaseEstimator, X: TableValues) -> Ensemble:
    """The trees of a fitted XGBoost classifier or regressor."""
    booster = model.get_booster()
    if hasattr(model, "best_iteration"):  # It stopped early, and predicts with these trees.
        booster = booster[: model.best_iteration + 1]
    learner = json.loads(booster.save_raw("json"))["learner"]
    stored = learner["gradient_booster"]["model"]
    trees = list(map(_read_tree, stored["trees"], stored["tree_info"]))
    values = with_codes(X, _categories(stored), np.float32)
    values[values == model.missing] = np.nan
    margin = model.predict(X[:1], output_margin=True)
    return Ensemble(trees, values, link_of(model, learner["objective"]["name"]), margin)


def _read_tree(stored: dict[str, Any], output: int) -> Tree:
    """Here values under the threshold go left, and the listed categories right."""
    if int(stored["tree_param"]["size_leaf_vector"]) > 1:
        raise NotImplementedError
    by_category = np.array(stored["split_type"], bool)
    left = np.array(stored["left_children"])
    right = np.array(stored["right_children"])
    swapped = by_category & (left > 0)
    categories = {}
    for position, node in enumerate(stored["categories_nodes"]):
        start = stored["categories_segments"][position]
        size = stored["categories_sizes"][position]
        categories[node] = stored["categories"][start : start + size]
    # This is the value of a leaf, or the threshold of a split.
    condition = np.array(stored["split_conditions"], np.float32)
    return Tree(
        left=np.where(swapped, right, left),
        right=np.where(swapped, left, right),
        feature=np.array(stored["split_indices"]),
        threshold=np.nextafter(condition, np.float32(-np.inf)),
        missing_left=by_category != stored["default_left"],
        cover=np.array(stored["sum_hessian"]),
        value=condition[:, None],
        output=output,
        categories=categories,
    )


def _categories(stored: dict[str, Any]) -> Iterator[list[object]]:
    """Of each categorical column, as in training. Before version 3.1 they were not stored."""
    for column in stored.get("cats", {}).get("enc", []):
        ends = column.get("offsets")
        if ends:
            if min(column["values"], default=0) < 0:  # It cuts text beyond ASCII in wrong places.
                raise NotImplementedError
            text = bytes(column["values"]).decode("ascii")
            yield [text[start:end] for start, end in pairwise(ends)]
        elif column["values"]:
            yield column["values"]
