"""TreeSHAP: exact Shapley values of a tree, where an absent column follows the training rows.

Take a leaf of value v, reached by a share c of the training rows. For each column j on its path,
let p_j be 0 if the row fails one of the path's tests of j, and otherwise 1 over the share of
training rows that pass them. The leaf's part in the Shapley value of column i is::

    v c (p_i - 1) * the integral from 0 to 1 of the product over j != i of (1 + (p_j - 1) t)

The integrand is a polynomial, so a few points of t give the integral exactly, and leaves share
the factors of the splits above them. The values are those of Lundberg, Erion and Lee's algorithm.
"""

import numpy as np

from ....base.compute.jit import compiled
from .tree_walk import goes_left


@compiled(error_model="numpy")
def add_shap_values(
    nodes: np.ndarray,
    subsets: np.ndarray,
    values: np.ndarray,  # (nodes, outputs)
    covers: np.ndarray,  # (nodes,)
    feature_of: np.ndarray,  # (columns of X,)
    X: np.ndarray,  # (columns, rows)
    root: int,
    max_depth: int,
    t: np.ndarray,  # the points of the integral
    weights: np.ndarray,  # and their weights
    shap: np.ndarray,  # (outputs, features, rows), added to here
) -> None:
    """Add one tree's Shapley values, in one depth-first pass for all the rows."""
    n_outputs = values.shape[1]
    n_points = len(t)
    n_rows = X.shape[1]
    levels = max_depth + 1
    # For the node at each level of the path: how many of its children are done; the feature of
    # the split into it, with its p_j and the level of its last split (0, where p is 1, if none).
    path = np.empty((levels, 4), np.int64)
    p = np.empty((levels, n_rows))
    term = np.empty((levels, n_points, n_rows))  # (p_j - 1) / (1 + (p_j - 1) t)
    product = np.empty((levels, n_points, n_rows))  # c times the factors so far
    total = np.empty((levels, n_outputs, n_points, n_rows))  # of v * product, over leaves below
    NODE, DONE, FEATURE, LAST = 0, 1, 2, 3
    level = 0
    path[0, NODE] = root
    path[0, DONE] = 0
    for i in range(n_rows):
        p[0, i] = 1.0
        for q in range(n_points):
            term[0, q, i], product[0, q, i] = 0.0, 1.0

    while level or path[0, DONE] < 2 * (nodes[root].left > 0):
        here = path[level, NODE]
        node = nodes[here]
        if node.left and path[level, DONE] < 2:  # Down to the next child.
            is_left = path[level, DONE] == 0
            child = node.left if is_left else node.right
            feature = feature_of[node.feature]
            last = level
            while last and path[last, FEATURE] != feature:
                last -= 1
            path[level, DONE] += 1
            level += 1
            path[level, NODE], path[level, DONE] = child, 0
            path[level, FEATURE], path[level, LAST] = feature, last
            share = max(covers[child] / covers[here], 1e-12) if covers[here] else 0.5
            for i in range(n_rows):
                passes = goes_left(X[node.feature, i], node, subsets) == is_left
                p[level, i] = p[last, i] * (passes / share)
            for q in range(n_points):
                at = t[q]
                for i in range(n_rows):  # The feature's new factor replaces its last.
                    new, old = 1 + (p[level, i] - 1) * at, 1 + (p[last, i] - 1) * at
                    both = 1 / (new * old)
                    term[level, q, i] = (p[level, i] - 1) * old * both
                    product[level, q, i] = product[level - 1, q, i] * share * new * new * both
                for c in range(n_outputs):
                    value = 0.0 if nodes[child].left else values[child, c]
                    for i in range(n_rows):
                        total[level, c, q, i] = value * product[level, q, i]
        else:  # Back up. For the leaves below, this split's term replaces the feature's last.
            feature, last = path[level, FEATURE], path[level, LAST]
            for c in range(n_outputs):
                for q in range(n_points):
                    weight = weights[q]
                    for i in range(n_rows):
                        below = total[level, c, q, i]
                        shap[c, feature, i] += (
                            weight * below * (term[level, q, i] - term[last, q, i])
                        )
                    if level > 1:
                        for i in range(n_rows):
                            total[level - 1, c, q, i] += total[level, c, q, i]
            level -= 1
