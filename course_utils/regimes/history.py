"""From one price series to the returns and features that regimes are found in.

Every rule here looks only backwards, so later prices never change an earlier row.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..base.arguments import check_int
from ..base.errors import InputError
from ..base.prices import as_prices, periods_per_year
from ..base.words import count, name, names

Prices: TypeAlias = pd.Series | pd.DataFrame

#: A price that has not moved for this many periods is stale, not calm.
STALE_AFTER = 5
#: The usual spacing of prices is read from this many returns. No label comes sooner.
OPENING = 20

_PERIODS = {252: "day", 365: "day", 52: "week", 26: "fortnight", 12: "month", 4: "quarter"}


@dataclass(frozen=True, eq=False)
class History:
    """Checked prices, their usable log returns, and notes on what was left out or looks wrong."""

    prices: pd.Series
    returns: pd.Series
    periods_per_year: int
    notes: tuple[str, ...]

    @property
    def period(self) -> str:
        """What one row is: ``"day"``, ``"week"``, ``"month"``, ..."""
        return _PERIODS.get(self.periods_per_year, "year")

    def features(self, window: int) -> pd.DataFrame:
        """Yearly volatility and the window's return, for each date that ends a full window."""
        values = window_features(self.returns.to_numpy(), window)
        return pd.DataFrame(
            values * [np.sqrt(self.periods_per_year), 1],
            index=self.returns.index[window - 1 :],
            columns=["volatility", "return"],
        )

    def require(self, returns: int, purpose: str) -> None:
        """Refuse a history with fewer usable returns than this."""
        if len(self.returns) < returns:
            shortage = (
                f"The history is too short: {purpose} needs at least {returns + 1:,} prices, and "
                f"{name(self.prices.name)} has {len(self.returns) + 1:,} that can be used. "
                "Start earlier, or choose a smaller window."
            )
            raise InputError(" ".join([shortage, *self.notes]))


def regime_features(prices: Prices, *, window: int = 20) -> pd.DataFrame:
    """The two features that describe each date, from the last ``window`` log returns.

    ``volatility`` is their sample standard deviation times the square root of the periods in a
    year (252 for daily prices). ``return`` is their sum.

    Returns
    -------
    DataFrame of shape (n_prices - window, 2)
    """
    window = check_int(window, "window", least=2)
    history = read_history(prices)
    history.require(window, f"a window of {window}")
    return history.features(window)


def window_features(returns: np.ndarray, window: int) -> np.ndarray:
    """The standard deviation and the sum of each full window: shape (n - window + 1, 2).

    They are not annualised, so no label depends on how many periods make a year.
    """
    windows = pd.Series(returns).rolling(window)
    return np.array([windows.std(), windows.sum()]).T[window - 1 :]  # fast to walk by feature


def one_series(prices: Prices) -> pd.Series:
    """A Series or a one-column table as checked prices, without the missing ones."""
    if isinstance(prices, pd.DataFrame) and prices.columns.nlevels == 1 and prices.shape[1] > 1:
        closes = [column for column in ("Adj Close", "Close") if column in prices.columns]
        raise InputError(
            f"Regimes are found in one price series, but there are {prices.shape[1]:,} columns: "
            f"{names(prices.columns)}. Pick one: prices[{name([*closes, *prices.columns][0])}]."
        )
    return as_prices(prices).iloc[:, 0]


def read_history(prices: Prices) -> History:
    """Check the prices and take log returns, leaving out stale prices and jumps across gaps."""
    series = one_series(prices)
    if len(series) < 3:
        raise InputError(f"The history is too short: it has {count(len(series), 'price')}.")
    if series.min() == series.max():
        raise InputError(
            f"The price of {name(series.name)} is always {series.iloc[0]:g}, so it has no regimes."
        )
    periods = periods_per_year(series.index)
    stale = _is_stale(series.to_numpy())
    live = series[~stale]
    returns = np.log(live).diff().iloc[1:]
    across_gap = _days_between(live.index) > _longest_break(series.index)
    notes = []
    if stale.any():
        notes.append(
            f"Left out {count(int(stale.sum()), 'stale price')} (unchanged for {STALE_AFTER} "
            f"periods or more), the first on {name(series.index[stale][0])}."
        )
    if across_gap.any():
        notes.append(
            f"Left out {count(int(across_gap.sum()), 'return')} across a gap in the prices, "
            f"ending {names(returns.index[across_gap], most=3)}."
        )
    returns = returns[~across_gap]
    return History(series, returns, periods, (*notes, *_leap_notes(returns)))


def _leap_notes(returns: pd.Series) -> list[str]:
    """Name moves as large as a 3-for-2 split's that are also far beyond the usual. They stay in."""
    sizes = np.abs(returns.to_numpy())
    leaps = sizes > max(np.log(1.45), 12 * np.median(sizes)) if len(sizes) else sizes > 0
    if not leaps.any():
        return []
    return [
        f"The price leaps on {names(returns.index[leaps], most=3)}. If that is a split or a "
        "misprint, it makes a false crisis: use adjusted prices."
    ]


def _is_stale(prices: np.ndarray) -> np.ndarray:
    rows = np.arange(len(prices))
    moved = np.diff(prices, prepend=np.nan) != 0
    last_move = np.maximum.accumulate(np.where(moved, rows, 0))
    return rows - last_move >= STALE_AFTER


def _longest_break(dates: pd.DatetimeIndex) -> float:
    """The most days that one return may span: 12 for daily prices, 24 weekly, about 72 monthly."""
    return 10 + 2 * float(np.median(_days_between(dates[: OPENING + 1])))


def _days_between(dates: pd.DatetimeIndex) -> np.ndarray:
    return np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
