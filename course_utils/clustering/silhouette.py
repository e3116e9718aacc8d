"""The silhouette: how much nearer each row is to its own cluster than to the next."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..base.arguments import check_option
from ..base.errors import InputError
from ..base.tables import Table, TableLike, as_table
from ..base.threads import map_threads
from .hierarchy import as_distances
from .inputs import cluster_numbers

#: The exact silhouette measures every pair of rows, so its time grows with the square of this.
MAX_ROWS = 500_000
#: Up to this many rows a mean silhouette is exact. Past it, ``SCORED_ROWS`` rows estimate it.
EXACT_MEAN_ROWS = 20_000
SCORED_ROWS = 4_000
#: Rows measured in one call, on one thread.
CHUNK = 128


def silhouette_samples(X: TableLike, labels: Any, *, metric: str = "euclidean") -> Any:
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

    Returns
    -------
    array of shape (rows,), or a Series on the index of a pandas ``X``

    Examples
    --------
    >>> float(silhouette_samples([1, 2, 3, 10, 11, 12], [0, 0, 0, 1, 1, 1])[2])
    0.8125
    """
    table, clusters = _checked(X, labels, metric)
    silhouettes = []
    # distance[i, c] is the mean distance from row i to cluster c, for some of the rows at a time.
    for distance, own in mean_distances(table.values, clusters, metric):
        a = distance[own]  # to the row's own cluster
        distance[own] = np.inf  # leave that one out
        b = distance.min(axis=1)  # to the nearest of the others
        with np.errstate(invalid="ignore"):
            s = (b - a) / np.maximum(a, b)
        silhouettes.append(np.where(np.isnan(s), 0, s))  # 0 where it is undefined
    return table.by_row(np.concatenate(silhouettes), "silhouette")


def silhouette_parts(X: TableLike, labels: Any, *, metric: str = "euclidean") -> pd.DataFrame:
    """The working of ``silhouette_samples``: columns ``a``, ``b`` and ``s``, a row for each row."""
    table, clusters = _checked(X, labels, metric)
    blocks = [_parts(*block) for block in mean_distances(table.values, clusters, metric)]
    return pd.DataFrame(np.hstack(blocks).T, table.index, ["a", "b", "s"]).fillna(0)


def mean_silhouette(X: np.ndarray, clusters: np.ndarray) -> float:
    """The mean silhouette of a finite array with cluster numbers 0, 1, 2, ..., without checks.

    Rows numbered -1 are in no cluster, and score 0. Past ``EXACT_MEAN_ROWS`` it averages the
    exact values of a fixed random sample of the rows.
    """
    if not (clustered := clusters >= 0).all():
        share = float(clustered.mean())
        return share and share * mean_silhouette(X[clustered], clusters[clustered])
    rows = np.arange(len(X))
    if len(X) > EXACT_MEAN_ROWS:
        rows = np.random.default_rng(0).choice(rows, SCORED_ROWS, replace=False)
    blocks = mean_distances(X, clusters, "euclidean", rows)
    return float(np.concatenate([_parts(*block)[2] for block in blocks]).mean())


def mean_distances(
    X: np.ndarray, clusters: np.ndarray, metric: str, rows: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, tuple]]:
    """Yield ``distance`` and ``own`` for ``rows`` (by default all), in blocks that fit in memory.

    ``distance[i, c]`` is the mean of ``|row i - row j|`` over the rows j of cluster c, other than
    i itself. ``distance[own]`` picks each row's own cluster, and is NaN for a row that is alone.
    """
    sizes, order = np.bincount(clusters), clusters.argsort(kind="stable")
    edges = np.concatenate(([0], sizes.cumsum()))
    if metric == "precomputed":

        def totals(chunk: np.ndarray) -> np.ndarray:
            return np.add.reduceat(X[chunk].take(order, axis=1), edges[:-1], axis=1)
    else:
        from .kernels import BLOCK, summed_distances  # here: precomputed distances need no numba

        columns = np.ascontiguousarray(X[order].T)

        def totals(chunk: np.ndarray) -> np.ndarray:
            sums = np.zeros((len(chunk), len(sizes)))
            summed_distances(np.ascontiguousarray(X[chunk]), columns, edges, sums, np.empty(BLOCK))
            return sums

    rows = np.arange(len(X)) if rows is None else rows
    for block in _split(rows, max(2**14, 4 * len(X)) // len(sizes)):
        operations = len(block) * len(X) * (1 if metric == "precomputed" else X.shape[1] + 2)
        sums = np.concatenate(map_threads(totals, _split(block, CHUNK), operations))
        own = np.arange(len(block)), clusters[block]
        with np.errstate(invalid="ignore"):
            distance = np.divide(sums, sizes, order="F")
            distance[own] = sums[own] / np.where(sizes > 1, sizes - 1, np.nan)[own[1]]
        distance[:, sizes == 0] = np.inf
        yield distance, own


def _split(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _parts(distance: np.ndarray, own: tuple) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """a, b and s for one block, as ``silhouette_samples`` spells them out for its readers."""
    a, distance[own] = distance[own], np.inf
    b = distance.min(axis=1)
    larger = np.maximum(a, b)
    return a, b, np.divide(b - a, larger, out=np.zeros(len(a)), where=(larger > 0) & (b < np.inf))


def _checked(X: TableLike, labels: Any, metric: str) -> tuple[Table, np.ndarray]:
    check_option(metric, "metric", ("euclidean", "precomputed"))
    table = as_distances(X, "X") if metric == "precomputed" else as_table(X)
    rows = len(table.values)
    if rows > MAX_ROWS:
        raise InputError(
            f"X has {rows:,} rows, and the exact silhouette takes at most {MAX_ROWS:,} because "
            "it measures every pair. Pass a random sample of the rows and their labels."
        )
    clusters, names = cluster_numbers(labels, rows, table.index)
    if len(names) == 1:
        raise InputError(
            "All rows are in one cluster. A silhouette compares a row's own cluster with the "
            "nearest other one, so it needs at least 2 clusters."
        )
    return table, clusters
