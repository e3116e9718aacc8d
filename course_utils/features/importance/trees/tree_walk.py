"""One walk down the trees of any ensemble, for many permutations of a cluster at once.

After a cluster is permuted, a row's path down a tree is unchanged until the first node that
tests the cluster. From there all runs share one path, with a bit mask of the runs on it, which
forks only where a node tests the cluster.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ....base.compute.jit import compiled

#: A run mask is two words of 56 bits: whole vectors of eight, and room for the default 100 runs.
HALF = 56
MAX_BATCH = 2 * HALF
#: A leaf's children are 0. ``subset`` is 0, or where a split on categories starts in ``subsets``.
NODE = np.dtype(
    [("left", "u4"), ("right", "u4"), ("feature", "u4"), ("threshold", "f4"), ("subset", "u4")]
)

_ELSE, _CLUSTER, _LEAF = 0, 1, 2  # What a node tests.


@register_jitable(inline="always")
def goes_left(value: float, node: Any, subsets: np.ndarray) -> bool:
    """A number is compared with the threshold. A category's rank, or -inf, is looked up."""
    if node.subset:
        return subsets[node.subset + np.uint32(max(value, -1) + 1)]
    return value <= node.threshold


@compiled()
def find_leaves(nodes: np.ndarray, subsets: np.ndarray, X: np.ndarray, at: np.ndarray) -> None:
    """Move each row down from its node in ``at``, shape (trees, rows), to its leaf."""
    for t in range(len(at)):
        for top in range(0, len(X), 16):  # Rows step in turn, so that none waits for memory.
            moving = True
            while moving:
                moving = False
                for i in range(top, min(top + 16, len(X))):
                    node = nodes[at[t, i]]
                    right = not goes_left(X[i, node.feature], node, subsets)
                    at[t, i] = max(at[t, i], node.left + (node.right - node.left) * right)
                    moving |= node.left > 0


@compiled()
def mark_nodes(nodes: np.ndarray, slots: np.ndarray, tests: np.ndarray, first: np.ndarray) -> None:
    """Fill in what each node tests, and the first node on the way to it that tests the cluster.

    ``first`` starts as each node itself, and stays so if there is none.
    """
    for n in range(len(nodes)):  # Parents come before their children.
        node = nodes[n]
        if not node.left:
            tests[n] = _LEAF
        elif slots[node.feature]:
            tests[n] = _CLUSTER
        else:
            tests[n] = _ELSE
        if node.left and (first[n] != n or tests[n] == _CLUSTER):
            first[node.left] = first[node.right] = first[n]


