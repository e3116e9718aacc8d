"""The sum of the Euclidean distances from a row to the rows of each cluster."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...base.compute.blocks import lower_triangle, map_products, rectangle, row_products, slices
from ...base.compute.threads import map_threads
from ..inputs import by_cluster
from .loops import BLOCK, POINTS, products_to_distances, summed_distances
from .points import lines, middle

#: From this many features on, a matrix product is quicker than measuring each pair.
WIDE = 24


def distance_sums(X: np.ndarray, clusters: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from the positions of some rows to their sums, of shape (rows, clusters)."""
    order, edges = by_cluster(clusters)
    if X.shape[1] >= WIDE:
        every = _Rows(X[order], clusters[order], middle(X))
        return partial(_by_products, every, order.argsort())
    columns = np.empty(X.shape[::-1])
    for part in slices(len(X), 2**12):
        columns[:, part] = X[order[part]].T
    return partial(_pair_by_pair, X, columns, edges)


def _pair_by_pair(
    X: np.ndarray, columns: np.ndarray, edges: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    sums = np.zeros((len(rows), len(edges) - 1))
    a_row = len(X) * (X.shape[1] + 2)

    def add(some: slice) -> None:
        points = np.ascontiguousarray(X[rows[some]])
        summed_distances(points, columns, edges, sums[some], lines(POINTS, length=BLOCK))

    map_threads(add, slices(len(rows), min(128, 2**30 // a_row)), len(rows) * a_row)
    return sums


class _Rows:
    """Rows sorted by cluster; the same less an origin; and the squared lengths of those."""

    def __init__(self, values: np.ndarray, clusters: np.ndarray, origin: np.ndarray) -> None:
        self.values = np.ascontiguousarray(values)
        self.clusters = clusters
        self.origin = origin
        self.shifted = self.values - origin
        self.squares = np.einsum("ij,ij->i", self.shifted, self.shifted)

    def sums(self, some: slice, distances: np.ndarray) -> tuple[slice, np.ndarray]:
        """The clusters of these rows, and by cluster the sums of distances to them."""
        clusters = self.clusters[some]
        members = clusters[:, None] == np.arange(clusters[0], clusters[-1] + 1)
        return slice(clusters[0], clusters[-1] + 1), distances @ members.astype(float)


def _by_products(every: _Rows, places: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``places`` says where each row is in ``every``. Among all rows, a pair is measured once."""
    n = len(places)
    wanted = places[rows]
    symmetric = np.array_equal(rows, np.arange(n))
    if symmetric:
        scored = every
        blocks = lower_triangle(n)
    else:
        scored = _Rows(every.values[wanted], every.clusters[wanted], every.origin)
        blocks = rectangle(len(rows), n)

    def measure(block: tuple[slice, slice]) -> list[tuple[slice, slice, np.ndarray]]:
        a, b = block
        found = row_products(scored.shifted[a], every.shifted[b])
        products_to_distances(
            found, scored.values[a], every.values[b], scored.squares[a], every.squares[b]
        )
        parts = [(a, *every.sums(b, found))]
        if symmetric and a != b:
            parts.append((b, *every.sums(a, found.T)))
        return parts

    sums = np.zeros((len(scored.values), every.clusters[-1] + 1))
    for batch in slices(len(blocks), 256):  # added in one order, whichever thread ends first
        for parts in map_products(measure, blocks[batch], len(rows) * every.values.size):
            for some, clusters, part in parts:
                sums[some, clusters] += part
    if symmetric:
        return sums[wanted]
    return sums
