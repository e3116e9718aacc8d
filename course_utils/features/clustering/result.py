"""Features in clusters, as ``cluster_features`` returns them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import fill

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int
from ...base.words import count, name, names
from ...clustering.hierarchy import cut_tree
from ..inputs.groups import Cluster, default_name, distinct
from .quality import Criterion

#: A cluster's row in the table lists this many of its members.
_MEMBERS_SHOWN = 20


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
    fewest : int
        Fewer clusters than this would join features that are too loosely correlated.
    distances : DataFrame, features by features
    tree : (features - 1, 4) or None
        SciPy's linkage matrix over the rows of ``distances``; ``None`` for k-means.

    Examples
    --------
    >>> from course_utils import cluster_features, load_breast_cancer
    >>> X, _ = load_breast_cancer()
    >>> clusters = cluster_features(X[["mean radius", "mean area", "mean texture"]])
    >>> clusters.named({"size": "mean area"}).names
    ['size', 'mean texture']
    >>> clusters.cut(3).labels.tolist()
    [0, 1, 2]
    """

    k: int
    quality: pd.Series
    distances: pd.DataFrame
    tree: np.ndarray | None
    columns: pd.Index
    criterion: Criterion
    kmeans_labels: Mapping[int, np.ndarray] = field(default_factory=dict)
    topics: Mapping[str, Hashable] = field(default_factory=dict)
    fewest: int = 1

    @property
    def constant(self) -> Cluster:
        """The columns that never vary, and so have no distance to the others."""
        return list(self.columns[~self.columns.isin(self.distances.index)])

    @property
    def clusters(self) -> list[Cluster]:
        """The columns of each cluster, in the order of ``X``."""
        clusters = [list(self.distances.index[members]) for members in self._members]
        if self.constant:
            clusters.append(self.constant)
        return clusters

    @property
    def labels(self) -> pd.Series:
        """The position in ``clusters`` of each column's cluster."""
        position_of: dict[Hashable, int] = {}
        for position, cluster in enumerate(self.clusters):
            position_of.update(dict.fromkeys(cluster, position))
        positions = [position_of[column] for column in self.columns]
        return pd.Series(positions, self.columns, name="cluster")

    @property
    def names(self) -> list[str]:
        """Each cluster's topic, or else its most central feature, as in "beta + 3 more"."""
        labels = [default_name(self._centre(members), len(members)) for members in self._members]
        if self.constant:
            labels.append("constant")
        for position, cluster in enumerate(self.clusters):
            topics = [topic for topic, member in self.topics.items() if member in cluster]
            if any(topics):
                labels[position] = " / ".join(topics)
        return distinct(labels)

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
        if self.constant:
            text += f". Constant, and so kept apart: {names(self.constant)}"
        return f"{text}."

    def table(self) -> pd.DataFrame:
        sizes = [len(cluster) for cluster in self.clusters]
        members = [_listed(cluster) for cluster in self.clusters]
        index = pd.Index(self.names, name="cluster")
        return pd.DataFrame({"features": sizes, "members": members}, index)

    def __repr__(self) -> str:
        lines = [self.headline()]
        for label, members in self.table()["members"].items():
            lines.append(fill(f"{label}: {members}", 100, subsequent_indent="    "))
        return "\n".join(lines)

    @cached_property
    def _members(self) -> list[np.ndarray]:
        """Each cluster's positions in ``distances``, largest cluster first."""
        labels = self.kmeans_labels[self.k] if self.tree is None else cut_tree(self.tree, self.k)
        members = [np.flatnonzero(labels == label) for label in pd.unique(labels)]
        return sorted(members, key=len, reverse=True)

    def _centre(self, members: np.ndarray) -> Hashable:
        """The member that is nearest to the others. A tie goes to the first name."""
        within = self.distances.to_numpy()[np.ix_(members, members)]
        totals = within.sum(axis=1).round(9)
        nearest = members[totals == totals.min()]
        return min(self.distances.index[nearest], key=str)


def _listed(cluster: Cluster) -> str:
    shown = [str(column) for column in cluster[:_MEMBERS_SHOWN]]
    if len(cluster) > _MEMBERS_SHOWN:
        shown.append("...")
    return ", ".join(shown)
