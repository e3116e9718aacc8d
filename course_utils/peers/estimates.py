"""The market, beta and volatility from returns with gaps, each from all the dates it has.

Returns are arrays of shape (dates, stocks), with NaN where none is known.
"""

import numpy as np

from ..base.jit import compiled

#: An average of this many stocks is a market, however many more list later.
QUORUM = 10


def market_return(returns: np.ndarray) -> np.ndarray:
    """The equal-weight average return; NaN on dates with too few stocks to make a market."""
    totals, present = _totals_by_date(_histories(returns))
    quorum = max(2, min(QUORUM, present.max(initial=0) / 2))
    return totals / np.where(present >= quorum, present, np.nan)


def count_returns(returns: np.ndarray, market: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each stock: its returns, those shared with the market, its zeros, whether it varies."""
    known, shared, zeros, deviation, _ = _moments(_histories(returns), market.copy()).T
    return known.astype(int), shared.astype(int), zeros.astype(int), deviation > 1e-9


def beta_and_deviation(returns: np.ndarray, market: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each stock's beta, cov(r, market) / var(market), and the standard deviation of r."""
    *_, deviation, beta = _moments(_histories(returns), market.copy()).T
    return beta, deviation


def residuals(returns: np.ndarray, market: np.ndarray) -> np.ndarray:
    """What is left of each return once the market's part is taken out: r - beta * market."""
    beta, _ = beta_and_deviation(returns, market)
    explained = np.multiply.outer(beta, market).T
    return np.subtract(returns, explained, out=explained)


def _histories(returns: np.ndarray) -> np.ndarray:
    """(stocks, dates), read-only, so that the loops are compiled for one kind of array."""
    histories = np.ascontiguousarray(returns.T).view()
    histories.flags.writeable = False
    return histories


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
