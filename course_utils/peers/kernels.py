"""Compiled loops behind ``estimates``. They exist only for speed.

Each takes ``histories`` of shape (stocks, dates), with NaN where no return is known.
"""

import numpy as np

from ..base.compute.jit import compiled


@compiled(inline="always")
def _or_zero(value: float) -> float:
    if np.isnan(value):
        return 0.0
    return value


@compiled(error_model="numpy", fastmath={"reassoc"})
def clip_and_standardise(histories: np.ndarray, out: np.ndarray) -> None:
    """``out`` comes with the sizes of each stock's moves in order: zeros first and NaN last."""
    for stock in range(len(histories)):
        r = histories[stock]
        z = out[stock]
        zeros = moves = 0
        for t in range(len(z)):
            zeros += z[t] == 0
            moves += z[t] > 0
        median_move = z[zeros + (moves - 1) // 2]
        limit = 3 * 1.48 * median_move

        total = squares = 0.0
        for t in range(len(z)):
            clipped = r[t]
            if clipped > limit:
                clipped = limit
            elif clipped < -limit:
                clipped = -limit
            z[t] = clipped
            total += _or_zero(clipped)
            squares += _or_zero(clipped * clipped)

        known = zeros + moves
        mean = total / known
        deviation = np.sqrt(max(squares / known - mean**2, 1e-24))
        for t in range(len(z)):
            z[t] = (z[t] - mean) / deviation


@compiled()
def totals_by_date(histories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each date's sum of returns, and how many there are."""
    stocks, dates = histories.shape
    totals = np.zeros(dates)
    present = np.zeros(dates)
    for stock in range(stocks):
        for t in range(dates):
            totals[t] += _or_zero(histories[stock, t])
            present[t] += not np.isnan(histories[stock, t])
    return totals, present


@compiled(error_model="numpy", fastmath={"reassoc"})
def moments(histories: np.ndarray, market: np.ndarray) -> np.ndarray:
    """A row a stock: returns, returns shared with the market, zeros, deviation, beta."""
    found = np.empty((len(histories), 5))
    for stock in range(len(histories)):
        r = histories[stock]
        known = shared = zeros = total = market_total = 0.0
        for t in range(len(r)):
            both = not np.isnan(r[t] + market[t])
            known += not np.isnan(r[t])
            shared += both
            zeros += r[t] == 0
            total += _or_zero(r[t])
            market_total += market[t] if both else 0.0
        mean = total / known
        market_mean = market_total / shared

        squares = covariation = market_squares = 0.0
        for t in range(len(r)):
            own = r[t] - mean
            common = market[t] - market_mean
            both = not np.isnan(own + common)
            squares += _or_zero(own * own)
            covariation += _or_zero(own * common)
            market_squares += common * common if both else 0.0

        found[stock, 0] = known
        found[stock, 1] = shared
        found[stock, 2] = zeros
        found[stock, 3] = np.sqrt(squares / (known - 1))
        found[stock, 4] = covariation / market_squares
    return found


@compiled(error_model="numpy", fastmath={"reassoc"})
def lead_and_lag(
    histories: np.ndarray, limits: np.ndarray, lag_less_lead: np.ndarray, around: np.ndarray
) -> np.ndarray:
    """A row a stock: sum(r * lag_less_lead), the sum of its squares, and sum(r * around).

    Each stock's returns r are first clipped at its limit.
    """
    found = np.empty((len(histories), 3))
    for stock in range(len(histories)):
        limit = limits[stock]
        difference = squares = total = 0.0
        for t in range(histories.shape[1]):
            r = min(max(_or_zero(histories[stock, t]), -limit), limit)
            difference += r * lag_less_lead[t]
            squares += (r * lag_less_lead[t]) ** 2
            total += r * around[t]
        found[stock, 0] = difference
        found[stock, 1] = squares
        found[stock, 2] = total
    return found
