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


def residuals(returns: np.ndarray, market: np.ndarray, share: float = 1) -> np.ndarray:
    """What is left once a share of the market's part is taken out: r - share * beta * market."""
    beta, _ = beta_and_deviation(returns, market)
    explained = np.multiply.outer(share * beta, market).T
    return np.subtract(returns, explained, out=explained)


def winsorised(returns: np.ndarray) -> np.ndarray:
    """Returns clipped at three robust standard deviations, then standardised.

    That deviation is 1.48 times the median size of a move, so no one date can change it much.
    """
    histories = _histories(returns)
    sizes = np.abs(histories)
    sizes.sort(axis=1)  # zeros first and NaN last
    middle = (sizes == 0).sum(axis=1) + ((sizes > 0).sum(axis=1) - 1) // 2
    limits = 3 * 1.48 * sizes[np.arange(len(sizes)), middle]
    _clip_and_standardise(histories, limits, sizes)
    return sizes.T


@compiled(error_model="numpy")
def _clip_and_standardise(histories: np.ndarray, limits: np.ndarray, out: np.ndarray) -> None:
    for stock in range(len(histories)):
        z, limit = out[stock], limits[stock]
        known = total = squares = 0.0
        for t in range(len(z)):
            z[t] = histories[stock, t]
            if not np.isnan(z[t]):
                z[t] = min(limit, max(-limit, z[t]))
                known, total, squares = known + 1, total + z[t], squares + z[t] ** 2
        mean = total / known
        deviation = np.sqrt(max(squares / known - mean**2, 1e-24))
        for t in range(len(z)):
            z[t] = (z[t] - mean) / deviation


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
