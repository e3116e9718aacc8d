"""Daily prices that are taken at different hours: noticing them, and allowing for them.

Tokyo closes before New York opens, so what moves New York today moves Tokyo tomorrow. Correlations
of one day's returns miss that part. Adding the covariances with the day before and the day after
restores it (Scholes and Williams, 1977; Dimson, 1979).
"""

import numpy as np

from ..base.compute.blocks import map_rows, row_products
from ..base.validation.prices import TRADING_DAYS
from ..markets.correlation import pairwise_correlation
from ..markets.histories import as_histories
from . import kernels
from .estimates import moments

#: One stock is out of step if its lag is this many standard errors from 0, and this share of a day.
SURE_LAG = 4.5
LARGE_LAG = 0.15
#: A whole panel is out of step only if its stocks' typical lag is this share of a day.
TYPICAL_LAG = 0.08


def out_of_step(
    returns: np.ndarray, market: np.ndarray, deviation: np.ndarray, periods_per_year: int
) -> np.ndarray:
    """Which stocks follow or lead the market by part of a day. All do, if many seem to.

    A stock's lag is its covariance with yesterday's market less that with tomorrow's, as a share
    of its covariance with all three days. A market that trends or rebounds adds as much to
    yesterday's as to tomorrow's, so it is not taken for a lag.
    """
    stocks = returns.shape[1]
    if periods_per_year < TRADING_DAYS:
        return np.zeros(stocks, bool)
    today = np.where(np.isnan(market), 0.0, market)
    limit = 2 * today.std()
    yesterday, today, tomorrow = _three_days(today.clip(-limit, limit))
    lag_less_lead = yesterday - tomorrow
    around = yesterday + today + tomorrow

    def of_block(some: slice) -> np.ndarray:
        histories = as_histories(returns[:, some])
        return kernels.lead_and_lag(histories, 2 * deviation[some], lag_less_lead, around)

    difference, squares, total = np.vstack(map_rows(of_block, returns.T)).T
    error = np.sqrt(squares).clip(1e-300)
    t_lag = difference / error
    t_total = total / error

    # Each stock's evidence is capped, so that one of many cannot speak for the panel.
    evidence = np.minimum(t_lag**2, SURE_LAG**2).mean()
    is_large = (t_lag**2 - 1).sum() > TYPICAL_LAG**2 * (t_total**2).sum()
    if evidence > 2.5 + 15 / stocks and is_large:
        return np.ones(stocks, bool)
    return np.abs(t_lag) > np.maximum(SURE_LAG, LARGE_LAG * np.abs(t_total))


def synchronised_correlation(
    returns: np.ndarray, lagged: np.ndarray, min_overlap: int
) -> np.ndarray:
    """Correlations that also count the day before and after, for each pair with a ``lagged`` stock.

    NaN where a pair shares too few dates.
    """
    same_day = pairwise_correlation(returns, min_overlap, tolerance=1e-10)
    z = (returns - np.nanmean(returns, axis=0)) / np.nanstd(returns, axis=0).clip(1e-12)
    known = np.isfinite(z).T.astype(np.float32)
    z = np.nan_to_num(z).T
    shared = row_products(known[:, 1:], known[:, :-1])
    next_day = row_products(z[:, 1:], z[:, :-1]) / shared.clip(min_overlap)
    covariance = same_day + (next_day + next_day.T) * (lagged[:, None] | lagged)
    deviation = np.sqrt(covariance.diagonal().clip(0.25))
    correlation = (covariance / np.outer(deviation, deviation)).clip(-1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation


def synchronised_beta(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    """cov(r, M) / cov(market, M), where M is the market's return over three days."""
    around = np.sum(_three_days(np.nan_to_num(market)), axis=0)
    around[np.isnan(market)] = np.nan
    return moments(returns, around).beta / moments(market[:, None], around).beta


def _three_days(today: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Yesterday's, today's and tomorrow's values, with 0 beyond the ends."""
    padded = np.concatenate([[0], today, [0]])
    return padded[:-2], today, padded[2:]
