"""Tables of numbers: checking them, and carrying their pandas labels through to results."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ..words import count, name, names

#: A DataFrame, Series, array or list with a row an observation and a column a feature.
TableLike: TypeAlias = pd.DataFrame | pd.Series | ArrayLike
#: A Series, array or list with a label for each row. The labels may be numbers or names.
LabelsLike: TypeAlias = pd.Series | np.ndarray | Sequence[Hashable]
#: A result with a value for each row: a Series on the input's index, or else an array.
RowValues: TypeAlias = pd.Series | np.ndarray
#: A result with rows and columns: a DataFrame for pandas input, or else an array.
TableValues: TypeAlias = pd.DataFrame | np.ndarray

#: Squares of larger values, summed over a table, would overflow.
LARGEST_VALUE = 1e140


@dataclass(frozen=True, eq=False)
class Table:
    """Checked values, with the labels they came with. Both labels are None for a plain array."""

    values: np.ndarray
    index: pd.Index | None = None
    columns: pd.Index | None = None

    def row_name(self, row: int) -> str:
        """``row 'AAPL'``, or ``row 3 (counting from 0)`` where rows have no labels."""
        if self.index is None:
            return f"row {row} (counting from 0)"
        return f"row {name(self.index[row])}"

    def column_names(self, positions: Sequence[int] | np.ndarray) -> str:
        """``'beta', 'size'``, or ``0, 2 (counting from 0)`` where columns have no labels."""
        if self.columns is None:
            return f"{names(positions)} (counting from 0)"
        return names(self.columns[list(positions)])

    def by_row(self, values: np.ndarray, title: str) -> RowValues:
        """One value a row: a Series on the table's index if it has one, else the array."""
        if self.index is None:
            return values
        return pd.Series(values, index=self.index, name=title, copy=False)


def as_table(X: TableLike, argument: str = "X", *, allow_missing: bool = False) -> Table:
    """``X`` as floats of shape (rows, columns). One-dimensional input is one column.

    The values may share memory with ``X``: never write to them.

    Raises
    ------
    InputError
        If ``X`` is empty or ragged, or holds text, dates, infinity or (unless allowed) missing
        values. The message names the column and row.
    """
    if isinstance(X, pd.Series):
        X = as_frame(X, "value")
    if isinstance(X, pd.DataFrame):
        table = Table(_frame_values(X, argument), X.index, X.columns)
    else:
        table = Table(_array_values(X, argument))
    if table.values.size == 0:
        rows, columns = table.values.shape
        raise InputError(
            f"{argument} is empty: it has {count(rows, 'row')} and {count(columns, 'column')}."
        )
    if not (table.values.min() > -LARGEST_VALUE and table.values.max() < LARGEST_VALUE):
        _check_values(table, argument, allow_missing)
    return table


def as_frame(series: pd.Series, default_name: str) -> pd.DataFrame:
    """A Series as a table of one column, which has the Series' own name if there is one."""
    if series.name is None:
        return series.to_frame(default_name)
    return series.to_frame()


def repeated(labels: pd.Index) -> str:
    """The labels that occur more than once, for a message. Empty if there are none."""
    if not labels.has_duplicates:
        return ""
    return names(labels[labels.duplicated()].unique())


def constant_columns(values: np.ndarray) -> np.ndarray:
    """Positions of the columns that hold one value, give or take rounding. NaN is ignored."""
    lowest = np.fmin.reduce(values)
    highest = np.fmax.reduce(values)
    varies = highest - lowest > 1e-15 * np.abs(highest)
    return np.flatnonzero(~varies)


def check_varies(table: Table, argument: str = "X") -> None:
    """Refuse a table with a constant column."""
    if len(table.values) < 2:
        raise InputError(f"{argument} has only 1 row. At least 2 are needed to measure a spread.")
    constant = constant_columns(table.values)
    if constant.size:
        raise InputError(
            f"Column {table.column_names(constant)} of {argument} is constant: it has the same "
            "value in every row, so it cannot tell rows apart. Drop it."
        )


def matching_columns(table: Table, columns: pd.Index | None, width: int, argument: str) -> Table:
    """``table`` with its columns in a known order: by name if both have names, else as they are."""
    if table.columns is not None and columns is not None and not table.columns.equals(columns):
        order = column_order(table.columns, columns, argument)
        return Table(table.values[:, order], table.index, columns)
    if table.values.shape[1] != width:
        raise InputError(
            f"{argument} has {count(table.values.shape[1], 'column')} and needs {width}, one for "
            "each feature. Write a single row as a list inside a list: [[1, 2]]."
        )
    return table


