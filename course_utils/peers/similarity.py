"""The three ways of saying how alike two stocks are."""

from dataclasses import dataclass

import numpy as np

from ..clustering import correlation_distance
from ..markets.correlation import pairwise_correlation
from .estimates import beta_and_deviation, residuals

#: The values of ``by``, and how a sentence names each.
MEASURES = {
    "beta_volatility": "beta and volatility",
    "correlation": "correlation",
    "residual_correlation": "market-residual correlation",
}


@dataclass(frozen=True, eq=False)
class Similarity:
    """What is clustered, with the stocks in the order of the returns' columns.

    Attributes
    ----------
    features : array of shape (stocks, 2)
        Beta, and the standard deviation of one period's return.
    correlation, distances : arrays of shape (stocks, stocks), None for beta and volatility
        With a stand-in for each pair whose correlation cannot be measured.
    unknown : the rows and the columns of those pairs
    """

    features: np.ndarray
    correlation: np.ndarray | None = None
    distances: np.ndarray | None = None
    unknown: tuple[np.ndarray, ...] = ()


def measure(returns: np.ndarray, market: np.ndarray, by: str, min_overlap: int) -> Similarity:
    """Measure the stocks in one of the ways in ``MEASURES``.

    A pair that shares too few dates is taken to be linked by the market and nothing else: its
    correlation is the product of the two correlations with the market, and that of its residuals
    is 0.
    """
    beta, deviation = beta_and_deviation(returns, market)
    features = np.column_stack([beta, deviation])
    if by == "beta_volatility":
        return Similarity(features)
    raw = by == "correlation"
    compared = returns if raw else residuals(returns, market)
    correlation = pairwise_correlation(compared, min_overlap, tolerance=1e-10)
    rows, columns = unknown = np.divmod(np.flatnonzero(np.isnan(correlation)), len(beta))
    if len(rows):
        # The market's deviation over each stock's own dates.
        dates = np.where(np.isnan(returns), np.nan, market[:, None])
        with_market = np.nan_to_num(beta * beta_and_deviation(dates, market)[1] / deviation)
        with_market = with_market.clip(-1, 1) * raw
        correlation[unknown] = with_market[rows] * with_market[columns]
    return Similarity(features, correlation, correlation_distance(correlation), unknown)
