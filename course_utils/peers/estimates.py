"""The market, beta and volatility from returns with gaps, each from all the dates it has.

Returns are arrays of shape (dates, stocks), with NaN where none is known.
"""

from typing import NamedTuple

import numpy as np

from ..base.compute.blocks import map_rows
from ..markets.histories import as_histories
from . import kernels

#: An average of this many stocks is a market, however many more list later.
QUORUM = 10


class Moments(NamedTuple):
    """For each stock: its returns, those shared with the market, its zeros, and two estimates.

    ``deviation`` is the standard deviation of r, and ``beta`` is cov(r, market) / var(market).
    """

    known: np.ndarray
    shared: np.ndarray
    zeros: np.ndarray
    deviation: np.ndarray
    beta: np.ndarray

    @property
    def varies(self) -> np.ndarray:
        return self.deviation > 1e-9


def moments(returns: np.ndarray, market: np.ndarray) -> Moments:
    """Count and measure each stock's returns."""
    market = market.copy()  # always writeable, so that the loop compiles only once

    def of_block(stocks: slice) -> np.ndarray:
        return kernels.moments(as_histories(returns[:, stocks]), market)

    known, shared, zeros, deviation, beta = np.vstack(map_rows(of_block, returns.T)).T
    return Moments(known.astype(int), shared.astype(int), zeros.astype(int), deviation, beta)


def market_return(returns: np.ndarray) -> np.ndarray:
    """The equal-weight average return; NaN on dates with too few stocks to make a market."""

    def of_block(stocks: slice) -> tuple[np.ndarray, np.ndarray]:
        return kernels.totals_by_date(as_histories(returns[:, stocks]))

    totals, present = np.sum(map_rows(of_block, returns.T), axis=0)
    quorum = max(2, min(QUORUM, present.max(initial=0) / 2))
    return totals / np.where(present >= quorum, present, np.nan)


def residuals(returns: np.ndarray, market: np.ndarray, share: float = 1) -> np.ndarray:
    """What is left once a share of the market's part is taken out: r - share * beta * market."""
    beta = moments(returns, market).beta
    left = np.empty(returns.shape[::-1])

    def fill(stocks: slice) -> None:
        markets_part = np.outer(share * beta[stocks], market)
        np.subtract(returns.T[stocks], markets_part, out=left[stocks])

    map_rows(fill, left)
    return left.T


def winsorised(returns: np.ndarray) -> np.ndarray:
    """Returns clipped at three robust standard deviations, then standardised.

    That deviation is 1.48 times the median size of a move, so no one date can change it much.
    """
    z = np.empty(returns.shape[::-1])

    def fill(stocks: slice) -> None:
        histories = as_histories(returns[:, stocks])
        sizes = np.abs(histories, out=z[stocks])
        sizes.sort(axis=1)
        kernels.clip_and_standardise(histories, sizes)

    map_rows(fill, z)
    return z.T
