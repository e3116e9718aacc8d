"""The day, week or month of a model's history that a new price falls in, and those left empty."""

import numpy as np
import pandas as pd

from ..markets.holidays import skipped_days
from .history import PriceHistory

_FREQUENCIES = {"week": "7D", "fortnight": "14D", "month": "ME", "quarter": "QE", "year": "YE"}
_MIDWEEK = ("Tuesday", "Wednesday", "Thursday")
_YEAR = pd.Timedelta(weeks=54)


def period_ends(history: PriceHistory, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """The last day of the period that each date falls in."""
    days = dates.normalize()
    if history.period == "day":
        return days
    ends = _all_ends(history, days)
    return ends[ends.searchsorted(days)]


def skipped_dates(history: PriceHistory, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """The dates that should have had a price, where ``dates`` carry the history's own on.

    A week or month is skipped too if its price is from well before its usual day, and a later
    period follows. One weekday early is allowed, since that may be a holiday.
    """
    held = history.prices.index.normalize()
    if dates[-1].normalize() <= held[-1]:
        return dates[:0]
    if history.period == "day":
        return skipped_days(dates, after=held[-1])

    held_ends = period_ends(history, held)
    usual_lead = (held_ends - held).median().floor("D")
    priced_on = pd.Series(dates.normalize(), period_ends(history, dates))
    ends = _all_ends(history, dates)
    skipped = []
    for position in range(ends.get_loc(held_ends[-1]), ends.get_loc(priced_on.index[-1])):
        end = ends[position]
        start = ends[position - 1] + pd.Timedelta(days=1)
        due = max(start, end - usual_lead)
        if end not in priced_on or _weekdays_after(priced_on[[end]].iloc[-1], due) > 1:
            skipped.append(due)
    return pd.DatetimeIndex(skipped)


def _weekdays_after(day: pd.Timestamp, until: pd.Timestamp) -> int:
    one_day = np.timedelta64(1, "D")
    first = np.datetime64(day.date()) + one_day
    stop = np.datetime64(until.date()) + one_day
    return int(np.busday_count(first, stop))


def _all_ends(history: PriceHistory, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """The end of each period, from well before the history and these dates to well after them.

    A week ends on Sunday, unless the history's prices are taken in midweek.
    """
    held = history.prices.index.normalize()
    weekday = pd.Series(held.day_name()).mode()[0]
    week_end = held[held.day_name() == weekday][0]
    if weekday not in _MIDWEEK:
        week_end += pd.Timedelta(days=6 - week_end.day_of_week)
    years_back = (week_end - min(held[0], dates[0])) // _YEAR + 2
    first = week_end - years_back * _YEAR  # a whole number of fortnights
    last = max(held[-1], dates[-1]) + _YEAR
    return pd.date_range(first, last, freq=_FREQUENCIES[history.period])
