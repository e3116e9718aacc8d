"""Training, validation and test rows, with no leak from the later parts into the earlier."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...base.errors import InputError
from ...base.results import Result
from ...base.time_order import holds_classes
from ...base.validation.seeds import Seed, as_seed
from ...base.validation.tables import TableLike
from ...base.words import count, name
from .timeline import Timeline

PARTS = ("train", "validation", "test")
SHARES = (0.6, 0.2, 0.2)


@dataclass(frozen=True, eq=False, repr=False)
class Split(Result):
    """Row positions of the three parts: use ``X.iloc[split.train]``, or unpack all three.

    Examples
    --------
    >>> split = split_rows(np.zeros((10, 1)), shuffle=False)
    >>> split.validation
    array([6, 7])
    >>> train, validation, test = split
    """

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    purged: int = 0
    shuffled: bool = False
    dates: pd.Index | None = None

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.train, self.validation, self.test))

    def headline(self) -> str:
        n_rows = sum(map(len, self)) + self.purged
        how = "at random" if self.shuffled else "in time order"
        if self.purged:
            how += f", with {count(self.purged, 'row')} purged at the edges"
        return f"{count(n_rows, 'row')} split {how}."

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"rows": list(map(len, self))}, index=PARTS)
        if self.dates is not None and not self.shuffled:
            table["first"] = [name(self.dates[part].min()) for part in self]
            table["last"] = [name(self.dates[part].max()) for part in self]
        return table


def split_rows(
    X: TableLike,
    y: ArrayLike | None = None,
    *,
    shares: Sequence[float] = SHARES,
    ends: Sequence[object] | None = None,
    shuffle: bool | None = None,
    horizon: int | None = None,
    label_end: ArrayLike | None = None,
    embargo: int = 0,
    random_state: Seed = 0,
) -> Split:
    """Split rows into training, validation and test parts, 60:20:20 by default.

    Rows with dates are split in time order, however they are sorted, and rows of one date stay
    together. Undated rows that resemble their neighbours keep their order too. Other rows are
    shuffled, keeping the class shares of ``y`` in each part and copies of a row together.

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

    Examples
    --------
    >>> X = pd.DataFrame({"x": range(100)}, pd.date_range("2024-01-01", periods=100))
    >>> split_rows(X, horizon=5)
    100 rows split in time order, with 10 rows purged at the edges.
               rows       first        last
    train        55  2024-01-01  2024-02-24
    validation   15  2024-03-01  2024-03-15
    test         20  2024-03-21  2024-04-09
    """
    sizes = np.asarray(shares, dtype=float)
    if sizes.shape != (3,) or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise InputError(f"shares must be three positive numbers, not {shares!r}.")
    if ends is not None and tuple(sizes) != SHARES:
        raise InputError("Give shares or ends, not both.")
    time = Timeline(X, y, horizon, label_end, embargo)
    timed = time.purges or ends is not None
    if shuffle and timed:
        raise InputError("Shuffled rows have no edges to purge. Leave shuffle unset.")
    if shuffle is None:
        shuffle = not (time.ordered or timed)
    train, validation, test = split_parts(time, sizes, shuffle, as_seed(random_state), ends)
    purged = len(time.start) - len(train) - len(validation) - len(test)
    return Split(train, validation, test, purged, bool(shuffle), time.dates)


def split_parts(
    time: Timeline,
    shares: np.ndarray,
    shuffle: bool,
    seed: int,
    ends: Sequence[object] | None = None,
) -> list[np.ndarray]:
    """The positions of the rows in each of two or three parts."""
    parts = _shuffled_parts(time, shares, seed) if shuffle else _parts_in_time(time, shares, ends)
    for part, positions in zip(PARTS, parts, strict=False):
        if len(positions):
            continue
        cure = "More rows or dates are needed."
        if time.purges or ends is not None:
            cure = "Check ends, horizon and embargo."
        samples = count(len(time.start), "sample")
        raise InputError(f"Splitting {samples} leaves the {part} part empty. {cure}")
    return parts


def as_split(split: Iterable[ArrayLike], n_rows: int) -> Split:
    """A Split of these rows, from one or from three arrays of positions."""
    parts = [np.asarray(part) for part in split]
    if len(parts) != 3 or not all(map(_holds_positions, parts)):
        raise InputError("split must be split_rows(X, y), or three arrays of row positions.")
    every = np.concatenate(parts)
    other_rows = isinstance(split, Split) and len(every) + split.purged != n_rows
    if other_rows or every.min() < 0 or every.max() >= n_rows:
        raise InputError(f"split was made for other rows than the {n_rows:,} of X.")
    if len(np.unique(every)) < len(every):
        raise InputError("split has a row in more than one part.")
    if isinstance(split, Split):
        return split
    train, validation, test = parts
    return Split(train, validation, test, purged=n_rows - len(every))


def _holds_positions(part: np.ndarray) -> bool:
    return part.ndim == 1 and part.dtype.kind in "iu" and part.size > 0


def _cuts(shares: np.ndarray, n_rows: int) -> np.ndarray:
    """How many rows come before each part but the first."""
    fractions = shares.cumsum()[:-1] / shares.sum()
    return (fractions * n_rows).round().astype(int)


def _parts_in_time(
    time: Timeline, shares: np.ndarray, ends: Sequence[object] | None
) -> list[np.ndarray]:
    n_rows = len(time.start)
    if ends is None:
        first_rows = _cuts(shares, n_rows).clip(max=n_rows - 1)
        edges = np.sort(time.start)[first_rows].tolist()
    elif isinstance(ends, str) or len(ends) != 2:
        raise InputError("ends must be two dates: the last of training and of validation.")
    else:
        edges = [time.dates_up_to(last) for last in ends]
    parts = []
    for first_date, next_part in pairwise([0, *edges, np.inf]):
        known_in_time = time.end + time.embargo < next_part
        parts.append(time.rows((time.start >= first_date) & known_in_time))
    return parts


def _shuffled_parts(time: Timeline, shares: np.ndarray, seed: int) -> list[np.ndarray]:
    _, first_rows = np.unique(time.originals, return_index=True)
    order = np.random.default_rng(seed).permutation(first_rows)
    if time.target is not None and holds_classes(time.target):
        order = _with_classes_spread(order, time.target)
    parts = np.split(order, _cuts(shares, len(order)))
    return [time.with_copies(part) for part in parts]


def _with_classes_spread(order: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The same rows, with each class spread evenly through them and starting at the front."""
    codes, _ = pd.factorize(y[order])
    classes = pd.Series(order).groupby(codes)
    place_in_class = classes.cumcount() / classes.transform("size")
    return order[place_in_class.to_numpy().argsort(kind="stable")]
