"""Trees of clusters, built by merging the two nearest clusters again and again."""

from typing import Any

import numpy as np
import pandas as pd

from ..base.compute.blocks import lower_triangle, map_rows
from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.tables import Table, TableLike, as_table, matching_columns

LINKAGES = ("average", "ward", "complete", "single")


def correlation_distance(correlation: TableLike, *, absolute: bool = False) -> Any:
    """``sqrt((1 - rho) / 2)`` for a correlation matrix: 0 for twins and 1 for opposites.

    With ``absolute``, ``|rho|`` is used, so opposites count as twins. A DataFrame keeps its labels.
    """
    table = as_square(correlation, "correlation")
    rho = table.values
    if max(rho.max(), -rho.min()) > 1 + 1e-6 or np.abs(np.diagonal(rho) - 1).max() > 1e-6:
        raise InputError(
            "A correlation matrix has ones on its diagonal and values from -1 to 1. "
            "Make one with X.corr()."
        )
    distance = distances_from(np.abs(rho) if absolute else rho)
    if table.index is None:
        return distance
    return pd.DataFrame(distance, table.index, table.columns, copy=False)


def distances_from(rho: np.ndarray) -> np.ndarray:
    """``correlation_distance`` for an array that is known to hold correlations, without checks."""
    distances = np.empty(rho.shape)

    def fill(rows: slice) -> None:
        block = np.subtract(1, rho[rows], out=distances[rows])
        block *= 0.5
        np.sqrt(block.clip(0, 1, out=block), out=block)

    map_rows(fill, rho)
    np.fill_diagonal(distances, 0)
    return distances


def linkage_tree(distances: TableLike, method: str = "average") -> np.ndarray:
    """SciPy's linkage matrix, of shape (items - 1, 4), from a square matrix of distances.

    Row i merges the clusters in its first two columns into cluster ``items + i``, at the height
    in the third; the fourth is the new cluster's size. ``method`` is the distance between
    clusters: ``"average"``, ``"ward"``, ``"complete"`` or ``"single"``.
    """
    from .linkage import merge_tree  # here: nothing else in this module needs numba

    check_option(method, "method", LINKAGES)
    values = as_distances(distances, "distances").values
    if len(values) < 2:
        raise InputError("A tree needs at least 2 items.")
    symmetric, tolerance = np.empty(values.shape), 1e-6 * values.max()
    for rows, columns in lower_triangle(len(values)):
        lower, upper = values[rows, columns], values[columns, rows]
        if np.abs(lower - upper.T).max() > tolerance:
            raise InputError("distances must be symmetric: as far from a to b as from b to a.")
        if rows == columns:
            upper = np.triu(upper) + np.triu(upper, 1).T
        symmetric[rows, columns], symmetric[columns, rows] = upper.T, upper
    return merge_tree(symmetric, method)


def cut_tree(tree: np.ndarray, k: int) -> np.ndarray:
    """Each item's cluster once all but the last ``k - 1`` merges are made.

    There are exactly ``k`` clusters even where merges tie in height. They are numbered from 0 in
    the order of their first items.
    """
    items = len(tree) + 1
    if check_int(k, "k") > items:
        raise InputError(f"A tree of {items} items cannot be cut into k = {k} clusters.")
    top = list(range(2 * items - k))
    merges = tree[: items - k, :2].astype(int).tolist()
    for merge, (left, right) in reversed(list(enumerate(merges))):
        top[left] = top[right] = top[items + merge]
    return pd.factorize(np.array(top[:items]))[0]


def leaf_order(tree: np.ndarray) -> np.ndarray:
    """The items' positions from left to right along the tree, so each cluster is a run."""
    from scipy.cluster.hierarchy import leaves_list

    return leaves_list(tree).astype(np.intp)


def as_square(matrix: TableLike, argument: str) -> Table:
    """A checked table with a row and a column for each item, in the same order."""
    table = as_table(matrix, argument)
    rows, columns = table.values.shape
    if rows != columns:
        raise InputError(
            f"{argument} must be square, with a row and a column for each item, not "
            f"{rows:,} by {columns:,}."
        )
    index, names = table.index, table.columns
    if index is not None and names is not None and index.is_unique and set(index) == set(names):
        return matching_columns(table, index, rows, argument)
    return table


def as_distances(matrix: TableLike, argument: str) -> Table:
    """A checked square table with nothing negative and zeros on its diagonal."""
    table = as_square(matrix, argument)
    values = table.values
    if values.min() < 0:
        row = int(values.min(axis=1).argmin())
        raise InputError(f"{argument} has a negative distance in {table.row_name(row)}.")
    row = int(np.diagonal(values).argmax())
    if values[row, row] > 1e-6 * values[row].max():
        raise InputError(
            f"In {argument}, {table.row_name(row)} is {values[row, row]:g} away from itself, and "
            "should be 0. Turn correlations into distances with correlation_distance."
        )
    return table
