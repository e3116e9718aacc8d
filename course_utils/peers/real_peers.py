"""Whether a stock shares clearly more with some other than the market."""

from itertools import combinations

import numpy as np
from scipy.special import ndtri

from .estimates import market_return, winsorised
from .panel import Panel
from .short_histories import enough_returns
from .similarity import ROBUST, correlations

#: Residuals that correlate less than this make no pair of peers.
REAL_PEER = 0.15
#: The chance that luck alone gives a stock a real peer is at most about this.
FALSE_ALARMS = 0.05
#: The average of fewer stocks is too much their own moves to stand for the market.
FEWEST_FOR_A_MARKET = 8
#: A mean correlation below this is too unsure to divide by.
WEAK = 0.05


def knows_market(panel: Panel) -> bool:
    """Whether the market's moves can be told from those that all the stocks share as peers."""
    return panel.has_index or panel.returns.shape[1] >= FEWEST_FOR_A_MARKET


def no_real_peer(panel: Panel) -> str:
    """The start of a sentence that says so. A stock that was left out may yet be a peer."""
    if len(panel.left_out):
        return f"Unless one of the {panel.kind} left out is one, it has no real peer"
    return "It has no real peer"


def have_real_peers(panel: Panel, of: np.ndarray) -> np.ndarray:
    """Which of the columns ``of`` have a residual correlation that is large, and beyond luck."""
    returns = panel.returns.to_numpy()
    lagged = panel.lagged()
    if knows_market(panel):
        market = panel.market.to_numpy()
        rho = correlations(returns, market, ROBUST, panel.min_history, panel.has_index, lagged, of)
    else:
        rho = _beyond_the_rest(robust_correlations(panel, np.arange(returns.shape[1])))[of]
    rho[np.arange(len(of)), of] = np.nan

    # Correlations with a short history are already shrunk, so they vary less than its length says.
    counts = np.isfinite(returns).sum(axis=0)
    shared = np.minimum.outer(counts[of], counts).clip(enough_returns(counts))
    days_counted = np.where(lagged[of, None] | lagged, 3, 1)
    errors = np.sqrt(days_counted / shared)
    luck = -ndtri(FALSE_ALARMS / (len(counts) - 1)) * errors
    return (rho >= np.maximum(REAL_PEER, luck)).any(axis=1)


def robust_correlations(panel: Panel, of: np.ndarray) -> np.ndarray:
    """Of these columns' winsorised returns with all, the market left in; NaN with themselves."""
    z = winsorised(panel.returns.to_numpy())
    market = market_return(z)
    rho = correlations(z, market, "correlation", panel.min_history, lagged=panel.lagged(), of=of)
    rho[np.arange(len(of)), of] = np.nan
    return rho


def _beyond_the_rest(rho: np.ndarray) -> np.ndarray:
    """Each pair's residual correlation, with the market's part judged from the other stocks.

    If the market is all that links them, a pair's correlation is a * b / c: a and b are its two
    mean correlations with the others, and c is the mean among those (Spearman's tetrad rule).
    It is taken to be no less than a or b, since the others may be peers of each other.
    """
    common = np.zeros(rho.shape)
    for pair in combinations(range(len(rho)), 2):
        others = np.delete(np.arange(len(rho)), pair)
        a, b = (_mean(rho[stock, others]) for stock in pair)
        among_others = _mean(rho[np.ix_(others, others)])
        implied = 0.0
        if among_others > WEAK:
            implied = a * b / among_others
        common[pair] = min(max(a, b, implied), 0.99)
    common += common.T
    return (rho - common) / (1 - common)


def _mean(rho: np.ndarray) -> float:
    """Of the correlations that are known, and at least 0."""
    known = rho[np.isfinite(rho)]
    if not len(known):
        return 0.0
    return max(0.0, known.mean())
