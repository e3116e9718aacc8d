"""One split of the rows into training, validation and test parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.results import Result
from ...base.seeds import Seed, as_seed
from ...base.words import count, name
from ..inputs import aligned
from ..models import holds_classes
from .purging import Timeline

PARTS = ("train", "validation", "test")
SHARES = (0.6, 0.2, 0.2)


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
    horizon: int = 0,
    label_end: Any = None,
    embargo: int = 0,
    random_state: Seed = 0,
) -> Split:
    """Split rows into training, validation and test parts, 60:20:20 by default.

    Rows with dates are split in time order, however they are sorted, and rows of one date stay
    together. Other rows are shuffled, keeping the class shares of ``y`` in each part.

    Parameters
    ----------
    X : (rows, features)
    y : (rows,), optional
    shares : three positive numbers
    ends : two dates, optional
        Instead of ``shares``: the last dates of training and validation, as ``("2005", "2015")``.
    shuffle : bool, optional
        ``False`` keeps undated rows in their order. ``True`` shuffles even dated ones.
    horizon : int
        A label is known this many dates after its row. Rows whose label reaches the next part
        are purged: they belong to no part.
    label_end : Series, optional
        Instead of ``horizon``: the date on which each row's label is known.
    embargo : int
        This many further dates are left out before each later part.
    random_state : int, generator or None

    Returns
    -------
    Split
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
    shuffled = bool(time.dates is None and not timed if shuffle is None else shuffle)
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
    train, validation, test = parts
    return (
        split if isinstance(split, Split) else Split(train, validation, test, n_rows - len(every))
    )


def _shuffled(n_rows: int, y: np.ndarray | None, seed: int) -> np.ndarray:
    """The rows in random order, with each class spread evenly and starting at the front."""
    order = np.random.default_rng(seed).permutation(n_rows)
    if y is None or not holds_classes(y):
        return order
    classes = pd.Series(order).groupby(pd.factorize(y[order])[0])
    return order[(classes.cumcount() / classes.transform("size")).to_numpy().argsort(kind="stable")]
