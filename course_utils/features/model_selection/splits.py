"""Splitting rows so that nothing leaks from the held-out ones into those that fit a model."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, KFold, StratifiedKFold

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int
from ...base.validation.seeds import Seed, as_seed
from ...base.words import count, name
from ..inputs.rows import aligned, as_dates, date_numbers, row_dates
from ...base.time_order import holds_classes, in_time_order, label_overlap, target_series

PARTS = ("train", "validation", "test")
SHARES = (0.6, 0.2, 0.2)

Fold = tuple[np.ndarray, np.ndarray]


class Timeline:
    """Each row's date and the last date that its label depends on, as date numbers 0, 1, 2, ...

    Rows without dates are numbered as they stand. With neither ``horizon`` nor ``label_end``, the
    horizon is how far the target's autocorrelation reaches, up to a tenth of the dates.
    """

    def __init__(self, X: Any, y: Any, horizon: int | None, label_end: Any, embargo: int) -> None:
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if not n_rows:
            raise InputError("X has no rows.")
        if horizon and label_end is not None:
            raise InputError("Give horizon or label_end, not both.")
        labelled = [t for t in (X, y, label_end) if isinstance(t, pd.Series | pd.DataFrame)]
        rows = labelled[0] if labelled and len(labelled[0]) == n_rows else X
        self.dates = row_dates(rows)
        self.start = date_numbers(self.dates, n_rows)
        self.embargo = check_int(embargo, "embargo", least=0)
        self.purges = bool(horizon or embargo or label_end is not None)
        target = None if y is None else aligned(y, X, "y")
        self.ordered = self.dates is not None or self.purges or in_time_order(X, target)
        if horizon is None and label_end is None and self.ordered and target is not None:
            series = target_series(target, self.start, getattr(rows, "index", None))
            horizon = min(max(map(label_overlap, series)), int(self.start.max()) // 10)
        self.horizon = check_int(horizon or 0, "horizon", least=0)
        self.end = self.start + self.horizon
        if label_end is not None:
            self.end = np.maximum(_label_ends(label_end, rows, self.dates), self.start)

    def folds(self, n_splits: int, forward: bool, among: np.ndarray) -> Iterator[Fold]:
        """The purged folds of :class:`PurgedKFold`, made of the rows at these positions."""
        used, dates = np.isin(np.arange(len(self.start)), among), np.unique(self.start[among])
        if len(dates) < n_splits + forward:
            raise InputError(f"{count(len(dates), 'date')} cannot make {n_splits} folds.")
        stretches = np.array_split(dates, n_splits + forward)[int(forward) :]
        for fold, (first, last) in enumerate((s[[0, -1]] for s in stretches), start=1):
            held_out = used & (self.start >= first) & (self.start <= last)
            if forward:
                train = self.end + self.embargo < first
            else:
                train = (self.end < first) | (self.start > self.end[held_out].max() + self.embargo)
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


@dataclass(frozen=True, eq=False, repr=False)
class Split(Result):
    """Row positions of the three parts: use ``X.iloc[split.train]``, or unpack all three."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    purged: int = 0
    shuffled: bool = False
    dates: pd.Index | None = None

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.train, self.validation, self.test))

    def headline(self) -> str:
        how = "at random" if self.shuffled else "in time order"
        purged = f", with {count(self.purged, 'row')} purged at the edges" if self.purged else ""
        return f"{count(sum(map(len, self)) + self.purged, 'row')} split {how}{purged}."

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"rows": list(map(len, self))}, index=PARTS)
        if self.dates is not None and not self.shuffled:
            table["first"] = [name(self.dates[part].min()) for part in self]
            table["last"] = [name(self.dates[part].max()) for part in self]
        return table


def split_rows(
    X: Any,
    y: Any = None,
    *,
    shares: Sequence[float] = SHARES,
    ends: Sequence[Any] | None = None,
    shuffle: bool | None = None,
    horizon: int | None = None,
    label_end: Any = None,
    embargo: int = 0,
    random_state: Seed = 0,
) -> Split:
    """Split rows into training, validation and test parts, 60:20:20 by default.

    Rows with dates are split in time order, however they are sorted, and rows of one date stay
    together. Undated rows that resemble their neighbours keep their order too. Other rows are
    shuffled, keeping the class shares of ``y`` in each part.

    Parameters
    ----------
    X : (rows, features)
    y : (rows,), optional
    shares : three positive numbers
    ends : two dates, optional
        Instead of ``shares``: the last dates of training and validation, as ``("2005", "2015")``.
    shuffle : bool, optional
        ``False`` keeps undated rows in their order. ``True`` shuffles even dated ones.
    horizon : int, optional
        A label is known this many dates after its row. Rows whose label reaches the next part
        are purged: they belong to no part. By default it is estimated from ``y``.
    label_end : Series, optional
        Instead of ``horizon``: the date on which each row's label is known.
    embargo : int
        This many further dates are left out before each later part.
    random_state : int, generator or None
    """
    sizes = np.asarray(shares, dtype=float)
    if sizes.shape != (3,) or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise InputError(f"shares must be three positive numbers, not {shares!r}.")
    if ends is not None and tuple(sizes) != SHARES:
        raise InputError("Give shares or ends, not both.")
    time = Timeline(X, y, horizon, label_end, embargo)
    parts, shuffled = split_parts(X, y, time, sizes, as_seed(random_state), ends, shuffle)
    train, validation, test = parts
    return Split(train, validation, test, len(X) - sum(map(len, parts)), shuffled, time.dates)


