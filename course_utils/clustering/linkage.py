"""Agglomerative clustering by the algorithms in Müllner (2011), which SciPy also uses.

The trees are SciPy's, ties included. They are built here on the square matrix, whose rows a
processor reads several times faster than the condensed form, and in steps that Ctrl+C can end.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..base.compute.blocks import slices
from ..base.compute.jit import compiled
from ..base.compute.threads import stop_if_interrupted

AVERAGE, WARD, COMPLETE = range(3)
_UPDATES = {"average": AVERAGE, "ward": WARD, "complete": COMPLETE}
#: The bits of a distance, read as a whole number, are in the same order and never above this.
_FARTHEST = np.iinfo(np.int64).max


def merge_tree(distances: ndarray, method: str) -> ndarray:
    """``linkage_tree`` for an array of exactly symmetric distances, without checks."""
    distances = np.ascontiguousarray(distances.T if distances.flags.f_contiguous else distances)
    n = len(distances)
    if method == "single":
        return _numbered(_spanning_tree(distances))
    given, rows = distances.view(), np.empty((n, n))  # only the rows in use take up memory
    given.flags.writeable = False
    chain, slots, seen, born, merged, spare = np.zeros((6, n), np.intp)
    slots[:], spare[:] = -1, np.arange(n)[::-1]
    lengths, merges = np.array([0, 0, n], np.intp), np.empty((n - 1, 3))
    state = _State(given, rows, np.ones(n), chain, slots, seen, born, merged, spare, lengths)
    for some in slices(n - 1, 256):
        stop_if_interrupted()
        _follow_chain(state, rows.view(np.int64), _UPDATES[method], merges, some.start, some.stop)
    return _numbered(merges)


class _State(NamedTuple):
    """A cluster goes by the position of its last item."""

    given: ndarray  # (n, n): the distances between items
    rows: ndarray  # (n, n): a visited cluster's distances, in the row that ``slots`` gives
    sizes: ndarray  # 0 for a cluster that has joined another
    chain: ndarray  # clusters, each the nearest to the one before
    slots: ndarray
    seen: ndarray  # how many merges a cluster's row reflects
    born: ndarray  # how many merges there had been when a cluster was made
    merged: ndarray  # the clusters of several items, oldest first
    spare: ndarray  # the rows not in use
    lengths: ndarray  # of chain, merged and spare


@compiled(error_model="numpy")
def _follow_chain(
    state: _State, bits: ndarray, update: int, merges: ndarray, first: int, end: int
) -> None:
    """Go from nearest to nearest until two clusters are each other's, merge them, and repeat.

    A merge writes the new cluster's row, by Lance and Williams's formula. Its column is slow to
    write, so every other row catches up when the chain next visits it.
    """
    given, rows, sizes, chain, slots, seen, born, merged, spare, lengths = state
    n, length, count, free = len(sizes), lengths[0], lengths[1], lengths[2]
    step, ready = first, False
    while step < end:
        if length == 0:
            chain[0], length = 0, 1
            while sizes[chain[0]] == 0:
                chain[0] += 1
        x = chain[length - 1 - ready]  # before a merge, the other cluster must catch up too
        if slots[x] < 0:
            free -= 1
            slots[x] = slot = spare[free]
            for i in range(n):
                rows[slot, i] = abs(given[x, i])  # -0.0 has the bits of a negative number
        row, row_bits, place = rows[slots[x]], bits[slots[x]], count - 1
        while place >= 0 and born[merged[place]] > seen[x]:
            row[merged[place]] = rows[slots[merged[place]], x]
            place -= 1
        row[x], seen[x] = inf, step

        if not ready:
            least, nearest = _FARTHEST, n
            for i in range(n):
                least = min(least, row_bits[i] | (0 if sizes[i] else _FARTHEST))
            ready = length > 1 and row_bits[chain[length - 2]] == least
            if not ready:
                for i in range(n):
                    nearest = min(nearest, i if (row_bits[i] == least) & (sizes[i] > 0) else n)
                chain[length], length = nearest, length + 1
            continue

        x, y = min(x, chain[length - 1]), max(x, chain[length - 1])
        from_x, from_y, a, b = rows[slots[x]], rows[slots[y]], sizes[x], sizes[y]
        height = from_x[y]
        for i in range(n):
            p, q, c = from_x[i], from_y[i], sizes[i]
            if update == WARD:
                t = 1 / (a + b + c)
                q = sqrt(abs((c + a) * t * p * p + (c + b) * t * q * q - c * t * height * height))
            else:
                q = (a * p + b * q) / (a + b) if update == AVERAGE else max(p, q)
            from_y[i] = q
        merges[step, 0], merges[step, 1], merges[step, 2] = x, y, height
        step, length, ready, kept = step + 1, length - 2, False, 0
        for place in range(count):
            merged[kept] = merged[place]
            kept += (merged[place] != x) & (merged[place] != y)
        merged[kept], count, spare[free], free = y, kept + 1, slots[x], free + 1
        sizes[x], sizes[y], seen[y], born[y] = 0, a + b, step, step
    lengths[0], lengths[1], lengths[2] = length, count, free


def _spanning_tree(distances: ndarray) -> ndarray:
    """Single linkage's merges, by Prim's algorithm: take in the nearest item outside the tree."""
    n, latest = len(distances), 0
    merges, nearest, inside = np.empty((n - 1, 3)), np.full(n, inf), np.zeros(n, bool)
    for merge in merges:
        inside[latest] = True
        nearest = np.where(inside, inf, np.minimum(nearest, distances[latest]))
        previous, latest = latest, int(nearest.argmin())
        merge[:] = previous, latest, nearest[latest]
    return merges


def _numbered(merges: ndarray) -> ndarray:
    """The linkage matrix, from rows of an item of each cluster and the height, in any order."""
    merges, n = merges[merges[:, 2].argsort(kind="stable")], len(merges) + 1
    parents, sizes = list(range(2 * n - 1)), [1] * n
    pairs: list[int] = []

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    for new, (x, y) in enumerate(merges[:, :2].astype(int).tolist(), n):
        x, y = root(x), root(y)
        parents[x] = parents[y] = new
        sizes.append(sizes[x] + sizes[y])
        pairs += (x, y) if x < y else (y, x)
    return np.column_stack([np.reshape(pairs, (-1, 2)), merges[:, 2], np.array(sizes[n:])])