def column_order(found: pd.Index, wanted: pd.Index, argument: str) -> np.ndarray:
    """Where each wanted column is among those found, which must be the same in some order."""
    missing = [column for column in wanted if column not in found]
    extra = [column for column in found if column not in wanted]
    if missing or extra or found.has_duplicates or len(found) != len(wanted):
        if missing:
            fault = f"lacks {names(missing)}"
        elif extra:
            fault = f"has {names(extra)}"
        else:
            fault = f"has {names(found)}"
        raise InputError(f"{argument} needs exactly the columns {names(wanted)}; it {fault}.")
    return found.get_indexer(wanted)


def matching_rows(values: Any, index: pd.Index | None, argument: str) -> Any:
    """A Series or DataFrame with the rows of ``index``, in its order. Other rows are dropped.

    Where either side has no labels, ``values`` is returned as it is, to be matched by position.
    """
    labelled = isinstance(values, pd.Series | pd.DataFrame)
    if index is None or not labelled or values.index.equals(index):
        return values
    if values.index.has_duplicates or index.has_duplicates:
        fault = "repeated labels prevent matching them"
    else:
        absent = index[values.index.get_indexer(index) < 0]
        if absent.empty:
            return values.reindex(index)
        fault = f"it has no row {names(absent, 3)}"
    raise InputError(
        f"The index of {argument} does not match the rows: {fault}. Give both the same index, or "
        f"pass {argument}.to_numpy() to match them by position."
    )


def _frame_values(frame: pd.DataFrame, argument: str) -> np.ndarray:
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            _check_numbers(frame.iloc[:, position], argument)
    if any(dtype.kind == "O" for dtype in frame.dtypes):
        frame = frame.astype(object).where(frame.notna(), np.nan)
    return frame.to_numpy(dtype=float, na_value=np.nan)


def _check_numbers(column: pd.Series, argument: str) -> None:
    """Pass a column of Python objects only if each is a real number or missing."""
    if column.dtype == object or column.empty:
        kind = pd.api.types.infer_dtype(column.dropna())
        if kind in {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}:
            return
    present = column.dropna()
    unreadable = present[pd.to_numeric(present.astype(str), errors="coerce").isna()]
    if unreadable.empty:
        unreadable = present
    example = ""
    if not unreadable.empty:
        example = f": row {name(unreadable.index[0])} has {name(unreadable.iloc[0])[:40]}"
    raise InputError(
        f"Column {name(column.name)} of {argument} does not hold numbers{example}. Drop the "
        "column, make it the index if it names the rows, or convert it with pd.to_numeric."
    )


def _array_values(X: object, argument: str) -> np.ndarray:
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan, X.data)
    try:
        array = np.asarray(X)
    except ValueError:
        raise InputError(f"The rows of {argument} must all have the same length.") from None
    if array.ndim not in (1, 2):
        found = f"{array.ndim} dimensions"
        if array.ndim == 0:
            found = f"type {type(X).__name__}"
        raise InputError(
            f"{argument} must be a DataFrame, array or list with a row for each observation and "
            f"a column for each feature. This one has {found}."
        )
    if array.dtype.kind in "OSU":
        array = _frame_values(pd.DataFrame(np.asarray(X, dtype=object)), argument)
    elif array.dtype.kind not in "biuf":
        raise InputError(f"{argument} must hold real numbers, not {array.dtype}.")
    if array.ndim == 1:
        array = array[:, None]
    return array.astype(float, copy=False)


def _check_values(table: Table, argument: str, allow_missing: bool) -> None:
    bad = np.abs(table.values) >= LARGEST_VALUE
    if not allow_missing:
        bad |= np.isnan(table.values)
    if not bad.any():
        return
    row, column = divmod(int(bad.argmax()), bad.shape[1])
    value = table.values[row, column]
    if np.isnan(value):
        fault = "a missing value (NaN)"
        cure = "Drop such rows with .dropna(), or fill them in."
    elif np.isinf(value):
        fault = "an infinite value"
        cure = "Look for a division by zero or a logarithm of zero."
    else:
        fault = f"a value too large to square ({value:g})"
        cure = "Use larger units."
    others = ""
    if bad.sum() > 1:
        others = f" ({bad.sum():,} values in all cannot be used)"
    raise InputError(
        f"Column {table.column_names([column])} of {argument} has {fault} in "
        f"{table.row_name(row)}{others}. {cure}"
    )
