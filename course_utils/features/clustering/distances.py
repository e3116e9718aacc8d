"""Distances between features, from 0 for copies to 1."""

from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from scipy.special import entr

from ...base.errors import InputError
from ...base.validation.arguments import check_option
from ...base.validation.tables import TableLike, constant_columns
from ...base.words import names
from ...clustering.hierarchy import correlation_distance
from ...markets.correlation import pairwise_correlation
from ..inputs.categories import as_numbers
from ..inputs.rows import as_frame

Distance: TypeAlias = Literal["pearson", "absolute", "spearman", "information", "jaccard"]
MAX_FEATURES = 5_000


def feature_distances(X: TableLike, distance: Distance = "absolute") -> pd.DataFrame:
    """The distance between each pair of features, as a table without the constant columns.

    Parameters
    ----------
    X : (rows, features)
        Where values are missing, each pair of features is compared on the rows that have both.
        For categories or text, ``rho`` is the correlation ratio or Cramér's V.
    distance : str
        ``"pearson"``: ``sqrt((1 - rho) / 2)``, so opposites are farthest apart.
        ``"absolute"``: the same with ``|rho|``, so opposites are copies.
        ``"spearman"``: the same as "pearson" on each column's ranks.
        ``"information"``: variation of information, ``2 - (H(x) + H(y)) / H(x, y)``, on about
        ``rows^(1/3)`` bins of equal count, and one for missing values. It sees any dependence.
        ``"jaccard"``: for 0/1 columns, ``1 - (rows with both) / (rows with either)``.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 2, 3], "opposite": [3, 2, 1], "unrelated": [0, 1, 0]})
    >>> feature_distances(X).loc["a"].round(2).tolist()
    [0.0, 0.0, 0.71]
    """
    check_option(distance, "distance", get_args(Distance))
    frame = as_frame(X)
    if frame.shape[1] > MAX_FEATURES:
        raise InputError(
            f"X has {frame.shape[1]:,} columns, and the limit is {MAX_FEATURES:,}. "
            "Are the features in the rows? Then pass X.T."
        )
    values, categorical = as_numbers(frame)
    if len(values) < 3:
        raise InputError(f"Comparing features needs at least 3 rows, not {len(values)}.")
    varying = np.setdiff1d(np.arange(values.shape[1]), constant_columns(values))
    if not varying.size:
        raise InputError(f"Every column of X is constant: {names(frame.columns)}.")
    values = values[:, varying]
    columns = frame.columns[varying]

    if distance == "jaccard":
        matrix = _jaccard(values, columns)
    elif distance == "information":
        matrix = _variation_of_information(values)
    else:
        rho = _correlations(values, categorical[varying], on_ranks=distance == "spearman")
        matrix = correlation_distance(rho, absolute=distance == "absolute")
    np.fill_diagonal(matrix, 0)
    return pd.DataFrame(matrix, columns, columns, copy=False)


def _correlations(values: np.ndarray, categorical: np.ndarray, on_ranks: bool) -> np.ndarray:
    numbers = values
    if on_ranks:
        numbers = pd.DataFrame(values).rank().to_numpy()
    # A pair with too little in common counts as uncorrelated.
    rho = np.nan_to_num(pairwise_correlation(numbers, min_overlap=3), copy=False)
    for i in np.flatnonzero(categorical):
        for j in range(len(rho)):
            rho[i, j] = _association(values[:, i], numbers[:, j], categorical[j])
        rho[:, i] = rho[i]
    np.fill_diagonal(rho, 1)
    # Rounding makes copies exactly 0 apart, and equal correlations exactly equal.
    return rho.round(12)


def _association(codes: np.ndarray, other: np.ndarray, other_is_categorical: bool) -> float:
    """From 0 to 1, like ``|rho|``: the correlation ratio, or Cramér's V if both are categorical.

    What chance alone gives is taken off the square, or many categories would go with anything.
    """
    both = ~np.isnan(codes + other)
    _, codes, sizes = np.unique(codes[both], return_inverse=True, return_counts=True)
    other = other[both]
    n_rows = len(codes)
    if not 1 < len(sizes) < n_rows or not np.ptp(other):
        return 0.0

    if other_is_categorical:
        _, other, other_sizes = np.unique(other, return_inverse=True, return_counts=True)
        cells, counts = np.unique(codes * len(other_sizes) + other, return_counts=True)
        first, second = np.divmod(cells, len(other_sizes))
        mean_square_contingency = (counts**2 / (sizes[first] * other_sizes[second])).sum() - 1
        fewest, most = sorted([len(sizes), len(other_sizes)])
        square = mean_square_contingency / (fewest - 1)
    else:
        centred = other - other.mean()
        between_categories = (np.bincount(codes, centred) ** 2 / sizes).sum()
        square = between_categories / (centred**2).sum()
        most = len(sizes)

    if most >= n_rows:
        return 0.0
    chance = (most - 1) / (n_rows - 1)
    adjusted = (square - chance) / (1 - chance)
    return float(np.sqrt(np.clip(adjusted, 0, 1)))


def _jaccard(values: np.ndarray, columns: pd.Index) -> np.ndarray:
    present = ~np.isnan(values)
    other = (present & (values != 0) & (values != 1)).any(axis=0)
    if other.any():
        raise InputError(
            f"The Jaccard distance is for columns of 0 and 1, and {names(columns[other])} holds "
            "other values. Use distance='pearson' or 'information'."
        )
    ones = (values == 1).astype(float)
    both = ones.T @ ones
    each = ones.T @ present.astype(float)
    either = each + each.T - both
    return 1 - both / np.maximum(either, 1)


def _variation_of_information(values: np.ndarray) -> np.ndarray:
    n_rows, n_features = values.shape
    n_bins = int(np.clip(round(n_rows ** (1 / 3)), 2, 16))
    bins = np.array([_bins(column, n_bins) for column in values.T])
    joint = np.empty((n_features, n_features))
    step = max(2**20 // n_rows, 1)
    for i in range(n_features):
        for j in range(i, n_features, step):
            others = slice(j, j + step)
            joint[i, others] = _joint_entropies(bins[i], bins[others], n_bins + 1)
            joint[others, i] = joint[i, others]
    alone = np.diagonal(joint)
    distances = 2 - (alone[:, None] + alone) / joint
    return distances.clip(0, 1).round(12)


def _joint_entropies(one: np.ndarray, others: np.ndarray, width: int) -> np.ndarray:
    """H(x, y) of one binned column with each of several, from one count over all their tables."""
    cells = others * width + one
    table_starts = np.arange(len(others))[:, None] * width**2
    counts = np.bincount((table_starts + cells).ravel(), minlength=len(others) * width**2)
    shares = counts.reshape(len(others), -1) / len(one)
    return entr(shares).sum(axis=1)


def _bins(column: np.ndarray, n_bins: int) -> np.ndarray:
    """0 .. n_bins - 1 by rank, or by value if there are that few values; n_bins where missing."""
    present = ~np.isnan(column)
    _, codes, counts = np.unique(column[present], return_inverse=True, return_counts=True)
    if len(counts) > n_bins:
        middle_ranks = counts.cumsum() - counts / 2
        bin_of_value = (middle_ranks * n_bins / counts.sum()).astype(int)
        codes = bin_of_value[codes]
    bins = np.full(len(column), n_bins)
    bins[present] = codes
    return bins
