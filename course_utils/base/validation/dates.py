"""Reading the dates in a pandas index."""

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import name

_ISO_DATE = r"(?:1[6-9]|2[01])\d\d[-/]\d\d?(?:[-/]\d\d?(?:[ T].*)?)?"
_OTHER_DATE = (
    r"(?i)\d\d?[-/.]\d\d?[-/.]\d{2,4}(?: .*)?|\d{4}\.\d\d?\.\d\d?|\d{4}[- ]?Q[1-4]"
    r"|(?:\d\d?[- ])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ][\d, ]{2,}"
)
_NAMES_OF_TIME = {"date", "datetime", "time", "timestamp", "day", "week", "month", "year"}
_YEARS = range(1800, 2200)
#: The formats of dates written as whole numbers, each with its lowest and highest value.
_NUMBER_FORMATS = {"%Y%m%d": (1800_01_01, 2200_01_01), "%Y%m": (1800_01, 2200_01)}


def row_dates(table: object) -> pd.Index | None:
    """The date of each row of a Series or DataFrame, or None if its index holds no dates.

    The dates may be one level of a ``MultiIndex``. They may come in any order, and may repeat.
    """
    if not isinstance(table, pd.Series | pd.DataFrame):
        return None
    levels = [table.index.get_level_values(level) for level in range(table.index.nlevels)]
    timestamps_first = sorted(levels, key=lambda level: level.dtype.kind != "M")
    for level in timestamps_first:
        dates = as_dates(level)
        if dates is not None:
            check_no_date_is_missing(dates)
            return dates
    return None


def as_dates(labels: pd.Index) -> pd.Index | None:
    """The labels as values that sort in time order, or None if they are not dates.

    Dates may be timestamps, periods, durations, ``date`` objects, ISO text, numbers such as
    20240131 or 202401, or any numbers in an index with a name such as "date" or "year".
    """
    if isinstance(labels, pd.CategoricalIndex):
        labels = pd.Index(np.asarray(labels), name=labels.name)
    if isinstance(labels, pd.PeriodIndex):
        return labels.to_timestamp()
    if isinstance(labels, pd.DatetimeIndex | pd.TimedeltaIndex):
        return labels
    if labels.inferred_type in ("date", "datetime", "datetime64"):
        has_zone = getattr(labels[0], "tzinfo", None) is not None
        return pd.to_datetime(labels, utc=has_zone)
    if labels.inferred_type == "string":
        return _from_text(labels)
    if labels.dtype.kind in "iuf" and len(labels) > 0:
        return _from_numbers(labels)
    return None


def holds_years(values: pd.Index | pd.Series) -> bool:
    """Whether they are several years, under a name that says so, such as "fiscal year"."""
    is_named = "year" in str(values.name).lower()
    if not is_named or values.dtype.kind not in "iuf":
        return False
    return bool(values.isin(_YEARS).all() and values.nunique() > 1)


def date_numbers(dates: pd.Index | None, n_rows: int) -> np.ndarray:
    """0 for rows of the first date, 1 for the second, ...; without dates, each row's position."""
    if dates is None:
        return np.arange(n_rows)
    numbers, _ = pd.factorize(dates, sort=True)
    return numbers


def check_no_date_is_missing(dates: pd.Index) -> None:
    """Refuse an index with a gap, and name the first such row."""
    if dates.hasnans:
        row = int(dates.isna().argmax())
        raise InputError(f"Row {row} (counting from 0) has no date.")


def _from_text(labels: pd.Index) -> pd.Index | None:
    text = labels.str.strip()
    present = text.dropna()
    if present.str.fullmatch(r"\d{6}|\d{8}").all() and not text.hasnans:
        return _from_numbers(text.astype(int))
    is_date = present.str.fullmatch(_ISO_DATE) | present.str.fullmatch(_OTHER_DATE)
    if is_date.mean() < 0.5:
        return None
    dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce").tz_localize(None)
    unread = dates.isna() & text.notna()
    if unread.any():
        raise InputError(
            f"The rows are labelled with text such as {name(labels[unread][0])}, whose order in "
            "time is not certain. Make dates of it: X.index = pd.to_datetime(X.index, format=...). "
            "If it is not a date, drop it: X.reset_index(drop=True)."
        )
    return dates


def _from_numbers(labels: pd.Index) -> pd.Index | None:
    for spelling, (lowest, highest) in _NUMBER_FORMATS.items():
        if labels.dtype.kind != "f" and lowest <= labels.min() and labels.max() <= highest:
            dates = pd.to_datetime(labels.astype(str), format=spelling, errors="coerce")
            if not dates.hasnans:
                return dates
    label = str(labels.name).strip().lower()
    if label in _NAMES_OF_TIME or holds_years(labels):
        return labels
    return None
