"""Distances between features, from 0 for copies to 1."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from ...base.errors import InputError
from ...base.validation.arguments import check_option
from ...base.validation.tables import constant_columns
from ...base.words import names
from ...clustering.hierarchy import correlation_distance
from ...markets.correlation import pairwise_correlation
from ..inputs.categories import as_numbers, association
from ..inputs.rows import as_frame

DISTANCES = ("pearson", "absolute", "spearman", "information", "jaccard")
MAX_FEATURES = 5_000


def feature_distances(X: Any, distance: str = "absolute") -> pd.DataFrame:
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
    """
    check_option(distance, "distance", DISTANCES)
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
    values, columns, categorical = values[:, varying], frame.columns[varying], categorical[varying]

    if distance == "jaccard":
        matrix = _jaccard(values, columns)
    elif distance == "information":
        matrix = _variation_of_information(values)
    else:
        ranked = pd.DataFrame(values).rank().to_numpy() if distance == "spearman" else values
        # A pair with too little in common counts as uncorrelated. Rounding makes copies exactly
        # 0 apart, and equal correlations exactly equal.
        rho = np.nan_to_num(pairwise_correlation(ranked, min_overlap=3), copy=False).round(12)
        for i in np.flatnonzero(categorical):
            others = zip(ranked.T, categorical, strict=True)
            rho[i] = rho[:, i] = np.round([association(values[:, i], *x) for x in others], 12)
        np.fill_diagonal(rho, 1)
        matrix = correlation_distance(rho, absolute=distance == "absolute")
    np.fill_diagonal(matrix, 0)
    return pd.DataFrame(matrix, columns, columns, copy=False)


def _jaccard(values: np.ndarray, columns: pd.Index) -> np.ndarray:
    present = ~np.isnan(values)
    other = (present & (values != 0) & (values != 1)).any(axis=0)
    if other.any():
        raise InputError(
            f"The Jaccard distance is for columns of 0 and 1, and {names(columns[other])} holds "
            "other values. Use distance='pearson' or 'information'."
        )
    ones = (values == 1).astype(float)
    both, each = ones.T @ ones, ones.T @ present.astype(float)
    return 1 - both / np.maximum(each + each.T - both, 1)


def _variation_of_information(values: np.ndarray) -> np.ndarray:
    n_rows, n_features = values.shape
    n_bins = int(np.clip(round(n_rows ** (1 / 3)), 2, 16))
    bins = np.array([_bins(column, n_bins) for column in values.T])
    width, step = n_bins + 1, max(2**20 // n_rows, 1)
    joint = np.empty((n_features, n_features))
    for i in range(n_features):
        for j in range(i, n_features, step):
            others = bins[j : j + step]
            cells = (np.arange(len(others))[:, None] * width + others) * width + bins[i]
            counts = np.bincount(cells.ravel(), minlength=len(others) * width**2)
            entropy = entr(counts.reshape(len(others), -1) / n_rows).sum(axis=1)
            joint[i, j : j + step] = joint[j : j + step, i] = entropy
    alone = np.diagonal(joint)
    return np.clip(2 - (alone[:, None] + alone) / joint, 0, 1).round(12)


def _bins(column: np.ndarray, n_bins: int) -> np.ndarray:
    """0 .. n_bins - 1 by rank, or by value if there are that few values; n_bins where missing."""
    present = ~np.isnan(column)
    _, codes, counts = np.unique(column[present], return_inverse=True, return_counts=True)
    if len(counts) > n_bins:
        codes = ((counts.cumsum() - counts / 2) * n_bins / counts.sum()).astype(int)[codes]
    bins = np.full(len(column), n_bins)
    bins[present] = codes
    return bins
