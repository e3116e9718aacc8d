"""The silhouette: how much nearer each row is to its own cluster than to the next."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..base.compute.blocks import slices
from ..base.compute.threads import map_threads
from ..base.errors import InputError
from ..base.validation.arguments import check_option
from ..base.validation.tables import LabelsLike, RowValues, Table, TableLike, as_table
from .hierarchy import as_distances
from .inputs import by_cluster, cluster_numbers

Metric = Literal["euclidean", "precomputed"]

#: The exact silhouette measures every pair of rows, so its time grows with the square of this.
MAX_ROWS = 500_000
#: Up to this many rows a mean silhouette is exact. Past it, ``SCORED_ROWS`` rows estimate it.
EXACT_MEAN_ROWS = 20_000
SCORED_ROWS = 4_000


def silhouette_samples(
    X: TableLike, labels: LabelsLike, *, metric: Metric = "euclidean", rows: ArrayLike | None = None
) -> RowValues:
    """Each row's silhouette, ``s = (b - a) / max(a, b)``, from -1 to 1.

    ``a`` is the row's mean distance to the *other* rows of its cluster, and ``b`` its mean distance
    to the rows of the nearest other cluster. A row alone in its cluster has ``s = 0``. The values
    are exact, and no matrix of all distances is built.

    Parameters
    ----------
    X : DataFrame, Series, array or list of shape (rows, features) or (rows,)
        With ``metric="precomputed"``, distances of shape (rows, rows).
    labels : list, array or Series of shape (rows,)
        Each row's cluster, as numbers or names. A Series is matched to a pandas ``X`` by index.
    metric : "euclidean" or "precomputed"
    rows : positions, optional
        Score only these rows, each still measured against all the others.

    Returns
    -------
    array of shape (rows,), or a Series on the index of a pandas ``X``

    Examples
    --------
    >>> float(silhouette_samples([1, 2, 3, 10, 11, 12], [0, 0, 0, 1, 1, 1])[2])
    0.8125
    """
    table, clusters, rows = _checked(X, labels, metric, rows)
    blocks = []
    # For some rows at a time: the mean distance to their own cluster, and to each of the others.
    for a, to_others in mean_distances(table.values, clusters, metric, rows):
        b = to_others.min(axis=1)
        blocks.append(silhouettes_from(a, b))
    s = np.concatenate(blocks)
    if table.index is None:
        return s
    return pd.Series(s, table.index[rows], name="silhouette")


def silhouettes_from(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """``(b - a) / max(a, b)``, and 0 where that is undefined."""
    with np.errstate(invalid="ignore"):
        s = (b - a) / np.maximum(a, b)
    return np.where(np.isnan(s), 0, s)


def silhouette_parts(
    X: TableLike, labels: LabelsLike, *, metric: Metric = "euclidean"
) -> pd.DataFrame:
    """The working of ``silhouette_samples``: columns ``a``, ``b`` and ``s``, a row for each row.

    The arguments are the same. Use it to check a silhouette that you worked by hand.

    Examples
    --------
    >>> silhouette_parts([1, 2, 3, 10, 11, 12], [0, 0, 0, 1, 1, 1]).loc[2].tolist()
    [1.5, 8.0, 0.8125]
    """
    table, clusters, rows = _checked(X, labels, metric, None)
    blocks = []
    for a, to_others in mean_distances(table.values, clusters, metric, rows):
        b = to_others.min(axis=1)
        blocks.append(np.column_stack([a, b, silhouettes_from(a, b)]))
    return pd.DataFrame(np.vstack(blocks), table.index, ["a", "b", "s"]).fillna(0)


def mean_silhouette(X: np.ndarray, clusters: np.ndarray) -> float:
    """The mean silhouette of an array with cluster numbers 0, 1, 2, ..., or 0 for one cluster.

    Rows numbered -1 are in no cluster, and score 0. Past ``EXACT_MEAN_ROWS`` it averages the
    exact values of a fixed random sample of the rows.
    """
    clustered = clusters >= 0
    if not clustered.any():
        return 0.0
    if not clustered.all():
        share = float(clustered.mean())
        return share * mean_silhouette(X[clustered], clusters[clustered])
    if clusters.min() == clusters.max():
        return 0.0
    rows = None
    if len(X) > EXACT_MEAN_ROWS:
        rows = np.random.default_rng(0).choice(len(X), SCORED_ROWS, replace=False)
    return float(silhouette_samples(X, clusters, rows=rows).mean())


def mean_distances(
    X: np.ndarray, clusters: np.ndarray, metric: Metric, rows: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield mean distances from ``rows``, in blocks that fit in memory.

    The first array is to the other rows of a row's own cluster, and NaN for a row that is alone.
    The second, (rows, clusters), is to each cluster, and infinite for the row's own.
    """
    sizes = np.bincount(clusters)
    summed: Callable[[np.ndarray], np.ndarray]
    if metric == "precomputed":
        summed = partial(_given_sums, X, clusters)
    else:
        # Imported here, since precomputed distances need no numba.
        from .kernels.distance_sums import distance_sums

        summed = distance_sums(X, clusters)
    companions = np.where(sizes > 1, sizes - 1, np.nan)
    values_in_a_block = max(2**14, 4 * len(X), X.size)
    for part in slices(len(rows), values_in_a_block // len(sizes)):
        block = rows[part]
        sums = summed(block)
        each = np.arange(len(block))
        own = clusters[block]
        to_own = sums[each, own] / companions[own]
        to_others = np.divide(sums, sizes, order="F")
        to_others[each, own] = np.inf
        yield to_own, to_others


def _given_sums(distances: np.ndarray, clusters: np.ndarray, rows: np.ndarray) -> np.ndarray:
    order, edges = by_cluster(clusters)

    def sums(some: slice) -> np.ndarray:
        sorted_by_cluster = distances[rows[some]].take(order, axis=1)
        return np.add.reduceat(sorted_by_cluster, edges[:-1], axis=1)

    return np.vstack(map_threads(sums, slices(len(rows), 128), len(rows) * len(distances)))


def _checked(
    X: TableLike, labels: LabelsLike, metric: Metric, rows: ArrayLike | None
) -> tuple[Table, np.ndarray, np.ndarray]:
    check_option(metric, "metric", get_args(Metric))
    table = as_distances(X, "X") if metric == "precomputed" else as_table(X)
    every = np.arange(len(table.values))
    if rows is None:
        rows = every
    rows = np.asarray(rows)
    listed = rows.ndim == 1 and rows.size > 0 and rows.dtype.kind in "iu"
    if not (listed and rows.min() >= 0 and rows.max() < len(every)):
        raise InputError(f"rows must list positions from 0 to {every[-1]:,}.")
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"X has {len(every):,} rows, and the exact silhouette takes at most {MAX_ROWS:,} "
            "because it measures every pair. Pass a random sample of the rows and their labels."
        )
    clusters, names = cluster_numbers(labels, len(every), table.index)
    if len(names) == 1:
        raise InputError(
            "All rows are in one cluster. A silhouette compares a row's own cluster with the "
            "nearest other one, so it needs at least 2 clusters."
        )
    return table, clusters, rows
