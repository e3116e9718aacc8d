"""Clusters of columns in any form that users give them, checked and named."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.validation.tables import repeated
from ...base.words import name, names

Cluster: TypeAlias = list[Hashable]


@runtime_checkable
class NamedClusters(Protocol):
    """A result that holds clusters, such as that of ``cluster_features``."""

    @property
    def names(self) -> Iterable[Hashable]: ...

    @property
    def clusters(self) -> list[Cluster]: ...

    @property
    def columns(self) -> pd.Index: ...


#: A result of ``cluster_features``, a dictionary from topic to columns, or lists of columns.
ClustersLike: TypeAlias = NamedClusters | Mapping[str, Iterable[Hashable]] | Iterable[object]


@dataclass(frozen=True, eq=False)
class Groups:
    """Checked clusters, their names, and all the columns of ``X``."""

    names: list[Hashable]
    clusters: list[Cluster]
    columns: pd.Index

    def index(self) -> pd.Index:
        """The names, as the index of a result."""
        return pd.Index(self.names, name="cluster", tupleize_cols=False)

    def positions(self, columns: pd.Index) -> list[np.ndarray]:
        """For each cluster, where its members stand among these columns."""
        return [columns.get_indexer(cluster) for cluster in self.clusters]


def as_groups(clusters: ClustersLike | None, columns: pd.Index | None) -> Groups:
    """The clusters, checked against the columns if known. ``None`` gives each column its own."""
    if isinstance(clusters, Groups):
        return clusters
    if clusters is None and columns is not None:
        return Groups(list(columns), [[column] for column in columns], columns)

    given: Iterable[object]
    if isinstance(clusters, NamedClusters):
        labels = list(clusters.names)
        given = clusters.clusters
        if columns is None:
            columns = clusters.columns
    elif isinstance(clusters, Mapping):
        labels = list(clusters)
        given = clusters.values()
    elif isinstance(clusters, Iterable) and not isinstance(clusters, str | pd.Series):
        labels = []
        given = clusters
    else:
        raise InputError(
            "clusters must be the result of cluster_features, lists of column names, or a "
            "dictionary from topic to column names."
        )

    members = [_members(cluster, columns) for cluster in given]
    if not members:
        raise InputError("clusters is empty. Pass None to take each feature alone.")
    listed = pd.Index(list(chain.from_iterable(members)), tupleize_cols=False)
    twice = repeated(listed)
    if twice:
        raise InputError(f"Column {twice} is listed more than once in clusters.")
    if not labels:
        labels = list(distinct(default_name(cluster[0], len(cluster)) for cluster in members))
    if columns is None:
        columns = listed
    return Groups(labels, members, columns)


def default_name(member: Hashable, size: int) -> str:
    """``"beta"`` for that feature alone, ``"beta + 3 more"`` for it and three others."""
    if size == 1:
        return str(member)
    return f"{member} + {size - 1} more"


def distinct(labels: Iterable[str]) -> list[str]:
    """The labels, with a prime added to any that repeats an earlier one."""
    seen: dict[str, None] = {}
    for label in labels:
        while label in seen:
            label += "'"
        seen[label] = None
    return list(seen)


def _members(cluster: object, columns: pd.Index | None) -> Cluster:
    if isinstance(cluster, set | frozenset):
        members = sorted(cluster, key=str)
    elif isinstance(cluster, Iterable) and not isinstance(cluster, str):
        members = list(cluster)
    else:
        members = [cluster]
    if not members:
        raise InputError("One of the clusters is empty.")

    for member in members:
        if isinstance(member, Hashable) and (columns is None or member in columns):
            continue
        message = f"clusters lists {name(member)}, which is not a column of X."
        if columns is not None:
            message += f" The columns are {names(columns)}."
        raise InputError(message)
    return members
