"""The S&P 500 study: will the market beat the risk-free rate this month?"""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ...base.errors import InputError
from ...base.results import Result
from ...base.words import name
from ...data.datasets.goyal_welch import check_months
from ..model_selection.splits import Split, split_rows
from .differencing import WINDOW, Orders, choose_orders


@dataclass(frozen=True, eq=False, repr=False)
class ExcessReturnStudy(Result):
    """One row a month, dated on its first day.

    Attributes
    ----------
    X : DataFrame of shape (n_months, n_predictors)
        The differenced predictors as they stood at the end of the month before.
    y : Series
        1 where the month's excess return was positive. It is known when the month ends, before
        the next row's date, so no rows need purging.
    orders : Orders
        The differencing, chosen on the training months.
    split : Split
        The positions of the training, validation and test months.

    Examples
    --------
    >>> from course_utils.data import load_monthly
    >>> from course_utils.features.studies import monthly_predictors
    >>> predictors, excess = monthly_predictors(load_monthly())
    >>> study = excess_return_study(predictors[["aaa yield"]], excess)
    >>> len(study.split.validation)
    120
    """

    X: pd.DataFrame
    y: pd.Series
    orders: Orders
    split: Split

    formats: ClassVar[dict[str, str]] = {"up": ".1%"}

    def headline(self) -> str:
        return f"{len(self.X):,} months and {self.X.shape[1]} predictors, split in time order."

    def table(self) -> pd.DataFrame:
        parts = [self.y.iloc[rows] for rows in self.split]
        return pd.DataFrame(
            [(f"{y.index[0]:%Y-%m}", f"{y.index[-1]:%Y-%m}", len(y), y.mean()) for y in parts],
            ["training", "validation", "test"],
            ["first", "last", "months", "up"],
        )


def excess_return_study(
    predictors: pd.DataFrame,
    excess: pd.Series,
    *,
    start: str = "1945",
    ends: tuple[str, str] = ("2005", "2015"),
    per_feature: bool = True,
) -> ExcessReturnStudy:
    """Difference the predictors, pair them with the next month's sign, and split by date.

    Parameters
    ----------
    predictors, excess
        From :func:`workbook_predictors` or :func:`monthly_predictors`.
    start : str
        The first month to predict. Earlier ones are the differencing's run-up. Months with a
        missing predictor or return are left out.
    ends : two str
        The last year or month of the training rows and of the validation rows.
    per_feature : bool
        The smallest stationary order for each predictor, or one order for all.

    Examples
    --------
    >>> from course_utils.data import load_monthly
    >>> from course_utils.features.studies import monthly_predictors
    >>> predictors, excess = monthly_predictors(load_monthly())
    >>> study = excess_return_study(predictors[["aaa yield"]], excess)
    >>> study.y.name
    'up'
    """
    check_months(predictors.index)
    check_months(excess.index)
    known = predictors.set_axis(_first_days(predictors.index, months_later=1))
    outcome = excess.set_axis(_first_days(excess.index, months_later=0)).reindex(known.index)

    run_up = pd.Timestamp(start) - pd.DateOffset(months=WINDOW - 1)
    orders = choose_orders(known.loc[run_up:].loc[: ends[0]], per_feature=per_feature)
    X = orders.apply(known).loc[start:]
    outcome = outcome.loc[start:]
    complete = X.notna().all(axis=1) & outcome.notna()
    if not complete.any():
        raise InputError(f"No month from {name(start)} on has every predictor and a return.")
    X = X[complete]
    y = (outcome[complete] > 0).astype(int).rename("up")
    return ExcessReturnStudy(X, y, orders, split_rows(X, ends=ends))


def _first_days(dates: pd.DatetimeIndex, months_later: int) -> pd.DatetimeIndex:
    return (dates.to_period("M") + months_later).to_timestamp().rename("month")
