"""What has no peer. A tree must put it somewhere, and a group of such things means nothing."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from .estimates import market_return, moments, winsorised
from .panel import Panel
from .real_peers import REAL_PEER, have_real_peers, knows_market, robust_correlations

#: A series is unrelated to the rest if its best correlation is below this, and below half of what
#: is usual in the panel, and its mean correlation is below the second.
UNRELATED = 0.25
UNRELATED_ON_AVERAGE = 0.1
#: Among fewer series, taking out their own average pushes the correlations of true peers below 0.
FEWEST_TO_BREAK_UP = 15


def unrelated_series(panel: Panel) -> np.ndarray:
    """Which series move with no other, even through the market, as a pegged currency does."""
    z = winsorised(panel.returns.to_numpy())
    market = market_return(z)
    stocks = z.shape[1]

    def with_the_others(of: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(robust_correlations(panel, of).T)

    # A series is part of the average, which adds up to 1 / sqrt(stocks) to their correlation.
    with_market = moments(z, market).beta * np.nanstd(market)
    doubtful = np.flatnonzero(with_market < UNRELATED + stocks**-0.5)
    unrelated = np.zeros(stocks, bool)
    if not len(doubtful):
        return unrelated
    rho = with_the_others(doubtful)
    is_weak = (rho.max() < UNRELATED) & (rho.mean() < UNRELATED_ON_AVERAGE)
    if is_weak.any():
        usual = with_the_others(np.arange(stocks)).max().median()
        is_weak &= rho.max() < usual / 2
        unrelated[doubtful] = is_weak & ~have_real_peers(panel, doubtful)
    return unrelated


def standing_alone(panel: Panel, labels: np.ndarray) -> np.ndarray:
    """Which series are a group by themselves because they have no peer.

    Cutting a tree may leave any stock by itself: two groups of three stocks always do.
    """
    single = np.flatnonzero(np.bincount(labels)[labels] == 1)
    alone = np.zeros(len(labels), bool)
    if not len(single):
        return alone
    alone[single] = ~have_real_peers(panel, single)
    if not knows_market(panel):
        is_related = robust_correlations(panel, single) >= UNRELATED
        alone[single] &= ~is_related.any(axis=1)
    return alone


def without_loose_groups(
    labels: np.ndarray, correlation: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Break up each group whose mean correlation is not positive: new labels, and who is alone.

    Members that are real peers of each other stay together. The new labels have gaps.
    """
    labels = labels.copy()
    alone = np.zeros(len(labels), bool)
    if len(labels) < FEWEST_TO_BREAK_UP:
        return labels, alone
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        block = correlation[np.ix_(members, members)]
        if len(members) < 2 or block.sum() - block.trace() > 0:
            continue
        _, parts = connected_components(block >= REAL_PEER, directed=False)
        labels[members] = labels.max() + 1 + parts
        alone[members] = np.bincount(parts)[parts] == 1
    return labels, alone
