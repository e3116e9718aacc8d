"""Clustering features, and choosing how many clusters."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int, check_option
from ...base.validation.seeds import Seed, as_seed
from ...base.words import count, name, names
from ...clustering.hierarchy import correlation_distance, cut_tree, linkage_tree
from ...clustering.tree_silhouette import tree_silhouettes
from ..inputs.categories import as_numbers
from .distances import feature_distances
from ..inputs.rows import Cluster, as_frame, default_name, distinct

#: k-means is fitted afresh for each k, so by default it tries no more clusters than this.
MAX_KMEANS_CLUSTERS = 30
#: Features that share under a tenth of their variance cannot stand in for one another.
MIN_CORRELATION = 0.3


@dataclass(frozen=True, eq=False, repr=False)
class FeatureClusters(Result):
    """Features in clusters of near substitutes.

    Attributes
    ----------
    clusters : list of lists of column names
        Largest first, then any constant columns as one more cluster.
    k : int
        How many clusters there are, not counting that of constant columns.
    quality : Series by k
    distances : DataFrame, features by features
    tree : (features - 1, 4) or None
        SciPy's linkage matrix over the rows of ``distances``; ``None`` for k-means.
    """

    k: int
    quality: pd.Series
    distances: pd.DataFrame
    tree: np.ndarray | None
    columns: pd.Index
    criterion: str
    kmeans_labels: Mapping[int, np.ndarray] = field(default_factory=dict)
    topics: Mapping[str, Hashable] = field(default_factory=dict)

    @property
    def constant(self) -> Cluster:
        """The columns that never vary, and so have no distance to the others."""
        return list(self.columns[~self.columns.isin(self.distances.index)])

    @property
    def clusters(self) -> list[Cluster]:
        """The columns of each cluster, in the order of ``X``."""
        varying = [list(self.distances.index[members]) for members in self._members]
        return [*varying, self.constant] if self.constant else varying

    @property
    def labels(self) -> pd.Series:
        """The position in ``clusters`` of each column's cluster."""
        where = {column: i for i, cluster in enumerate(self.clusters) for column in cluster}
        return pd.Series([where[column] for column in self.columns], self.columns, name="cluster")

    @property
    def names(self) -> list[str]:
        """Each cluster's topic, or else its most central feature, as in "beta + 3 more"."""
        values, defaults = self.distances.to_numpy(), []
        for members in self._members:
            totals = values[np.ix_(members, members)].sum(axis=1).round(9)
            central = min(self.distances.index[members[totals == totals.min()]], key=str)
            defaults.append(default_name([central] * len(members)))
        topics = [
            " / ".join(topic for topic, member in self.topics.items() if member in cluster)
            for cluster in self.clusters
        ]
        pairs = zip(topics, [*defaults, "constant"], strict=False)
        return distinct(topic or default for topic, default in pairs)

    def cut(self, k: int) -> "FeatureClusters":
        """The same features in ``k`` clusters."""
        if check_int(k, "The number of clusters") > len(self.columns):
            raise InputError(f"{count(len(self.columns), 'feature')} cannot make {k} clusters.")
        k = min(k, len(self.distances))
        if self.tree is None and k not in self.kmeans_labels:
            raise InputError(f"k-means was not run for k = {k}. Pass n_clusters={k}.")
        return replace(self, k=int(k))

    def named(self, topics: Mapping[str, Hashable]) -> "FeatureClusters":
        """Give clusters topic names, each by any one member: ``{"size": "mean radius"}``.

        A cluster that holds the members of several topics takes all their names.
        """
        if not isinstance(topics, Mapping):
            raise InputError("Topics map a name to one member column: {'size': 'mean radius'}.")
        for topic, member in topics.items():
            if not isinstance(member, Hashable) or member not in self.columns:
                raise InputError(
                    f"Topic {name(topic)} must name one column of X, not {name(member)}. "
                    f"The columns are {names(self.columns)}."
                )
        return replace(self, topics={str(topic): member for topic, member in topics.items()})

    def headline(self) -> str:
        text = f"{count(len(self.distances), 'feature')} in {count(self.k, 'cluster')}"
        if self.k in self.quality.index:
            measure = "quality q" if self.criterion == "ratio" else "mean silhouette"
            text += f" ({measure} = {self.quality[self.k]:.2f})"
        constant = f" Constant, and so kept apart: {names(self.constant)}." if self.constant else ""
        return f"{text}.{constant}"

    def table(self) -> pd.DataFrame:
        clusters = self.clusters
        members = [", ".join(map(str, c[:20])) + ", ..." * (len(c) > 20) for c in clusters]
        index = pd.Index(self.names, name="cluster")
        return pd.DataFrame({"features": list(map(len, clusters)), "members": members}, index)

    def __repr__(self) -> str:
        lines = (f"{label}: {members}" for label, members in self.table()["members"].items())
        wrapped = (fill(line, 100, subsequent_indent="    ") for line in lines)
        return "\n".join([self.headline(), *wrapped])

    @cached_property
    def _members(self) -> list[np.ndarray]:
        labels = self.kmeans_labels[self.k] if self.tree is None else cut_tree(self.tree, self.k)
        members = [np.flatnonzero(labels == label) for label in pd.unique(labels)]
        return sorted(members, key=len, reverse=True)


