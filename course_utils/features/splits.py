"""Splitting rows so that nothing leaks from the rows that judge a model into those that fit it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from ..base.arguments import check_int
from ..base.errors import InputError
from ..base.results import Result
from ..base.words import count, name
from .models import as_seed, holds_classes
from .rows import aligned
from .timeline import timeline

PARTS = ("train", "validation", "test")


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
    shares: Sequence[float] = (0.6, 0.2, 0.2),
    ends: Sequence[Any] | None = None,
    shuffle: bool | None = None,
    horizon: int = 0,
    label_end: Any = None,
    embargo: int = 0,
    random_state: Any = 0,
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
        The last training date and the last validation date, such as ``("2005", "2015")``.
    shuffle : bool, optional
        ``False`` keeps undated rows in their order. ``True`` shuffles even dated ones.
    horizon : int
        A label is known this many dates after its row. Rows whose label reaches the next part
        are purged: they belong to no part.
    label_end : Series, optional
        Instead of ``horizon``: the date on which each row's label is known.
    embargo : int
        This many further dates are left out before each later part.
    random_state : int

    Returns
    -------
    Split
    """
    sizes = np.asarray(shares, dtype=float)
    if sizes.shape != (3,) or not (np.isfinite(sizes) & (sizes > 0)).all():
        raise InputError(f"shares must be three positive numbers, not {shares!r}.")
    parts, shuffled, dates = split_parts(
        X, y, sizes, ends, shuffle, horizon, label_end, embargo, as_seed(random_state)
    )
    train, validation, test = parts
    purged = len(X) - sum(map(len, parts))
    return Split(train, validation, test, purged, shuffled, dates)


def split_parts(
    X: Any,
    y: Any,
    shares: np.ndarray,
    ends: Sequence[Any] | None = None,
    shuffle: bool | None = None,
    horizon: int = 0,
    label_end: Any = None,
    embargo: int = 0,
    seed: int = 0,
) -> tuple[list[np.ndarray], bool, pd.Index | None]:
    """:func:`split_rows` for two or three parts: their rows, whether shuffled, and the dates."""
    time = timeline(X, y, horizon, label_end)
    embargo, n_rows = check_int(embargo, "embargo", least=0), len(time.start)
    timed = bool(horizon or embargo or label_end is not None or ends is not None)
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
            time.rows((time.start >= first) & (time.end + embargo < after))
            for first, after in zip([0, *edges], [*edges, np.inf], strict=True)
        ]
    for part, positions in zip(PARTS, parts, strict=False):
        if not len(positions):
            cure = "Check ends, horizon and embargo." if timed else "More rows or dates are needed."
            raise InputError(
                f"Splitting {count(n_rows, 'sample')} leaves the {part} part empty. {cure}"
            )
    return parts, shuffled, time.dates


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
        time = timeline(X, y, self.horizon, self.label_end)
        skipped = int(self.forward)
        if time.n_dates < self.n_splits + skipped:
            raise InputError(f"{count(time.n_dates, 'date')} cannot make {self.n_splits} folds.")
        stretches = np.array_split(np.arange(time.n_dates), self.n_splits + skipped)[skipped:]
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


def _shuffled(n_rows: int, y: np.ndarray | None, seed: int) -> np.ndarray:
    """The rows in random order, with each class spread evenly and starting at the front."""
    order = np.random.default_rng(seed).permutation(n_rows)
    if y is None or not holds_classes(y):
        return order
    classes = pd.Series(order).groupby(pd.factorize(y[order])[0])
    return order[(classes.cumcount() / classes.transform("size")).to_numpy().argsort(kind="stable")]
