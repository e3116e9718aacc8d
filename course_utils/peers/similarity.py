"""The ways of saying how alike two stocks are."""

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from ..clustering.hierarchy import distances_from
from ..markets.correlation import pairwise_correlation
from .closing_hours import synchronised_beta, synchronised_correlation
from .estimates import market_return, moments, residuals, winsorised
from .panel import Panel
from .short_histories import may_have_short_pairs, steadied, with_nearest_remeasured

#: The measures that give a tree, and then all of them.
TreeMeasure: TypeAlias = Literal[
    "correlation", "residual_correlation", "robust_residual_correlation"
]
Measure: TypeAlias = Literal[TreeMeasure, "beta_volatility"]

ROBUST: Final = "robust_residual_correlation"
#: The values of ``by``, and how a sentence names each.
MEASURES: dict[Measure, str] = {
    ROBUST: "robust residual correlation",
    "beta_volatility": "beta and volatility",
    "correlation": "correlation",
    "residual_correlation": "market-residual correlation",
}


@dataclass(frozen=True, eq=False)
class Similarity:
    """What is clustered, with the stocks in the order of the returns' columns.

    Attributes
    ----------
    features : array of shape (stocks, 2 or more)
        Beta, the standard deviation of one period's return, and any features of the user's.
    correlation, distances : arrays of shape (stocks, stocks), None for beta and volatility
        With a stand-in for each pair whose correlation cannot be measured.
    unknown : the rows and the columns of those pairs
    noise : float
        The largest eigenvalue that chance gives such a correlation matrix (Marchenko and Pastur),
        if it is to bound the choice of k.
    """

    features: np.ndarray
    correlation: np.ndarray | None = None
    distances: np.ndarray | None = None
    unknown: tuple[np.ndarray, ...] = ()
    noise: float = np.inf


def measure_panel(panel: Panel, by: Measure, ranks: np.ndarray | None = None) -> Similarity:
    """``measure`` for a whole panel."""
    returns = panel.returns.to_numpy()
    market = panel.market.to_numpy()
    return measure(returns, market, by, panel.min_history, panel.has_index, ranks, panel.lagged())


def yearly_features(panel: Panel, beta_deviation: np.ndarray) -> pd.DataFrame:
    """Each ticker's beta and yearly volatility, from the first two columns of an array."""
    yearly = beta_deviation[:, :2] * [1, np.sqrt(panel.periods_per_year)]
    return pd.DataFrame(yearly, panel.returns.columns, ["beta", "volatility"])


def measure(
    returns: np.ndarray,
    market: np.ndarray,
    by: Measure,
    min_overlap: int,
    is_index: bool = False,
    ranks: np.ndarray | None = None,
    lagged: np.ndarray | None = None,
) -> Similarity:
    """Measure the stocks in one of the ways in ``MEASURES``.

    ``is_index`` says that the market is not these stocks' average. ``ranks`` holds the user's
    features, a row a stock. ``lagged`` says which stocks are out of step with the market.

    A pair that shares too few dates is taken to be linked by the market and nothing else: its
    correlation is the product of the two correlations with the market, and that of its residuals
    is 0.
    """
    features = beta_and_deviation(returns, market, lagged)
    if ranks is not None:
        features = np.column_stack([features, ranks])
    if by == "beta_volatility":
        return Similarity(features)

    correlation = correlations(returns, market, by, min_overlap, is_index, lagged)
    unknown = np.unravel_index(np.flatnonzero(np.isnan(correlation)), correlation.shape)
    rows, columns = unknown
    correlation[unknown] = 0
    if len(rows) and by == "correlation":
        with_market = _correlation_with(market, returns)
        correlation[unknown] = with_market[rows] * with_market[columns]
    distances = distances_from(correlation)
    noise = np.inf
    if ranks is not None:
        distances = _with_features(distances, ranks)
    elif by == ROBUST:
        stocks_per_date = len(features) / np.median(np.isfinite(returns).sum(axis=0))
        noise = (1 + np.sqrt(stocks_per_date)) ** 2
    return Similarity(features, correlation, distances, unknown, noise)