def cluster_features(
    X: Any,
    *,
    n_clusters: int | None = None,
    criterion: str = "mean",
    silhouette_on: str | None = None,
    distance: str = "absolute",
    method: str = "tree",
    max_clusters: int | None = None,
    random_state: Seed = 0,
) -> FeatureClusters:
    """Group features that can stand in for one another. Pass the training rows only.

    The distance is ``D = sqrt((1 - |rho|) / 2)``. Average linkage on D builds a tree, which is cut
    at the k with the highest mean silhouette, among the cuts that join no groups with ``|rho|``
    under 0.3. The order of the columns makes no difference.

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
        For k-means only.
    """
    check_option(criterion, "criterion", ("ratio", "mean"))
    if silhouette_on is None:
        silhouette_on = "rows" if criterion == "ratio" else "distance"
    check_option(silhouette_on, "silhouette_on", ("rows", "distance"))
    check_option(method, "method", ("tree", "kmeans"))
    if method == "tree" and random_state != 0:
        raise InputError("random_state applies to method='kmeans' only: a tree draws nothing.")
    frame = as_frame(X)
    most = frame.shape[1] if method == "tree" else MAX_KMEANS_CLUSTERS
    most = most if max_clusters is None else check_int(max_clusters, "max_clusters", least=2)
    distances = feature_distances(frame, distance)
    order = _order_by_content(frame, distances.index)
    D = distances.to_numpy()[np.ix_(order, order)]
    between = _between_rows(D) if silhouette_on == "rows" else D

    tree, by_kmeans = None, {}
    if method == "tree":
        tree = linkage_tree(D) if len(D) > 1 else np.empty((0, 4))
        quality = _quality(tree_silhouettes(tree, between, most), criterion)
        bounded = (distance, criterion) == ("absolute", "mean")
        highest = correlation_distance(np.array([[1, MIN_CORRELATION], [MIN_CORRELATION, 1]])).max()
        k = _best_cut(quality, tree[:, 2], highest if bounded else None, max_clusters)
        leaves = tree[:, :2] < len(D)
        tree[:, :2][leaves] = order[tree[:, :2][leaves].astype(int)]
    else:
        found, silhouettes = _kmeans_cuts(D, between, most, n_clusters, as_seed(random_state))
        by_kmeans = {k: labels[order.argsort()] for k, labels in found.items()}
        quality = _quality(silhouettes, criterion).loc[:most]
        k = int(quality.round(9).idxmax()) if len(quality) else max(found)
    result = FeatureClusters(k, quality, distances, tree, frame.columns, criterion, by_kmeans)
    return result if n_clusters is None else result.cut(n_clusters)


def given_or_learnt(clusters: Any, X: pd.DataFrame, topics: Any, options: dict[str, Any]) -> Any:
    """The user's own clusters, or else ``cluster_features(X, **options)``, named by the topics."""
    if clusters is None:
        clusters = cluster_features(X, **options)
    elif options:
        raise InputError(f"{names(options)} would have no effect, since clusters is given.")
    if topics and not isinstance(clusters, FeatureClusters):
        raise InputError("To name your own clusters, pass them as {topic: columns}.")
    return clusters.named(topics) if topics else clusters


def _order_by_content(frame: pd.DataFrame, columns: pd.Index) -> np.ndarray:
    """An order of the columns that their positions play no part in. It settles tied merges."""
    values = as_numbers(frame.iloc[:, frame.columns.get_indexer(columns)])[0]
    keys = [
        (blake2b(column.tobytes(), digest_size=8).digest(), str(label))
        for column, label in zip(values.T, columns, strict=True)
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))


def _between_rows(D: np.ndarray) -> np.ndarray:
    """Euclidean distances between the rows of D, from one matrix product."""
    centred = D - D.mean(axis=0)
    squares = centred @ centred.T
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    squares[squares < 1e-13 * norms.max()] = 0
    return np.sqrt(squares, out=squares)


def _quality(silhouettes: Iterable[tuple[int, np.ndarray]], criterion: str) -> pd.Series:
    """q by k. Where all silhouettes are equal they have no spread, and q is infinite."""
    quality = {}
    for k, s in silhouettes:
        mean, spread = s.mean(), s.std()
        if criterion == "mean" or abs(mean) < 1e-9:
            quality[k] = mean
        else:
            quality[k] = mean / spread if spread > 1e-9 else np.inf * np.sign(mean)
    ks = pd.Index(list(quality), dtype=int, name="k")
    return pd.Series(list(quality.values()), ks, dtype=float, name="quality").sort_index()


def _best_cut(
    quality: pd.Series, heights: np.ndarray, highest: float | None, most: int | None
) -> int:
    """The k of highest quality with no merge above ``highest``, and the smallest if several tie.

    A cut between two merges of the same height would be arbitrary, so it is never chosen. If no
    cut is left, as with two features, only merges up to ``highest`` are made, or else of copies.
    """
    fewest = min(1 + int((heights > (highest or 1e-9)).sum()), most or len(heights) + 1)
    gaps = np.diff(heights)[::-1][: len(quality)]
    real = quality[gaps > 1e-9].loc[fewest if highest else 0 :]
    return int(real.round(9).idxmax()) if len(real) else fewest


def _kmeans_cuts(
    D: np.ndarray, between: np.ndarray, most: int, n_clusters: int | None, seed: int
) -> tuple[dict[int, np.ndarray], list[tuple[int, np.ndarray]]]:
    """The labels for each k, and the silhouettes for each k that has them."""
    from ...clustering import kmeans, silhouette_samples

    copies = np.unique(D, axis=0, return_inverse=True)[1].ravel()
    n_distinct = int(copies.max()) + 1
    ks = {1, *range(2, most + 1), check_int(n_clusters or 1, "n_clusters")}
    found = {k: kmeans(D, k, random_state=seed).labels for k in sorted(ks) if k < n_distinct}
    found[n_distinct] = copies
    return found, [
        (k, silhouette_samples(between, labels, metric="precomputed"))
        for k, labels in found.items()
        if 1 < k < len(D)
    ]
