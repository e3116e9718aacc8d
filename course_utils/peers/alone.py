"""What has no peer. A tree must put it somewhere, and a group of such things means nothing."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from .estimates import market_return, moments, winsorised
from .panel import Panel
from .similarity import correlations

#: A series is unrelated to the rest if its best correlation is below this, and below half of what
#: is usual in the panel.
UNRELATED = 0.25
#: Among fewer series, taking out their own average pushes the correlations of true peers below 0.
FEWEST_TO_BREAK_UP = 15
#: Residuals that correlate less than this make no pair of peers.
REAL_PEER = 0.15


def unrelated_series(panel: Panel) -> np.ndarray:
    """Which series move with no other, even through the market, as a pegged currency does."""
    z = winsorised(panel.returns.to_numpy())
    market = market_return(z)
    stocks = z.shape[1]

    def best_correlations(of: np.ndarray) -> np.ndarray:
        lagged = panel.lagged()
        rho = correlations(z, market, "correlation", panel.min_history, lagged=lagged, of=of)
        rho[np.arange(len(of)), of] = np.nan
        return np.fmax.reduce(rho, axis=1)

    # A series is part of the average, which adds up to 1 / sqrt(stocks) to their correlation.
    with_market = moments(z, market).beta * np.nanstd(market)
    doubtful = np.flatnonzero(with_market < UNRELATED + stocks**-0.5)
    best = np.ones(stocks)
    if len(doubtful):
        best[doubtful] = best_correlations(doubtful)
    if not (best < UNRELATED).any():
        return np.zeros(stocks, bool)
    usual = np.nanmedian(best_correlations(np.arange(stocks)))
    return best < min(UNRELATED, usual / 2)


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
