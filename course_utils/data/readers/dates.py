"""Cells into dates, with the order of day, month and year settled for the whole column."""

import functools
import re
import zoneinfo
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...base.errors import InputError
from ...base.validation.arguments import check_option
from ...base.words import name
from ..errors import AmbiguousInput

DateOrder = Literal["dmy", "mdy", "ymd"]

_WORD = r"[^\W\d_]"
_PART = rf"(?:\d{{1,4}}|{_WORD}{{3,10}})"
_STAMP = re.compile(
    rf"(?:{_WORD}{{2,10}}\.?,?\s+(?=(?:{_PART}[-/.,\s]+){{2}}\d+\b(?!:)))?"  # a weekday
    rf"(?P<date>\d{{8}}|{_PART}(?:[-/.,\s]+{_PART}){{1,2}}?|\d\d?{_WORD}{{3}}\d{{2,4}})\.?"
    r"(?:(?:T|,?\s+)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"\s*(?P<half>[AaPp][Mm])?\s*(?P<zone>Z|[A-Z]{3,4}|[-+]\d\d(?::?\d\d)?)?)?"
)
_DAY_COUNT = re.compile(r"\d{5}(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(\d{9,10}?)(?:000){0,3}")
_YEAR_MONTH = re.compile(r"((?:18|19|20)\d\d)(0[1-9]|1[012])")
_YEAR = r"(?:18|19|20)\d\d"
_SHORT = r"m?\d\d?"
_DASHED_DATE = re.compile(
    rf"{_YEAR}-{_SHORT}(-\d\d?)?|({_SHORT}-)?{_SHORT}-{_YEAR}|{_SHORT}-{_SHORT}-\d\d|m\d\d?-\d\d"
)
_QUARTER = re.compile(r"(\d{4})[- ]?[Qq]([1-4])|[Qq]([1-4])[- ](\d{4})")
_WHOLE = re.compile(r"^(\d{4,})[.,]0+$")

#: Month names have become ``m1`` to ``m12`` by the time these are tried.
_CERTAIN = ("%Y-%m-%d", "%Y-m%m-%d", "%d-m%m-%Y", "m%m-%d-%Y", "m%m-%d-%y")
_MONTHS = ("%Y-%m", "%m-%Y", "%Y-m%m", "m%m-%Y", "m%m-%y")
_ORDERS = {
    "dmy": ("%d-%m-%Y", "%d-%m-%y", "%d-m%m-%y"),
    "mdy": ("%m-%d-%Y", "%m-%d-%y", "%d-m%m-%y"),
    "ymd": ("%y-%m-%d", "%y-m%m-%d"),
}
_COUNTED = "days"  # the shape of a spreadsheet's count of days
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "sv", "da", "tr")


class Dates(NamedTuple):
    """A column of dates: row i holds ``distinct[codes[i]]``, which is NaT where it is no date."""

    codes: np.ndarray
    distinct: pd.DatetimeIndex
    texts: pa.Array
    #: Whether any cell names its time zone.
    zoned: bool = False


@functools.lru_cache(maxsize=4096)
def is_date(cell: str, counted: bool = False) -> bool:
    """Whether a trimmed cell looks like a date. ``counted`` admits day counts and Unix time."""
    cell = _WHOLE.sub(r"\1", cell)
    if counted and any(kind.fullmatch(cell) for kind in (_DAY_COUNT, _UNIX_TIME, _YEAR_MONTH)):
        return True
    stamp = _STAMP.fullmatch(cell)
    if stamp is None:
        return _QUARTER.fullmatch(cell) is not None
    if stamp["date"].isdigit():
        return re.fullmatch(r"(18|19|20)\d\d(0[1-9]|1[012])[0-3]\d", stamp["date"]) is not None
    decimal = re.fullmatch(r"\d+\.\d+|.*\d,\d.*", stamp["date"])
    return not decimal and _DASHED_DATE.fullmatch(_dashed(stamp["date"])) is not None


def check_date_options(order: str | None, timezone: str | None) -> None:
    """Refuse an order or a time zone that does not exist."""
    if order is not None:
        check_option(order, "date_order", _ORDERS)
    try:
        if timezone is not None:
            zoneinfo.ZoneInfo(timezone)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{name(timezone)} is no time zone like 'Asia/Tokyo'.") from None


