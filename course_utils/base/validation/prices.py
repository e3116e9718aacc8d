"""What the finance workflows require of prices."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import name, names
from .dates import as_dates, check_no_date_is_missing
from .tables import as_frame, repeated

TRADING_DAYS = 252

#: Typical days between prices (lowest, highest), and how many such periods make a year.
_CALENDARS = {(5, 9): 52, (12, 16): 26, (26, 35): 12, (85, 96): 4, (355, 375): 1}

_NEED_DATES = (
    "Prices must be a pandas Series or DataFrame with dates as its index. "
    "read_prices(path) makes one from a file."
)


def as_prices(prices: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """Prices as floats, a column a ticker, on ascending naive dates. Gaps stay NaN.

    Raises
    ------
    InputError
        If the rows are not dates, a date or ticker repeats, or a value cannot be a price.
    """
    if isinstance(prices, pd.Series):
        prices = as_frame(prices, "price")
    if not isinstance(prices, pd.DataFrame):
        raise InputError(_NEED_DATES)
    if prices.empty:
        raise InputError("There are no prices: the table is empty.")
    dates = checked_dates(prices.index)
    if prices.columns.nlevels > 1:
        raise InputError("Prices need one column a ticker. Pick one field: prices['Close'].")
    if prices.columns.has_duplicates:
        twice = repeated(prices.columns)
        raise InputError(f"More than one column is named {twice}. Keep one of each.")
    text = [column for column, dtype in prices.dtypes.items() if dtype.kind not in "iuf"]
    if text:
        raise InputError(f"Column {names(text)} does not hold numbers. Drop or convert it.")
    frame = pd.DataFrame(prices.to_numpy(dtype=float), dates, prices.columns, copy=False)
    if not dates.is_monotonic_increasing:
        frame = frame.sort_index()
    blank = np.isnan(np.fmax.reduce(frame.to_numpy(), axis=1))
    if blank.any():
        frame = frame[~blank]
    _check_values(frame)
    return frame


def periods_per_year(dates: pd.DatetimeIndex) -> int:
    """How many prices make a year: 252 for weekdays, 365 with weekends, 52 weekly, 12 monthly."""
    if len(dates) < 2:
        raise InputError("At least two dates are needed to tell how often prices were taken.")
    gaps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    gap = float(np.median(gaps))
    if gap < 0.9:
        raise InputError(
            "There are several prices a day. Keep each day's last: "
            "prices.resample('D').last().dropna(how='all')."
        )
    few_and_close = len(gaps) < 10 and gap < 5
    if gap < 1.5 or few_and_close:
        _check_one_calendar(dates, gaps)
        trades_every_day = dates.day_of_week.nunique() == 7 and (gaps < 1.5).mean() > 0.9
        if trades_every_day:
            return 365
        return TRADING_DAYS
    for (lowest, highest), periods in _CALENDARS.items():
        if lowest <= gap <= highest:
            return periods
    raise InputError(
        f"Prices are typically {gap:g} days apart, which is not daily, weekly, monthly or "
        "quarterly. Resample them: prices.resample('W').last()."
    )


def _check_one_calendar(dates: pd.DatetimeIndex, gaps: np.ndarray, run: int = 12) -> None:
    """Refuse daily prices with a weekly or monthly stretch, as spliced histories have."""
    if len(gaps) < run:
        return
    windows = np.lib.stride_tricks.sliding_window_view(gaps >= 5, run)
    sparse = np.flatnonzero(windows.all(axis=1))
    if sparse.size:
        raise InputError(
            f"Most prices are daily, but from {name(dates[sparse[0]])} to "
            f"{name(dates[sparse[-1] + run])} some are a week or more apart. "
            "Keep the daily stretch, or resample all of them: prices.resample('ME').last()."
        )


def checked_dates(index: pd.Index) -> pd.DatetimeIndex:
    """The day of each price, from timestamps, dates, periods or text such as ``2020-03-31``.

    A period counts as its last day, when its price is known. No date may be missing or repeat.
    """
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp(how="end").normalize()
    dates = None
    if _gives_exact_days(index):
        with suppress(ValueError):
            dates = as_dates(index)
    if dates is None:
        raise InputError(_NEED_DATES)
    dates = dates.tz_localize(None)
    check_no_date_is_missing(dates)
    if dates.has_duplicates:
        raise InputError(f"More than one row is dated {repeated(dates)}. Keep one a date.")
    return dates


def _gives_exact_days(index: pd.Index) -> bool:
    """Text such as ``2020-03`` would put rows in order, but not say when a price was known."""
    if index.inferred_type == "string":
        return bool(index.dropna().str.fullmatch(r"\d{4}-\d\d?-\d\d?").all())
    return isinstance(index, pd.DatetimeIndex) or index.inferred_type == "date"


def _check_values(prices: pd.DataFrame) -> None:
    if prices.empty:
        raise InputError("There are no prices: every value is missing.")
    values = prices.to_numpy()
    lowest = np.fmin.reduce(values)
    highest = np.fmax.reduce(values)
    # Gross returns (1.01, 0.99, ...) hover around 1 and forget each value by the next.
    near_one = (lowest > 0.5) & (highest < 1.5)
    if not (near_one | (lowest <= 0) | np.isinf(highest)).any():
        return
    impossible = (values <= 0) | np.isinf(values)
    present = (~np.isnan(values)).sum(axis=0)
    suspects = prices.columns[near_one & (present >= 60)]
    gross = [ticker for ticker in suspects if _has_no_memory(prices[ticker])]
    signed = prices.columns[(values < 0).sum(axis=0) > 0.2 * present]
    if len(signed) or gross:
        raise InputError(
            f"The values of {names([*signed, *gross])} look like returns, not prices. "
            "Turn returns into prices first: (1 + returns).cumprod()."
        )
    if impossible.any():
        row, column = np.argwhere(impossible)[0]
        raise InputError(
            f"{name(prices.columns[column])} has the price {values[row, column]:g} on "
            f"{name(prices.index[row])}. Prices must be positive and finite; use NaN for a gap."
        )


def _has_no_memory(series: pd.Series) -> bool:
    values = series.dropna()
    return bool(values.std() > 0.002 and abs(values.autocorr()) < 0.3)
