"""The first and last day of a stretch of time, as users write them."""

import re
from contextlib import suppress
from datetime import date

import pandas as pd

from ..errors import InputError
from ..words import name

Day = str | int | date | None


def first_and_last(start: Day, end: Day) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
    """The first day of ``start`` and the last of ``end``: ``"2020"`` ends on 31 December."""
    first = None
    if start is not None:
        first = _period(start, "start").start_time
    last = None
    if end is not None:
        last = _period(end, "end").end_time.normalize()
    if first is not None and last is not None and first > last:
        raise InputError(f"The start, {name(first)}, is after the end, {name(last)}.")
    return first, last


def _period(day: str | int | date, argument: str) -> pd.Period:
    text = str(day).strip()
    if isinstance(day, date):
        text = day.isoformat()[:10]
    if re.fullmatch(r"(1[89]|2[01])\d\d(-\d\d?){0,2}", text):
        spelling = ("%Y", "%Y-%m", "%Y-%m-%d")[text.count("-")]
        with suppress(ValueError):
            pd.to_datetime(text, format=spelling)  # Period alone would read month 13 as a day
            return pd.Period(text)
    raise InputError(f"The {argument} must be like '2020', '2020-03' or '2020-03-31', not {day!r}.")