def parse_dates(
    cells: pa.ChunkedArray,
    order: str | None,
    timezone: str | None,
    where: Callable[[int], str],
) -> Dates:
    """Each cell's date and clock time as written, whatever its offset from UTC.

    With ``timezone``, cells that name a moment (an offset, or Unix time) are first moved there.
    A month, quarter or year stands for its last day.
    """
    encoded = pc.dictionary_encode(cells.cast(pa.string())).combine_chunks()
    codes = encoded.indices.to_numpy()
    texts = pc.utf8_trim_whitespace(encoded.dictionary)

    def quote(code: int) -> str:
        return f"{where(int((codes == code).argmax()))} holds {name(texts[code].as_py()[:40])}"

    try:
        days = texts.cast(pa.date32()).to_numpy(zero_copy_only=False)
        return Dates(codes, pd.DatetimeIndex(days.astype("M8[us]")), texts)
    except pa.ArrowInvalid:  # not all like 2024-01-31
        stamps = list(map(_stamp, texts.to_pylist()))
    dates, shapes, seconds, offsets = map(np.array, zip(*stamps, strict=True))
    clock = _calendar_days(dates, shapes, order, quote) + seconds.astype("m8[s]")
    counted = shapes == _COUNTED
    if 0 < counted.mean() < 0.5 and not _in_order(clock):
        clock[counted] = np.datetime64("NaT", "us")  # stray numbers among dates
    elif counted.any() and _misses_a_weekday(pd.DatetimeIndex(clock)):
        raise InputError(
            f"{quote(0)}. Counted from 1900, as spreadsheets do, such dates put trading days on "
            "weekends. Save them as dates like 2024-01-31."
        )
    local = pd.DatetimeIndex(clock)
    zoned = ~np.isnan(offsets)
    if timezone is not None and zoned.any():
        utc = (local - pd.to_timedelta(offsets, unit="min")).tz_localize("UTC")
        local = utc.tz_convert(timezone).tz_localize(None).as_unit("us").where(zoned, local)
    return Dates(codes, local, texts, bool(zoned.any()))


class _Stamp(NamedTuple):
    """A cell taken apart: ``31 Jan 2024 09:30`` has the date ``31-m1-2024``, shaped ``n-mn-Y``."""

    date: str = ""
    shape: str = ""
    seconds: int = 0
    offset_minutes: float = np.nan


@functools.lru_cache(maxsize=32_768)
def _stamp(cell: str) -> _Stamp:
    cell = _WHOLE.sub(r"\1", cell)
    if _DAY_COUNT.fullmatch(cell):
        return _Stamp("1899-12-30", _COUNTED, round(86_400 * float(cell.replace(",", "."))))
    unix = _UNIX_TIME.fullmatch(cell)
    if unix:
        return _Stamp("1970-01-01", "Y-n-n", int(unix[1]), 0)
    month = _YEAR_MONTH.fullmatch(cell)
    if month:
        return _Stamp(f"{month[1]}-{month[2]}", "Y-n")
    quarter = _QUARTER.fullmatch(cell)
    if quarter:
        year = quarter[1] or quarter[4]
        last_month = 3 * int(quarter[2] or quarter[3])
        return _Stamp(f"{year}-{last_month}", "Y-n")
    if re.fullmatch(_YEAR, cell):
        return _Stamp(f"{cell}-12", "Y-n")
    parts = _STAMP.fullmatch(cell)
    if parts is None:
        return _Stamp()
    hour, minute, second = (int(parts[unit] or 0) for unit in ("hour", "minute", "second"))
    if parts["half"]:
        hour %= 12
        if parts["half"].lower() == "pm":
            hour += 12
    date = _dashed(parts["date"])
    shape = re.sub(r"\d{3,}", "Y", date)
    shape = re.sub(r"\d+", "n", shape)
    seconds = 3600 * hour + 60 * minute + second
    return _Stamp(date, shape, seconds, _offset_minutes(parts["zone"] or ""))


def _dashed(date: str) -> str:
    """``31 Jan 2024`` as ``31-m1-2024``, and ``20240131`` as ``2024-01-31``."""
    if date.isdigit():
        return f"{date[:4]}-{date[4:6]}-{date[6:]}"
    parts = re.findall(rf"\d+|{_WORD}+", date.lower())
    return "-".join(part if part.isdigit() else f"m{_month(part)}" for part in parts)


