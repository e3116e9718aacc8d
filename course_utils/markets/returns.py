"""Returns that can be trusted: none from a stale price, and none across a gap."""

import numpy as np
import pandas as pd

from ..base.compute.blocks import map_rows
from ..base.compute.jit import compiled
from ..base.errors import InputError
from ..base.words import count, name, names

#: A price repeated this many times in a row is stale. Busy stocks repeat four times by chance.
STALE_AFTER = 5
#: The usual spacing of a history's prices is read from this many returns.
OPENING = 20
#: A price that moves by the first factor in one period, or by the second and later back, is wrong.
UNIT_CHANGE = 40
MISPRINT = 5


@compiled()
def blank_stale_prices(prices: np.ndarray, hindsight: bool) -> None:
    """Overwrite the stale prices of an array (stocks, dates) with NaN.

    A run of repeats is known to be stale at its ``STALE_AFTER``-th. Only with ``hindsight`` are
    the repeats before that one blanked too.
    """
    for row in prices:
        last = np.nan
        since = repeats = 0
        for t in range(len(row)):
            if row[t] == last:
                repeats += 1
                if repeats >= STALE_AFTER:
                    row[t] = np.nan
                    if hindsight:
                        row[since + 1 : t] = np.nan
                    since = t
            elif not np.isnan(row[t]):
                last = row[t]
                since = t
                repeats = 0


def returns_within(
    prices: np.ndarray, dates: pd.Index, is_open: np.ndarray, longest: float, log: bool = False
) -> np.ndarray:
    """The simple or log returns of (stocks, dates) from the second date on; NaN across a gap.

    A gap is more than ``longest`` days, or a date that ``is_open`` and on which there is no price.
    """
    days = (dates.to_numpy() - dates.to_numpy()[0]) / np.timedelta64(1, "D")
    returns = np.empty((len(prices), len(days) - 1))
    levels = np.log(prices) if log else prices

    def fill(stocks: slice) -> None:
        _fill_returns(returns[stocks], levels[stocks], days, is_open, longest, log)

    map_rows(fill, returns)
    return returns


@compiled(error_model="numpy")
def _fill_returns(
    returns: np.ndarray,
    prices: np.ndarray,
    days: np.ndarray,
    is_open: np.ndarray,
    longest: float,
    log: bool,
) -> None:
    for stock in range(len(prices)):
        last = prices[stock, 0]
        last_day = days[0]
        for t in range(1, len(days)):
            price = prices[stock, t]
            if days[t] - last_day > longest:
                change = np.nan
            elif log:
                change = price - last
            else:
                change = price / last - 1
            returns[stock, t - 1] = change
            if is_open[t] or not np.isnan(price):
                last = price
                last_day = days[t]


def refuse_price_errors(prices: pd.Series) -> None:
    """Name the date of a change of units, or of a misprint, in a history with no missing prices."""
    moves = np.diff(np.log(prices.to_numpy()))
    rows = np.flatnonzero(np.abs(moves) > np.log(MISPRINT))
    for row, following in zip(rows, np.roll(rows, -1), strict=True):
        undone = row < following <= row + OPENING and abs(moves[[row, following]].sum()) < 0.25
        if undone or abs(moves[row]) > np.log(UNIT_CHANGE):
            before, after = prices.iloc[row : row + 2]
            back = ""
            if undone:
                back = f", and back on {name(prices.index[following + 1])}"
            raise InputError(
                f"{name(prices.name)} goes from {before:g} to {after:g} on "
                f"{name(prices.index[row + 1])}{back}. That looks like a misprint or a change of "
                "units, such as pence to pounds. Correct it, or use the prices on one side of it."
            )


def log_returns(prices: pd.Series) -> tuple[pd.Series, list[str]]:
    """The log returns of one history with no missing prices, and notes on what was left out.

    Past the first ``OPENING`` returns, later prices never change an earlier one.
    """
    values = np.array([prices.to_numpy()])
    dates = prices.index
    blank_stale_prices(values, False)
    # One return may span 12 days in daily prices, 24 in weekly ones and about 72 in monthly ones.
    longest = 10 + 2 * np.median(np.diff(dates[: OPENING + 1]) / np.timedelta64(1, "D"))
    changes = returns_within(values, dates, np.zeros(len(dates), bool), longest, log=True)[0]
    returns = pd.Series(changes, dates[1:], name=prices.name)
    stale = np.isnan(values[0])
    across_gap = np.isnan(changes) & ~stale[1:]
    notes = []
    if stale.any():
        notes.append(
            f"Left out {count(int(stale.sum()), 'stale price')} (unchanged for {STALE_AFTER} "
            f"periods or more), the first on {name(dates[stale][0])}."
        )
    if across_gap.any():
        notes.append(
            f"Left out {count(int(across_gap.sum()), 'return')} across a gap in the prices, "
            f"ending {names(returns.index[across_gap], most=3)}."
        )
    return returns.dropna(), notes
