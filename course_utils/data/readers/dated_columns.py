"""A table's column of dates, and one column of numbers by date, such as the VIX."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.words import fold, name, names
from ..errors import AmbiguousInput
from .dates import check_date_options, is_date, parse_dates
from .labels import Field, field_of, find
from .sheet import open_sheet
from .tables import Grid

_TIME = re.compile(r"(?i:time(stamp)?|epoch|unix|(\b|_)(ts|at|t))(\b|_)")


def read_column(
    path: str | Path,
    column: str,
    *,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.Series:
    """The numbers under a label, by their dates as written. They may be zero or less."""
    check_date_options(date_order, None)
    with open_sheet(path, None, encoding) as opened:
        grid = Grid.of(opened, None).without_footer()
        wanted = find(column, grid.labels)
        dated = date_position(grid, [p for p in range(len(grid.labels)) if p != wanted])
        values = grid.values(wanted, decimal)
        if dated is None or values.dtype.kind != "f" or np.isnan(values).all():
            raise InputError(f"It needs a column of dates, and only numbers under {name(column)}.")
        known = ~np.isnan(values)
        dates = dates_of(grid, dated, date_order, None, known)
    return pd.Series(values[known], dates, name=grid.labels[wanted]).sort_index(kind="stable")


def holds_dates(grid: Grid, position: int) -> bool:
    """Whether most of a column's first cells are dates."""
    label = grid.labels[position]
    named = field_of(label) is Field.DATE or re.search(r"(?i)(^|[\W_])date($|[\W_])", label)
    cells = [str(cell).strip() for cell in grid.columns[position][:20].to_pylist()]
    # A count of days under "time" or "period" is likelier a duration than a date.
    counted = bool(named) and label.lower() not in ("time", "period", "day")
    # Under any label that speaks of time, ten digits or more are Unix time.
    counted |= bool(_TIME.search(label)) and all(len(cell) >= 10 for cell in cells if cell)
    dates = sum(is_date(cell, counted) for cell in cells)
    return dates > sum(map(bool, cells)) / 2


def date_position(grid: Grid, positions: list[int]) -> int | None:
    """Which of these columns dates the rows, if any."""
    dated = [position for position in positions if holds_dates(grid, position)]
    named = [position for position in dated if field_of(grid.labels[position]) is Field.DATE]
    if len(dated) > 1 and len(named) != 1:
        found = [grid.labels[position] for position in dated]
        raise AmbiguousInput(
            f"Several columns hold dates: {names(found)}.", "date_column", found[0]
        )
    # Dates that cannot be read must be refused, or the rows would be shuffled through time.
    unread = [p for p in positions if fold(grid.labels[p]) in ("date", "datetime", "timestamp")]
    return next(iter(named + dated + unread), None)


def dates_of(
    grid: Grid, position: int, order: str | None, timezone: str | None, kept: np.ndarray
) -> pd.DatetimeIndex:
    """The dates of the ``kept`` rows, each of which must have one."""
    where = partial(grid.where, position=position)
    parsed = parse_dates(grid.columns[position], order, timezone, where)
    dates = parsed.distinct[parsed.codes]
    bad = np.flatnonzero(dates.isna() & kept)
    if bad.size:
        text = parsed.texts[parsed.codes[bad[0]]].as_py()
        raise InputError(
            f"{where(bad[0])} holds {name(text[:40])}, which is not a date. "
            "Mend it, or drop the column."
        )
    return dates[kept].rename("date")
