"""Monthly predictors of the stock market's excess return.

Each function gives ``(predictors, excess)``, dated at month ends. A row of predictors holds what
was known at that month's end, and ``excess`` is the return earned during that month.
"""

import numpy as np
import pandas as pd

from ...base.errors import InputError
from ...base.validation.arguments import check_int
from ...base.words import name, names
from ...data.datasets.goyal_welch import COLUMNS, check_months


def workbook_predictors(
    workbook: pd.DataFrame, *, reporting_lag: int = 6
) -> tuple[pd.DataFrame, pd.Series]:
    """Goyal and Welch's 14 predictors, and the S&P 500's return less the risk-free rate.

    Parameters
    ----------
    workbook : DataFrame
        What ``load_goyal_welch`` returns.
    reporting_lag : int
        Months by which dividends and earnings are delayed. The workbook interpolates them from
        quarterly reports, so October's earnings already reflect December's, which are published
        by March. ``0`` uses them as they stand, as the published studies do, and looks ahead.

    Examples
    --------
    >>> months = pd.date_range("2000-01-31", periods=12, freq="ME")
    >>> made_up = pd.DataFrame(1.0, months, list(COLUMNS))
    >>> predictors, excess = workbook_predictors(made_up)
    >>> predictors.columns[:4].tolist()
    ['d/p', 'd/y', 'e/p', 'd/e']
    """
    lag = check_int(reporting_lag, "reporting_lag", 0)
    _check_table(workbook, COLUMNS, "load_goyal_welch(path)")
    _check_positive(workbook[["Index", "D12", "E12"]])
    price = np.log(workbook["Index"])
    dividends = np.log(workbook["D12"]).shift(lag)
    earnings = np.log(workbook["E12"]).shift(lag)
    predictors = {
        "d/p": dividends - price,
        "d/y": dividends - price.shift(),
        "e/p": earnings - price,
        "d/e": dividends - earnings,
        **{column: workbook[column] for column in ("svar", "b/m", "ntis", "tbl", "lty", "ltr")},
        "tms": workbook["lty"] - workbook["tbl"],
        "dfy": workbook["BAA"] - workbook["AAA"],
        "dfr": workbook["corpr"] - workbook["ltr"],
        "infl": workbook["infl"].shift(),  # published in the following month
    }
    excess = workbook["Index"] / workbook["Index"].shift() - 1 - workbook["Rfree"]
    return pd.DataFrame(predictors), excess.rename("excess return")


def monthly_predictors(monthly: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """A stand-in for the workbook: 14 predictors built from ``load_monthly()``.

    That set has no dividends, earnings or book values, so the market's distance above its own
    long average takes the place of the valuation ratios.

    Examples
    --------
    >>> from course_utils.data import load_monthly
    >>> predictors, excess = monthly_predictors(load_monthly())
    >>> predictors.columns[:2].tolist()
    ['bill rate', 'aaa yield']
    """
    _check_table(
        monthly, ("market_excess", "risk_free", "aaa", "baa", "core_cpi"), "load_monthly()"
    )
    returns = np.log1p(monthly["market_excess"])
    level = returns.cumsum()
    bill = 12 * monthly["risk_free"]
    prices = np.log(monthly["core_cpi"]).shift()  # published in the following month
    predictors = {
        "bill rate": bill,
        "aaa yield": monthly["aaa"],
        "baa yield": monthly["baa"],
        "term spread": monthly["aaa"] - bill,
        "default spread": monthly["baa"] - monthly["aaa"],
        **{f"inflation {n}m": prices.diff(n) * 12 / n for n in (3, 12)},
        **{f"return {n}m": returns.rolling(n).sum() for n in (1, 6, 12)},
        **{f"above {n}y average": level - level.rolling(12 * n).mean() for n in (5, 10)},
        **{f"volatility {n}m": returns.rolling(n).std() * np.sqrt(12) for n in (6, 12)},
    }
    return pd.DataFrame(predictors), monthly["market_excess"].rename("excess return")


def _check_table(table: pd.DataFrame, columns: tuple[str, ...], source: str) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Pass the table that {source} returns, not a {type(table).__name__}.")
    absent = [column for column in columns if column not in table]
    if absent:
        raise InputError(f"There is no column {names(absent)}. Pass the table from {source}.")
    check_months(table.index)


def _check_positive(table: pd.DataFrame) -> None:
    for column, values in table.items():
        if (values <= 0).any():
            month = (values <= 0).idxmax()
            raise InputError(
                f"{name(column)} is {values[month]:g} on {name(month)}. "
                "It must be positive to take its logarithm."
            )
