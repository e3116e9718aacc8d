"""An average of the stocks that no one series can swamp."""

import numpy as np

from .estimates import Moments, market_return, moments, winsorised

#: A series that correlates below this with the rest moves against the market, as the VIX does.
AGAINST = -0.3
#: A series swamps the average if its usual move is this many times the upper quartile's, and is
#: this share of the sum of them all.
WILD = 3
LARGE_SHARE = 0.05


def market_members(returns: np.ndarray, measured: Moments) -> np.ndarray:
    """Which series belong in the average. ``measured`` is against the average of them all.

    Among ordinary stocks, all do. Sizes are medians, so one crash or split excludes no stock.
    """
    members = np.ones(returns.shape[1], bool)
    is_ordinary = measured.deviation.max() < 0.75 * WILD * _upper_quartile(measured.deviation)
    if is_ordinary and measured.beta.min() > 0:
        return members

    correlation = _correlation_with_the_rest(winsorised(returns))
    sizes = np.nanmedian(np.abs(returns), axis=0)
    is_wild = (sizes > WILD * _upper_quartile(sizes)) & (sizes > LARGE_SHARE * sizes.sum())
    outside = is_wild | (correlation < AGAINST)
    if (~outside).sum() < 2:
        return members
    return ~outside


def average_market(returns: np.ndarray) -> tuple[np.ndarray, np.ndarray, Moments]:
    """The market's return, which series make it up, and every series measured against it."""
    market = market_return(returns)
    measured = moments(returns, market)
    members = np.ones(returns.shape[1], bool)
    usable = measured.varies & np.isfinite(measured.beta)
    if usable.all():
        members = market_members(returns, measured)
    elif usable.any():
        members[usable] = market_members(returns[:, usable], moments(returns[:, usable], market))
    if members.all():
        return market, members, measured
    market = market_return(returns[:, members])
    return market, members, moments(returns, market)


def _correlation_with_the_rest(z: np.ndarray) -> np.ndarray:
    """Of each standardised series with the sum of the others."""
    known = np.isfinite(z)
    z = np.nan_to_num(z)
    rest = (z.sum(axis=1, keepdims=True) - z) * known
    sizes = np.linalg.norm(z, axis=0) * np.linalg.norm(rest, axis=0)
    return (z * rest).sum(axis=0) / sizes.clip(1e-12)


def _upper_quartile(values: np.ndarray) -> float:
    return np.sort(values)[3 * (len(values) - 1) // 4]
