"""Meta-labelling: a simple strategy proposes trades, and a model learns which of them to take."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from ...base.errors import InputError
from ...base.results import Result
from ...base.validation.arguments import check_int
from ...base.words import count, name
from ..model_selection.splits import Split, split_rows
from .conditions import FAMILY_OF, LOOK_BACKS, daily_closes, market_features


@dataclass(frozen=True, eq=False, repr=False)
class Trades(Result):
    """One row a trade, dated on the day of its signal.

    Attributes
    ----------
    X : DataFrame of shape (n_trades, 160)
        The market at that day's close.
    y : Series
        1 where the trade made money after costs.
    returns : Series
        What it made, as a fraction.
    label_end : Series
        The day it closed, before which ``y`` was unknown. Purge splits with it.

    Examples
    --------
    >>> from course_utils.data import load_index, load_long_stocks
    >>> trades = meta_labelling(load_index(), load_long_stocks())
    >>> trades.families["return_5d"]
    'momentum'
    """

    X: pd.DataFrame
    y: pd.Series
    returns: pd.Series
    label_end: pd.Series

    @property
    def families(self) -> pd.Series:
        """The family of each column of ``X``."""
        return pd.Series({c: FAMILY_OF[c.rpartition("_")[0]] for c in self.X}, name="family")

    def split(self) -> Split:
        """60:20:20 in time order, without the trades still open when the next part begins."""
        return split_rows(self.X, label_end=self.label_end)

    def outcome(self, taken: pd.DataFrame) -> "Outcome":
        """What the trades made, for each column of ``taken``: True by date where one is taken."""
        returns = self.returns.loc[taken.index]
        made = {rule: returns[taken[rule]] for rule in taken}
        rows = {rule: (len(r), (r > 0).mean(), r.mean()) for rule, r in made.items()}
        columns = ["trades", "won", "mean return"]
        return Outcome(pd.DataFrame.from_dict(rows, orient="index", columns=columns), taken.index)

    def headline(self) -> str:
        first, last = self.X.index[[0, -1]]
        return (
            f"{count(len(self.X), 'trade')} from {name(first)} to {name(last)}, each with "
            f"{self.X.shape[1]} features. {self.y.mean():.1%} made money."
        )

    def table(self) -> pd.DataFrame:
        columns = self.families.index.to_series().groupby(self.families, sort=False)
        return columns.agg(features="size", first="first", last="last")


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Result):
    """The number of trades, the share that won and their mean return, by rule for taking them."""

    summary: pd.DataFrame
    dates: pd.DatetimeIndex

    formats: ClassVar[dict[str, str]] = {"won": ".1%", "mean return": ".2%"}

    def headline(self) -> str:
        first, last = self.dates.min(), self.dates.max()
        return f"Trades signalled from {name(first)} to {name(last)}, after costs."

    def table(self) -> pd.DataFrame:
        return self.summary


def meta_labelling(
    index: pd.Series, stocks: pd.DataFrame, *, fall: int = 5, hold: int = 10, cost: float = 0.001
) -> Trades:
    """The trades of a buy-the-dip strategy, labelled by whether they made money.

    The signal is a close of the index below its close ``fall`` days before. The trade is bought
    at the *next* day's close and sold ``hold`` days later, so trades overlap. Signals in the
    first year, which have no full look-back, and trades still open at the end are left out.

    Parameters
    ----------
    index : Series
        Daily closes of what is traded.
    stocks : DataFrame
        Daily closes of stocks in the same market, for the features alone.
    fall, hold : int
        Trading days.
    cost : float
        Of buying and selling together, as a fraction.

    Examples
    --------
    >>> from course_utils.data import load_index, load_long_stocks
    >>> trades = meta_labelling(load_index(), load_long_stocks())
    >>> trades.X.shape[1]
    160
    """
    check_int(fall, "fall")
    check_int(hold, "hold")
    if not 0 <= cost < 0.1:
        raise InputError(f"cost is a fraction below 0.1, such as 0.001 for 0.1%, not {cost!r}.")
    close = daily_closes(index)
    features = market_features(close, stocks)

    returns = close.shift(-1 - hold) / close.shift(-1) - 1 - cost
    label_end = close.index.to_series().shift(-1 - hold)
    traded = (close < close.shift(fall)) & returns.notna() & features.notna().all(axis=1)
    if not traded.any():
        raise InputError(
            f"There are no trades. The features need {max(LOOK_BACKS)} days on which the index "
            f"and at least two stocks all have prices, then a fall, then {hold + 1} more days."
        )
    return Trades(
        X=features[traded],
        y=(returns[traded] > 0).astype(int).rename("won"),
        returns=returns[traded].rename("return"),
        label_end=label_end[traded].rename("label_end"),
    )
