"""The trading days between two dates, by the holidays that a history itself shows."""

import numpy as np
import pandas as pd
from dateutil.easter import easter

from .dated_values import spacing

#: A holiday is believed if the market was closed on its latest two to five occurrences.
MOST_OCCURRENCES = 5
FEWEST_OCCURRENCES = 2


def first_skipped_date(dates: pd.DatetimeIndex, following: pd.Timestamp) -> pd.Timestamp | None:
    """The first date after ``dates`` and before ``following`` that should have had a price."""
    dates = dates.normalize()
    usual_gap = pd.Timedelta(days=spacing(dates))
    if usual_gap.days >= 5:  # weekly or monthly prices
        if following - dates[-1] > 1.5 * usual_gap:
            return (dates[-1] + usual_gap).normalize()
        return None

    open_weekdays = _open_weekdays(dates)
    calendar = pd.date_range(dates[0], dates[-1])
    past = calendar[calendar.day_of_week.isin(open_weekdays)]
    closed = ~past.isin(dates)
    for day in pd.date_range(dates[-1], following.normalize())[1:-1]:
        if day.day_of_week in open_weekdays and not _is_holiday(day, past, closed):
            return day
    return None


def _open_weekdays(dates: pd.DatetimeIndex) -> list[int]:
    """The days of the week on which the market has lately been open as a rule."""
    counts = np.bincount(dates[-100:].day_of_week, minlength=7)
    return np.flatnonzero(counts > counts.max() / 2).tolist()


def _is_holiday(day: pd.Timestamp, past: pd.DatetimeIndex, closed: np.ndarray) -> bool:
    """Whether, by some rule that holidays follow, the market was closed on this day before."""
    for same_day in _same_day_by_each_rule(day, past):
        latest = closed[same_day][-MOST_OCCURRENCES:]
        if len(latest) >= FEWEST_OCCURRENCES and latest.all():
            return True
    return False


def _same_day_by_each_rule(day: pd.Timestamp, past: pd.DatetimeIndex) -> list[np.ndarray]:
    """Masks of the past: the same date, the same weekday of the month, the same day of Easter."""
    same_weekday = (past.month == day.month) & (past.day_of_week == day.day_of_week)
    weeks_gone = (day.day - 1) // 7
    rules = [
        _same_date(day, past),
        same_weekday & ((past.day - 1) // 7 == weeks_gone),
    ]
    if day.days_in_month - day.day < 7:  # the month's last Monday, say
        rules.append(same_weekday & (past.days_in_month - past.day < 7))
    from_easter = day - pd.Timestamp(easter(day.year))
    easters = pd.DatetimeIndex([easter(year) for year in past.year.unique()])
    rules.append(past.isin(easters + from_easter))
    # A holiday on a Sunday is kept on the Monday, and one on a Saturday often on the Friday.
    if day.day_name() == "Monday":
        rules.append(_same_date(day - pd.Timedelta(days=1), past))
    if day.day_name() == "Friday" and not day.is_year_end:
        rules.append(_same_date(day + pd.Timedelta(days=1), past))
    return rules


def _same_date(day: pd.Timestamp, past: pd.DatetimeIndex) -> np.ndarray:
    return (past.month == day.month) & (past.day == day.day)
