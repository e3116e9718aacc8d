"""Correlations for pairs that share few dates, such as a new listing and any other stock.

Three months of returns give a correlation with an error of about 0.12. Among hundreds of pairs the
luckiest then outrank true peers. So each such correlation is moved towards what the stocks with
long histories imply for it, unless the data clearly say otherwise.
"""

import math

import numpy as np

from ..base.compute.blocks import row_products

#: A pair is never short of dates with this many, or with half of a long history.
ENOUGH_RETURNS = 500
#: An established stock has this share of a long history. At most so many are regressed on.
ESTABLISHED = 0.75
MAX_ESTABLISHED = 1000
#: The ridge penalty, as a multiple of the established stocks for each return.
PENALTY = 2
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


def steadied(correlation: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The matrix with better estimates for the pairs that share few dates. NaN stays NaN."""
    counts = known.sum(axis=0)
    established = counts >= ESTABLISHED * _long_history(counts)
    stocks = np.flatnonzero(may_have_short_pairs(known) & ~established)
    flags = known.T.astype(np.float32)
    shared = row_products(flags[stocks], flags)
    is_short = shared < enough_returns(counts)
    if not is_short.any():
        return correlation

    measured = correlation[stocks]
    implied = _implied(np.nan_to_num(correlation), stocks, np.flatnonzero(established), counts)
    surprise = measured - implied

    # A surprise that luck could not give among this many stocks, such as a twin, mostly stands.
    noise = (1 - measured**2) ** 2 / shared.clip(1).astype(float)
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
    correlation: np.ndarray, stocks: np.ndarray, established: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """The covariances of ``stocks`` with all, once each is replaced by a mix of established ones.

    The mix is a ridge regression, with a larger penalty for a shorter history.
    """
    established = established[:: math.ceil(len(established) / MAX_ESTABLISHED)]
    among = correlation[np.ix_(established, established)]
    variances, directions = np.linalg.eigh(among)
    penalty = PENALTY * len(established) / counts
    along = directions.T @ correlation[established]
    mixes = directions @ (along / (variances.clip(0)[:, None] + penalty))
    mixes[:, established] = np.eye(len(established))
    return mixes[:, stocks].T @ among @ mixes


def _long_history(counts: np.ndarray) -> float:
    return float(np.quantile(counts, 0.75))
