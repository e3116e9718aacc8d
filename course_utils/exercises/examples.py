"""Write a failing example: its input as code that can be pasted, and both results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .containers import UNREADABLE, is_same
from .inputs import WrittenAs

#: An argument with more values than this is described, and not printed.
MOST_VALUES = 90
TOO_LONG = "too long to show"
#: A result with more rows or characters than this is shown from its first wrong row on.
MOST_ROWS = 12
MOST_CHARACTERS = 350


def write_input(arguments: Mapping[str, Any]) -> str:
    """One line of code for each argument, after any imports that they need.

    Examples
    --------
    >>> print(write_input({"x": np.array([1.5, np.nan]), "method": "single"}))
    x = np.array([1.5, np.nan])
    method = 'single'
    """
    written = [value for value in arguments.values() if isinstance(value, WrittenAs)]
    imports = [value.imports for value in written if value.imports]
    assignments = [f"{name} = {_code(value)}" for name, value in arguments.items()]
    return "\n".join(imports + assignments)


def write_results(result: Any, wanted: Any, tolerance: float) -> str:
    """What the function gave, above what was wanted.

    Examples
    --------
    >>> print(write_results(np.array([1, 2]), np.array([1, 2.5]), 0.005))
    Yours:  [1, 2]
    Wanted: [1, 2.5]
    """
    if isinstance(result, set) and isinstance(wanted, set) and len(result | wanted) > MOST_ROWS:
        extra = write_result(result - wanted)
        missing = write_result(wanted - result)
        return f"Leaving out what both hold:\nYours:  {extra}\nWanted: {missing}"
    first = _first_wrong_row(result, wanted, tolerance)
    if first is None:
        return f"Yours:  {write_result(result)}\nWanted: {write_result(wanted)}"
    rows = slice(first, first + MOST_ROWS // 2)
    yours = write_result(_rows(result, rows))
    ours = write_result(_rows(wanted, rows))
    return f"From row {first} on:\nYours:  {yours}\nWanted: {ours}"


def write_result(result: Any) -> str:
    """A result on one line, with six digits of each number."""
    text = _text(result)
    if len(text) > MOST_CHARACTERS:
        return text[:MOST_CHARACTERS] + " ..."
    return text


def _first_wrong_row(result: Any, wanted: Any, tolerance: float) -> int | None:
    """Where two long results of one shape first differ. None for any other results."""
    try:
        if result.shape != wanted.shape:
            return None
        if len(wanted) <= MOST_ROWS and _fits(result) and _fits(wanted):
            return None
    except UNREADABLE:
        return None
    for row in range(len(wanted)):
        rows = slice(row, row + 1)
        if not is_same(_rows(result, rows), _rows(wanted, rows), tolerance):
            return row
    return None


def _fits(result: Any) -> bool:
    return len(_text(result)) <= MOST_CHARACTERS


def _rows(values: Any, rows: slice) -> Any:
    if isinstance(values, pd.Series | pd.DataFrame):
        return values.iloc[rows]
    return values[rows]


def _text(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        by_row = [f"{_text(label)}: {_text(row)}" for label, row in value.iterrows()]
        return "{" + ", ".join(by_row) + "}"
    if isinstance(value, pd.Series | Mapping):
        return "{" + ", ".join(f"{_text(key)}: {_text(one)}" for key, one in value.items()) + "}"
    if isinstance(value, np.ndarray | np.generic | pd.Index):
        return _text(value.tolist())
    if isinstance(value, set):
        return "[" + ", ".join(sorted(map(_text, value))) + "]"
    if isinstance(value, list):
        return "[" + ", ".join(map(_text, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_text, value)) + ")"
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    if isinstance(value, float):
        return f"{value:z.6g}"
    return str(value)


def _code(value: Any) -> str:
    if isinstance(value, WrittenAs):
        return value.code
    if isinstance(value, list):
        return "[" + ", ".join(map(_code, value)) + "]"
    if np.size(value) > MOST_VALUES:
        return f"...  # {type(value).__name__} of shape {value.shape}, {TOO_LONG}"
    if isinstance(value, pd.DataFrame):
        columns = [f"{name!r}: {_code(column.tolist())}" for name, column in value.items()]
        return "pd.DataFrame({" + ", ".join(columns) + "}" + _index_code(value.index) + ")"
    if isinstance(value, pd.Series):
        return f"pd.Series({_code(value.tolist())}{_index_code(value.index)})"
    if isinstance(value, pd.DatetimeIndex):
        return _dates_code(value)
    if isinstance(value, np.ndarray):
        return f"np.array({_code(value.tolist())})"
    if isinstance(value, pd.Timestamp):
        return f"pd.Timestamp('{value.date()}')"
    if isinstance(value, np.generic):
        return _code(value.item())
    if isinstance(value, float) and np.isnan(value):
        return "np.nan"
    return repr(value)


def _index_code(index: pd.Index) -> str:
    if index.equals(pd.RangeIndex(len(index))):
        return ""
    if isinstance(index, pd.DatetimeIndex):
        return f", index={_dates_code(index)}"
    return f", index={_code(index.tolist())}"


def _dates_code(dates: pd.DatetimeIndex) -> str:
    if len(dates) and dates.equals(pd.bdate_range(dates[0], periods=len(dates))):
        return f"pd.bdate_range('{dates[0].date()}', periods={len(dates)})"
    return f"pd.to_datetime({[str(day.date()) for day in dates]})"
