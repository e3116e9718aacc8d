"""The silhouette: how much nearer each row is to its own cluster than to the next."""

from typing import Any

import numpy as np
import pandas as pd

from ..base.arguments import check_option
from ..base.errors import InputError
from ..base.tables import Table, TableLike, as_table
from ..base.threads import map_threads
from ..base.words import count
from .hierarchy import as_distances
from .inputs import cluster_numbers

#: The exact silhouette measures every pair of rows, so its time grows with the square of this.
MAX_ROWS = 500_000
#: Up to this many rows a mean silhouette is exact. Past it, ``SCORED_ROWS`` rows estimate it.
EXACT_MEAN_ROWS = 20_000
SCORED_ROWS = 4_000
_CHUNK = 256


def silhouette_samples(X: TableLike, labels: Any, *, metric: str = "euclidean") -> Any:
    """Each row's silhouette, ``s = (b - a) / max(a, b)``, from -1 to 1.

    ``a`` is the row's mean distance to the *other* rows of its cluster, and ``b`` its mean distance
    to the rows of the nearest other cluster. A row alone in its cluster has ``s = 0``. The values
    are exact, and no matrix of all distances is built. The distances are summed by
    ``mean_distances`` in ``course_utils.clustering.kernels``.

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
    table, clusters, a, b = _measure(X, labels, metric)
    return table.by_row(_score(a, b, np.bincount(clusters)[clusters]), "silhouette")


def silhouette_parts(X: TableLike, labels: Any, *, metric: str = "euclidean") -> pd.DataFrame:
    """The working of ``silhouette_samples``: columns ``a``, ``b`` and ``s``, a row for each row."""
    table, clusters, a, b = _measure(X, labels, metric)
    s = _score(a, b, np.bincount(clusters)[clusters])
    return pd.DataFrame({"a": a, "b": b, "s": s}, index=table.index)


def mean_silhouette(X: np.ndarray, clusters: np.ndarray) -> float:
    """The mean silhouette of a finite array with cluster numbers 0, 1, 2, ..., without checks.

    Past ``EXACT_MEAN_ROWS`` it averages the exact values of a fixed random sample of the rows.
    """
    rows = np.arange(len(X))
    if len(X) > EXACT_MEAN_ROWS:
        rows = np.random.default_rng(0).choice(rows, SCORED_ROWS, replace=False)
    a, b = _from_points(X, clusters, rows)
    return float(_score(a, b, np.bincount(clusters)[clusters[rows]]).mean())


def _score(a: np.ndarray, b: np.ndarray, cluster_size: np.ndarray) -> np.ndarray:
    larger = np.maximum(a, b)
    defined = (cluster_size > 1) & (larger > 0) & (larger < np.inf)
    return np.divide(b - a, larger, out=np.zeros(len(a)), where=defined)


def _measure(
    X: TableLike, labels: Any, metric: str
) -> tuple[Table, np.ndarray, np.ndarray, np.ndarray]:
    check_option(metric, "metric", ("euclidean", "precomputed"))
    table = as_distances(X, "X") if metric == "precomputed" else as_table(X)
    rows = len(table.values)
    if rows > MAX_ROWS:
        raise InputError(
            f"X has {rows:,} rows, and the exact silhouette takes at most {MAX_ROWS:,} because "
            "it measures every pair. Pass a random sample of the rows and their labels."
        )
    clusters = cluster_numbers(labels, table.index)
    if len(clusters) != rows:
        raise InputError(f"labels has {count(len(clusters), 'label')} for {count(rows, 'row')}.")
    if clusters.max() == 0:
        raise InputError(
            "All rows are in one cluster. A silhouette compares a row's own cluster with the "
            "nearest other one, so it needs at least 2 clusters."
        )
    if metric == "precomputed":
        return table, clusters, *_from_distances(table.values, clusters)
    return table, clusters, *_from_points(table.values, clusters, np.arange(rows))


def _grouped(clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows in which the clusters in use lie between successive edges."""
    order = clusters.argsort(kind="stable")
    return order, np.concatenate(([0], np.bincount(clusters).cumsum()))


def _from_points(
    X: np.ndarray, clusters: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    from .kernels import BLOCK, mean_distances  # here: precomputed distances never load numba

    order, edges = _grouped(clusters)
    columns = np.ascontiguousarray(X[order].T)
    points, own = np.ascontiguousarray(X[rows]), clusters[rows]
    ab = np.full((len(rows), 2), (0, np.inf))

    def measure(start: int) -> None:
        part = slice(start, start + BLOCK)
        mean_distances(points[part], own[part], columns, edges, ab[part], np.zeros((2, BLOCK)))

    map_threads(measure, range(0, len(rows), BLOCK), operations=len(rows) * (X.size + 2 * len(X)))
    return ab[:, 0], ab[:, 1]


def _from_distances(distances: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order, edges = _grouped(clusters)
    sizes = np.diff(edges)
    a, b = np.empty(len(clusters)), np.empty(len(clusters))
    for start in range(0, len(clusters), _CHUNK):
        part = slice(start, start + _CHUNK)
        totals = np.add.reduceat(distances[part].take(order, axis=1), edges[:-1], axis=1)
        own = np.arange(len(totals)), clusters[part]
        a[part] = totals[own] / np.maximum(sizes[clusters[part]] - 1, 1)
        totals[own] = np.inf
        b[part] = (totals / sizes).min(axis=1)
    return a, b
