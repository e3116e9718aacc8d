"""The silhouettes of every cut of a tree, updated merge by merge."""

from collections.abc import Iterator

import numpy as np

from ..base.compute.blocks import PRODUCT_ROWS, map_products, slices
from .hierarchy import cut_tree


def tree_silhouettes(
    tree: np.ndarray, distances: np.ndarray, most: int | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield ``(k, silhouettes)`` for k = n - 1, n - 2, ..., 2.

    An item's summed distance to a merged cluster is the sum for its two parts, so no cut is
    computed afresh, and all the cuts together take about as long as a few single ones.

    Parameters
    ----------
    tree : (n - 1, 4)
        A SciPy linkage matrix.
    distances : (n, n)
        Symmetric, with a zero diagonal. They need not be those that built the tree.
    most : int, optional
        Start at this k. Memory then grows with ``most * n`` and not ``n * n``.
    """
    n = len(distances)
    start = n
    if most is not None:
        start = min(most + 1, n)
    items = np.arange(n)
    own = cut_tree(tree, start)
    merges = tree[:, :2].astype(int).tolist()
    # sums[c, i] is the total distance from the items of cluster c to item i.
    if start == n:
        sums = np.array(distances, dtype=float, order="C")
    else:
        members = (own == np.arange(start)[:, None]).astype(float)
        parts = slices(n, PRODUCT_ROWS)
        sums = np.hstack(map_products(lambda some: members @ distances[some].T, parts, n * n))
    # row_of[node] is the row of sums for each node of the tree, the items first.
    sizes = np.bincount(own).astype(float)
    alive = np.ones(start, dtype=bool)
    row_of = own.tolist()
    for left, _ in merges[: n - start]:
        row_of.append(row_of[left])
    # For each item: the nearest other cluster, its mean distance b, and a bound below all others.
    nearest = np.empty(n, dtype=int)
    b = np.empty(n)
    others = np.empty(n)

    def search(which: np.ndarray) -> None:
        clusters = np.flatnonzero(alive)
        each = np.arange(len(which))
        means = sums[np.ix_(clusters, which)] / sizes[clusters, None]
        means[clusters.searchsorted(own[which]), each] = np.inf
        best = means.argmin(axis=0)
        nearest[which] = clusters[best]
        b[which] = means[best, each]
        means[best, each] = np.inf
        others[which] = means.min(axis=0)

    search(items)
    for k, (left, right) in zip(range(start - 1, 1, -1), merges[n - start :], strict=False):
        kept = row_of[left]
        gone = row_of[right]
        row_of.append(kept)
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        own[own == gone] = kept
        alive[gone] = False

        # The merged cluster's mean lies between those of its parts, so it cannot become the
        # nearest to an item unless one of its parts was.
        moved = np.flatnonzero((nearest == kept) | (nearest == gone))
        nearest[moved] = kept
        b[moved] = sums[kept, moved] / sizes[kept]
        unsure = moved[(own[moved] == kept) | (b[moved] > others[moved])]
        if unsure.size:
            search(unsure)

        company = sizes[own] - 1
        a = sums[own, items] / np.maximum(company, 1)
        larger = np.maximum(a, b)
        defined = (company > 0) & (larger > 0)
        yield k, np.divide(b - a, larger, out=np.zeros(n), where=defined)
