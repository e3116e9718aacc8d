"""The compiled loops of k-means and the silhouette.

They share a file because numba renews its stored machine code only when a function's own file
changes. Arrays are C-contiguous floats or ``intp``, so each function compiles once. The caller
provides all memory, which makes the loops quicker both to compile and to run.

``X`` has shape (rows, features). ``columns`` is the transpose of some rows, in which one feature of
neighbouring rows lies side by side and the processor can work on several rows at once. ``tiles[t]``
is the ``columns`` of the t-th ``BLOCK`` of rows. An index is made ``unsigned`` where that spares a
test for counting from the end. The innermost loops choose with arithmetic or a conditional
expression, which the processor does for several rows at once and without a jump.
"""

from functools import partial
from math import inf, sqrt
from typing import NamedTuple

from numpy import intp, ndarray
from numpy import uintp as unsigned

from ...base.compute.jit import compiled

#: The rows handled together: few enough to stay in the processor's fastest cache.
BLOCK = 256
#: The points that those rows are measured from at once.
POINTS = 8

loop = partial(compiled, error_model="numpy", fastmath={"contract"})
summing_loop = loop(fastmath={"contract", "reassoc"})


class State(NamedTuple):
    """Runs of k-means from several starts, which ``assign`` and ``move`` update in place."""

    X: ndarray
    tiles: ndarray
    centres: ndarray  # (runs, k, features)
    labels: ndarray  # (runs, rows): -1 before the first assignment
    sums: ndarray  # (runs, k, features): the sum of each cluster's rows
    sizes: ndarray  # (runs, k)
    changed: ndarray  # (runs,): the labels changed since the last move
    moves: ndarray  # (runs,)
    drift: ndarray  # (runs,): how much any row's lead can have shrunk; -inf once a run has ended
    safe_until: ndarray  # (runs, rows): the drift at which a label comes into doubt
    rows: ndarray  # (3, over BLOCK): the rows in hand: scattered, of one tile, and changing cluster
    work: ndarray  # (POINTS + 3 + features, over BLOCK): lines of working, then those rows' columns


@loop(forceinline=True, no_cpython_wrapper=True)
def add_squares(total: float, x: tuple[float, ...], p: tuple[float, ...]) -> float:
    """``total + |x - p| ** 2``, for four features."""
    a = x[0] - p[0]
    b = x[1] - p[1]
    c = x[2] - p[2]
    d = x[3] - p[3]
    return total + a * a + b * b + c * c + d * d


@loop(no_cpython_wrapper=True)
def squared_distances(
    columns: ndarray, start: int, size: int, points: ndarray, out: ndarray
) -> None:
    """``out[at, i]`` becomes the squared distance from ``points[at]`` to row ``start + i``.

    After an odd number of points, ``out`` needs a spare line.
    """
    j = 0
    first = unsigned(start)
    features = points.shape[1]
    while j + 4 <= features:  # several features and points a pass mean fewer trips to memory
        for at in range(0, len(points), 2):
            other = min(at + 1, len(points) - 1)
            p = points[at, j], points[at, j + 1], points[at, j + 2], points[at, j + 3]
            q = points[other, j], points[other, j + 1], points[other, j + 2], points[other, j + 3]
            for i in range(size):
                row = first + unsigned(i)
                x = columns[j, row], columns[j + 1, row], columns[j + 2, row], columns[j + 3, row]
                out[at, i] = add_squares(out[at, i] if j else 0.0, x, p)
                out[at + 1, i] = add_squares(out[at + 1, i] if j else 0.0, x, q)
        j += 4
    while j < features:  # then two a pass; a last odd one has a partner of no weight
        partner = min(j + 1, features - 1)
        weight = float(partner - j)
        for at in range(len(points)):
            p = points[at, j]
            q = points[at, partner]
            for i in range(size):
                row = first + unsigned(i)
                a = columns[j, row] - p
                b = columns[partner, row] - q
                out[at, i] = (out[at, i] if j else 0.0) + a * a + weight * b * b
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
def add_row(
    columns: ndarray, i: int, sums: ndarray, sizes: ndarray, cluster: int, sign: float
) -> None:
    """Count a row into a cluster's sum and size, or with a ``sign`` of -1 out of them."""
    sizes[cluster] += sign
    for j in range(len(columns)):
        sums[cluster, j] += sign * columns[j, i]


