"""From one price series to the returns and features that regimes are found in.

Later prices never change an earlier row. So a jump that looks like a split is named and kept:
in one series, nothing tells it from the crash that a regime is there to catch.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..base.errors import InputError
from ..base.validation.arguments import check_int
from ..base.validation.prices import as_prices, periods_per_year
from ..base.words import count, name, names
from ..markets.dated_values import as_dated, as_of, spacing
from ..markets.returns import OPENING, log_returns, refuse_price_errors
from ..markets.stock_splits import describe_jumps, split_like_jumps
from ..markets.trading_dates import one_price_a_period

Prices: TypeAlias = pd.Series | pd.DataFrame
Features: TypeAlias = pd.Series | pd.DataFrame

#: The trading days in a day, a week, a fortnight, a month, a quarter and a year.
_TRADING_DAYS = np.array([1, 5, 10, 21, 63, 252])
_PERIODS = {252: "day", 365: "day", 52: "week", 26: "fortnight", 12: "month", 4: "quarter"}


class ShortHistoryError(InputError):
    """The prices are sound, but too few for what was asked."""


@dataclass(frozen=True, eq=False)
class PriceHistory:
    """Checked prices, their usable log returns, and notes on what was left out.

    ``features_given`` has the user's own features as known on each date, or else no columns.
    """

    prices: pd.Series
    returns: pd.Series
    periods_per_year: int
    left_out: list[str]
    features_given: pd.DataFrame

    @cached_property
    def days(self) -> int:
        """The trading days in a period. It is read from the opening dates, so it never changes."""
        calendar_days = spacing(self.prices.index[: OPENING + 1])
        misfit = np.abs(np.log(1.45 * _TRADING_DAYS / calendar_days))
        return int(_TRADING_DAYS[misfit.argmin()])

    @cached_property
    def jumps(self) -> pd.DataFrame:
        """The moves that look like unadjusted splits."""
        return split_like_jumps(np.expm1(self.returns).to_frame(), self.periods_per_year)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, the split-like jumps, and other moves far beyond the usual."""
        notes = (*self.left_out, *describe_jumps(self.jumps, "keep"))
        sizes = self.returns.abs().drop(self.jumps["date"])
        leaps = sizes.index[sizes > max(np.log(1.45), 12 * sizes.median())]
        if leaps.empty:
            return notes
        warning = (
            f"The price leaps on {names(leaps, most=3)}. If that is a misprint, it makes a false "
            "crisis."
        )
        return (*notes, warning)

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
                "Start earlier."
            )
            raise ShortHistoryError(" ".join([shortage, *self.notes]))


#: Pickles of release 0.2.0 name the class so. ``RegimeModel.__setstate__`` migrates them.
History = PriceHistory


def regime_features(prices: Prices, *, window: int = 20) -> pd.DataFrame:
    """The two features that describe each date, from the last ``window`` log returns.

    ``volatility`` is their sample standard deviation times the square root of the periods in a
    year (252 for daily prices). ``return`` is their sum.

    Returns
    -------
    DataFrame of shape (n_prices - window, 2)

    Examples
    --------
    >>> from course_utils import load_index
    >>> regime_features(load_index()).loc["2020-03-31"].round(2).to_dict()
    {'volatility': 0.97, 'return': -0.15}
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
        example = [*closes, *prices.columns][0]
        raise InputError(
            f"Regimes are found in one price series, but there are {prices.shape[1]:,} columns: "
            f"{names(prices.columns)}. Pick one: prices[{name(example)}]."
        )
    series = as_prices(prices).iloc[:, 0]
    refuse_price_errors(series)
    return one_price_a_period(series)


def as_features(features: Features) -> pd.DataFrame:
    """The user's own features, checked."""
    return as_dated(features, "features")


def _features_on(dates: pd.Index, features: Features) -> pd.DataFrame:
    """Each feature's latest value on each of these dates, from the first that has them all."""
    table = as_features(features)
    for label, values in table.items():
        if spacing(values.dropna().index) > 2 * spacing(dates) + 1:
            raise InputError(
                f"The feature {name(label)} is less frequent than the prices. Many files date a "
                "month's value by its first day, which would look ahead. Date each value by when "
                "it was known, then fill forward: feature.reindex(prices.index, method='ffill')."
            )
    latest = {label: as_of(table[label], dates, "features") for label in table}
    known = pd.DataFrame(latest).dropna()
    if known.empty:
        raise InputError(f"The features begin after the last price, on {name(dates[-1])}.")
    return known


def read_history(prices: Prices, features: Features | None = None) -> PriceHistory:
    """Check the prices and take log returns, leaving out stale prices and moves across gaps."""
    whole = one_series(prices)
    series = whole
    own = pd.DataFrame(index=series.index)
    if features is not None:
        own = _features_on(series.index, features)
        series = series[own.index]
    if len(series) < 3:
        raise InputError(f"The history is too short: it has {count(len(series), 'price')}.")
    if series.min() == series.max():
        raise InputError(
            f"The price of {name(series.name)} is always {series.iloc[0]:g}, so it has no regimes."
        )
    returns, left_out = log_returns(series)
    if len(series) < len(whole):
        left_out.append(f"Left out the prices before the features begin, on {name(own.index[0])}.")
    return PriceHistory(series, returns, periods_per_year(series.index), left_out, own)
