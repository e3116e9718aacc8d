"""Which rows of prices are periods of trading, and a panel's returns over them."""

import numpy as np
import pandas as pd

from ..base.compute.blocks import map_rows
from ..base.compute.jit import compiled
from ..base.errors import InputError
from ..base.validation.prices import TRADING_DAYS, periods_per_year
from .dated_values import spacing
from .returns import blank_stale_prices, returns_within

#: The most calendar days that a daily return may span: Thursday to Tuesday, over Easter.
LONGEST_WEEKEND = 5
#: The fewest and most days between prices that are a calendar week, month or quarter apart.
_CALENDAR_PERIODS = {"W": (6, 8), "M": (26, 35), "Q": (85, 96)}


def one_price_a_period(prices: pd.Series) -> pd.Series:
    """One history without the rows that would count as a period in which nothing moved.

    Those are weekends that were filled forward, and a last week, month or quarter that is given
    twice, by its first day and by the day of the download.
    """
    days_apart = spacing(prices.index)
    if days_apart == 1:
        weekend = prices.index.day_of_week >= 5
        is_filled = prices.diff()[weekend].dropna() == 0
        if is_filled.any() and is_filled.all():
            return prices[~weekend]
    for period, (fewest, most) in _CALENDAR_PERIODS.items():
        if fewest <= days_apart <= most:
            earlier, last = prices.index[-2:]
            start = last.to_period(period).start_time
            opens_the_period = 0 <= (earlier - start).days < days_apart / 7
            if opens_the_period:
                return prices.drop(earlier)
    return prices


def one_period_returns(prices: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Simple returns, NaN wherever no true one-period return is known, and the periods a year.

    A date is *open* if at least half of the stocks listed on it traded. A return is known if
    the stock traded at both of its ends and no open date lies between them. So the holiday of
    one exchange costs its stocks one return at most, and never costs the other stocks any.
    """
    prices = _without_padding(prices)
    given = prices.to_numpy().T
    values = np.empty(given.shape)  # each stock's history side by side in memory

    def copy_and_count(some: slice) -> np.ndarray:
        values[some] = given[some]
        counts = np.zeros((3, len(prices)))
        blank_stale_prices(values[some], True)
        _count_by_date(values[some], counts)
        return counts

    traded, unchanged, listed = np.sum(map_rows(copy_and_count, values), axis=0)
    # When nearly every price repeats, the row is a holiday filled in from the day before.
    filled = (unchanged >= 0.8 * traded) & (unchanged >= 3)
    values[:, np.flatnonzero(filled)] = np.nan
    is_open = ~filled & (traded > 0) & (2 * traded >= listed)
    if is_open.sum() < 3:
        raise InputError("Prices change on fewer than three dates. A longer history is needed.")
    dates = prices.index
    periods = periods_per_year(dates[is_open])
    weekday = dates.day_of_week.to_numpy()
    weekend = weekday >= 5
    daily = periods >= TRADING_DAYS
    if daily and (is_open & (weekday == 5)).any() and _some_rest(values, weekend):
        periods = TRADING_DAYS
        is_open = is_open & ~weekend

    # Whatever trades more often than the panel is sampled on the panel's dates.
    kept = is_open | (~weekend & ~filled & (traded > 0) & daily)
    if not kept.all():
        values = values.compress(kept, axis=1)
        dates = dates[kept]
    longest = 1.5 * 365 / periods
    if daily:
        longest = LONGEST_WEEKEND + 0.5
    returns = returns_within(values, dates, is_open[kept], longest)
    return pd.DataFrame(returns.T, dates[1:], prices.columns, copy=False), periods


def _without_padding(prices: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that only repeat the row before, as filled-in weekends do."""
    values = prices.to_numpy()
    rows = np.arange(1, len(values))
    for some in (values[:, :3], values):  # a few stocks rule out most rows at little cost
        repeated = some[rows] == some[rows - 1]
        copies = (repeated | np.isnan(some[rows])).all(axis=1)
        rows = rows[copies]
    rows = rows[repeated[copies].sum(axis=1) >= 3]
    if rows.size == 0:
        return prices
    return prices.drop(prices.index[rows])


def _some_rest(values: np.ndarray, weekend: np.ndarray) -> bool:
    """Whether some stock trades on weekdays only, as shares do beside cryptocurrencies."""
    priced = ~np.isnan(values)
    return bool((priced.any(axis=1) & ~priced[:, weekend].any(axis=1)).any())


@compiled()
def _count_by_date(prices: np.ndarray, counts: np.ndarray) -> None:
    """Fill the rows of ``counts`` with the stocks traded, unchanged and listed on each date."""
    traded = counts[0]
    unchanged = counts[1]
    listed = counts[2]
    dates = prices.shape[1]
    for row in prices:
        last = np.nan
        first = 0
        final = dates - 1
        for t in range(dates):
            traded[t] += not np.isnan(row[t])
        for t in range(dates):
            if row[t] == last:
                unchanged[t] += 1
            elif not np.isnan(row[t]):
                last = row[t]
        while first < dates and np.isnan(row[first]):
            first += 1
        while final > first and np.isnan(row[final]):
            final -= 1
        for t in range(dates):
            listed[t] += first <= t <= final
