"""When each row was observed, and when its label became known."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...base.errors import InputError
from ...base.validation.arguments import check_int
from ...base.validation.dates import as_dates, date_numbers, row_dates
from ...base.validation.tables import TableLike
from ...base.words import count, name
from ..inputs.label_overlap import label_overlap, target_series
from ..inputs.repeated_rows import arrangement
from ..inputs.rows import aligned, row_count

#: The positions of the training rows, and of the held-out rows.
Fold: TypeAlias = tuple[np.ndarray, np.ndarray]


class Timeline:
    """Each row's date and the last date that its label depends on, as date numbers 0, 1, 2, ...

    Rows without dates are numbered as they stand, and copies as their original.
    With neither ``horizon`` nor ``label_end``, the
    horizon is how far the target's autocorrelation reaches, up to a tenth of the dates.
    """

    def __init__(
        self,
        X: TableLike,
        y: ArrayLike | None,
        horizon: int | None,
        label_end: ArrayLike | None,
        embargo: int,
    ) -> None:
        n_rows = row_count(X)
        if not n_rows:
            raise InputError("X has no rows.")
        if horizon and label_end is not None:
            raise InputError("Give horizon or label_end, not both.")
        labelled = _with_row_labels(X, y, label_end)
        self.target = None
        if y is not None:
            self.target = aligned(y, X, "y")
        self.dates = row_dates(labelled)
        self.embargo = check_int(embargo, "embargo", least=0)
        self.purges = bool(horizon or embargo or label_end is not None)
        self.ordered = True
        self.start = date_numbers(self.dates, n_rows)
        #: A number for each row, shared by those that a shuffle must keep together.
        self.originals = np.arange(n_rows)
        if self.dates is None:
            in_time_order, copies = arrangement(X, self.target)
            self.ordered = in_time_order or self.purges
            if copies is not None:
                self.originals = copies
                if in_time_order:
                    self.start = copies

        if horizon is None and label_end is None:
            horizon = self._estimated_horizon(getattr(labelled, "index", None))
        self.end = self.start + check_int(horizon or 0, "horizon", least=0)
        if label_end is not None:
            self.end = np.maximum(_label_ends(label_end, labelled, self.dates), self.start)

    def _estimated_horizon(self, index: pd.Index | None) -> int:
        if self.target is None or not self.ordered:
            return 0
        series = target_series(self.target, self.start, index)
        overlap = max(map(label_overlap, series))
        return min(overlap, int(self.start.max()) // 10)

    def folds(self, n_splits: int, forward: bool, among: np.ndarray) -> Iterator[Fold]:
        """The purged folds of :class:`PurgedKFold`, made of the rows at these positions."""
        used = np.isin(np.arange(len(self.start)), among)
        dates = np.unique(self.start[among])
        n_stretches = n_splits + 1 if forward else n_splits
        if len(dates) < n_stretches:
            raise InputError(f"{count(len(dates), 'date')} cannot make {n_splits} folds.")
        stretches = np.array_split(dates, n_stretches)[-n_splits:]
        for fold, stretch in enumerate(stretches, start=1):
            held_out = used & (self.start >= stretch[0]) & (self.start <= stretch[-1])
            if forward:
                train = self.end + self.embargo < stretch[0]
            else:
                before = self.end < stretch[0]
                after = self.start > self.end[held_out].max() + self.embargo
                train = before | after
            if not (train & used).any():
                raise InputError(
                    f"Purging leaves fold {fold} no training rows. Use a shorter horizon or "
                    "embargo, or more rows."
                )
            yield self.rows(train & used), self.rows(held_out)

    def rows(self, wanted: np.ndarray) -> np.ndarray:
        """The positions of the wanted rows, in time order."""
        positions = np.flatnonzero(wanted)
        return positions[self.start[positions].argsort(kind="stable")]

    def with_copies(self, positions: np.ndarray) -> np.ndarray:
        """The positions of these rows and of their copies, in order."""
        return np.flatnonzero(np.isin(self.originals, self.originals[positions]))

    def dates_up_to(self, last: object) -> int:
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


def _with_row_labels(X: TableLike, *others: ArrayLike | None) -> TableLike:
    """The first pandas object among these, if it has the rows of ``X``, or else ``X``."""
    labelled = [table for table in (X, *others) if isinstance(table, pd.Series | pd.DataFrame)]
    if labelled and len(labelled[0]) == row_count(X):
        return labelled[0]
    return X


def _label_ends(label_end: ArrayLike, rows: pd.DataFrame, dates: pd.Index | None) -> np.ndarray:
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
    unlike = InputError("label_end must hold dates like those of X, time zone included.")
    if ends is None or (ends.dtype.kind == "M") != (dates.dtype.kind == "M"):
        raise unlike
    try:
        early = ends < dates
    except TypeError:
        raise unlike from None
    if early.any():
        raise InputError(f"The label of {name(dates[early][0])} ends before it starts.")
    return dates.unique().sort_values().get_indexer(ends, method="pad")
