"""Features, target, weights and dates, checked and lined up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse

from ...base.errors import InputError
from ...base.validation.dates import row_dates
from ...base.validation.tables import TableLike, matching_rows, repeated
from ...base.words import count, name
from .repeated_rows import arrangement


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled rows. ``y``, ``weights`` and ``dates`` are in the order of the rows of ``X``.

    Undated rows that are in time order have their positions for dates. ``groups`` has a number
    for each row, shared by those that are not independent, such as copies.
    """

    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray | None = None
    dates: pd.Index | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, positions: np.ndarray) -> "Rows":
        """The rows at these positions."""
        weights = _take(self.weights, positions)
        dates = _take(self.dates, positions)
        groups = _take(self.groups, positions)
        return Rows(self.X.iloc[positions], self.y[positions], weights, dates, groups)

    def with_weight(self) -> "Rows":
        """The rows whose weight is above zero."""
        if self.weights is None:
            return self
        return self.take(np.flatnonzero(self.weights))

    def total_weight(self) -> float:
        """The sum of the weights, or else the number of rows."""
        if self.weights is None:
            return len(self)
        return self.weights.sum()

    def shares(self) -> np.ndarray:
        """Each row's share of the total weight."""
        if self.weights is None:
            return np.full(len(self), 1 / len(self))
        if not self.weights.any():
            raise InputError("sample_weight is zero for all of the rows to be scored.")
        return self.weights / self.weights.sum()


def as_rows(X: TableLike | Rows, y: ArrayLike | None, weights: ArrayLike | None = None) -> Rows:
    """Check the three inputs. A pandas ``y`` or weight is matched to ``X`` by its index."""
    if isinstance(X, Rows):
        return X
    frame = as_frame(X)
    target = aligned(y, X, "y")
    _check_target(target, frame.index)

    # After a pipeline step that returns arrays, the row labels survive only in y.
    if not isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame):
        frame = frame.set_axis(y.index)
        X = frame
    row_weights = None
    if weights is not None:
        row_weights = _checked_weights(weights, X, frame.index)
    dates = row_dates(frame)
    if dates is not None:
        return Rows(frame, target, row_weights, dates)
    in_time_order, copies = arrangement(frame, target)
    if in_time_order and copies is None:
        dates = pd.RangeIndex(len(frame))
    elif in_time_order:
        dates = pd.Index(copies)
    return Rows(frame, target, row_weights, dates, copies)


def as_frame(X: TableLike) -> pd.DataFrame:
    """``X`` as a DataFrame with distinct column names. An array's columns are 0, 1, 2, ..."""
    if issparse(X):
        raise InputError("X is sparse. Make it dense first: X.toarray().")
    if isinstance(X, pd.DataFrame):
        frame = X
    else:
        values = np.asarray(X)
        if values.ndim != 2:
            raise InputError("X must be a table: a row an observation and a column a feature.")
        columns = getattr(X, "columns", None)
        frame = pd.DataFrame(values, columns=columns, copy=False).infer_objects()
    if frame.empty:
        n_rows, n_columns = frame.shape
        raise InputError(f"X is empty: {count(n_rows, 'row')} and {count(n_columns, 'column')}.")
    twice = repeated(frame.columns)
    if twice:
        raise InputError(f"More than one column is named {twice}. Rename or drop one.")
    return frame


def row_count(X: TableLike) -> int:
    """The number of rows of a table, which may be sparse or a list."""
    return np.shape(X)[0]


def aligned(values: ArrayLike | None, X: TableLike, argument: str) -> np.ndarray:
    """One value for each row of ``X``: by label if both are pandas objects, else by position."""
    shape = np.asarray(values).shape
    n_rows = row_count(X)
    if not shape or shape[1:] not in ((), (1,)):
        raise InputError(f"{argument} must be one column of values, one for each row of X.")
    if shape[0] != n_rows:
        raise InputError(f"X has {count(n_rows, 'row')} but {argument} has {shape[0]:,}.")
    index = X.index if isinstance(X, pd.Series | pd.DataFrame) else None
    array = np.asarray(matching_rows(values, index, argument)).ravel()
    if array.dtype == object:
        inferred = pd.Series(array, dtype=object).infer_objects().to_numpy()
        if inferred.dtype.kind in "biuf":
            return inferred
    return array


def _take(values: np.ndarray | pd.Index | None, positions: np.ndarray) -> np.ndarray | None:
    if values is None:
        return None
    return values[positions]


def _check_target(target: np.ndarray, index: pd.Index) -> None:
    if target.dtype.kind in "mMc":
        raise InputError(f"y must hold classes or real numbers, not {target.dtype}.")
    bad = pd.isna(target)
    if target.dtype.kind == "f":
        bad |= np.isinf(target)
    if bad.any():
        raise InputError(
            f"y is missing or infinite in {count(int(bad.sum()), 'row')}, first in row "
            f"{name(index[bad.argmax()])}. Drop those rows from X and y."
        )
    if target.dtype == object and pd.api.types.infer_dtype(target).startswith("mixed-integer"):
        raise InputError("y mixes numbers and text. Make it one or the other: y.astype(str).")


def _checked_weights(sample_weight: ArrayLike, X: TableLike, index: pd.Index) -> np.ndarray:
    given = aligned(sample_weight, X, "sample_weight")
    weights = np.array(pd.to_numeric(given, errors="coerce"), dtype=float)
    bad = ~np.isfinite(weights) | (weights < 0)
    if bad.any():
        raise InputError(
            f"sample_weight must be a number of at least 0, and is not in row "
            f"{name(index[bad.argmax()])}."
        )
    if not weights.any():
        raise InputError("sample_weight is zero for every row. At least one weight must be above.")
    return weights
