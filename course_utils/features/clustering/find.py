"""Clustering features, and choosing how many clusters."""

from collections.abc import Hashable, Mapping
from hashlib import blake2b
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.validation.arguments import check_int, check_option
from ...base.validation.seeds import Seed, as_seed, check_seed
from ...base.validation.tables import TableLike
from ...base.words import names
from ...clustering.hierarchy import linkage_tree
from ...clustering.tree_silhouette import tree_silhouettes
from ..inputs.categories import as_numbers
from ..inputs.groups import ClustersLike
from ..inputs.rows import as_frame
from .distances import Distance, feature_distances
from .quality import Criterion, SilhouetteOn, best_cut, between_rows, quality_by_k
from .result import FeatureClusters

ClusteringMethod: TypeAlias = Literal["tree", "kmeans"]

#: k-means is fitted afresh for each k, so by default it tries no more clusters than this.
MAX_KMEANS_CLUSTERS = 30
#: Features that share under about a third of their variance cannot stand in for one another.
MIN_CORRELATION = 0.6


def cluster_features(
    X: TableLike,
    n_clusters: int | None = None,
    *,
    criterion: Criterion = "mean",
    silhouette_on: SilhouetteOn | None = None,
    distance: Distance = "absolute",
    method: ClusteringMethod = "tree",
    max_clusters: int | None = None,
    random_state: Seed = 0,
) -> FeatureClusters:
    """Group features that can stand in for one another. Pass the training rows only.

    The distance is ``D = sqrt((1 - |rho|) / 2)``. Average linkage on D builds a tree, which is cut
    at the k with the highest mean silhouette, among the cuts that join no groups with ``|rho|``
    under 0.6. The order of the columns makes no difference.

    Man and Chan's method is ``distance="pearson", criterion="ratio"``.

    Parameters
    ----------
    X : (rows, features)
        Numbers, categories or text; missing values are allowed.
    n_clusters : int, optional
        Cut here instead of choosing.
    criterion : {"mean", "ratio"}
        Maximise ``mean(s)``, or ``q = mean(s) / std(s)``, where ``s`` are the silhouettes.
    silhouette_on : {"distance", "rows"}, optional
        Take silhouettes on D itself, as ``"mean"`` does by default, or on the Euclidean distances
        between its rows, as ``"ratio"`` does.
    distance : {"absolute", "pearson", "spearman", "information", "jaccard"}
        See :func:`feature_distances`.
    method : {"tree", "kmeans"}
        ``"kmeans"`` clusters the rows of D, for comparison. Its answer depends on its seed.
    max_clusters : int, optional
        The largest k to consider. For k-means the default is 30.
    random_state : int, generator or None
        Only k-means draws from it.

    Examples
    --------
    >>> from course_utils import load_breast_cancer
    >>> X, _ = load_breast_cancer()
    >>> cluster_features(X[["mean radius", "mean texture", "mean area"]]).clusters
    [['mean radius', 'mean area'], ['mean texture']]
    """
    check_option(criterion, "criterion", get_args(Criterion))
    if silhouette_on is None:
        silhouette_on = "rows" if criterion == "ratio" else "distance"
    check_option(silhouette_on, "silhouette_on", get_args(SilhouetteOn))
    check_option(method, "method", get_args(ClusteringMethod))
    check_seed(random_state)
    frame = as_frame(X)
    if max_clusters is not None:
        most = check_int(max_clusters, "max_clusters", least=2)
    elif method == "kmeans":
        most = MAX_KMEANS_CLUSTERS
    else:
        most = frame.shape[1]

    distances = feature_distances(frame, distance)
    order = _order_by_content(frame, distances.index)
    D = distances.to_numpy()[np.ix_(order, order)]
    between = D
    if silhouette_on == "rows":
        between = between_rows(D)

    tree = None
    fewest = 1
    kmeans_labels = {}
    if method == "tree":
        tree = _average_linkage(D)
        quality = quality_by_k(tree_silhouettes(tree, between, most), criterion)
        highest_merge = None
        if distance == "absolute" and criterion == "mean":
            highest_merge = np.sqrt((1 - MIN_CORRELATION) / 2)
            fewest = 1 + int((tree[:, 2] > highest_merge).sum())
        k = best_cut(quality, tree[:, 2], highest_merge, most)
        tree = _with_leaves(tree, order)
    else:
        found, silhouettes = _kmeans_cuts(D, between, most, n_clusters, as_seed(random_state))
        kmeans_labels = {k: labels[order.argsort()] for k, labels in found.items()}
        quality = quality_by_k(silhouettes, criterion).loc[:most]
        k = max(found)
        if len(quality):
            k = int(quality.round(9).idxmax())

    result = FeatureClusters(
        k, quality, distances, tree, frame.columns, criterion, kmeans_labels, fewest=fewest
    )
    if n_clusters is None:
        return result
    return result.cut(n_clusters)


def given_or_learnt(
    clusters: ClustersLike | None,
    X: pd.DataFrame,
    topics: Mapping[str, Hashable] | None,
    options: dict[str, Any],
    seed: int,
) -> ClustersLike:
    """The user's own clusters, or else ``cluster_features(X, **options)``, named by the topics."""
    if clusters is None:
        clusters = cluster_features(X, random_state=seed, **options)
    elif options:
        raise InputError(f"{names(options)} would have no effect, since clusters is given.")
    if not topics:
        return clusters
    if not isinstance(clusters, FeatureClusters):
        raise InputError("To name your own clusters, pass them as {topic: columns}.")
    return clusters.named(topics)


def _order_by_content(frame: pd.DataFrame, columns: pd.Index) -> np.ndarray:
    """An order of the columns that their positions play no part in. It settles tied merges."""
    values, _ = as_numbers(frame.iloc[:, frame.columns.get_indexer(columns)])
    keys = []
    for column, label in zip(values.T, columns, strict=True):
        digest = blake2b(column.tobytes(), digest_size=8).digest()
        keys.append((digest, str(label)))
    return np.array(sorted(range(len(keys)), key=lambda position: keys[position]))


def _average_linkage(D: np.ndarray) -> np.ndarray:
    if len(D) == 1:
        return np.empty((0, 4))
    return linkage_tree(D)


def _with_leaves(tree: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    """The same tree, with leaf ``i`` renumbered as ``leaves[i]``."""
    children = tree[:, :2].astype(int)
    is_leaf = children < len(leaves)
    children[is_leaf] = leaves[children[is_leaf]]
    return np.column_stack([children, tree[:, 2:]])


def _kmeans_cuts(
    D: np.ndarray, between: np.ndarray, most: int, n_clusters: int | None, seed: int
) -> tuple[dict[int, np.ndarray], list[tuple[int, np.ndarray]]]:
    """The labels for each k, and the silhouettes for each k that has them."""
    from ...clustering import kmeans, silhouette_samples

    _, copies = np.unique(D, axis=0, return_inverse=True)
    n_distinct = int(copies.max()) + 1
    ks = {*range(1, most + 1), check_int(n_clusters or 1, "n_clusters")}
    found = {k: kmeans(D, k, random_state=seed).labels for k in sorted(ks) if k < n_distinct}
    found[n_distinct] = copies.ravel()

    silhouettes = []
    for k, labels in found.items():
        if 1 < k < len(D):
            silhouettes.append((k, silhouette_samples(between, labels, metric="precomputed")))
    return found, silhouettes