def split_parts(
    X: Any,
    y: Any,
    time: Timeline,
    shares: np.ndarray,
    seed: int,
    ends: Sequence[Any] | None = None,
    shuffle: bool | None = None,
) -> tuple[list[np.ndarray], bool]:
    """:func:`split_rows` for two or three parts: their rows, and whether they were shuffled."""
    n_rows, timed = len(time.start), time.purges or ends is not None
    if shuffle and timed:
        raise InputError("Shuffled rows have no edges to purge. Leave shuffle unset.")
    shuffled = bool(not (time.ordered or timed) if shuffle is None else shuffle)
    cuts = (shares.cumsum()[:-1] / shares.sum() * n_rows).round().astype(int)
    if shuffled:
        order = _shuffled(n_rows, None if y is None else aligned(y, X, "y"), seed)
        parts = [np.sort(part) for part in np.split(order, cuts)]
    else:
        if ends is None:
            edges = np.sort(time.start)[cuts.clip(max=n_rows - 1)].tolist()
        elif isinstance(ends, str) or len(ends) != 2:
            raise InputError("ends must be two dates: the last of training and of validation.")
        else:
            edges = [time.dates_up_to(last) for last in ends]
        parts = [
            time.rows((time.start >= first) & (time.end + time.embargo < after))
            for first, after in zip([0, *edges], [*edges, np.inf], strict=True)
        ]
    for part, positions in zip(PARTS, parts, strict=False):
        if not len(positions):
            cure = "Check ends, horizon and embargo." if timed else "More rows or dates are needed."
            raise InputError(
                f"Splitting {count(n_rows, 'sample')} leaves the {part} part empty. {cure}"
            )
    return parts, shuffled


def k_folds(
    time: Timeline, y: np.ndarray, among: np.ndarray, n_splits: int, classifies: bool, seed: int
) -> list[Fold]:
    """Folds of the rows ``among``: shuffled, or for rows in time order purged and forward."""
    if time.ordered:
        return list(time.folds(n_splits, True, among))
    if len(among) < 2 * n_splits:
        raise InputError(f"{count(len(among), 'sample')} cannot make {n_splits} folds.")
    stratified = classifies and pd.Series(y[among]).value_counts().min() >= n_splits
    splitter = (StratifiedKFold if stratified else KFold)(n_splits, shuffle=True, random_state=seed)
    return [(among[train], among[test]) for train, test in splitter.split(among, y[among])]


def as_split(split: Any, n_rows: int) -> Split:
    """A Split of these rows, from one or from three arrays of positions."""
    parts = [np.asarray(part) for part in split]
    if len(parts) != 3 or any(
        part.ndim != 1 or part.dtype.kind not in "iu" or not part.size for part in parts
    ):
        raise InputError("split must be split_rows(X, y), or three arrays of row positions.")
    every = np.concatenate(parts)
    other_rows = isinstance(split, Split) and len(every) + split.purged != n_rows
    if other_rows or every.min() < 0 or every.max() >= n_rows:
        raise InputError(f"split was made for other rows than the {n_rows:,} of X.")
    if len(np.unique(every)) < len(every):
        raise InputError("split has a row in more than one part.")
    if isinstance(split, Split):
        return split
    return Split(parts[0], parts[1], parts[2], n_rows - len(every))


def _shuffled(n_rows: int, y: np.ndarray | None, seed: int) -> np.ndarray:
    """The rows in random order, with each class spread evenly and starting at the front."""
    order = np.random.default_rng(seed).permutation(n_rows)
    if y is None or not holds_classes(y):
        return order
    classes = pd.Series(order).groupby(pd.factorize(y[order])[0])
    return order[(classes.cumcount() / classes.transform("size")).to_numpy().argsort(kind="stable")]


@dataclass(eq=False, repr=False)
class PurgedKFold(BaseCrossValidator):
    """Folds of consecutive dates, without training rows whose labels overlap the held-out ones.

    After Marcos López de Prado, *Advances in Financial Machine Learning* (2018). Dates come from
    the index of ``X`` or ``y``, in any order; rows without dates are taken as in time order.

    Parameters
    ----------
    n_splits : int
    horizon : int, optional
        A label is known this many dates after its row. By default it is estimated from ``y``.
    label_end : Series, optional
        Instead of ``horizon``: the date on which each row's label is known.
    embargo : int
        Training also skips this many dates after the last held-out label ends, since their
        features look back into the fold. With ``forward``, they are skipped before the fold.
    forward : bool
        Train only on the past. The first of ``n_splits + 1`` stretches is then never held out.
    """

    n_splits: int = 5
    _: KW_ONLY
    horizon: int | None = None
    label_end: Any = None
    embargo: int = 0
    forward: bool = False

    def __post_init__(self) -> None:
        check_int(self.n_splits, "n_splits", least=1 if self.forward else 2)
        check_int(self.horizon or 0, "horizon", least=0)
        check_int(self.embargo, "embargo", least=0)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the positions of each fold's training and held-out rows, in time order."""
        time = Timeline(X, y, self.horizon, self.label_end, self.embargo)
        yield from time.folds(self.n_splits, self.forward, np.arange(len(time.start)))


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
    except TypeError:
        raise InputError("label_end must hold dates like those of X, time zone included.") from None
    if early.any():
        raise InputError(f"The label of {name(dates[early][0])} ends before it starts.")
    return dates.unique().sort_values().get_indexer(ends, method="pad")
