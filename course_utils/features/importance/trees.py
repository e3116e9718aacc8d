"""The fast, exact path for scikit-learn's trees and forests: which models take it, and how.

After a cluster is permuted, a row's path down a tree is unchanged until the first node that
tests the cluster. From there all runs share one path, with a bit mask of the runs on it, which
forks only where a node tests the cluster. Leaf values are added in scikit-learn's order, so the
predictions equal its own to the last bit.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn import ensemble, preprocessing, tree
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, get_tags

from ...base.jit import compiled
from ..categories import CategoryEncoder

#: A run mask is two words of 52 bits: whole vectors of four, and room for the
#: default 100 runs.
HALF = 52
MAX_BATCH = 2 * HALF
#: The walk is compared with the model's own predictions on this many rows.
CHECKED_ROWS = 500

_ELSE, _CLUSTER, _LEAF = 0, 1, 2  # What a node tests.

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

    Trees and forests qualify, also behind scalers and imputers that treat each column alone. The
    walk must then give the model's own predictions, with all the columns permuted.
    """
    with suppress(ValueError, TypeError):  # The model's own complaint follows, if it has one.
        if (forest := _flattened(model, X)) is not None:
            rows = np.arange(len(X), dtype=np.uint32)[::-1][:CHECKED_ROWS].copy()
            own = getattr(model, "predict_proba", model.predict)(X.take(rows, axis=0))
            walked = forest.predict(np.arange(X.shape[1]), rows[None])
            if np.allclose(walked.ravel(), own.ravel(), 1e-9, 1e-12 * np.abs(own).max()):
                return forest
    return None


def _flattened(model: Any, X: Any) -> "FlatForest | None":
    steps = [step for _, step in model.steps] if _is_plain(model, (Pipeline,)) else [model]
    *before, last = [step for step in steps if step not in (None, "passthrough")]
    trees = last.estimators_ if _is_plain(last, _FORESTS) else [last]
    if not all(_is_plain(part, _TREES) and part.n_outputs_ == 1 for part in trees):
        return None
    if getattr(last, "categorical_features", None) is not None:  # Split by sets, not thresholds.
        return None
    for step in before:
        codes = type(step) is CategoryEncoder and step.encoding == "codes"
        if not (codes or _is_plain(step, _BY_COLUMN)) or getattr(step, "add_indicator", False):
            return None
        width, X = X.shape[1], step.transform(X.copy())
        if X.shape[1] != width:  # An imputer drops columns that were empty.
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


