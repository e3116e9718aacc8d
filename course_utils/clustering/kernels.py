"""The compiled loops of k-means and the silhouette.

They share a file because numba renews its stored machine code only when a function's own file
changes. Arrays are C-contiguous floats or ``intp``, so each function compiles once. The caller
provides all memory, which makes the loops quicker both to compile and to run.

``X`` has shape (rows, features). ``columns`` is its transpose, in which one feature of
neighbouring rows lies side by side and the processor can work on several rows at once. An index
is made ``unsigned`` where that spares a test for counting from the end.
"""

from functools import partial
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from numpy import uintp as unsigned

from ..base.jit import compiled

#: Rows handled together: few enough to stay in the processor's fastest cache.
BLOCK = 256

loop = partial(compiled, error_model="numpy", fastmath={"contract"})
summing_loop = loop(fastmath={"contract", "reassoc"})


class State(NamedTuple):
    """One run of k-means, which ``assign`` and ``move`` update in place."""

    X: ndarray
    centres: ndarray  # (k, features)
    labels: ndarray  # (rows,): -1 before the first assignment
    sums: ndarray  # (k, features): the sum of each cluster's rows
    sizes: ndarray  # (k,)
    drift: ndarray  # (1,): how much any row's lead can have shrunk since the start
    safe_until: ndarray  # (rows,): the drift at which a label comes into doubt
    rows: ndarray  # (BLOCK,): the rows in hand
    block: ndarray  # (features + 4, over BLOCK): their columns, and four lines of working

    @classmethod
    def starting_at(cls, X: ndarray, centres: ndarray) -> "State":
        labels, rows = np.full(len(X), -1, np.intp), np.empty(BLOCK, np.intp)
        sums, sizes = np.zeros(centres.shape), np.zeros(len(centres))
        block = np.empty((X.shape[1] + 4, BLOCK + 8))  # lines of 2 ** n bytes collide in the cache
        return cls(X, centres, labels, sums, sizes, np.zeros(1), np.zeros(len(X)), rows, block)


@loop(no_cpython_wrapper=True)
def squared_distances(
    columns: ndarray, start: int, size: int, points: ndarray, at: int, out: ndarray
) -> None:
    """``out[i]`` becomes the squared distance from ``points[at]`` to row ``start + i``."""
    j, first, features = 0, unsigned(start), points.shape[1]
    while j + 4 <= features:  # several features a pass mean fewer trips to memory
        p, q, r, s = points[at, j], points[at, j + 1], points[at, j + 2], points[at, j + 3]
        for i in range(size):
            row = first + unsigned(i)
            a, b = columns[j, row] - p, columns[j + 1, row] - q
            c, d = columns[j + 2, row] - r, columns[j + 3, row] - s
            out[i] = (out[i] if j else 0.0) + a * a + b * b + c * c + d * d
        j += 4
    while j < features:  # then two a pass; a last odd one has a partner of no weight
        partner, weight = (j + 1, 1.0) if j + 1 < features else (j, 0.0)
        p, q = points[at, j], points[at, partner]
        for i in range(size):
            row = first + unsigned(i)
            a, b = columns[j, row] - p, columns[partner, row] - q
            out[i] = (out[i] if j else 0.0) + a * a + weight * b * b
        j += 2


@loop(fastmath={"reassoc"}, no_cpython_wrapper=True)
def squared_distance(X: ndarray, row: int, centres: ndarray, cluster: int) -> float:
    """The squared distance from one row to one centre."""
    total = 0.0
    for j in range(X.shape[1]):
        gap = X[row, j] - centres[cluster, j]
        total += gap * gap
    return total


@loop(forceinline=True, no_cpython_wrapper=True)
def add_row(X: ndarray, row: int, sums: ndarray, sizes: ndarray, cluster: int, sign: float) -> None:
    """Count a row into a cluster's sum and size, or with a ``sign`` of -1 out of them."""
    sizes[cluster] += sign
    for j in range(X.shape[1]):
        sums[cluster, j] += sign * X[row, j]


@loop()
def assign(state: State) -> int:
    """Give each row to its nearest centre, and return how many labels that changed.

    ``labels[i]`` becomes the c with the smallest ``|X[i] - centres[c]| ** 2``; the first, in a tie.

    The rest is for speed. A row whose centre is nearer than the runner-up by some lead cannot
    change cluster until the centres have drifted by that lead, so it is skipped until then (after
    Hamerly, 2010).
    """
    X, centres, labels, sums, sizes, _, safe_until, rows, block = state
    drift = state.drift[0]
    squares, best, second, nearest = block[-4], block[-3], block[-2], block[-1]
    changed = unseen = 0
    while unseen < len(X):
        size = 0
        while size < BLOCK and unseen < len(X):  # collect a block of rows that are in doubt
            rows[unsigned(size)] = unseen
            size += safe_until[unsigned(unseen)] <= drift  # "if", without a jump
            unseen += 1
        for j in range(X.shape[1]):
            for i in range(size):
                block[j, i] = X[unsigned(rows[i]), j]
        for i in range(size):
            best[i], second[i], nearest[i] = inf, inf, 0.0
        for cluster in range(len(centres)):
            squared_distances(block, np.intp(0), size, centres, cluster, squares)
            for i in range(size):
                square, leader, runner_up = squares[i], best[i], second[i]
                loser = leader if square < leader else square
                nearest[i] += (square < leader) * (cluster - nearest[i])  # "if", without a jump
                best[i] = square if square < leader else leader
                second[i] = loser if loser < runner_up else runner_up
        for i in range(size):  # the drift so far plus the lead, less a margin for rounding
            best[i] = (drift + sqrt(second[i])) * (1 - 1e-12) - sqrt(best[i])
        for i in range(size):
            row, cluster = unsigned(rows[i]), int(nearest[i])
            safe_until[row] = best[i]
            if cluster != labels[row]:
                if labels[row] >= 0:
                    add_row(X, row, sums, sizes, unsigned(labels[row]), -1.0)
                add_row(X, row, sums, sizes, unsigned(cluster), 1.0)
                labels[row], changed = cluster, changed + 1
    return changed


