"""Correlations for pairs that share few dates, such as a new listing and any other stock.

Three months of returns give a correlation with an error of about 0.12. Among hundreds of pairs the
luckiest then outrank true peers. So each such correlation is moved towards what the stocks with
long histories imply for it, unless the data clearly say otherwise.
"""

import math

import numpy as np

from ..base.compute.blocks import row_products
from ..base.compute.threads import stop_if_interrupted
from . import estimates

#: A pair is never short of dates with this many, or with half of a long history.
ENOUGH_RETURNS = 500
#: An established stock has this share of a long history. At most so many are regressed on.
ESTABLISHED = 0.75
MAX_ESTABLISHED = 1000
#: The regression uses at most this many of a stock's latest returns.
MAX_RETURNS = 250
#: What the established stocks imply counts as much as this many returns.
PRIOR_RETURNS = 1000


def enough_returns(counts: np.ndarray) -> float:
    """The shared returns that a pair needs, given how many each stock has."""
    return min(ENOUGH_RETURNS, _long_history(counts) / 2)


def may_have_short_pairs(known: np.ndarray) -> np.ndarray:
    """Which stocks could share too few dates with some other. ``known`` is (dates, stocks)."""
    counts = known.sum(axis=0)
    fewest_shared = counts + counts.min() - known.any(axis=1).sum()
    return fewest_shared < enough_returns(counts)


def with_nearest_remeasured(
    correlation: np.ndarray, returns: np.ndarray, market: np.ndarray, share: float
) -> np.ndarray:
    """The matrix, with each short history and its nearest stock measured on shared dates alone.

    Otherwise one is winsorised and loses its beta as in all years, and the other as in its few
    months. If those months were wild, that makes even twins differ.
    """
    counts = np.isfinite(returns).sum(axis=0)
    correlation = correlation.copy()
    others = np.nan_to_num(correlation, nan=-1)
    np.fill_diagonal(others, -1)
    for stock in np.flatnonzero((counts < enough_returns(counts)) & (others.max(axis=1) > 0)):
        nearest = others[stock].argmax()
        pair = returns[:, [stock, nearest]]
        shared = np.isfinite(pair.sum(axis=1) + market)
        left = estimates.residuals(estimates.winsorised(pair[shared]), market[shared], share)
        own, other = _standardised(left).T
        correlation[stock, nearest] = correlation[nearest, stock] = np.mean(own * other)
    return correlation


def steadied(correlation: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """The matrix with better estimates for the pairs that share few dates. NaN stays NaN."""
    known = np.isfinite(residuals)
    counts = known.sum(axis=0)
    established = counts >= ESTABLISHED * _long_history(counts)
    stocks = np.flatnonzero(may_have_short_pairs(known) & ~established)
    flags = known.T.astype(np.float32)
    shared = row_products(flags[stocks], flags)
    has_short_pair = (shared < enough_returns(counts)).any(axis=1)
    if not has_short_pair.any():
        return correlation
    stocks = stocks[has_short_pair]
    shared = shared[has_short_pair].astype(float)
    is_short = shared < enough_returns(counts)

    measured = correlation[stocks]
    implied = _implied(np.nan_to_num(correlation), residuals, stocks, np.flatnonzero(established))
    surprise = measured - implied

    # A surprise that luck could not give among this many stocks, such as a twin, mostly stands.
    noise = (1 - measured**2) ** 2 / shared.clip(1)
    luck = 2 * math.log(len(correlation)) * noise
    beyond_luck = 1 - luck / np.maximum(surprise**2, 1e-12)
    trust = np.maximum(shared / (shared + PRIOR_RETURNS), beyond_luck)

    better = np.where(is_short, implied + trust * surprise, measured).clip(-1, 1)
    correlation = correlation.copy()
    correlation[stocks] = better
    correlation[:, stocks] = better.T
    np.fill_diagonal(correlation, 1)
    return correlation


def _implied(
    correlation: np.ndarray, residuals: np.ndarray, stocks: np.ndarray, established: np.ndarray
) -> np.ndarray:
    """The covariances of ``stocks`` with all, once each is replaced by a mix of established ones.

    The mix is fitted on a stock's own dates, and its covariances are those of the long histories.
    """
    established = established[:: math.ceil(len(established) / MAX_ESTABLISHED)]
    mixes = np.array([_mix(residuals[:, stock], residuals, established) for stock in stocks])
    implied = mixes @ correlation[established]
    implied[:, stocks] = implied[:, established] @ mixes.T
    return implied


def _mix(own: np.ndarray, residuals: np.ndarray, established: np.ndarray) -> np.ndarray:
    """The ridge regression of one stock on the established ones, all standardised.

    The penalty is their number, which expects all of them together to explain as much as noise.
    """
    stop_if_interrupted()
    dates = np.flatnonzero(np.isfinite(own))[-MAX_RETURNS:]
    y = _standardised(own[dates])
    x = _standardised(residuals[np.ix_(dates, established)])
    return x.T @ np.linalg.solve(x @ x.T + len(established) * np.eye(len(dates)), y)


def _standardised(values: np.ndarray) -> np.ndarray:
    """With 0 for a missing value."""
    values = np.nan_to_num(values)
    return (values - values.mean(axis=0)) / values.std(axis=0).clip(1e-12)


def _long_history(counts: np.ndarray) -> float:
    return float(np.quantile(counts, 0.75))
