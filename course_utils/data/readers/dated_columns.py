"""One column of numbers by date, such as the VIX or an interest rate."""

from pathlib import Path

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.words import name
from .dates import check_date_options
from .feature_files import _date_position, _dates
from .labels import find
from .sheet import open_sheet
from .tables import Grid


def read_column(
    path: str | Path, column: str, *, date_order: str | None = None, decimal: str | None = None
) -> pd.Series:
    """The numbers under a label, by the file's dates. Unlike prices, they may be zero or less."""
    check_date_options(date_order, None)
    with open_sheet(path, None, None) as opened:
        grid = Grid.of(opened, None).without_footer()
        wanted = find(column, grid.labels)
        dated = _date_position(grid, [p for p in range(len(grid.labels)) if p != wanted])
        values = grid.values(wanted, decimal)
        if dated is None or values.dtype.kind != "f" or np.isnan(values).all():
            raise InputError(f"It needs a column of dates, and only numbers under {name(column)}.")
        known = ~np.isnan(values)
        dates = _dates(grid, dated, date_order, known)
    return pd.Series(values[known], dates, name=grid.labels[wanted]).sort_index(kind="stable")
