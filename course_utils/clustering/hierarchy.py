"""Trees of clusters, built by merging the two nearest clusters again and again."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from ..base.compute.blocks import map_rows
from ..base.errors import InputError
from ..base.validation.arguments import check_int, check_option
from ..base.validation.tables import Table, TableLike, TableValues, as_table, matching_columns

Linkage = Literal["average", "ward", "complete", "single"]
LINKAGES = get_args(Linkage)


def correlation_distance(correlation: TableLike, *, absolute: bool = False) -> TableValues:
    """``sqrt((1 - rho) / 2)`` for a correlation matrix: 0 for twins and 1 for opposites.

    With ``absolute``, ``|rho|`` is used, so opposites count as twins. A DataFrame keeps its labels.

    Examples
    --------
    >>> correlation_distance([[1, 0.5], [0.5, 1]]).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    table = as_square(correlation, "correlation")
    rho = table.values
    out_of_range = max(rho.max(), -rho.min()) > 1 + 1e-6
    wrong_diagonal = np.abs(np.diagonal(rho) - 1).max() > 1e-6
    if out_of_range or wrong_diagonal:
        raise InputError(
            "A correlation matrix has ones on its diagonal and values from -1 to 1. "
            "Make one with X.corr()."
        )
    if absolute:
        rho = np.abs(rho)
    distance = distances_from(rho)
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


def linkage_tree(distances: TableLike, method: Linkage = "average") -> np.ndarray:
    """SciPy's linkage matrix, of shape (items - 1, 4), from a square matrix of distances.

    Row i merges the clusters in its first two columns into cluster ``items + i``, at the height
    in the third; the fourth is the new cluster's size. ``method`` is the distance between
    clusters: ``"average"``, ``"ward"``, ``"complete"`` or ``"single"``.

    Examples
    --------
    >>> linkage_tree([[0, 1, 5], [1, 0, 3], [5, 3, 0]]).tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 4.0, 3.0]]
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    check_option(method, "method", LINKAGES)
    values = as_distances(distances, "distances").values
    if len(values) < 2:
        raise InputError("A tree needs at least 2 items.")
    if np.abs(values - values.T).max() > 1e-6 * values.max():
        raise InputError("distances must be symmetric: as far from a to b as from b to a.")
    return linkage(squareform(values, checks=False), method)


def cut_tree(tree: np.ndarray, k: int) -> np.ndarray:
    """Each item's cluster once all but the last ``k - 1`` merges are made.

    There are exactly ``k`` clusters even where merges tie in height. They are numbered from 0 in
    the order of their first items.

    Examples
    --------
    >>> tree = linkage_tree([[0, 5, 1], [5, 0, 3], [1, 3, 0]])
    >>> cut_tree(tree, 2).tolist()
    [0, 1, 0]
    """
    items = len(tree) + 1
    if check_int(k, "k") > items:
        raise InputError(f"A tree of {items} items cannot be cut into k = {k} clusters.")
    # From the last merge down, each part belongs to the same top cluster as the whole.
    top = list(range(2 * items - k))
    merges = tree[: items - k, :2].astype(int).tolist()
    for merge in reversed(range(len(merges))):
        for part in merges[merge]:
            top[part] = top[items + merge]
    clusters, _ = pd.factorize(np.array(top[:items]))
    return clusters


def leaf_order(tree: np.ndarray) -> np.ndarray:
    """The items' positions from left to right along the tree, so each cluster is a run.

    Sort the rows and columns of a correlation matrix in this order to see its blocks.

    Examples
    --------
    >>> tree = linkage_tree([[0, 5, 1], [5, 0, 3], [1, 3, 0]])
    >>> leaf_order(tree).tolist()
    [1, 0, 2]
    """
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
    index = table.index
    names = table.columns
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