@loop(no_cpython_wrapper=True)
def assign_rows(state: State, run: int, rows: ndarray, tile: int) -> int:
    """``assign`` for some rows of one run: those of a tile, or any if ``tile`` is -1."""
    X = state.X
    centres = state.centres[run]
    labels = state.labels[run]
    work = state.work
    sums = state.sums[run]
    sizes = state.sizes[run]
    safe_until = state.safe_until[run]
    best = work[POINTS]
    second = work[POINTS + 1]
    nearest = work[POINTS + 2]
    size = (len(rows) + 7) // 8 * 8  # in whole vectors
    drift = state.drift[run]
    leaving = state.rows[2]

    # Scattered rows are first copied side by side, as those of a tile already are.
    if tile >= 0:
        columns = state.tiles[tile]
    else:
        columns = work[POINTS + 3 :]
        for j in range(X.shape[1]):
            for i in range(len(rows)):
                columns[j, i] = X[unsigned(rows[i]), j]

    # Find each row's nearest centre, and the squared distances to it and to the runner-up.
    for i in range(size):
        best[i] = inf
        second[i] = inf
        nearest[i] = 0.0
    for cluster in range(len(centres)):
        at = cluster % POINTS
        if at == 0:
            squared_distances(columns, intp(0), size, centres[cluster : cluster + POINTS], work)
        for i in range(size):
            square = work[at, i]
            leader = best[i]
            runner_up = second[i]
            loser = leader if square < leader else square
            nearest[i] += (square < leader) * (cluster - nearest[i])  # "if", without a jump
            best[i] = square if square < leader else leader
            second[i] = loser if loser < runner_up else runner_up

    # A label is safe up to the drift so far plus its lead, less a margin for rounding.
    for i in range(size):
        best[i] = (drift + sqrt(second[i])) * (1 - 1e-12) - sqrt(best[i])

    # List the rows that change cluster, and move them from one sum to the other.
    changed = 0
    for i in range(len(rows)):
        row = unsigned(rows[i])
        safe_until[row] = best[i]
        leaving[unsigned(changed)] = i
        changed += labels[row] != nearest[i]  # "if", without a jump
    for place in range(changed):
        column = unsigned(leaving[place])
        row = unsigned(rows[column])
        joined = unsigned(nearest[column])
        if labels[row] >= 0:
            add_row(columns, column, sums, sizes, unsigned(labels[row]), -1.0)
            add_row(columns, column, sums, sizes, joined, 1.0)
        else:  # the first time every row is counted in, and X has them in that order
            sizes[joined] += 1
            for j in range(X.shape[1]):
                sums[joined, j] += X[row, j]
        labels[row] = joined
    state.changed[run] += changed
    return changed


@loop()
def assign(state: State, first_tile: int, end_tile: int) -> int:
    """Give each row of these tiles to its nearest centre, and return how many labels changed.

    ``labels[i]`` becomes the c with the smallest ``|X[i] - centres[c]| ** 2``; the first, in a tie.

    The rest is for speed. A row whose centre is nearer than the runner-up by some lead cannot
    change cluster until the centres have drifted by that lead, so it is skipped until then (after
    Hamerly, 2010).
    """
    held = state.rows[0]
    whole = state.rows[1]
    changed = 0
    for run in range(len(state.drift)):
        safe_until = state.safe_until[run]
        drift = state.drift[run]
        size = intp(0)
        if drift < 0:  # this run has ended
            continue
        for tile in range(first_tile, end_tile):
            start = tile * BLOCK
            width = min(BLOCK, len(safe_until) - tile * BLOCK)
            in_doubt = 0
            for i in range(width):
                in_doubt += safe_until[unsigned(start + i)] <= drift
            if 2 * in_doubt > width:  # so many that the whole tile is quicker
                for i in range(width):
                    whole[i] = start + i
                changed += assign_rows(state, run, whole[:width], tile)
            elif in_doubt:  # collect them into blocks
                if size + in_doubt > BLOCK:
                    changed += assign_rows(state, run, held[:size], intp(-1))
                    size = intp(0)
                for i in range(width):
                    held[unsigned(size)] = start + i
                    size += safe_until[unsigned(start + i)] <= drift  # "if", without a jump
        if size:
            changed += assign_rows(state, run, held[:size], intp(-1))
    return changed


