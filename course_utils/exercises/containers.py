"""Read a function's result in whatever container it comes, and compare it with the wanted one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .comparing import is_close

#: What NumPy and pandas raise when a value cannot take the shape that is asked of it.
UNREADABLE = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError)


def read_like(result: Any, wanted: Any) -> Any:
    """The result in the container of ``wanted``, or as it came if it does not fit.

    Labelled values are matched by label, and all others by position. Rows whose wanted value is
    NaN may be left out.

    Examples
    --------
    >>> wanted = pd.Series({"a": 1.0, "b": 2.0})
    >>> read_like({"b": 2.0, "a": 1.0}, wanted).tolist()
    [1.0, 2.0]
    """
    try:
        if isinstance(wanted, tuple):
            return _as_tuple(result, wanted)
        if isinstance(wanted, set):
            return _as_set(result, wanted)
        if isinstance(wanted, pd.Series):
            return _as_series(result, wanted)
        if isinstance(wanted, pd.DataFrame):
            return _as_table(result, wanted)
        return _as_array(result, np.ndim(wanted))
    except UNREADABLE:
        return result


def is_same(result: Any, wanted: Any, tolerance: float) -> bool:
    """Whether a result from :func:`read_like` has the wanted labels and values.

    Numbers may differ by the tolerance, and texts by their letter case.
    """
    try:
        if isinstance(wanted, tuple):
            pairs = zip(result, wanted, strict=True)
            return all(is_same(one, other, tolerance) for one, other in pairs)
        if isinstance(wanted, set):
            return isinstance(result, set) and result == wanted
        if isinstance(wanted, pd.Series | pd.DataFrame) and not _has_labels_of(result, wanted):
            return False
        return _has_values_of(np.asarray(result), np.asarray(wanted), tolerance)
    except UNREADABLE:
        return False


def _has_labels_of(result: Any, wanted: pd.Series | pd.DataFrame) -> bool:
    axes = zip(result.axes, wanted.axes, strict=True)
    return all(one.equals(other) for one, other in axes)


def _has_values_of(result: np.ndarray, wanted: np.ndarray, tolerance: float) -> bool:
    if result.shape != wanted.shape or np.iscomplexobj(result):
        return False
    if wanted.dtype.kind in "biuf":
        return is_close(result, wanted, tolerance)
    pairs = zip(result.flat, wanted.flat, strict=True)
    return all(str(one).casefold() == str(other).casefold() for one, other in pairs)


def _in_order(result: Any) -> Any:
    """A dictionary's values: in the order of their keys if those are 0, 1, 2 and so on."""
    if not isinstance(result, Mapping):
        return result
    positions = range(len(result))
    if set(result) == set(positions):
        return [result[position] for position in positions]
    return list(result.values())


def _as_tuple(result: Any, wanted: tuple[Any, ...]) -> tuple[Any, ...]:
    pairs = zip(_in_order(result), wanted, strict=True)
    return tuple(read_like(part, wanted_part) for part, wanted_part in pairs)


def _as_set(result: Any, wanted: set[Any]) -> set[Any]:
    if any(isinstance(member, pd.Timestamp) for member in wanted):
        return set(pd.DatetimeIndex(list(result)))
    return set(result)


def _as_array(result: Any, dimensions: int) -> np.ndarray:
    values = np.array(_in_order(result))
    if dimensions == 0 and values.size == 1:
        return values.reshape(())
    if dimensions == 1 and values.shape[1:] == (1,):
        return values[:, 0]
    return values


def _as_series(result: Any, wanted: pd.Series) -> pd.Series:
    if isinstance(result, pd.DataFrame):
        result = result.squeeze(axis="columns")
    if not isinstance(result, pd.Series | Mapping):
        result = _as_array(result, 1)
        return pd.Series(result, _labels_by_position(len(result), wanted)).reindex(wanted.index)
    return _with_rows_of(pd.Series(result), wanted)


def _as_table(result: Any, wanted: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(result)
    if not table.columns.isin(wanted.columns).any():
        table = table.set_axis(wanted.columns, axis="columns")
    return _with_rows_of(table.reindex(columns=wanted.columns), wanted)


def _with_rows_of(result: Any, wanted: pd.Series | pd.DataFrame) -> Any:
    """The rows in the wanted order. Rows that should not be there stay, and fail the comparison."""
    if result.index.equals(wanted.index):
        return result.copy()
    is_wanted = result.index.isin(wanted.index)
    if not is_wanted.any() and pd.api.types.is_integer_dtype(result.index):
        result = result.set_axis(_labels_by_position(len(result), wanted))
    elif len(result[~is_wanted].dropna(how="all")):
        return result
    return result.reindex(wanted.index)


def _labels_by_position(count: int, wanted: pd.Series | pd.DataFrame) -> pd.Index:
    if count == len(wanted):
        return wanted.index
    return wanted.dropna(how="all").index
