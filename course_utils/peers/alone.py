"""What has no peer. A tree must put it somewhere, and a group of such things means nothing."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from .estimates import market_return, moments, winsorised
from .panel import Panel
from .similarity import correlations

#: A series is unrelated to the rest if its best correlation is below this, and below half of what
#: is usual in the panel, and its mean correlation is below the second.
UNRELATED = 0.25
UNRELATED_ON_AVERAGE = 0.1
#: Among fewer series, taking out their own average pushes the correlations of true peers below 0.
FEWEST_TO_BREAK_UP = 15
#: Residuals that correlate less than this make no pair of peers.
REAL_PEER = 0.15


def unrelated_series(panel: Panel) -> np.ndarray:
    """Which series move with no other, even through the market, as a pegged currency does."""
    z = winsorised(panel.returns.to_numpy())
    market = market_return(z)
    stocks = z.shape[1]

    def with_the_others(of: np.ndarray) -> pd.DataFrame:
        lagged = panel.lagged()
        rho = correlations(z, market, "correlation", panel.min_history, lagged=lagged, of=of)
        rho[np.arange(len(of)), of] = np.nan
        return pd.DataFrame(rho.T)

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
        unrelated[doubtful] = is_weak & (rho.max() < usual / 2)
    return unrelated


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