@compiled(error_model="numpy")
def walk(
    nodes: np.ndarray,  # (nodes,)
    values: np.ndarray,  # (nodes, outputs)
    spans: np.ndarray,  # (nodes, 2)
    leaves: np.ndarray,  # (trees, all rows)
    X: np.ndarray,  # (all rows, columns)
    cluster: np.ndarray,  # the columns to permute
    sources: np.ndarray,  # (runs, rows)
    start: int,
    means: np.ndarray,  # (runs, rows, outputs), filled here
) -> None:
    """Fill ``means`` with the forest's output for each run of each row from ``start`` on.

    Paths wait in queues and take one step each, in turn. The processor cannot guess which way
    a step goes, so that is worked out by arithmetic and not by ``if``.
    """
    n_runs, n_rows, n_outputs = means.shape
    word = np.uint64  # Unsigned positions also spare numba its checks for negative ones.
    zero, one = word(0), word(1)

    slots = np.empty(X.shape[1], np.uint32)  # 1 + each column's place in the cluster, or 0
    for column in range(len(slots)):
        slots[column] = 0
    for place in range(len(cluster)):
        slots[cluster[place]] = place + 1
    # `first` is the first node on the way to a node that tests the cluster, or else that node.
    tests, first = np.empty(len(nodes), np.uint8), np.empty(len(nodes), np.uint32)
    for n in range(len(nodes)):
        first[n] = n
    for n in range(len(nodes)):  # Parents come before their children.
        node = nodes[n]
        tests[n] = (_CLUSTER if slots[node.feature] else _ELSE) if node.left else _LEAF
        if node.left and (first[n] != n or tests[n] == _CLUSTER):
            first[node.left] = first[node.right] = first[n]

    # A tile of rows goes through one tree after another, so that both stay in the cache.
    # Larger trees need more rows to repay fetching them, up to a megabyte of runs.
    tile = max(8, min(len(nodes) // len(leaves) // 4, 2500 // (len(cluster) + 2 * n_outputs)))
    permuted = np.empty((tile, len(cluster) + 1, MAX_BATCH), np.float32)
    sums = np.empty((tile, n_outputs, MAX_BATCH), np.float64)
    # Path p is at node at[p], and holds the runs in mask[p] of the tile's row row[p].
    most = tile * MAX_BATCH + 2
    at, row = np.empty(most, np.uint32), np.empty(most, np.uint32)
    mask = np.empty((most, 2), np.uint64)
    splitting, walking = np.empty(most, np.uint32), np.empty(most, np.uint32)

    for top in range(0, n_rows, tile):
        size, offset = min(tile, n_rows - top), word(start + top)
        for i in range(size):
            for run in range(MAX_BATCH):
                source = sources[min(run, n_runs - 1), top + i]
                for place in range(len(cluster)):
                    permuted[i, place + 1, run] = X[source, word(cluster[place])]
                for output in range(n_outputs):
                    sums[i, output, run] = 0.0

        for t in range(len(leaves)):
            n_paths, n_splitting = word(size), zero
            for p in range(n_paths):
                at[p], row[p] = first[leaves[t, offset + p]], p
                mask[p, 0] = mask[p, 1] = (one << word(HALF)) - one
                splitting[n_splitting] = p
                n_splitting += word(tests[at[p]] == _CLUSTER)

            while n_splitting:
                n_walking = zero
                for turn in range(n_splitting):  # The runs that go right make a new path.
                    path, new = word(splitting[turn]), n_paths
                    node, r = nodes[at[path]], row[path]
                    slot, threshold, low, high = slots[node.feature], node.threshold, zero, zero
                    for run in range(HALF):
                        low |= word(permuted[r, slot, run] <= threshold) << word(run)
                        high |= word(permuted[r, slot, HALF + run] <= threshold) << word(run)
                    all_low, all_high = mask[path, 0], mask[path, 1]
                    low, high = low & all_low, high & all_high
                    none_left = word((low | high) == zero)  # Then the path itself goes right.
                    forks = word((low != all_low) | (high != all_high)) * (one - none_left)
                    at[path] = node.left + (node.right - node.left) * none_left
                    mask[path, 0] = low | all_low * none_left
                    mask[path, 1] = high | all_high * none_left
                    at[new], row[new] = node.right, r
                    mask[new, 0], mask[new, 1] = all_low ^ low, all_high ^ high
                    walking[n_walking], walking[n_walking + one] = path, new
                    n_walking, n_paths = n_walking + one + forks, n_paths + forks

                n_splitting = zero
                while n_walking:  # At other nodes, a path follows its row's own value.
                    turns, n_walking = n_walking, zero
                    for turn in range(turns):
                        walker = walking[turn]
                        here = at[walker]
                        node, moves = nodes[here], word(tests[here] == _ELSE)
                        right = word(not X[offset + row[walker], node.feature] <= node.threshold)
                        child = node.left + (node.right - node.left) * right
                        at[walker] = here + (child - here) * moves
                        walking[n_walking] = splitting[n_splitting] = walker
                        n_walking += moves
                        n_splitting += word(tests[here] == _CLUSTER)

            for p in range(n_paths):
                leaf, r, low, high = at[p], row[p], mask[p, 0], mask[p, 1]
                for c in range(spans[leaf, 0], spans[leaf, 1]):
                    value = values[leaf, word(c)]
                    for run in range(HALF):
                        sums[r, word(c), run] += value if low & (one << word(run)) else 0.0
                        sums[r, word(c), HALF + run] += value if high & (one << word(run)) else 0.0

        for run in range(n_runs):
            for i in range(size):
                for output in range(n_outputs):
                    means[run, top + i, output] = sums[i, output, run] / len(leaves)