@loop(nogil=False)  # it is over before another thread could wake
def move(state: State) -> int:
    """Move each centre to the mean of its rows: ``centres[c] = X[labels == c].mean(axis=0)``.

    An empty cluster first takes the row that is farthest from its own centre, of those not alone.
    Returns how many labels that changed. A run in which no label had changed ends instead.
    """
    X = state.X
    changed = 0
    for run in range(len(state.drift)):
        if state.changed[run] == 0:
            state.drift[run] = -inf
            continue
        centres = state.centres[run]
        labels = state.labels[run]
        sums = state.sums[run]
        sizes = state.sizes[run]
        longest = 0.0
        second = 0.0
        for cluster in range(len(centres)):
            if sizes[cluster] == 0:
                farthest = 0
                most = 0.0
                for row in range(len(X)):
                    square = squared_distance(X, row, centres, unsigned(labels[row]))
                    if square > most and sizes[labels[row]] > 1:
                        farthest = row
                        most = square
                if most == 0:
                    break
                tile = state.tiles[farthest // BLOCK]
                i = unsigned(farthest % BLOCK)
                add_row(tile, i, sums, sizes, unsigned(labels[farthest]), -1.0)
                add_row(tile, i, sums, sizes, unsigned(cluster), 1.0)
                labels[farthest] = cluster
                state.safe_until[run, farthest] = 0.0
                changed += 1
        for cluster in range(len(centres)):
            if sizes[cluster]:
                square = 0.0
                for j in range(X.shape[1]):
                    mean = sums[cluster, j] / sizes[cluster]
                    gap = mean - centres[cluster, j]
                    square += gap * gap
                    centres[cluster, j] = mean
                second = max(second, min(longest, square))
                longest = max(longest, square)
        state.drift[run] += sqrt(longest) + sqrt(second)  # one centre left a row, one came nearer
        state.changed[run] = 0
        state.moves[run] = state.moves[run] + 1
    return changed


@loop()
def inertias(X: ndarray, centres: ndarray, labels: ndarray, out: ndarray) -> None:
    """For each run, the sum over rows of ``|X[i] - centres[labels[i]]| ** 2``."""
    for run in range(len(out)):
        own = centres[run]
        total = 0.0
        for row in range(len(X)):
            total += squared_distance(X, row, own, unsigned(labels[run, row]))
        out[run] = total


@summing_loop
def potentials(
    tiles: ndarray, points: ndarray, nearest: ndarray, weights: ndarray, work: ndarray
) -> None:
    """A pass of k-means++ for each run: count in a new centre, and try candidates for the next.

    ``points[run]`` holds that centre and then the candidates. ``nearest[run, i]`` is row i's
    squared distance to the nearest centre. ``weights[run, at, t]`` becomes its sum over tile t,
    were ``points[run, at]`` a centre too. The first pass has no candidates, and no weights for any.
    """
    count = weights.shape[1]
    for tile in range(len(tiles)):
        for run in range(len(points)):
            near = nearest[run, tile * BLOCK : (tile + 1) * BLOCK]
            squared_distances(tiles[tile], intp(0), len(near), points[run, :count], work)
            for i in range(len(near)):
                near[i] = min(near[i], work[0, i])
            for at in range(count):
                weight = 0.0
                for i in range(len(near)):
                    weight += min(near[i], work[at, i])
                weights[run, at, tile] = weight


@loop(nogil=False)
def draw_candidates(
    X: ndarray,
    tiles: ndarray,
    points: ndarray,
    nearest: ndarray,
    weights: ndarray,
    draws: ndarray,
    work: ndarray,
) -> None:
    """After ``potentials``, put the candidate of least weight first, and draw new ones after it.

    A row's chance is in proportion to its squared distance to the nearest centre, that one
    included. ``draws[run]`` holds a uniform number for each new candidate.
    """
    for run in range(len(points)):
        own = points[run]
        best = 0
        lowest = inf
        for at in range(min(1, weights.shape[1] - 1), weights.shape[1]):
            total = 0.0
            for tile in range(len(tiles)):
                total += weights[run, at, tile]
            if total < lowest:
                best = at
                lowest = total
        for j in range(X.shape[1]):
            own[0, j] = own[best, j]
        for trial in range(draws.shape[1]):  # walk along the weights, by tiles and then by rows
            left = draws[run, trial] * lowest
            tile = 0
            while tile + 1 < len(tiles) and left >= weights[run, best, tile]:
                left = left - weights[run, best, tile]
                tile = tile + 1
            near = nearest[run, tile * BLOCK : (tile + 1) * BLOCK]
            i = 0
            squared_distances(tiles[tile], intp(0), len(near), own[:1], work)
            while i + 1 < len(near) and left >= min(near[i], work[0, i]):
                left = left - min(near[i], work[0, i])
                i = i + 1
            for j in range(X.shape[1]):
                own[1 + trial, j] = X[tile * BLOCK + i, j]


@summing_loop
def summed_distances(
    points: ndarray, columns: ndarray, edges: ndarray, totals: ndarray, work: ndarray
) -> None:
    """Add to ``totals[i, c]`` the sum of ``|points[i] - row|`` over the rows of cluster c.

    ``columns`` holds every row, sorted so that cluster c is ``edges[c]:edges[c + 1]``.
    """
    for cluster in range(len(edges) - 1):
        for start in range(edges[cluster], edges[cluster + 1], BLOCK):
            size = min(BLOCK, edges[cluster + 1] - start)
            for point in range(len(points)):
                at = point % POINTS
                total = 0.0
                if at == 0:
                    squared_distances(columns, start, size, points[point : point + POINTS], work)
                for i in range(size):
                    total += sqrt(work[at, i])
                totals[point, cluster] += total


@loop()
def products_to_distances(
    products: ndarray, A: ndarray, B: ndarray, squares_a: ndarray, squares_b: ndarray
) -> None:
    """Overwrite each product ``a . b`` with ``|a - b| = sqrt(|a|^2 + |b|^2 - 2 a . b)``.

    The products and squares may be of the rows of ``A`` and ``B`` less a common origin. Where the
    subtraction would lose over four digits, as it does for twins, the pair is measured directly.
    """
    for i in range(len(A)):
        line = products[i]
        own = squares_a[i]
        doubtful = 0
        for j in range(len(B)):
            both = own + squares_b[j]
            square = both - 2 * line[j]
            line[j] = sqrt(square if square > 1e-4 * both else 0.0)
            doubtful += line[j] == 0
        if doubtful == 0:
            continue
        for j in range(len(B)):
            if line[j] == 0:
                line[j] = sqrt(squared_distance(A, i, B, unsigned(j)))
