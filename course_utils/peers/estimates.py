"""The market, beta and volatility from returns with gaps, each from all the dates it has.

Returns are arrays of shape (dates, stocks), with NaN where none is known.
"""

import numpy as np

from ..base.compute.blocks import map_rows
from ..base.compute.jit import compiled
from ..markets.histories import as_histories

#: An average of this many stocks is a market, however many more list later.
QUORUM = 10


def market_return(returns: np.ndarray) -> np.ndarray:
    """The equal-weight average return; NaN on dates with too few stocks to make a market."""
    parts = map_rows(lambda some: _totals_by_date(as_histories(returns[:, some])), returns.T)
    totals, present = np.sum(parts, axis=0)
    quorum = max(2, min(QUORUM, present.max(initial=0) / 2))
    return totals / np.where(present >= quorum, present, np.nan)


def count_returns(returns: np.ndarray, market: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each stock: its returns, those shared with the market, its zeros, whether it varies."""
    known, shared, zeros, deviation, _ = _all_moments(returns, market)
    return known.astype(int), shared.astype(int), zeros.astype(int), deviation > 1e-9


def beta_and_deviation(returns: np.ndarray, market: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each stock's beta, cov(r, market) / var(market), and the standard deviation of r."""
    *_, deviation, beta = _all_moments(returns, market)
    return beta, deviation


def residuals(returns: np.ndarray, market: np.ndarray, share: float = 1) -> np.ndarray:
    """What is left once a share of the market's part is taken out: r - share * beta * market."""
    left, market = np.empty(returns.shape[::-1]), market.copy()

    def fill(some: slice) -> None:
        histories = as_histories(returns[:, some])
        np.multiply.outer(share * _moments(histories, market)[:, -1], market, out=left[some])
        np.subtract(histories, left[some], out=left[some])

    map_rows(fill, left)
    return left.T


def winsorised(returns: np.ndarray) -> np.ndarray:
    """Returns clipped at three robust standard deviations, then standardised.

    That deviation is 1.48 times the median size of a move, so no one date can change it much.
    """
    z = np.empty(returns.shape[::-1])

    def fill(some: slice) -> None:
        histories = as_histories(returns[:, some])
        sizes = np.abs(histories, out=z[some])
        sizes.sort(axis=1)
        _clip_and_standardise(histories, sizes)

    map_rows(fill, z)
    return z.T


@compiled(error_model="numpy", fastmath={"reassoc"})
def _clip_and_standardise(histories: np.ndarray, out: np.ndarray) -> None:
    """``out`` comes with the sizes of each stock's moves in order: zeros first and NaN last."""
    for stock in range(len(histories)):
        r, z = histories[stock], out[stock]
        zeros = moves = 0
        for t in range(len(z)):
            zeros, moves = zeros + (z[t] == 0), moves + (z[t] > 0)
        limit, known = 3 * 1.48 * z[zeros + (moves - 1) // 2], zeros + moves
        total = squares = 0.0
        for t in range(len(z)):
            z[t] = clipped = limit if r[t] > limit else -limit if r[t] < -limit else r[t]
            total += 0.0 if np.isnan(clipped) else clipped
            squares += 0.0 if np.isnan(clipped) else clipped * clipped
        mean = total / known
        deviation = np.sqrt(max(squares / known - mean**2, 1e-24))
        for t in range(len(z)):
            z[t] = (z[t] - mean) / deviation


def _all_moments(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    market = market.copy()
    parts = map_rows(lambda some: _moments(as_histories(returns[:, some]), market), returns.T)
    return np.vstack(parts).T


@compiled()
def _totals_by_date(histories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    stocks, dates = histories.shape
    totals, present = np.zeros(dates), np.zeros(dates)
    for stock in range(stocks):
        for t in range(dates):
            known = not np.isnan(histories[stock, t])
            totals[t] += histories[stock, t] if known else 0.0
            present[t] += known
    return totals, present


@compiled(error_model="numpy", fastmath={"reassoc"})
def _moments(histories: np.ndarray, market: np.ndarray) -> np.ndarray:
    """A row a stock: returns, returns shared with the market, zeros, deviation, beta."""
    moments = np.empty((len(histories), 5))
    for stock in range(len(histories)):
        r = histories[stock]
        known = shared = zeros = total = market_total = 0.0
        for t in range(len(r)):
            both = not np.isnan(r[t] + market[t])
            known += not np.isnan(r[t])
            shared += both
            zeros += r[t] == 0
            total += 0.0 if np.isnan(r[t]) else r[t]
            market_total += market[t] if both else 0.0
        mean, market_mean = total / known, market_total / shared
        squares = covariation = market_squares = 0.0
        for t in range(len(r)):
            own, common = r[t] - mean, market[t] - market_mean
            both = not np.isnan(own + common)
            squares += 0.0 if np.isnan(own) else own * own
            covariation += own * common if both else 0.0
            market_squares += common * common if both else 0.0
        row = moments[stock]
        row[0], row[1], row[2] = known, shared, zeros
        row[3], row[4] = np.sqrt(squares / (known - 1)), covariation / market_squares
    return moments
