"""The fast, exact path for scikit-learn's trees and forests: which models take it, and how."""

from typing import Any

import numpy as np
from sklearn import ensemble, preprocessing, tree
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, get_tags

from .tree_walk import walk

_TREES = (
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    tree.ExtraTreeClassifier,
    tree.ExtraTreeRegressor,
)
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BY_COLUMN = (
    SimpleImputer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
_NODE = np.dtype([("left", "u4"), ("right", "u4"), ("feature", "u4"), ("threshold", "f4")])


def flat_forest(model: Any, X: Any) -> "FlatForest | None":
    """The fast path for ``model`` on ``X``, or ``None`` if it might predict in any other way.

    Trees and forests qualify, also behind scalers and imputers that treat each column alone.
    """
    steps = [step for _, step in model.steps] if _is_plain(model, (Pipeline,)) else [model]
    *before, last = [step for step in steps if step not in (None, "passthrough")]
    trees = last.estimators_ if _is_plain(last, _FORESTS) else [last]
    if not all(_is_plain(part, _TREES) and part.n_outputs_ == 1 for part in trees):
        return None
    for step in before:
        if not _is_plain(step, _BY_COLUMN) or getattr(step, "add_indicator", False):
            return None
        X = step.transform(X.copy())
        if X.shape[1] != step.n_features_in_:  # An imputer drops columns that were empty.
            return None
    gaps = "allow-nan" if get_tags(last).input_tags.allow_nan else True
    return FlatForest(trees, check_array(X, dtype=np.float32, ensure_all_finite=gaps))


class FlatForest:
    """All nodes of some trees in one array, and the leaf that each row of ``X`` reaches."""

    def __init__(self, trees: list[Any], X: np.ndarray) -> None:
        X = np.ascontiguousarray(X, dtype=np.float32)
        parts = [estimator.tree_ for estimator in trees]
        sizes = [part.node_count for part in parts]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(field: str) -> np.ndarray:
            return np.concatenate([getattr(part, field) for part in parts])

        # `NaN <= threshold` is false, so NaN goes right. A node that sends it left reads a copy
        # of its column in which NaN is -inf. `feature_of` leads back from a copy.
        gaps = np.flatnonzero(np.isnan(X).any(axis=0))
        self.X = np.hstack([X, np.nan_to_num(X[:, gaps], nan=-np.inf)])
        self.feature_of = np.r_[np.arange(X.shape[1]), gaps]
        copy = np.arange(X.shape[1])
        copy[gaps] = X.shape[1] + np.arange(len(gaps))
        feature = joined("feature").clip(min=0)

        self.nodes = np.zeros(sum(sizes), dtype=_NODE)
        self.nodes["feature"] = np.where(joined("missing_go_to_left"), copy[feature], feature)
        # float32 features compare to a threshold as they do to the largest float32 not above it.
        nearest = (thresholds := joined("threshold")).astype(np.float32)
        below = np.nextafter(nearest, np.float32(-np.inf))
        self.nodes["threshold"] = np.where(nearest > thresholds, below, nearest)
        for side in ("left", "right"):  # A leaf's children are 0.
            children = joined(f"children_{side}")
            self.nodes[side] = np.where(children < 0, 0, children + np.repeat(roots, sizes))
        self.values = np.ascontiguousarray(joined("value")[:, 0, :])
        # The first output that is not zero, and one past the last: a pure leaf adds to just one.
        used = self.values != 0
        ends = [used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)]
        self.spans = np.column_stack(ends).astype(np.uint32)
        self.leaves = np.empty((len(parts), len(X)), dtype=np.uint32)
        for leaves, part, root in zip(self.leaves, parts, roots, strict=True):
            leaves[:] = part.apply(X) + root

    def predict(self, columns: np.ndarray, sources: np.ndarray, start: int = 0) -> np.ndarray:
        """Mean leaf values, shape (runs, rows, outputs), for at most ``MAX_BATCH`` runs.

        In run ``r``, row ``start + i`` takes ``columns`` from row ``sources[r, i]`` (uint32).
        """
        permuted = np.flatnonzero(np.isin(self.feature_of, columns))
        means = np.empty((*sources.shape, self.values.shape[1]))
        arrays = (self.nodes, self.values, self.spans, self.leaves, self.X, permuted, sources)
        # Memory-mapped arrays in a worker are read-only, which would compile a second version.
        walk(*(np.require(array, requirements=["C", "W"]) for array in arrays), start, means)
        return means


def _is_plain(model: Any, kinds: tuple[type, ...]) -> bool:
    """Exactly one of scikit-learn's own types: a subclass or a patch may predict otherwise."""
    own = type(model) in kinds and type(model).__module__.startswith("sklearn.")
    return own and not {"predict", "predict_proba", "transform"} & set(vars(model))