@functools.lru_cache(maxsize=256)
def _month(word: str) -> int | None:
    """The month that a name or its abbreviation stands for in the first language that has it."""
    from babel.dates import get_month_names

    for language in _LANGUAGES:
        months = set()
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for month, full in get_month_names(width, context, language).items():
                    if full.lower().startswith(word):
                        months.add(month)
        if len(months) == 1:
            return months.pop()
    if word == "mrz":  # as German spreadsheets write March
        return 3
    return None


def _calendar_days(
    dates: np.ndarray, shapes: np.ndarray, order: str | None, quote: Callable[[int], str]
) -> np.ndarray:
    certain = _read_as(_CERTAIN, dates, shapes)
    readings = {}
    for kind, formats in _ORDERS.items():
        if order in (None, kind):
            readings[kind] = np.where(np.isnat(certain), _read_as(formats, dates, shapes), certain)
    failures = {kind: np.isnat(days).sum() for kind, days in readings.items()}
    if min(failures.values()) == len(dates):
        months = pd.DatetimeIndex(_read_as(_MONTHS, dates, shapes))
        return (months + pd.offsets.MonthEnd(0)).to_numpy()
    best = {kind: readings[kind] for kind in readings if failures[kind] == min(failures.values())}
    if "ymd" in best and len(best) > 1:
        # With two-digit years most columns can also be read backwards, but then fall out of order.
        if not _in_order(best["ymd"]):
            del best["ymd"]
        elif sum(map(_in_order, best.values())) == 1:
            return best["ymd"]
    days, *others = best.values()
    _refuse_half_converted(days, ~np.isnat(certain), quote)
    for other in others:
        differ = np.flatnonzero((days < other) | (days > other))
        if differ.size:
            at = int(differ[0])
            cause = (
                f"{quote(at)}, which may be {days[at].item().date()} or {other[at].item().date()}."
            )
            raise AmbiguousInput(cause, "date_order", *best)
    return days


def _read_as(formats: tuple[str, ...], dates: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Each date by the one of these formats that has its shape, and NaT if none has."""
    days = np.full(len(dates), np.datetime64("NaT", "us"))
    for spelling in formats:
        fitting = shapes == re.sub("%[dmy]", "n", spelling).replace("%Y", "Y")
        fitting |= (shapes == _COUNTED) & (spelling == "%Y-%m-%d")
        if not fitting.any():
            continue
        read = pd.to_datetime(dates[fitting], format=spelling, errors="coerce").as_unit("us")
        if "%y" in spelling:
            past = ~(read.year > pd.Timestamp.now().year + 1)
            read = read.where(past, read - pd.DateOffset(years=100))
            years = np.unique(read.dropna().year)
            if years.size > 1 and not _in_order(read.to_numpy()):
                # A history from '26 to '00 starts in 1926: its years leave the least gap that way.
                gap = np.diff(years, append=years[0] + 100).argmax()
                read = read.where(~(read.year > years[gap]), read - pd.DateOffset(years=100))
        days[fitting] = read.where((read.year > 1600) & (read.year < 2200))
    return days


def _in_order(days: np.ndarray) -> bool:
    dates = pd.DatetimeIndex(days).dropna()
    return dates.is_monotonic_increasing or dates.is_monotonic_decreasing


def _refuse_half_converted(
    days: np.ndarray, typed: np.ndarray, quote: Callable[[int], str]
) -> None:
    """A spreadsheet in the wrong locale swaps day and month where it can, and leaves the rest."""
    left = ~typed & ~np.isnat(days)
    if not (typed.any() and left.any()) or _in_order(days):
        return
    day = pd.DatetimeIndex(days).day
    if day[typed].max() <= 12 < day[left].min():
        raise InputError(
            f"{quote(int(left.argmax()))} as text, while days up to the 12th are stored as dates. "
            "A spreadsheet has swapped their day and month. Use the original file."
        )


def _offset_minutes(zone: str) -> float:
    if zone in ("Z", "UTC", "GMT"):
        return 0
    if not zone.startswith(("+", "-")):
        return np.nan
    digits = zone[1:].replace(":", "")
    minutes = 60 * int(digits[:2]) + int(digits[2:] or 0)
    if zone.startswith("-"):
        return -minutes
    return minutes


def _misses_a_weekday(dates: pd.DatetimeIndex) -> bool:
    """Whether daily dates have weekends while some weekday never occurs."""
    days = set(dates.dropna().day_of_week)
    return len(dates) >= 10 and len(days) == 5 and bool(days & {5, 6})
