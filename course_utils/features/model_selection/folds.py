"""Folds for cross-validation: shuffled, or purged for rows in time order."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, KFold, StratifiedKFold

from ...base.errors import InputError
from ...base.validation.arguments import check_int
from ...base.validation.tables import TableLike
from ...base.words import count
from .timeline import Fold, Timeline

#: The folds that a test gets by default. One validation part is too few rows for weak clusters.
FOLDS = 5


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

    Examples
    --------
    The labels of rows 4 and 5 reach into the second fold, so it does not train on them.

    >>> first, second = PurgedKFold(2, horizon=2).split(np.zeros((12, 1)))
    >>> second
    (array([0, 1, 2, 3]), array([ 6,  7,  8,  9, 10, 11]))
    """

    n_splits: int = 5
    _: KW_ONLY
    horizon: int | None = None
    label_end: ArrayLike | None = None
    embargo: int = 0
    forward: bool = False

    def __post_init__(self) -> None:
        check_int(self.n_splits, "n_splits", least=1 if self.forward else 2)
        check_int(self.horizon or 0, "horizon", least=0)
        check_int(self.embargo, "embargo", least=0)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: TableLike, y: ArrayLike | None = None, groups: object = None
    ) -> Iterator[Fold]:
        """Yield the positions of each fold's training and held-out rows, in time order."""
        time = Timeline(X, y, self.horizon, self.label_end, self.embargo)
        yield from time.folds(self.n_splits, self.forward, np.arange(len(time.start)))


def k_folds(
    time: Timeline, y: np.ndarray, among: np.ndarray, n_splits: int, classifies: bool, seed: int
) -> list[Fold]:
    """Folds of the rows ``among``: shuffled, or for rows in time order purged and forward."""
    if time.ordered:
        return list(time.folds(n_splits, True, among))
    _, firsts = np.unique(time.originals[among], return_index=True)
    distinct = among[np.sort(firsts)]
    if len(among) < 2 * n_splits:
        raise InputError(f"{count(len(among), 'sample')} cannot make {n_splits} folds.")
    if len(distinct) < n_splits:
        raise InputError(f"{count(len(distinct), 'group')} of rows cannot make {n_splits} folds.")
    splitter = KFold(n_splits, shuffle=True, random_state=seed)
    if classifies and pd.Series(y[distinct]).value_counts().min() >= n_splits:
        splitter = StratifiedKFold(n_splits, shuffle=True, random_state=seed)
    folds = []
    for _, test in splitter.split(distinct, y[distinct]):
        held_out = np.isin(among, time.with_copies(distinct[test]))
        folds.append((among[~held_out], among[held_out]))
    return folds
