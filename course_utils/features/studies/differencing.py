"""Fractional differencing: take out a series' drift and keep as much of its memory as possible."""

import inspect
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, TypeVar

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int
from ...base.validation.dates import row_dates
from ...base.validation.tables import as_table, repeated
from ...base.words import count, name, names
from ..inputs.rows import as_frame

Table = TypeVar("Table", pd.Series, pd.DataFrame)

#: The orders tried: 0, 0.1, ..., 1.
ORDERS = tuple(tenths / 10 for tenths in range(11))
WINDOW = 60
_MIN_TESTED_ROWS = 30


def fractional_weights(order: float, window: int = WINDOW) -> np.ndarray:
    """The weights on today's value, yesterday's, and so on: at most ``window`` of them.

    ``w[0] = 1`` and ``w[k] = -w[k - 1] * (order - k + 1) / k``. Order 0 gives ``[1]``, the
    series itself, and order 1 gives ``[1, -1]``, its changes.

    Examples
    --------
    >>> fractional_weights(0.5, window=3).tolist()
    [1.0, -0.5, -0.125]
    """
    if not isinstance(order, Real) or not 0 <= float(order) <= 2:
        raise InputError(f"The order of differencing must be from 0 to 2, not {order!r}.")
    k = np.arange(1, check_int(window, "window", 3))
    return np.trim_zeros(np.cumprod([1.0, *(-(order - k + 1) / k)]), "b")


def fractional_difference(X: Table, order: float | pd.Series, *, window: int = WINDOW) -> Table:
    """Replace each value by ``sum(w[k] * x[t - k])``, with :func:`fractional_weights`.

    Parameters
    ----------
    X : Series or DataFrame
        Evenly spaced rows, oldest first.
    order : float, or Series by column
    window : int
        The weights stop after this many rows. Only earlier rows are used, so the first
        ``window - 1`` results are NaN, as are those whose window holds a gap. Orders 0 and 1
        need no such run-up.

    Examples
    --------
    >>> fractional_difference(pd.Series([8, 12, 16]), 0.5, window=3).tolist()
    [nan, nan, 9.0]
    """
    table = _as_history(X)
    orders = order
    if not isinstance(orders, pd.Series):
        orders = pd.Series(order, table.columns, object)
    unknown = table.columns.difference(orders.index, sort=False)
    if len(unknown):
        raise InputError(f"No order of differencing is given for {names(unknown)}.")
    values = np.full(table.shape, np.nan)
    for position, (column, series) in enumerate(table.items()):
        weights = fractional_weights(orders[column], window)
        if len(weights) <= len(series):
            values[len(weights) - 1 :, position] = np.convolve(series, weights, "valid")
    if np.ndim(X) == 1:
        return pd.Series(values[:, 0], table.index, name=getattr(X, "name", None))
    return pd.DataFrame(values, table.index, table.columns)


def order_trade_off(
    series: pd.Series, *, orders: Iterable[float] = ORDERS, window: int = WINDOW
) -> pd.DataFrame:
    """What each order does to one series, measured on the same rows for all of them.

    Returns
    -------
    DataFrame by order
        ``p_value`` of the augmented Dickey-Fuller test (small: stationary), and ``memory``, the
        correlation of the differenced series with the original.

    Examples
    --------
    >>> from course_utils.data import load_monthly
    >>> yields = load_monthly().loc["1940":"2005", "aaa"]
    >>> (order_trade_off(yields, orders=[0, 1])["p_value"] < 0.05).tolist()
    [False, True]
    """
    table = _as_history(series)
    if table.shape[1] != 1:
        raise InputError(f"Pass one series, not {table.shape[1]} columns.")
    rows = {d: _stationarity(table.iloc[:, 0], d, window) for d in sorted(orders)}
    return pd.DataFrame(rows, ["p_value", "memory"]).T.rename_axis("order")


