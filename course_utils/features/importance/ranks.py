"""Ranks of clusters in each run, their scores, and how steady they are."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...base.errors import InputError


def run_ranks(drops: ArrayLike) -> pd.DataFrame:
    """The clusters' ranks in each run: 1 for the largest drop, and ties share their mean rank.

    Drops that differ only by rounding error are ties.
    """
    table = pd.DataFrame(drops, dtype=float)
    if np.ndim(drops) != 2 or table.empty or not np.isfinite(table.to_numpy()).all():
        raise InputError(
            "drops must be a table of finite numbers: a row a run, a column a cluster."
        )
    largest = np.abs(table.to_numpy()).max() or 1.0
    return (table / largest).round(12).rank(axis=1, ascending=False)


def rank_scores(drops: ArrayLike) -> pd.Series:
    """Each cluster's score, ``(1 / r_j) / sum(1 / r)``, where ``r_j`` is its mean rank.

    ``drops`` is the rise in loss, runs by clusters. The scores add up to 1.

    Examples
    --------
    >>> rank_scores([[0.9, 0.2, 0.0], [0.8, 0.0, 0.1]]).round(2).tolist()  # r = 1, 2.5, 2.5
    [0.56, 0.22, 0.22]
    """
    inverse = 1 / run_ranks(drops).mean()
    return (inverse / inverse.sum()).rename("score")


def instability_curve(drops: ArrayLike) -> pd.Series:
    """How much the best k clusters' ranks vary between runs: ``sqrt((V_1 + ... + V_k) / k)``.

    ``V_j`` is the variance (ddof 0) of the rank of the j-th best cluster. Clusters with the same
    mean rank share their mean variance, so their order does not matter. ``drops`` is runs by
    clusters. The result is by k = 1, ..., clusters: zero means the same ranks in every run.

    Examples
    --------
    >>> instability_curve([[0.9, 0.2, 0.0], [0.8, 0.0, 0.1]]).round(2).tolist()
    [0.0, 0.35, 0.41]
    """
    ranks = run_ranks(drops).to_numpy()
    means = ranks.mean(axis=0)
    variances = pd.Series(ranks.var(axis=0)).groupby(means).transform("mean").to_numpy()
    ks = pd.RangeIndex(1, len(means) + 1, name="k")
    best_first = variances[means.argsort()]
    return pd.Series(np.sqrt(best_first.cumsum() / ks), ks, name="instability")
