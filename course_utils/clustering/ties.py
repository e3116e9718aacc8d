"""Clusters that only sort the rows by columns with a few values, such as yes and no."""

import numpy as np
import pandas as pd

from ..base.validation.tables import Table
from .clusterers import cluster_sizes

#: A column has a few values if it has at most this many, or one for each cluster.
FEW_VALUES = 5
#: Values say something about the clusters only if each has this many rows on average.
ROWS_A_VALUE = 4


def columns_behind_split(table: Table, labels: np.ndarray) -> tuple[str, ...]:
    """The columns with a few values that settle each row's cluster, alone or else together."""
    if min(cluster_sizes(labels), default=0) < ROWS_A_VALUE:  # an outlier is no split
        return ()
    frame = pd.DataFrame(table.values)
    most = max(FEW_VALUES, labels.max() + 1)
    few_valued = list(frame.columns[frame.nunique().between(2, most)])
    found = [column for column in few_valued if _settle_clusters(frame[[column]], labels)]
    if few_valued and not found and _settle_clusters(frame[few_valued], labels):
        found = few_valued
    if table.columns is None:
        return tuple(str(position) for position in found)
    return tuple(str(table.columns[position]) for position in found)


def _settle_clusters(columns: pd.DataFrame, labels: np.ndarray) -> bool:
    """Whether rows that are alike in these columns are always in the same cluster."""
    kinds = len(columns.drop_duplicates())
    kinds_by_cluster = len(columns.assign(cluster=labels).drop_duplicates())
    return kinds == kinds_by_cluster and ROWS_A_VALUE * kinds <= len(labels)