@loop(nogil=False)  # it is over before another thread could wake
def move(state: State) -> int:
    """Move each centre to the mean of its rows: ``centres[c] = X[labels == c].mean(axis=0)``.

    An empty cluster first takes the row that is farthest from its own centre, of those not alone.
    Returns how many labels that changed.
    """
    X, centres, labels, sums, sizes, drift, safe_until, _, _ = state
    changed, longest, second = 0, 0.0, 0.0
    for cluster in range(len(centres)):
        if sizes[cluster] == 0:
            farthest, most = 0, 0.0
            for row in range(len(X)):
                square = squared_distance(X, row, centres, unsigned(labels[row]))
                if square > most and sizes[labels[row]] > 1:
                    farthest, most = row, square
            if most > 0:
                add_row(X, unsigned(farthest), sums, sizes, unsigned(labels[farthest]), -1.0)
                add_row(X, unsigned(farthest), sums, sizes, unsigned(cluster), 1.0)
                labels[farthest], safe_until[farthest], changed = cluster, 0.0, changed + 1
    for cluster in range(len(centres)):
        if sizes[cluster]:
            square = 0.0
            for j in range(X.shape[1]):
                mean = sums[cluster, j] / sizes[cluster]
                gap = mean - centres[cluster, j]
                square += gap * gap
                centres[cluster, j] = mean
            longest, second = max(longest, square), max(second, min(longest, square))
    drift[0] += sqrt(longest) + sqrt(second)  # at worst one centre left a row and one came nearer
    return changed


@loop()
def inertia(state: State) -> float:
    """The sum over rows of ``|X[i] - centres[labels[i]]| ** 2``."""
    X, centres, labels, total = state.X, state.centres, state.labels, 0.0
    for row in range(len(X)):
        total += squared_distance(X, row, centres, unsigned(labels[row]))
    return total


@loop()
def lloyd(state: State, max_iter: int) -> tuple[int, bool, float]:
    """The loop of ``kmeans``, compiled. Returns ``n_iter``, ``converged`` and the inertia."""
    changed, n_iter = assign(state), 0
    while changed and n_iter < max_iter:
        move(state)
        changed, n_iter = assign(state), n_iter + 1
    return n_iter, not changed, inertia(state)


@summing_loop
def plus_plus(
    X: ndarray, columns: ndarray, draws: ndarray, chosen: ndarray, nearest: ndarray, work: ndarray
) -> None:
    """Fill ``chosen`` with k rows picked by greedy k-means++, from uniform ``draws`` (k, trials).

    The first is any row. Each later one is the best of a few candidates, drawn with probability
    proportional to ``nearest``, the squared distance to the nearest row chosen so far. ``work``
    is four lines of working space, each at least ``BLOCK`` and ``rows / BLOCK`` long.
    """
    n, (k, trials) = len(X), draws.shape
    squares, weights, candidates, inertias = work[0], work[1], work[2], work[3]
    chosen[0] = int(draws[0, 0] * n)
    for cluster in range(1, k):
        total = 0.0
        for start in range(0, n, BLOCK):  # count in the row chosen last
            near = nearest[start : start + BLOCK]
            squared_distances(columns, start, len(near), X, chosen[cluster - 1], squares)
            weight = 0.0
            for i in range(len(near)):
                near[i] = min(near[i], squares[i])
                weight += near[i]
            weights[start // BLOCK] = weight
            total += weight
        for trial in range(trials):  # walk along the weights, by blocks and then by rows
            left, row = draws[cluster, trial] * total, 0
            while row + BLOCK < n and left >= weights[row // BLOCK]:
                left, row = left - weights[row // BLOCK], row + BLOCK
            while row + 1 < n and left >= nearest[row]:
                left, row = left - nearest[row], row + 1
            candidates[trial], inertias[trial] = row, 0.0
        for start in range(0, n, BLOCK):  # the inertia that each candidate would leave
            near = nearest[start : start + BLOCK]
            for trial in range(trials):
                squared_distances(columns, start, len(near), X, int(candidates[trial]), squares)
                inertia = 0.0
                for i in range(len(near)):
                    inertia += min(near[i], squares[i])
                inertias[trial] += inertia
        lowest = inf
        for trial in range(trials):
            if inertias[trial] < lowest:
                lowest, chosen[cluster] = inertias[trial], int(candidates[trial])


@summing_loop
def summed_distances(
    points: ndarray, columns: ndarray, edges: ndarray, totals: ndarray, squares: ndarray
) -> None:
    """Add to ``totals[i, c]`` the sum of ``|points[i] - row|`` over the rows of cluster c.

    ``columns`` holds every row, sorted so that cluster c is ``edges[c]:edges[c + 1]``.
    ``squares`` is working space, ``BLOCK`` long.
    """
    for cluster in range(len(edges) - 1):
        for start in range(edges[cluster], edges[cluster + 1], BLOCK):
            size = min(BLOCK, edges[cluster + 1] - start)
            for point in range(len(points)):
                squared_distances(columns, start, size, points, point, squares)
                total = 0.0
                for i in range(size):
                    total += sqrt(squares[i])
                totals[point, cluster] += total
