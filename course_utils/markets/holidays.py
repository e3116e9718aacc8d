"""The trading days that a history skips, by the holidays that the history itself shows."""

import numpy as np
import pandas as pd
from dateutil.easter import easter

#: A holiday is believed if the market was closed on its latest two to five occurrences.
MOST_OCCURRENCES = 5
FEWEST_OCCURRENCES = 2

_MONDAY = 0
_FRIDAY = 4


def skipped_days(dates: pd.DatetimeIndex, after: pd.Timestamp) -> pd.DatetimeIndex:
    """The days later than ``after`` that ``dates`` skip, but for weekends and known holidays."""
    dates = dates.normalize()
    calendar = pd.date_range(dates[0], dates[-1])
    days = calendar[calendar.day_of_week.isin(_open_weekdays(dates[dates <= after]))]
    closed = ~days.isin(dates)
    in_doubt = np.flatnonzero(closed & (days > after))
    if in_doubt.size == 0:
        return days[:0]

    rules = _holiday_rules(days)
    skipped = []
    for today in in_doubt.tolist():
        if any(_is_holiday(today, closed, rule, rules) for rule in rules):
            continue
        if not _makes_up_for_weekend(days[today], days[:today], closed[:today]):
            skipped.append(today)
    return days[skipped]


def _open_weekdays(dates: pd.DatetimeIndex) -> list[int]:
    """The days of the week on which the market has lately been open as a rule."""
    counts = np.bincount(dates[-100:].day_of_week, minlength=7)
    return np.flatnonzero(counts > counts.max() / 2).tolist()


def _is_holiday(today: int, closed: np.ndarray, rule: np.ndarray, rules: list[np.ndarray]) -> bool:
    """Whether the market has been closed by this rule, and no rule that spares today fits as well.

    For some years in a row, the fourth Thursday of November is also the last.
    """
    occurrences = rule[:today] == rule[today]
    if not _was_closed(closed[:today], occurrences):
        return False
    latest = np.flatnonzero(occurrences)[-MOST_OCCURRENCES:]
    for other in rules:
        shared = other[latest[0]]
        if (other[latest] == shared).all() and other[today] != shared:
            return False
    return True


def _was_closed(closed: np.ndarray, occurrences: np.ndarray) -> bool:
    latest = closed[occurrences][-MOST_OCCURRENCES:]
    return len(latest) >= FEWEST_OCCURRENCES and bool(latest.all())


def _holiday_rules(days: pd.DatetimeIndex) -> list[np.ndarray]:
    """For each rule that holidays follow, a number that the same day has in every year.

    The rules are a date, a month's nth weekday, its last such weekday, and a day of Easter.
    """
    weekday_of_month = (10 * days.month + days.day_of_week).to_numpy()
    weeks_gone = (days.day.to_numpy() - 1) // 7
    in_last_week = days.days_in_month - days.day < 7
    years = range(days[0].year, days[-1].year + 1)
    easters = pd.DatetimeIndex([easter(year) for year in years])
    from_easter = days - easters[days.year - years[0]]
    return [
        _date_in_year(days),
        10 * weekday_of_month + weeks_gone,
        np.where(in_last_week, weekday_of_month, np.nan),  # NaN equals no other day
        from_easter.days.to_numpy(),
    ]


def _date_in_year(days: pd.DatetimeIndex) -> np.ndarray:
    return (100 * days.month + days.day).to_numpy()


def _makes_up_for_weekend(day: pd.Timestamp, past: pd.DatetimeIndex, closed: np.ndarray) -> bool:
    """Whether this is the Monday after a holiday, or the Friday before one, and may be kept for it.

    Some markets do that and others do not, so it counts unless this one has lately opened on
    such a day. Even those that do stay open on the last day of the year.
    """
    to_weekend = {_MONDAY: pd.Timedelta(days=-1), _FRIDAY: pd.Timedelta(days=1)}
    if day.day_of_week not in to_weekend or day.is_year_end:
        return False
    dates = _date_in_year(past)
    holidays = [date for date in np.unique(dates[closed]) if _was_closed(closed, dates == date)]
    step = to_weekend[day.day_of_week]
    if _date_in_year(pd.DatetimeIndex([day + step]))[0] not in holidays:
        return False
    beside_holiday = np.isin(_date_in_year(past + step), holidays)
    such_days = beside_holiday & (past.day_of_week == day.day_of_week) & ~past.is_year_end
    return bool(closed[such_days][-MOST_OCCURRENCES:].all())
