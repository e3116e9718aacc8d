"""When each row's label starts and ends, and folds purged of overlapping labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from ...base.arguments import check_int
from ...base.errors import InputError
from ...base.words import count, name
from ..dates import as_dates, date_numbers, row_dates
from ..inputs import aligned


class Timeline:
    """Each row's date and the last date that its label depends on, as date numbers 0, 1, 2, ...

    Rows without dates are taken to be in time order already.
    """

    def __init__(self, X: Any, y: Any, horizon: int, label_end: Any, embargo: int) -> None:
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if not n_rows:
            raise InputError("X has no rows.")
        if horizon and label_end is not None:
            raise InputError("Give horizon or label_end, not both.")
        labelled = [t for t in (X, y, label_end) if isinstance(t, pd.Series | pd.DataFrame)]
        rows = labelled[0] if labelled and len(labelled[0]) == n_rows else X
        self.dates = row_dates(rows)
        self.start = date_numbers(self.dates, n_rows)
        self.end = self.start + check_int(horizon, "horizon", least=0)
        if label_end is not None:
            self.end = np.maximum(_label_ends(label_end, rows, self.dates), self.start)
        self.embargo = check_int(embargo, "embargo", least=0)
        self.purges = bool(horizon or embargo or label_end is not None)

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


class PurgedKFold(BaseCrossValidator):
    """Folds of consecutive dates, without training rows whose labels overlap the held-out ones.

    After Marcos López de Prado, *Advances in Financial Machine Learning* (2018). Dates come from
    the index of ``X`` or ``y``, in any order; rows without dates are taken as in time order.

    Parameters
    ----------
    n_splits : int
    horizon : int
        A label is known this many dates after its row.
    label_end : Series, optional
        Instead of ``horizon``: the date on which each row's label is known.
    embargo : int
        Training also skips this many dates after the last held-out label ends, since their
        features look back into the fold. With ``forward``, they are skipped before the fold.
    forward : bool
        Train only on the past. The first of ``n_splits + 1`` stretches is then never held out.
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        horizon: int = 0,
        label_end: Any = None,
        embargo: int = 0,
        forward: bool = False,
    ) -> None:
        self.n_splits = check_int(n_splits, "n_splits", least=1 if forward else 2)
        self.horizon = check_int(horizon, "horizon", least=0)
        self.label_end = label_end
        self.embargo = check_int(embargo, "embargo", least=0)
        self.forward = forward

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the positions of each fold's training and held-out rows, in time order."""
        time = Timeline(X, y, self.horizon, self.label_end, self.embargo)
        n_dates, skipped = int(time.start.max()) + 1, int(self.forward)
        if n_dates < self.n_splits + skipped:
            raise InputError(f"{count(n_dates, 'date')} cannot make {self.n_splits} folds.")
        stretches = np.array_split(np.arange(n_dates), self.n_splits + skipped)[skipped:]
        for fold, dates in enumerate(stretches, start=1):
            held_out = (time.start >= dates[0]) & (time.start <= dates[-1])
            if self.forward:
                train = time.end + self.embargo < dates[0]
            else:
                later = time.start > time.end[held_out].max() + self.embargo
                train = (time.end < dates[0]) | later
            if not train.any():
                raise InputError(
                    f"Purging leaves fold {fold} no training rows. Use a shorter horizon or "
                    "embargo, or more rows."
                )
            yield time.rows(train), time.rows(held_out)


def _label_ends(label_end: Any, rows: Any, dates: pd.Index | None) -> np.ndarray:
    if dates is None:
        raise InputError("label_end needs rows with dates in their index. Or use horizon.")
    if isinstance(label_end, pd.Series) and not label_end.index.equals(rows.index):
        # Inside another cross-validation, X is a part of the rows. A repeated label takes its
        # latest end, which can only purge more.
        latest = label_end.groupby(level=list(range(label_end.index.nlevels))).max()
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
    return dates.unique().sort_values().get_indexer(ends, method="pad")