@dataclass(frozen=True, eq=False, repr=False)
class Orders(Result):
    """The order of differencing chosen for each feature, with its ``p_values`` and ``memory``.

    Examples
    --------
    >>> from course_utils.data import load_monthly
    >>> yields = load_monthly().loc["1940":"2005", "aaa"]
    >>> orders = choose_orders(yields, orders=[0, 1])
    >>> orders.apply(pd.DataFrame({"aaa": [5, 7, 6]}))["aaa"].tolist()
    [nan, 2.0, -1.0]
    """

    orders: pd.Series
    p_values: pd.Series
    memory: pd.Series
    window: int

    formats: ClassVar[dict[str, str]] = {"order": "g", "memory": ".2f"}

    def apply(self, X: pd.DataFrame) -> pd.DataFrame:
        """Difference ``X`` by these orders. Pass the whole history: a row needs earlier ones."""
        return fractional_difference(X, self.orders, window=self.window)

    def headline(self) -> str:
        low, high = self.orders.min(), self.orders.max()
        chosen = f"Orders from {low:g} to {high:g} make"
        if low == high:
            chosen = f"Order {low:g} makes"
        return f"{chosen} {count(len(self.orders), 'feature')} stationary on the rows given."

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"order": self.orders, "p-value": self.p_values, "memory": self.memory})


def choose_orders(
    train: pd.DataFrame | pd.Series,
    *,
    per_feature: bool = True,
    orders: Iterable[float] = ORDERS,
    window: int = WINDOW,
    alpha: float = 0.05,
) -> Orders:
    """The smallest order at which the augmented Dickey-Fuller test finds a feature stationary.

    Parameters
    ----------
    train : DataFrame
        **Training rows only**, oldest first. The first ``window - 1`` are a run-up, not tested.
    per_feature : bool
        If False, one order for all: the smallest at which every feature passes.
    alpha : float
        A feature passes with a p-value below this.

    Examples
    --------
    >>> from course_utils.data import load_monthly
    >>> yields = load_monthly().loc["1940":"2005", "aaa"]
    >>> choose_orders(yields).orders.to_dict()
    {'aaa': 0.4}
    """
    table = _as_history(train)
    tried = sorted(orders)
    if not tried or not 0 < alpha < 1:
        raise InputError("Give at least one order to try, and an alpha between 0 and 1.")
    groups = [[column] for column in table] if per_feature else [list(table)]
    chosen: dict[Hashable, tuple[float, float, float]] = {}
    for group in groups:
        for order in tried:
            tests = {column: _stationarity(table[column], order, window) for column in group}
            drifting = [column for column, (p, _) in tests.items() if not p < alpha]
            if not drifting:
                chosen |= {column: (order, *tests[column]) for column in group}
                break
        else:
            raise InputError(
                f"No order up to {tried[-1]:g} makes {names(drifting)} stationary. Take the "
                "logarithm of anything that grows like a price, or pass orders that reach 2."
            )
    found = pd.DataFrame(list(chosen.values()), table.columns, ["order", "p_value", "memory"])
    return Orders(found["order"], found["p_value"], found["memory"], window)


def _stationarity(series: pd.Series, order: float, window: int) -> tuple[float, float]:
    """The p-value and the memory of one series at one order."""
    from statsmodels.tsa.stattools import adfuller

    tested = series.notna().rolling(window).sum().to_numpy() == window
    if tested.sum() < _MIN_TESTED_ROWS:
        raise InputError(
            f"{name(series.name)} has {count(int(tested.sum()), 'row')} with a full window of "
            f"{window} behind them, and the test needs {_MIN_TESTED_ROWS}. "
            "Give a longer history, fill its gaps, or shorten the window."
        )
    before = series.to_numpy()[tested]
    after = fractional_difference(series, order, window=window).to_numpy()[tested]
    if not np.ptp(before) or np.ptp(after) <= 1e-12 * np.abs(before).max():
        return 0.0, np.nan  # a constant does not drift
    # statsmodels 0.15 warns unless it is told which kind of result to return; 0.14 cannot be told.
    options = {}
    if "result_object" in inspect.signature(adfuller).parameters:
        options["result_object"] = False
    p_value = adfuller((after - after.mean()) / after.std(), **options)[1]
    return float(p_value), float(np.corrcoef(before, after)[0, 1])


def _as_history(X: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """Floats, oldest row first, with gaps left as NaN."""
    checked = as_table(X, allow_missing=True)
    table = as_frame(pd.DataFrame(checked.values, checked.index, checked.columns))
    dates = row_dates(table)
    if dates is not None:
        twice = repeated(dates)
        if twice:
            raise InputError(
                f"More than one row is dated {twice}. Difference one history at a time."
            )
        if not dates.is_monotonic_increasing:
            raise InputError("The dates are not in order, oldest first. Use X.sort_index().")
    return table
