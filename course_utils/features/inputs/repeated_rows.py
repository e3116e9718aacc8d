"""Rows that were saved more than once. A split must keep them together, or it leaks."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ...base.errors import InputError
from ...base.time_order import (
    MAX_ROWS,
    holds_classes,
    holds_dates,
    holds_panel_years,
    in_time_order,
)
from ...base.validation.tables import TableLike
from ...base.words import name

#: Few distinct rows that each come many times are the combinations of a few categories, and a
#: model must meet each one in training. So copies need this many distinct rows,
MANY_DISTINCT = 100
#: or else this many, with no more than this many rows for each.
SOME_DISTINCT = 10
FEW_REPEATS = 4
#: Copies share their label. Rows that agree by chance often do not.
SAME_LABEL = 2 / 3
#: Replicates of a measurement differ by at most this share of the variance of the target's ranks.
REPLICATE_VARIANCE = 0.1
#: A column is continuous if this share of the distinct rows have a value of their own. Rows do
#: not agree by chance in two such columns, so they are copies whatever their labels.
CONTINUOUS = 0.9


class Arrangement(NamedTuple):
    """How rows without dates depend on one another."""

    in_time_order: bool
    #: A number for each row, which its copies share, counting up from 0. None if there are none.
    copies: np.ndarray | None


def arrangement(X: TableLike, y: np.ndarray | None) -> Arrangement:
    """Whether undated rows are in time order, judged without their copies, and those copies."""
    if isinstance(X, pd.DataFrame):
        _refuse_date_columns(X)
    copies = _copy_numbers(X, y)
    if copies is None:
        return Arrangement(in_time_order(X, y), None)
    _, originals = np.unique(copies, return_index=True)
    table = pd.DataFrame(X).iloc[originals]
    if y is not None:
        y = y[originals]
    if not in_time_order(table, y):
        return Arrangement(False, copies)
    # A copy is dated with its original. A series of coarse values can come back by itself,
    # though, and moving such a row to its first visit would show a model the future.
    if table.nunique().max() < len(table) / 2:
        return Arrangement(True, None)
    return Arrangement(True, copies)


def _refuse_date_columns(X: pd.DataFrame) -> None:
    """Rows of one date would fall on both sides of a split, and a model would learn the dates."""
    for label, column in X.iloc[:MAX_ROWS].items():
        is_text_or_time = column.dtype.kind in "OM"
        if holds_panel_years(column) or (is_text_or_time and holds_dates(column)):
            raise InputError(
                f"Column {name(label)} holds dates. Make it the index of X and y, so that the rows "
                f"are split in time order: table.set_index({name(label)}). If it does not say when "
                "a row was observed, drop it or turn it into an age."
            )


def _copy_numbers(X: TableLike, y: np.ndarray | None) -> np.ndarray | None:
    if issparse(X) or np.ndim(X) > 2:
        return None
    hashes = pd.util.hash_pandas_object(pd.DataFrame(X), index=False, categorize=False)
    numbers, distinct = pd.factorize(hashes)
    if len(distinct) == len(numbers) or len(distinct) < SOME_DISTINCT:
        return None
    n_values = pd.DataFrame(X).select_dtypes("floating").nunique()
    if (n_values >= CONTINUOUS * len(distinct)).sum() >= 2:
        return numbers
    if len(distinct) < MANY_DISTINCT and len(numbers) > FEW_REPEATS * len(distinct):
        return None
    if y is not None and not _labels_agree(y, numbers):
        return None
    return numbers


def _labels_agree(y: np.ndarray, numbers: np.ndarray) -> bool:
    """Whether rows of one number mostly have the same label, or nearly the same quantity."""
    is_repeated = np.bincount(numbers) > 1
    n_labels = pd.Series(y).groupby(numbers).nunique()
    if (n_labels[is_repeated] == 1).mean() >= SAME_LABEL:
        return True
    if holds_classes(y):
        return False
    ranks = pd.Series(y).rank()
    within = ranks.groupby(numbers).var().mean()
    return bool(within <= REPLICATE_VARIANCE * ranks.var())
