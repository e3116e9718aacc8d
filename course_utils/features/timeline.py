"""When each row's label starts and ends, for purging."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..base.arguments import check_int
from ..base.errors import InputError
from ..base.words import name, names
from .dates import as_dates, date_numbers, row_dates
from .rows import aligned


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's date and the last date that its label depends on, as date numbers 0, 1, 2, ..."""

    start: np.ndarray
    end: np.ndarray
    dates: pd.Index | None

    @property
    def n_dates(self) -> int:
        return int(self.start.max()) + 1

    def rows(self, wanted: np.ndarray) -> np.ndarray:
        """The positions of the wanted rows, in time order."""
        positions = np.flatnonzero(wanted)
        return positions[self.start[positions].argsort(kind="stable")]

    def dates_up_to(self, last: Any) -> int:
        """How many dates there are up to and including ``last``, which may be a whole year."""
        if self.dates is None:
            raise InputError("ends are dates, but the rows of X have none in their index.")
        calendar = self.dates.unique().sort_values()
        if isinstance(calendar, pd.DatetimeIndex) and isinstance(last, int | pd.Period):
            last = str(last)
        try:
            return int(calendar.slice_indexer(None, last).stop)
        except (TypeError, KeyError, ValueError) as error:
            raise InputError(f"ends holds {name(last)}, which is not a date like X's.") from error


def timeline(X: Any, y: Any, horizon: int, label_end: Any) -> Timeline:
    """The rows' timeline. Rows without dates are taken to be in time order already."""
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    if not n_rows:
        raise InputError("X has no rows.")
    labelled = [table for table in (X, y, label_end) if isinstance(table, pd.Series | pd.DataFrame)]
    rows = labelled[0] if labelled and len(labelled[0]) == n_rows else X
    dates = row_dates(rows)
    start = date_numbers(dates, n_rows)
    if label_end is None:
        return Timeline(start, start + check_int(horizon, "horizon", least=0), dates)
    if horizon:
        raise InputError("Give horizon or label_end, not both.")
    return Timeline(start, _label_ends(label_end, rows, dates, start), dates)


def _label_ends(label_end: Any, rows: Any, dates: pd.Index | None, start: np.ndarray) -> np.ndarray:
    if dates is None:
        raise InputError("label_end needs rows with dates in their index. Or use horizon.")
    if isinstance(label_end, pd.Series) and not label_end.index.equals(rows.index):
        # Inside another cross-validation, X is a part of the rows. A repeated label takes its
        # latest end, which can only purge more.
        latest = label_end.groupby(level=list(range(label_end.index.nlevels))).max()
        if len(absent := rows.index[~rows.index.isin(latest.index)]):
            raise InputError(f"label_end has no row {names(absent, 3)}.")
        label_end = latest.reindex(rows.index)
    ends = as_dates(pd.Index(aligned(label_end, rows, "label_end"), name="date"))
    if ends is not None and ends.hasnans:
        raise InputError(f"label_end is missing for the row dated {name(dates[ends.isna()][0])}.")
    try:
        if ends is None or (ends.dtype.kind == "M") != (dates.dtype.kind == "M"):
            raise TypeError
        early = ends < dates
    except TypeError as error:
        raise InputError(
            "label_end must hold dates like those of X, time zone included."
        ) from error
    if early.any():
        raise InputError(f"The label of {name(dates[early][0])} ends before it starts.")
    calendar = dates.unique().sort_values()
    return np.maximum(calendar.get_indexer(ends, method="pad"), start)