def beta_and_deviation(
    returns: np.ndarray, market: np.ndarray, lagged: np.ndarray | None
) -> np.ndarray:
    """A row a stock: its beta, and the standard deviation of one period's return."""
    measured = moments(returns, market)
    beta = measured.beta
    if lagged is not None and lagged.any():
        beta = np.where(lagged, synchronised_beta(returns, market), beta)
    return np.column_stack([beta, measured.deviation])


def correlations(
    returns: np.ndarray,
    market: np.ndarray,
    by: Measure,
    min_overlap: int,
    is_index: bool = False,
    lagged: np.ndarray | None = None,
    of: np.ndarray | None = None,
) -> np.ndarray:
    """Those of each stock, or of the stocks at ``of``, with every stock. NaN if unknown."""
    share = 0.0  # of the market's part that is taken out
    has_short_pairs = False
    given = returns
    if by == "residual_correlation":
        share = 1
    elif by == ROBUST:
        returns, market, share = _robust_parts(returns, market, is_index)
        has_short_pairs = bool(may_have_short_pairs(np.isfinite(returns)).any())

    if lagged is not None and lagged.any():
        correlation = _across_closing_hours(returns, market, share, lagged, min_overlap)
        if has_short_pairs:
            returns = residuals(_two_days(returns), _two_days(market), share)
    else:
        if by != "correlation":
            returns = residuals(returns, market, share)
        if not has_short_pairs:
            return pairwise_correlation(returns, min_overlap, tolerance=1e-10, of=of)
        correlation = pairwise_correlation(returns, min_overlap, tolerance=1e-10)
        correlation = with_nearest_remeasured(correlation, given, market, share)
    if has_short_pairs:
        correlation = steadied(correlation, returns)
    if of is None:
        return correlation
    return correlation[of]


def _robust_parts(
    returns: np.ndarray, market: np.ndarray, is_index: bool
) -> tuple[np.ndarray, np.ndarray, float]:
    """Winsorised, standardised returns, their market, and the share of it to take out.

    An index is taken out in full. The average of a few stocks is largely their own moves, and
    taking all of it out would hide whatever most of them share, so the share is then 1 - 3 / n.
    """
    z = winsorised(returns)
    if is_index:
        return z, winsorised(market[:, None])[:, 0], 1
    return z, market_return(z), max(0, 1 - 3 / z.shape[1])


def _across_closing_hours(
    returns: np.ndarray, market: np.ndarray, share: float, lagged: np.ndarray, min_overlap: int
) -> np.ndarray:
    """The correlations of ``r - share * beta * market``, worked out from synchronised ones."""
    with_market = np.column_stack([returns, market])
    every = synchronised_correlation(with_market, np.append(lagged, lagged.all()), min_overlap)
    loading = np.nan_to_num(every[:-1, -1])
    covariance = every[:-1, :-1] - share * (2 - share) * np.outer(loading, loading)
    deviation = np.sqrt(covariance.diagonal().clip(0.01))
    correlation = (covariance / np.outer(deviation, deviation)).clip(-1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation


def _two_days(returns: np.ndarray) -> np.ndarray:
    """Each day's return with the day before's, so that news reaches both zones within it."""
    sums = returns.copy()
    sums[1:] += np.nan_to_num(returns[:-1])
    return sums


def _correlation_with(market: np.ndarray, returns: np.ndarray) -> np.ndarray:
    """Each stock's correlation with the market, over its own dates."""
    measured = moments(returns, market)
    on_own_dates = np.where(np.isnan(returns), np.nan, market[:, None])
    market_deviation = moments(on_own_dates, market).deviation
    return np.nan_to_num(measured.beta * market_deviation / measured.deviation).clip(-1, 1)


def _with_features(distances: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Add the squared distances between features, scaled to vary as much as those of returns."""
    by_returns = squareform(distances, checks=False) ** 2
    by_features = pdist(ranks, "sqeuclidean")
    scale = by_returns.std() / max(by_features.std(), 1e-12)
    return squareform(np.sqrt(by_returns + scale * by_features))