@compiled(error_model="numpy")
def walk(
    nodes: np.ndarray,  # (nodes,)
    subsets: np.ndarray,
    values: np.ndarray,  # (nodes, outputs of a tree)
    spans: np.ndarray,  # (2, nodes)
    outputs: np.ndarray,  # (trees,): the first output that each adds to
    leaves: np.ndarray,  # (trees, all rows)
    X: np.ndarray,  # (all rows, columns)
    cluster: np.ndarray,  # the columns to permute
    slots: np.ndarray,  # (columns,): 1 + each one's place in the cluster, or 0
    tests: np.ndarray,
    first: np.ndarray,
    sources: np.ndarray,  # (runs, rows)
    start: int,  # the row of X that sources starts at
    top: int,
    size: int,
    totals: np.ndarray,  # (runs, rows, outputs), filled here
) -> None:
    """Fill ``size`` rows of ``totals`` from ``top`` on, with the sum of each run's leaves.

    Paths wait in queues and take one step each, in turn. The processor cannot guess which way
    a step goes, so that is worked out by arithmetic and not by ``if``: a path is written to the
    end of both queues, and only the one that it belongs in grows.
    """
    n_runs, _, n_outputs = totals.shape
    word = np.uint64  # Unsigned positions also spare numba its checks for negative ones.
    zero, one, offset = word(0), word(1), word(start + top)
    permuted = np.empty((size, len(cluster) + 1, MAX_BATCH), np.float32)
    sums = np.empty((size, n_outputs, MAX_BATCH), np.float64)
    # Path p is at node at[p], and holds the runs in mask[p] of row top + row[p].
    most = size * MAX_BATCH + 2
    at, row = np.empty(most, np.uint32), np.empty(most, np.uint32)
    mask = np.empty((most, 2), np.uint64)
    # The paths at a node that tests the cluster, in this round and the next; and at any other.
    splitting, walking = np.empty((2, most), np.uint32), np.empty(most, np.uint32)

    for i in range(size):
        for run in range(MAX_BATCH):
            source = sources[min(run, n_runs - 1), top + i]
            for place in range(len(cluster)):
                permuted[i, place + 1, run] = X[source, word(cluster[place])]
            for output in range(n_outputs):
                sums[i, output, run] = 0.0

    for t in range(len(leaves)):
        n_paths = word(size)
        n_splitting = side = zero
        for p in range(n_paths):
            at[p], row[p] = first[leaves[t, offset + p]], p
            mask[p, 0] = mask[p, 1] = (one << word(HALF)) - one
            splitting[0, n_splitting] = p
            n_splitting += word(tests[at[p]] == _CLUSTER)

        while n_splitting:
            turns = n_splitting
            n_walking = n_splitting = zero
            side = one - side
            for turn in range(turns):  # The runs that go right make a new path.
                path = word(splitting[one - side, turn])
                new = n_paths
                node = nodes[at[path]]
                r = row[path]
                slot = slots[node.feature]
                threshold = node.threshold
                low = high = zero
                if node.subset:
                    for run in range(HALF):
                        a, b = permuted[r, slot, run], permuted[r, slot, HALF + run]
                        low |= word(goes_left(a, node, subsets)) << word(run)
                        high |= word(goes_left(b, node, subsets)) << word(run)
                else:  # The usual case, apart so that it is done with vector instructions.
                    for run in range(HALF):
                        low |= word(permuted[r, slot, run] <= threshold) << word(run)
                        high |= word(permuted[r, slot, HALF + run] <= threshold) << word(run)
                all_low, all_high = mask[path, 0], mask[path, 1]
                low, high = low & all_low, high & all_high
                none_left = word((low | high) == zero)  # Then the path itself goes right.
                forks = word((low != all_low) | (high != all_high)) * (one - none_left)
                at[path] = child = node.left + (node.right - node.left) * none_left
                mask[path, 0] = low | all_low * none_left
                mask[path, 1] = high | all_high * none_left
                at[new], row[new] = node.right, r
                mask[new, 0], mask[new, 1] = all_low ^ low, all_high ^ high
                walking[n_walking] = splitting[side, n_splitting] = path
                n_walking += word(tests[child] == _ELSE)
                n_splitting += word(tests[child] == _CLUSTER)
                walking[n_walking] = splitting[side, n_splitting] = new
                n_walking += forks & word(tests[node.right] == _ELSE)
                n_splitting += forks & word(tests[node.right] == _CLUSTER)
                n_paths += forks

            while n_walking:  # At other nodes, a path follows its row's own value.
                turns = n_walking
                n_walking = zero
                for turn in range(turns):
                    walker = walking[turn]
                    node = nodes[at[walker]]
                    own = X[offset + row[walker], node.feature]
                    right = word(not goes_left(own, node, subsets))
                    child = node.left + (node.right - node.left) * right
                    at[walker] = child
                    walking[n_walking] = splitting[side, n_splitting] = walker
                    n_walking += word(tests[child] == _ELSE)
                    n_splitting += word(tests[child] == _CLUSTER)

        for p in range(n_paths):
            leaf = at[p]
            r = row[p]
            low, high = mask[p, 0], mask[p, 1]
            for c in range(spans[0, leaf], spans[1, leaf]):
                value = values[leaf, word(c)]
                to = outputs[t] + word(c)
                for run in range(HALF):
                    sums[r, to, run] += value if low & (one << word(run)) else 0.0
                    sums[r, to, HALF + run] += value if high & (one << word(run)) else 0.0

    for run in range(n_runs):
        for i in range(size):
            for output in range(n_outputs):
                totals[run, top + i, output] = sums[i, output, run]
