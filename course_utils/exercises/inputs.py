"""Pieces from which a hidden test draws the inputs for a student's function."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

#: One weekday in this many is a holiday, so that counting on the calendar gives a wrong row.
HOLIDAY_EVERY = 13


def trading_days(count: int) -> pd.DatetimeIndex:
    """This many trading days in order: weekdays, less a holiday now and then.

    Examples
    --------
    >>> trading_days(6).day.tolist()
    [1, 2, 3, 4, 5, 8]
    """
    rows = np.arange(count)
    holidays_so_far = rows // (HOLIDAY_EVERY - 1)
    days = np.busday_offset(np.datetime64("2021-03-01"), rows + holidays_so_far)
    return pd.DatetimeIndex(days).as_unit("ns")


@dataclass(frozen=True)
class WrittenAs:
    """An argument, with the code by which an example shows it.

    It serves for a function, or for a table that is too long to print. The student's function
    gets the value alone. ``imports`` is any import statement that the code needs.

    Examples
    --------
    >>> WrittenAs("lambda x: 2 * x", lambda x: 2 * x).value(4)
    8
    """

    code: str
    value: Any
    imports: str = ""


def plain_values(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments as a function takes them, without the code of any :class:`WrittenAs`."""
    values = []
    for argument in arguments:
        if isinstance(argument, WrittenAs):
            values.append(argument.value)
        else:
            values.append(argument)
    return tuple(values)
