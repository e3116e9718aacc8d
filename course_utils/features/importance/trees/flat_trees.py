"""The fast path for trees, forests and boosting: their predictions and SHAP values.

A forest's leaf values are added in scikit-learn's order, so its predictions are the same to the
last bit. Those of boosting are the same up to rounding.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator

from ....base.compute.blocks import slices
from ....base.compute.threads import map_threads, stop_if_interrupted
from ....base.validation.tables import TableValues
from .ensembles import read_ensemble
from .structure import Ensemble
from .tree_shap import add_shap_values
from .tree_walk import NODE, find_leaves, mark_nodes, walk

#: The walk is compared with the model's own predictions on up to this many rows.
CHECKED_ROWS = 500
#: One compiled step takes this many pairs of a row and a tree, or a few times more: Ctrl+C waits.
PAIRS_A_STEP = 2**13


def flat_trees(model: BaseEstimator, X: TableValues) -> "FlatTrees | None":
    """The fast path for ``model`` on ``X``, or ``None`` unless it predicts as the model does."""
    try:
        ensemble = read_ensemble(model, X)
        if ensemble is None:
            return None
        trees = FlatTrees(ensemble)
        return trees if _predicts_as_model(trees, model, X) else None
    except (ValueError, TypeError):  # The model's own complaint follows, if it has one.
        return None


def _predicts_as_model(trees: "FlatTrees", model: BaseEstimator, X: TableValues) -> bool:
    in_order = np.arange(len(X), dtype=np.uint32)
    rows = in_order[:: math.ceil(len(X) / CHECKED_ROWS)]
    predict = getattr(model, "predict_proba", model.predict)
    own = predict(X.take(rows, axis=0)).ravel()
    margins = trees.margins(np.arange(0), in_order[None])
    walked = trees.response(margins[0, rows]).ravel()
    tolerance = 1e-4 if own.dtype == np.float32 else 1e-9
    return np.allclose(walked, own, rtol=tolerance, atol=tolerance * abs(own).max() / 50)


class FlatTrees:
    """All nodes of an ensemble in one array, and the leaf that each of its rows reaches."""

    def __init__(self, ensemble: Ensemble) -> None:
        trees = ensemble.trees
        X = ensemble.X
        self.link = ensemble.link
        sizes = [len(tree.left) for tree in trees]
        self.roots = np.cumsum([0, *sizes]).astype(np.uint32)  # and the end of the last tree

        def joined(field: str) -> np.ndarray:
            return np.concatenate([getattr(tree, field) for tree in trees])

        self.nodes = np.zeros(sum(sizes), NODE)
        is_split = joined("left") >= 0
        offsets = self.roots[:-1].repeat(sizes)
        for side in ("left", "right"):  # A leaf's children are 0.
            self.nodes[side] = np.where(is_split, joined(side) + offsets, 0)
        categories = {}
        for root, tree in zip(self.roots.tolist(), trees, strict=False):
            for node, codes in tree.categories.items():
                categories[root + node] = codes
        feature = np.where(is_split, joined("feature"), 0)
        self._set_splits(X, feature, joined("threshold"), joined("missing_left"), categories)

        self.covers = joined("cover").astype(float)
        self.values = np.ascontiguousarray(joined("value"), float)
        self.outputs = np.array([tree.output for tree in trees], np.uint32)
        self.n_outputs = int(self.outputs.max()) + self.values.shape[1]
        # The first value that is not zero, and one past the last: a pure leaf adds just one.
        self.spans = np.zeros((2, len(self.nodes)), np.uint32)
        for output, used in enumerate(self.values.T != 0):
            self.spans[0] += (self.spans[1] == 0) & ~used
            self.spans[1, used] = output + 1

        self.leaves = self.roots[:-1, None].repeat(len(X), axis=1)
        steps = slices(len(trees), 4 * PAIRS_A_STEP // len(X))
        arrays = self.nodes, self.subsets, self.X
        map_threads(
            lambda step: find_leaves(*arrays, self.leaves[step]), steps, 50 * self.leaves.size
        )
        self.divisor = len(trees) if self.link == "mean" else 1
        self.intercept = np.zeros(1)
        if ensemble.first_margin is not None:
            sums = np.bincount(self.outputs, self.values[self.leaves[:, 0], 0])
            self.intercept = ensemble.first_margin.ravel() - sums

    def _set_splits(
        self,
        X: np.ndarray,
        feature: np.ndarray,
        threshold: np.ndarray,
        missing_left: np.ndarray,
        categories: dict[int, ArrayLike],
    ) -> None:
        """Make every split a comparison of float32 values, or a look-up in ``subsets``."""
        distinct: dict[int, np.ndarray] = {}
        if X.dtype == np.float32 and not categories:
            # Values compare to a threshold as they do to the largest float32 not above it.
            nearest = threshold.astype(np.float32)
            below = np.nextafter(nearest, np.float32(-np.inf))
            self.nodes["threshold"] = np.where(nearest > threshold, below, nearest)
        else:  # Values become their ranks, which float32 holds exactly, and so do thresholds.
            given = X
            X = np.zeros(given.shape, np.float32)
            for column in np.unique(feature):
                distinct[column], ranks = np.unique(given[:, column], return_inverse=True)
                X[:, column] = np.where(np.isnan(given[:, column]), np.nan, ranks)
                at = np.flatnonzero(feature == column)
                self.nodes["threshold"][at] = distinct[column].searchsorted(threshold[at], "right")
            self.nodes["threshold"] -= 1

        # A split on categories has an entry for each rank, after one for a missing value.
        subsets = [np.zeros(1, bool)]
        start = 1
        for node, codes in categories.items():
            goes_left = np.isin(np.trunc(distinct[feature[node]]), codes)
            subsets.append(np.append(missing_left[node] > 0, goes_left))
            self.nodes["subset"][node] = start
            start += len(subsets[-1])
        self.subsets = np.concatenate(subsets)

        # `NaN <= threshold` is false, so NaN goes right. A node that sends it left, or looks it
        # up, reads a copy of its column in which NaN is lowest. `feature_of` leads back from it.
        gaps = np.flatnonzero(np.isnan(X).any(axis=0))
        filled = np.where(np.isnan(X[:, gaps]), np.float32(-np.inf), X[:, gaps])
        self.X = np.ascontiguousarray(np.hstack([X, filled]))
        self.feature_of = np.concatenate([np.arange(X.shape[1]), gaps])
        copy = np.arange(X.shape[1])
        copy[gaps] = X.shape[1] + np.arange(len(gaps))
        reads_copy = (missing_left > 0) | (self.nodes["subset"] > 0)
        self.nodes["feature"] = np.where(reads_copy, copy[feature], feature)

    def margins(self, columns: np.ndarray, sources: np.ndarray, start: int = 0) -> np.ndarray:
        """The output before any link, shape (runs, rows, outputs), for at most ``MAX_BATCH`` runs.

        In run ``r``, row ``start + i`` takes ``columns`` from row ``sources[r, i]`` (uint32).
        """
        cluster = np.flatnonzero(np.isin(self.feature_of, columns))
        n_runs, n_rows = sources.shape
        n_trees = len(self.leaves)
        n_nodes = len(self.nodes)
        slots = np.zeros(self.X.shape[1], np.uint32)
        slots[cluster] = np.arange(1, len(cluster) + 1)
        tests = np.empty(n_nodes, np.uint8)
        first = np.arange(n_nodes, dtype=np.uint32)
        mark_nodes(*_writable(self.nodes), slots, tests, first)

        # A step's rows go through one tree after another, so that both stay in the cache.
        # Larger trees need more rows to repay fetching them, up to a megabyte of runs.
        pairs = min(max(n_nodes // 4, PAIRS_A_STEP), 8 * PAIRS_A_STEP)
        size = max(min(pairs // n_trees, 2500 // (len(cluster) + 2 * self.n_outputs)), 8)
        trees = self.nodes, self.subsets, self.values, self.spans, self.outputs, self.leaves
        arrays = _writable(*trees, self.X, cluster, slots, tests, first, sources)
        sums = np.empty((n_runs, n_rows, self.n_outputs))
        map_threads(
            lambda rows: walk(*arrays, start, rows.start, rows.stop - rows.start, sums),
            slices(n_rows, size),
            n_rows * n_trees * (50 if len(cluster) else 10),
        )
        if self.link == "mean":
            return sums / self.divisor
        return sums + self.intercept

    def response(self, margins: np.ndarray) -> np.ndarray:
        """The class probabilities, or the predicted value, for these margins."""
        if self.link == "log":
            return np.exp(margins)
        if self.link != "logit":
            return margins
        if self.n_outputs > 1:
            return softmax(margins, axis=-1)
        second = expit(margins)
        return np.concatenate([1 - second, second], axis=-1)

    def shap_values(self, rows: np.ndarray) -> np.ndarray:
        """Each column's part in the margins of these rows, shape (rows, columns, outputs)."""
        n_columns = int(self.feature_of.max()) + 1
        trees = self.nodes, self.subsets, self.values, self.covers, self.feature_of
        arrays = _writable(*trees, self.X[rows].T)
        # A path's polynomial has a factor for each of its columns, and Gauss's rule is exact.
        points, weights = np.polynomial.legendre.leggauss(min(self.depth, n_columns) // 2 + 1)
        rule = (points + 1) / 2, weights / 2

        def of(step: slice) -> np.ndarray:
            values = np.zeros((self.n_outputs, n_columns, len(rows)))
            for root, output in zip(self.roots[step], self.outputs[step], strict=True):
                add_shap_values(*arrays, int(root), self.depth, *rule, values[output:])
                stop_if_interrupted()
            return values

        steps = slices(len(self.leaves), len(self.leaves) // 8)
        by_step = map_threads(of, steps, len(self.nodes) * len(rows) * 50)
        return np.sum(by_step, axis=0).T / self.divisor

    @cached_property
    def depth(self) -> int:
        """The most splits on a path."""
        level = self.nodes[self.roots[:-1]]
        depth = 0
        while level["left"].any():
            splits = level[level["left"] > 0]
            level = self.nodes[np.concatenate([splits["left"], splits["right"]])]
            depth += 1
        return depth


def _writable(*arrays: np.ndarray) -> list[np.ndarray]:
    """Memory-mapped arrays in a worker are read-only, which would compile a second version."""
    return [np.require(array, requirements=["C", "W"]) for array in arrays]
